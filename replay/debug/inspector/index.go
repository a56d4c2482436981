// Package inspector looks at one collective across all its ranks: who has come, what each
// passes, which of them disagree, and the messages that the algorithm makes of it.
package inspector

import (
	"cmp"
	"slices"

	"rankstep/replay/debug/view"
	"rankstep/trace"
)

// Index lines up the collectives of a trace. As in MPI, the nth call of one member belongs
// with the nth call of each other member.
type Index struct {
	trace  *trace.Trace
	series map[groupKey]*series
	list   []Instance
	// timed keeps finished rows of List, since each takes a pass over the members.
	timed map[int]view.CollectiveRow
}

// groupKey is the zero value for all ranks.
type groupKey struct {
	first, last trace.Rank
	size        int
}

// series is the collectives of one set of ranks.
type series struct {
	members []trace.Rank
	calls   [][]trace.Index // by member
	numbers []int32         // of its instances, in the index's list
}

// Instance is one collective. Instances can be compared.
type Instance struct {
	series *series
	nth    int32
}

// NewIndex reads the kind of every action once.
func NewIndex(tr *trace.Trace) *Index {
	x := &Index{trace: tr, series: map[groupKey]*series{}, timed: map[int]view.CollectiveRow{}}
	var order []int // by instance: how many collectives its first caller made before it
	for r := range trace.Rank(tr.Ranks()) {
		made := 0
		for i := range tr.Len(r) {
			ref := trace.Ref{Rank: r, Index: i}
			if !tr.Kind(ref).IsCollective() {
				continue
			}
			s := x.seriesOf(ref)
			calls := &s.calls[s.place(r)]
			if *calls = append(*calls, i); len(*calls) > len(s.numbers) {
				s.numbers = append(s.numbers, int32(len(x.list)))
				x.list, order = append(x.list, Instance{s, int32(len(*calls) - 1)}), append(order, made)
			}
			made++
		}
	}
	if len(x.series) > 1 {
		slices.SortStableFunc(x.list, func(a, b Instance) int { return cmp.Compare(order[a.Number()-1], order[b.Number()-1]) })
		for i, c := range x.list {
			c.series.numbers[c.nth] = int32(i)
		}
	}
	return x
}

func (x *Index) seriesOf(call trace.Ref) *series {
	var key groupKey
	var members []trace.Rank
	if comm := x.trace.CommOf(call); comm != trace.World {
		members = x.trace.Comm(comm).Members()
	}
	if members != nil {
		key = groupKey{members[0], members[len(members)-1], len(members)}
	}
	if s := x.series[key]; s != nil {
		return s
	}
	for r := trace.Rank(0); key.size == 0 && int(r) < x.trace.Ranks(); r++ {
		members = append(members, r)
	}
	s := &series{members: members, calls: make([][]trace.Index, len(members))}
	x.series[key] = s
	return s
}

func (s *series) place(r trace.Rank) int {
	if int(r) < len(s.members) && s.members[r] == r {
		return int(r)
	}
	place, _ := slices.BinarySearch(s.members, r)
	return place
}

// Len is the number of collectives.
func (x *Index) Len() int { return len(x.list) }

// At is the collective with a number from 1 to Len.
func (x *Index) At(number int) Instance { return x.list[number-1] }

// Of is the collective that a call belongs to. The action must be a collective.
func (x *Index) Of(call trace.Ref) Instance {
	s := x.seriesOf(call)
	nth, _ := slices.BinarySearch(s.calls[s.place(call.Rank)], call.Index)
	return Instance{s, int32(nth)}
}

// Near is the collective of a rank's first call at or after ref, or else of its last call. For
// a rank that makes none it is the trace's first. It reports false if the trace has none.
func (x *Index) Near(ref trace.Ref) (Instance, bool) {
	if len(x.list) == 0 {
		return Instance{}, false
	}
	near, distance := x.list[0], int64(1)<<40
	for _, s := range x.series {
		place := s.place(ref.Rank)
		if place == len(s.members) || s.members[place] != ref.Rank || len(s.calls[place]) == 0 {
			continue
		}
		calls := s.calls[place]
		nth, _ := slices.BinarySearch(calls, ref.Index)
		nth = min(nth, len(calls)-1)
		d := int64(calls[nth] - ref.Index)
		if d < 0 {
			d = 1<<32 - d // behind all that lie ahead
		}
		if d < distance {
			near, distance = Instance{s, int32(nth)}, d
		}
	}
	return near, true
}

// ID names the collective in its trace.
func (c Instance) ID(tr *trace.Trace) trace.CollectiveID { return tr.CollectiveOf(c.First()) }

// Number counts the trace's collectives from 1.
func (c Instance) Number() int { return int(c.series.numbers[c.nth]) + 1 }

// Members lists the ranks that should take part, in rising order. The list must not be changed.
func (c Instance) Members() []trace.Rank { return c.series.members }

// Call is the action of the member at a place in Members, if its trace has one.
func (c Instance) Call(place int) (trace.Ref, bool) {
	ref := trace.Ref{Rank: c.series.members[place], Index: -1}
	if calls := c.series.calls[place]; int(c.nth) < len(calls) {
		ref.Index = calls[c.nth]
	}
	return ref, ref.Index >= 0
}

// Place is where a rank stands in Members, if it is one.
func (c Instance) Place(r trace.Rank) (int, bool) {
	return slices.BinarySearch(c.series.members, r)
}

// First is the call of the lowest rank that makes one.
func (c Instance) First() trace.Ref {
	for place := 0; ; place++ {
		if ref, ok := c.Call(place); ok {
			return ref
		}
	}
}
