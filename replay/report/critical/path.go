// Package critical finds the critical path of a replay: the chain of actions and messages, from
// time 0 to the end, in which each had to wait for the one before. Only a gain on that chain can
// shorten the run.
package critical

import (
	"iter"
	"sort"

	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Segment is the part of the path that one action accounts for. An action that was woken by a
// message accounts for all of that message's flight, or a collective's chain of them. So From
// may lie before the action's start, or, if it first waited for a late rank, after it.
type Segment struct {
	Action   trace.Ref
	From, To unit.Seconds
}

// Path is a critical path. It never changes.
type Path struct {
	h    *history.History
	legs []leg
	// byRank lists each rank's legs, in order.
	byRank [][]int32
	len    int
}

// leg is a run of consecutive actions of one rank.
type leg struct {
	rank        trace.Rank
	first, last trace.Index
	before      uint32 // the number of segments in earlier legs
}

// Find walks back from the action that ended last, in time that grows with the path's length.
// After a failure the path ends there too, short of the actions that never ended.
func Find(h *history.History) *Path {
	p := &Path{h: h, byRank: make([][]int32, h.Trace().Ranks())}
	// It walks twice, since lists that grow would for a moment take several times their size.
	total, counts := 0, make([]int, len(p.byRank))
	for l := range legsBackwards(h) {
		total++
		counts[l.rank]++
	}
	p.legs = make([]leg, total)
	for l := range legsBackwards(h) {
		total--
		p.legs[total] = l
	}
	for r, n := range counts {
		p.byRank[r] = make([]int32, 0, n)
	}
	for i := range p.legs {
		l := &p.legs[i]
		l.before = uint32(p.len)
		p.len += int(l.last-l.first) + 1
		p.byRank[l.rank] = append(p.byRank[l.rank], int32(i))
	}
	return p
}

func legsBackwards(h *history.History) iter.Seq[leg] {
	return func(yield func(leg) bool) {
		for at := lastToEnd(h); at.Index >= 0; at.Index-- {
			l := leg{rank: at.Rank, last: at.Index}
			cause := h.Cause(at)
			for cause == at && at.Index > 0 {
				at.Index--
				cause = h.Cause(at)
			}
			l.first, at = at.Index, cause
			if !yield(l) {
				return
			}
		}
	}
}

// lastToEnd has index -1 if no action has ended. It passes over closings that took no time.
func lastToEnd(h *history.History) trace.Ref {
	last, latest := trace.Ref{Index: -1}, unit.Seconds(-1)
	for r := range trace.Rank(h.Trace().Ranks()) {
		for i := h.Started(r); i >= 0 && i >= h.Started(r)-2; i-- {
			ref := trace.Ref{Rank: r, Index: i}
			if span, _ := h.Span(ref); span.Ended && span.End > latest && (span.End > span.Start || !h.IsClosing(ref)) {
				last, latest = ref, span.End
			}
		}
	}
	return last
}

// Len is the number of segments.
func (p *Path) Len() int { return p.len }

// Length is the time at which the path ends. It begins at 0 and has no gap.
func (p *Path) Length() unit.Seconds { return p.endOf(len(p.legs) - 1) }

// endOf is when a leg ends, which for leg -1 is 0.
func (p *Path) endOf(i int) unit.Seconds {
	if i < 0 {
		return 0
	}
	end, _ := p.h.End(trace.Ref{Rank: p.legs[i].rank, Index: p.legs[i].last})
	return end
}

func (p *Path) segment(i int, index trace.Index) Segment {
	s := Segment{Action: trace.Ref{Rank: p.legs[i].rank, Index: index}}
	s.To, _ = p.h.End(s.Action)
	if index == p.legs[i].first {
		s.From = p.endOf(i - 1)
	} else {
		s.From, _ = p.h.Start(s.Action)
	}
	return s
}

// At is the segment with a number from 0 to Len - 1, in order of time.
func (p *Path) At(n int) Segment {
	i := sort.Search(len(p.legs), func(i int) bool { return int(p.legs[i].before) > n }) - 1
	return p.segment(i, p.legs[i].first+trace.Index(n-int(p.legs[i].before)))
}

// All yields the segments in order of time.
func (p *Path) All() iter.Seq[Segment] {
	return func(yield func(Segment) bool) {
		for i, l := range p.legs {
			for index := l.first; index <= l.last; index++ {
				if !yield(p.segment(i, index)) {
					return
				}
			}
		}
	}
}

// Number is the index of an action's segment, if the action lies on the path.
func (p *Path) Number(ref trace.Ref) (int, bool) {
	own := p.byRank[ref.Rank]
	i := sort.Search(len(own), func(i int) bool { return p.legs[own[i]].last >= ref.Index })
	if i == len(own) || p.legs[own[i]].first > ref.Index {
		return 0, false
	}
	l := p.legs[own[i]]
	return int(l.before) + int(ref.Index-l.first), true
}

// Contains reports whether an action lies on the path.
func (p *Path) Contains(ref trace.Ref) bool {
	_, on := p.Number(ref)
	return on
}

// Next is the first segment after an action. From an action off the path, or from index -1, it
// is the first that ends after that action starts. Segments that take no time are passed over.
func (p *Path) Next(ref trace.Ref) (Segment, bool) {
	n, on := p.Number(ref)
	if !on {
		start, _ := p.h.Start(ref)
		n = sort.Search(p.len, func(n int) bool { return p.At(n).To > start }) - 1
	}
	return p.walk(n, 1)
}

// Prev is like Next, backwards. From an action off the path it is the last segment that begins
// before that action starts.
func (p *Path) Prev(ref trace.Ref) (Segment, bool) {
	n, on := p.Number(ref)
	if !on {
		start, _ := p.h.Start(ref)
		n = sort.Search(p.len, func(n int) bool { return p.At(n).From >= start })
	}
	return p.walk(n, -1)
}

func (p *Path) walk(n, direction int) (Segment, bool) {
	for n += direction; 0 <= n && n < p.len; n += direction {
		if s := p.At(n); s.To > s.From {
			return s, true
		}
	}
	return Segment{}, false
}
