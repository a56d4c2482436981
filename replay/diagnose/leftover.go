package diagnose

import (
	"fmt"
	"slices"

	"rankstep/trace"
)

// withoutHiddenWaits leaves out the requests that a recording may complete in a call with no line,
// such as MPI_Waitsome.
func (x *pass) withoutHiddenWaits(leaks []trace.Ref) []trace.Ref {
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
func (x *pass) reportHiddenWait(leaks []trace.Ref) {
	certain := map[trace.Ref]bool{}
	for _, post := range x.withoutHiddenWaits(leaks) {
		certain[post] = true
	}
	first := slices.IndexFunc(leaks, func(post trace.Ref) bool { return !certain[post] })
	if first < 0 {
		return
	}
	sign := leaks[first]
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
func (x *pass) hiddenCallsAhead(r trace.Rank) []bool {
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
func (x *pass) signalsHiddenCall(ref trace.Ref) bool {
	if !x.tr.Has(trace.Compute) {
		return x.tr.Kind(ref).IsCompletion() && x.assumed(ref, trace.AssumedFirstToFinish) != nil
	}
	before := trace.Ref{Rank: ref.Rank, Index: ref.Index - 1}
	return ref.Index > 0 && x.tr.Kind(ref) == trace.Compute && x.tr.Kind(before) == trace.Compute
}
