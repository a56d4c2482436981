package history

import (
	"math"
	"sort"

	"rankstep/trace"
	"rankstep/trace/unit"
)

// WaitState says why an action could make no progress. The first three are Scalasca's.
type WaitState uint8

const (
	NoWait WaitState = iota
	// LateSender: a receive, or the wait for one, started before its send.
	LateSender
	// LateReceiver: a rendezvous send, or the wait for one, started before its receive.
	LateReceiver
	// WaitAtCollective: a rank entered a collective before one that it depends on there.
	WaitAtCollective
	// Unfinished: the action had not ended when the record did.
	Unfinished
	// WaitStates is the number of states, NoWait included.
	WaitStates = iota
)

func (s WaitState) String() string {
	return [...]string{"no wait", "late sender", "late receiver", "wait at collective", "never ended"}[s]
}

// MarshalText spells the state as String does.
func (s WaitState) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Span is the time of one action, in three parts that may each be empty. It waits from Start
// to Met, communicates until Local, and computes until End.
type Span struct {
	Start, Met, Local, End unit.Seconds
	State                  WaitState
	// Ended is false if End is only how far the record goes.
	Ended bool
}

// Usage is how a rank spent some time. Sleeps count as computing, and so do the flops of a
// reduction. Communicating is all time in MPI that is not waiting, overheads and polls included.
type Usage struct {
	Computing     unit.Seconds `json:"computing"`
	Communicating unit.Seconds `json:"communicating"`
	Waiting       unit.Seconds `json:"waiting"`
}

// Plus is the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Computing + v.Computing, u.Communicating + v.Communicating, u.Waiting + v.Waiting}
}

// Minus is what u has beyond v.
func (u Usage) Minus(v Usage) Usage {
	return Usage{u.Computing - v.Computing, u.Communicating - v.Communicating, u.Waiting - v.Waiting}
}

func (u Usage) times(f unit.Seconds) Usage {
	return Usage{u.Computing * f, u.Communicating * f, u.Waiting * f}
}

// Total is the sum of the parts.
func (u Usage) Total() unit.Seconds { return u.Computing + u.Communicating + u.Waiting }

// Usage is the length of each part.
func (s Span) Usage() Usage { return Usage{s.End - s.Local, s.Local - s.Met, s.Met - s.Start} }

// until is what lies before a time within the span.
func (s Span) until(t unit.Seconds) Span {
	s.Met, s.Local, s.End = min(s.Met, t), min(s.Local, t), min(s.End, t)
	return s
}

// Span is the time of an action, if it has started.
func (h *History) Span(ref trace.Ref) (Span, bool) {
	if h.hasEnded(ref) {
		return h.endedSpan(h.slot(ref)), true
	}
	start, started := h.Start(ref)
	if !started {
		return Span{}, false
	}
	now := max(start, h.Now())
	if h.links.fields(h.slot(ref)) == 0 {
		return Span{Start: start, Met: start, Local: start, End: now}, true
	}
	return Span{Start: start, Met: now, Local: now, End: now, State: Unfinished}, true
}

func (h *History) endedSpan(s slot) Span {
	start, end := h.starts[s], h.starts[s+1]
	span := Span{Start: start, Met: start, Local: end, End: end, Ended: true}
	switch fields := h.links.fields(s); {
	case fields == 0:
		span.Local = start
	case fields&endingField != 0:
		if e := ending(h.links.wideField(s, endingField)); e.awaited() != noSlot {
			span.Met, span.State = h.starts[e.awaited()], e.state()
		}
		if fields&reductionField != 0 {
			span.Local = unit.Seconds(math.Float64frombits(h.links.wideField(s, reductionField)))
		}
	}
	return span
}

// Wait is the time for which an action was held up by another rank.
type Wait struct {
	State WaitState
	// For is the action that came late. The waiting ended when it started.
	For  trace.Ref
	Time unit.Seconds
}

// Wait tells how long an action that has ended waited, and for whom. Its State is NoWait otherwise.
func (h *History) Wait(ref trace.Ref) Wait {
	if !h.hasEnded(ref) {
		return Wait{}
	}
	s := h.slot(ref)
	span := h.endedSpan(s)
	awaited, _ := h.ref(h.links.ending(s).awaited())
	return Wait{State: span.State, For: awaited, Time: span.Met - span.Start}
}

// subtotalSpacing is how many actions a Meter may have to add up.
const subtotalSpacing = 16

// subtotal is a rank's usage up to the start of a slot that is a multiple of subtotalSpacing.
type subtotal struct {
	time unit.Seconds
	used Usage
}

// Meter tells how one rank has spent its time, at a cost that does not grow with the trace.
type Meter struct {
	// Slack is 0 for exact readings. Otherwise the meter may interpolate across a run of
	// actions that lasts no longer than Slack, which saves reading them.
	Slack unit.Seconds
	// Read counts the actions that it has had to read.
	Read int

	h     *History
	rank  trace.Rank
	begin unit.Seconds // of its first action, before which it is in MPI_Init
	// The rank had used this much when slot at started. Slot last is the last known to have started.
	at, last slot
	used     Usage
}

// Meter returns a meter for what has been recorded of a rank so far.
func (h *History) Meter(r trace.Rank) Meter {
	m := Meter{h: h, rank: r, at: h.first[r], last: h.first[r] + slot(h.slotsBegun(r)) - 1}
	if m.at <= m.last {
		m.begin = h.starts[m.at]
		m.used.Communicating = m.begin
	}
	return m
}

// Until is the rank's usage from time 0 to t, which must not be less than in the call before.
func (m *Meter) Until(t unit.Seconds) Usage {
	h := m.h
	if t < m.begin || m.at > m.last {
		return Usage{Communicating: max(0, min(t, m.begin))}
	}
	m.skip(t)
	if next := m.at + subtotalSpacing; m.at%subtotalSpacing == 0 && next <= m.last {
		// After skip, t lies before the next subtotal.
		from, to := &h.subtotals[m.at/subtotalSpacing], &h.subtotals[next/subtotalSpacing]
		if to.time-from.time <= m.Slack {
			return from.used.Plus(to.used.Minus(from.used).times((t - from.time) / (to.time - from.time)))
		}
	}
	for ; m.at < m.last; m.at++ {
		m.Read++
		span := h.endedSpan(m.at)
		if span.End > t {
			return m.used.Plus(span.until(t).Usage())
		}
		m.used = m.used.Plus(span.Usage())
	}
	if m.last == h.first[m.rank+1]-1 {
		return m.used // the rank has ended
	}
	running, _ := h.Span(trace.Ref{Rank: m.rank, Index: trace.Index(m.last - h.first[m.rank])})
	return m.used.Plus(running.until(t).Usage())
}

// skip goes to the last subtotal at or before t, if that lies ahead. The next time asked for is
// usually near, so it searches outwards.
func (m *Meter) skip(t unit.Seconds) {
	next := m.at/subtotalSpacing + 1
	ahead := m.h.subtotals[next:max(next, m.last/subtotalSpacing+1)]
	low, high := 0, 1
	for high <= len(ahead) && ahead[high-1].time <= t {
		low, high = high, 2*high+1
	}
	if low == 0 {
		return
	}
	low += sort.Search(min(high-1, len(ahead))-low, func(i int) bool { return ahead[low+i].time > t })
	m.at, m.used = (next+slot(low-1))*subtotalSpacing, ahead[low-1].used
}
