// Package inspector shows one collective across all its ranks: who has entered it, what each
// passes, which of them disagree, and the messages that its algorithm sends.
package inspector

import (
	"cmp"
	"math"
	"slices"

	"rankstep/replay/debug/view"
	"rankstep/trace"
)

// Index numbers the collectives of all communicators in one list, from 1.
type Index struct {
	trace   *trace.Trace
	list    []trace.CollectiveID
	numbers [][]int32 // by communicator, and by place in its sequence
	// timed caches the finished rows of List, since each takes a pass over the members.
	timed map[int]view.CollectiveRow
}

// NewIndex orders the collectives by how many others their lowest caller has made before.
func NewIndex(tr *trace.Trace) *Index {
	x := &Index{trace: tr, numbers: make([][]int32, tr.Comms()), timed: map[int]view.CollectiveRow{}}
	for r := range trace.Rank(tr.Ranks()) {
		var made int32
		for ref := (trace.Ref{Rank: r}); ref.Index < tr.Len(r); ref.Index++ {
			if !tr.Kind(ref).IsCollective() {
				continue
			}
			if id := tr.CollectiveOf(ref); int(id.N) == len(x.numbers[id.Comm]) {
				x.list, x.numbers[id.Comm] = append(x.list, id), append(x.numbers[id.Comm], made)
			}
			made++
		}
	}
	// Until here, numbers has held the keys of this sort.
	slices.SortStableFunc(x.list, func(a, b trace.CollectiveID) int { return cmp.Compare(x.Number(a), x.Number(b)) })
	for i, id := range x.list {
		x.numbers[id.Comm][id.N] = int32(i + 1)
	}
	return x
}

// Len is the number of collectives.
func (x *Index) Len() int { return len(x.list) }

// At is the collective with a number from 1 to Len.
func (x *Index) At(number int) trace.CollectiveID { return x.list[number-1] }

// Number is the inverse of At.
func (x *Index) Number(id trace.CollectiveID) int { return int(x.numbers[id.Comm][id.N]) }

// Near is the collective of a rank's first call at or after ref, or else of its last call. For
// a rank that makes none it is the trace's first. It reports false if the trace has none.
func (x *Index) Near(ref trace.Ref) (trace.CollectiveID, bool) {
	if len(x.list) == 0 {
		return trace.CollectiveID{}, false
	}
	next, last := trace.Index(math.MaxInt32), trace.Index(-1)
	for s := range x.trace.Sequences() {
		calls := x.trace.Calls(s, ref.Rank)
		if s.Fences || len(calls) == 0 {
			continue
		}
		if n, _ := slices.BinarySearch(calls, ref.Index); n < len(calls) {
			next = min(next, calls[n])
		}
		last = max(last, calls[len(calls)-1])
	}
	if last < 0 {
		return x.list[0], true
	}
	return x.trace.CollectiveOf(trace.Ref{Rank: ref.Rank, Index: min(next, last)}), true
}

// Call is a rank's call of a collective, or else that of the first member that makes one.
func (x *Index) Call(id trace.CollectiveID, rank trace.Rank) trace.Ref {
	call, made := x.trace.Call(id, rank)
	for members := x.trace.Comm(id.Comm).Members(); !made; members = members[1:] {
		call, made = x.trace.Call(id, members[0])
	}
	return call
}
