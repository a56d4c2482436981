package recording

import (
	"fmt"
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// WithoutHiddenWaits leaves out the requests that a recording may complete in a call with no line,
// such as MPI_Waitsome.
func WithoutHiddenWaits(p *pass.Pass, leaks []trace.Ref) []trace.Ref {
	if !p.Trace.Recorded() {
		return leaks
	}
	turns := map[trace.Rank][]bool{}
	return slices.DeleteFunc(slices.Clone(leaks), func(post trace.Ref) bool {
		if turns[post.Rank] == nil {
			turns[post.Rank] = hiddenCallsAhead(p, post.Rank)
		}
		return turns[post.Rank][post.Index]
	})
}

// reportHiddenWait keeps a recording from passing if only a call with no line can complete some request.
// The signs of such a call do not tell MPI_Waitsome from MPI_Wtime.
func reportHiddenWait(p *pass.Pass, leaks []trace.Ref) {
	certain := map[trace.Ref]bool{}
	for _, post := range WithoutHiddenWaits(p, leaks) {
		certain[post] = true
	}
	first := slices.IndexFunc(leaks, func(post trace.Ref) bool { return !certain[post] })
	if first < 0 {
		return
	}
	sign := leaks[first]
	for !signalsHiddenCall(p, sign) {
		sign.Index++
	}
	p.Add(diagnose.IncompleteTrace, diagnose.Unsure, sign, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("rank %d has more requests than its lines complete, "+
			"and may complete the rest near here in a call that writes no line", sign.Rank)
		f.Hint = "If that call is MPI_Waitsome or MPI_Request_free, all is well. " +
			"If it is another, such as MPI_Wtime, a wait is missing."
	})
}

// hiddenCallsAhead tells, for each action of a rank, whether a call with no line may follow it
// in the same exchange: before the rank makes a blocking call, or waits and then posts again.
func hiddenCallsAhead(p *pass.Pass, r trace.Rank) []bool {
	ahead := make([]bool, p.Trace.Len(r))
	hidden, posts := false, false
	for ref := p.Last(r); ref.Index >= 0; ref.Index-- {
		kind := p.Trace.Kind(ref)
		communicates := (kind.IsPointToPoint() || kind.IsCollective()) && !kind.PostsRequest()
		if communicates || posts && kind.IsCompletion() {
			hidden, posts = false, false
		}
		hidden, posts = hidden || signalsHiddenCall(p, ref), posts || kind.PostsRequest()
		ahead[ref.Index] = hidden
	}
	return ahead
}

// signalsHiddenCall reports whether an action is the second of two computations in a row, which a call
// with no line has parted. Without computations, a line that leaves requests pending is the only sign.
func signalsHiddenCall(p *pass.Pass, ref trace.Ref) bool {
	if !p.Trace.Has(trace.Compute) {
		return p.Trace.Kind(ref).IsCompletion() && Assumed(p, ref, trace.AssumedFirstToFinish) != nil
	}
	before := trace.Ref{Rank: ref.Rank, Index: ref.Index - 1}
	return ref.Index > 0 && p.Trace.Kind(ref) == trace.Compute && p.Trace.Kind(before) == trace.Compute
}
