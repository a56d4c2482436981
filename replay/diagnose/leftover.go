package diagnose

import (
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// certainLeaks lists the requests that the program is known never to complete.
//
// A dry run tells how many each rank leaves. If its waits have a choice, which ones depends on the
// clock, so the replay names them, unless that hangs first or a test fails in it.
func (x *examination) certainLeaks() []trace.Ref {
	leaks := x.withoutHiddenWaits(x.leaks)
	hasChoice := x.tr.Has(trace.WaitAny) || x.tr.Has(trace.Testany) || x.tr.Assumes(trace.AssumedFirstToFinish)
	if len(leaks) == 0 || !hasChoice {
		return leaks
	}
	dry, timed := make([][]trace.Ref, x.tr.Ranks()), make([][]trace.Ref, x.tr.Ranks())
	for _, post := range x.leaks {
		dry[post.Rank] = append(dry[post.Rank], post)
	}
	config := x.config
	config.Lenient, config.Succeeding = true, x.lastPolls()
	engine := replay.MustNew(x.tr, config)
	engine.Observe(func(event replay.Event) {
		if post := event.Request; event.Kind == replay.Leaked && needsWait(x.tr.Kind(post)) {
			timed[post.Rank] = append(timed[post.Rank], post)
		}
	})
	x.runToEnd(engine)
	for r := range timed {
		if len(timed[r]) != len(dry[r]) {
			timed[r] = dry[r]
		}
	}
	return x.withoutHiddenWaits(slices.Concat(timed...))
}

// withoutHiddenWaits leaves out the requests that a recording may complete in a call with no line,
// such as MPI_Waitsome.
func (x *examination) withoutHiddenWaits(leaks []trace.Ref) []trace.Ref {
	if !x.tr.Recorded() {
		return leaks
	}
	turns := map[trace.Rank][]bool{}
	return slices.DeleteFunc(slices.Clone(leaks), func(post trace.Ref) bool {
		if turns[post.Rank] == nil {
			turns[post.Rank] = x.hiddenCallsAhead(post.Rank)
		}
		return turns[post.Rank][post.Index]
	})
}

// reportHiddenWait keeps a recording from passing if only a call with no line can complete some request.
// The signs of such a call do not tell MPI_Waitsome from MPI_Wtime.
func (x *examination) reportHiddenWait() {
	certain := map[trace.Ref]bool{}
	for _, post := range x.withoutHiddenWaits(x.leaks) {
		certain[post] = true
	}
	first := slices.IndexFunc(x.leaks, func(post trace.Ref) bool { return !certain[post] })
	if first < 0 {
		return
	}
	sign := x.leaks[first]
	for !x.signalsHiddenCall(sign) {
		sign.Index++
	}
	x.add(IncompleteTrace, Unsure, sign, func(f *Finding) {
		f.Message = fmt.Sprintf("rank %d has more requests than its lines complete, "+
			"and may complete the rest near here in a call that writes no line", sign.Rank)
		f.Hint = "If that call is MPI_Waitsome or MPI_Request_free, all is well. " +
			"If it is another, such as MPI_Wtime, a wait is missing."
	})
}

// hiddenCallsAhead tells, for each action of a rank, whether a call with no line may follow it
// in the same exchange: before the rank makes a blocking call, or waits and then posts again.
func (x *examination) hiddenCallsAhead(r trace.Rank) []bool {
	ahead := make([]bool, x.tr.Len(r))
	hidden, posts := false, false
	for ref := x.last(r); ref.Index >= 0; ref.Index-- {
		kind := x.tr.Kind(ref)
		communicates := (kind.IsPointToPoint() || kind.IsCollective()) && !kind.PostsRequest()
		if communicates || posts && kind.IsCompletion() {
			hidden, posts = false, false
		}
		hidden, posts = hidden || x.signalsHiddenCall(ref), posts || kind.PostsRequest()
		ahead[ref.Index] = hidden
	}
	return ahead
}

// signalsHiddenCall reports whether an action is the second of two computations in a row, which a call
// with no line has parted. Without computations, a line that leaves requests pending is the only sign.
func (x *examination) signalsHiddenCall(ref trace.Ref) bool {
	if !x.tr.Has(trace.Compute) {
		return x.tr.Kind(ref).IsCompletion() && x.assumed(ref, trace.AssumedFirstToFinish) != nil
	}
	before := trace.Ref{Rank: ref.Rank, Index: ref.Index - 1}
	return ref.Index > 0 && x.tr.Kind(ref) == trace.Compute && x.tr.Kind(before) == trace.Compute
}

// needsWait reports whether an action's request should have a wait. The recorder writes none for one call.
func needsWait(k trace.Kind) bool { return k.PostsRequest() && k != trace.RgetAccumulate }
