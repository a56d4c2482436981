// Package maxmin keeps the weighted max-min shares of flows on links from one event to the next, and repairs them
// where flows have joined or left. An event costs by what it changes, and not by the number of flows.
//
// A flow puts a load on each of its links, and runs at a level: it uses load × level of each. Every flow is in the
// group of one of its links, its bottleneck, and all flows of a group have the same level. The levels are max-min
// exactly when
//
//  1. no link is used beyond its capacity,
//  2. every link that has a group is full, and
//  3. no flow on such a link has a higher level than that group.
//
// A link that may break one of these is queued. Relaxing it restores them there, and may queue other links.
package maxmin

import (
	"math"

	"rankstep/replay/internal/flat"
	"rankstep/replay/platform"
)

// Flow is the caller's name for a flow. It is a small non-negative number, free for reuse once the flow has ended.
type Flow int32

// A Claim is the load of a flow on one link.
type Claim struct {
	Link           platform.LinkID
	Capacity, Load float64
}

// Private is the Link of a claim that limits its flow alone.
const Private platform.LinkID = -1

// Solver has the flows that are under way. The zero value has none.
type Solver struct {
	counters
	flows   []flow   // by Flow
	groupOf []linkID // by Flow: its bottleneck, or none
	// tagPlaces serves the heaps of all groups.
	tagPlaces flat.HeapPlaces

	// These three are by linkID. What the inner loops read is kept apart, so that it stays in the processor's cache.
	links  []link
	gauges []gauge
	levels []float64 // of its group, or 0 if it has none
	// numbered has the linkID of each platform link that has been claimed, and free those of unused private links.
	numbered, free []linkID

	joining []Flow   // from placed on, they are in no group yet
	touched []linkID // the groups whose dates may have changed
	queue   indexedHeap
	dates   indexedHeap // each group under the end of its first flow

	scratch
}

// counters is the part of the state that an assignment copies.
type counters struct {
	now    float64
	active int
	placed int
	// relaxed counts the relaxations since the levels were last max-min.
	relaxed int
}

// indexedHeap is a heap of links.
type indexedHeap struct {
	flat.Heap[linkID]
	places flat.HeapPlaces
}

type flow struct {
	hops []hop // empty if the flow is not under way
	// amount is what it has left to do, while it is in no group.
	amount float64
}

// hop is a flow's use of one link, and its place among the members there.
type hop struct {
	load  float64
	link  linkID
	place int32
}

// Len is the number of flows.
func (s *Solver) Len() int { return s.active }

// Add starts a flow, which has no level before Solve is done. It ends once the integral of its level over time
// reaches amount. It needs at least one claim.
func (s *Solver) Add(id Flow, amount float64, claims []Claim) {
	s.admit(id)
	f := &s.flows[id]
	f.amount = amount
	if cap(f.hops) < len(claims) {
		f.hops = make([]hop, 0, len(claims))
	}
	for i, claim := range claims {
		at := s.number(claim)
		l := &s.links[at]
		f.hops = append(f.hops, hop{claim.Load, at, int32(len(l.members))})
		l.members = append(l.members, member{claim.Load, id, int32(i)})
		l.total += claim.Load
		l.unplaced += claim.Load
	}
	s.joining = append(s.joining, id)
	s.active++
}

func (s *Solver) admit(id Flow) {
	for int(id) >= len(s.flows) {
		s.flows, s.groupOf, s.tagPlaces = append(s.flows, flow{}), append(s.groupOf, none), append(s.tagPlaces, 0)
	}
}

// Work counts the steps of the inner loops, each of which takes a few nanoseconds.
type Work int

// Solve makes the levels max-min from now on. It stops early once it has done the work of the budget, and must then
// be called again with the same time.
func (s *Solver) Solve(now float64, budget Work) (work Work, done bool) {
	s.now, s.work = now, 0
	for ; s.placed < len(s.joining); s.placed++ {
		if s.work >= budget {
			return s.work, false
		}
		s.place(s.joining[s.placed])
	}
	s.joining, s.placed = s.joining[:0], 0
	for ; s.queue.Len() > 0; s.relaxed++ {
		switch {
		case s.work >= budget:
			return s.work, false
		case s.relaxed > mostRelaxations*len(s.links):
			s.solveAnew()
		default:
			s.relax(s.queue.Top().ID)
		}
	}
	s.relaxed = 0
	s.redate()
	return s.work, true
}

// mostRelaxations is how often a solve relaxes the average link before it gives up and starts from nothing.
// There is no proof that relaxing ends.
const mostRelaxations = 64

// place puts a new flow into the group of the link that promises it the lowest level. A bad guess only costs time.
func (s *Solver) place(id Flow) {
	f := &s.flows[id]
	best, lowest := none, math.Inf(1)
	for _, h := range f.hops {
		l := &s.links[h.link]
		spare := s.gauges[h.link].slack + float64(l.own*s.levels[h.link])
		level := max(l.capacity/max(l.total, h.load), spare/(l.own+max(l.unplaced, h.load)))
		if level < lowest || best == none {
			best, lowest = h.link, level
		}
		l.unplaced -= h.load
	}
	if s.levels[best] == 0 {
		s.watch(best)
		s.setLevel(best, lowest)
		s.enqueue(best)
	}
	s.join(id, best)
}

// join puts a flow that is in no group into one.
func (s *Solver) join(id Flow, group linkID) {
	s.enter(id, group, s.flows[id].amount)
	for _, h := range s.flows[id].hops {
		s.shift(none, group, part{h.load, h.link, 1})
	}
}

// Next is a flow that ends first, and its date. There must be one, and Solve must be done.
func (s *Solver) Next() (Flow, float64) {
	first := s.dates.Top()
	return s.links[first.ID].tags.Top().ID, first.Key()
}

// TakeDue removes the flows that end less than precision after now, and appends them.
func (s *Solver) TakeDue(now, precision float64, due []Flow) []Flow {
	s.now = now
	for s.dates.Len() > 0 && s.dates.Top().Key()-now < precision {
		at := s.dates.Top().ID
		s.dates.Remove(s.dates.places, at)
		for more := true; more; more = s.levels[at] > 0 && s.firstDate(at)-now < precision {
			id := s.links[at].tags.Top().ID
			due = append(due, id)
			s.remove(id)
		}
	}
	return due
}

func (s *Solver) remove(id Flow) {
	f, group := &s.flows[id], s.groupOf[id]
	s.exit(id)
	for _, h := range f.hops {
		s.shift(group, none, part{h.load, h.link, 1})
	}
	s.closeIfEmpty(group)
	for _, h := range f.hops {
		s.dropMember(h)
	}
	f.hops = f.hops[:0]
	s.active--
}

// Progress is how far a flow has come.
type Progress struct {
	// Left is what remains of its amount.
	Left float64
	// Level is 0 until it has one.
	Level float64
	// Bottleneck is Private too if there is none yet.
	Bottleneck platform.LinkID
}

// Progress describes a flow at a time between the last event and the next.
func (s *Solver) Progress(id Flow, now float64) Progress {
	at := s.groupOf[id]
	if at == none {
		return Progress{Left: s.flows[id].amount, Bottleneck: Private}
	}
	l := &s.links[at]
	return Progress{max(0, l.tags.Key(s.tagPlaces, id)-l.clockAt(now, s.levels[at])), s.levels[at], l.id}
}

// Has reports whether a flow is under way.
func (s *Solver) Has(id Flow) bool { return int(id) < len(s.flows) && len(s.flows[id].hops) > 0 }
