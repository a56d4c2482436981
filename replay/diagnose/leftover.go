package diagnose

import (
	"fmt"
	"maps"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// certainLeaks lists the requests that the program is known never to complete.
func (x *examination) certainLeaks() []trace.Ref {
	leaks := x.withoutHiddenWaits(x.leaks)
	if len(leaks) == 0 || x.polls || !x.tr.Assumes(trace.AssumedFirstToFinish) {
		return leaks
	}
	// The ledger knows how many requests are left. Which they are depends on the clock.
	if left, finished := x.leftByReplay(); finished {
		return x.withoutHiddenWaits(left)
	}
	return leaks
}

// leftByReplay lists the requests that are pending after the last action of their rank.
func (x *examination) leftByReplay() (left []trace.Ref, finished bool) {
	pending, closing := map[trace.Ref]bool{}, make([]bool, x.tr.Ranks())
	engine := replay.MustNew(x.tr, x.config)
	engine.Observe(func(event replay.Event) {
		switch ref := event.Action; {
		case event.Background:
		case event.Kind == replay.Started && needsWait(x.tr.Kind(ref)):
			pending[ref] = true
		case event.Kind == replay.Ended:
			closing[ref.Rank] = ref == x.last(ref.Rank)
		case event.Kind == replay.Completed && !closing[ref.Rank]:
			delete(pending, event.Request)
		}
	})
	x.runToEnd(engine)
	return slices.SortedFunc(maps.Keys(pending), compareRefs), engine.Done() && engine.Failure() == nil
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
