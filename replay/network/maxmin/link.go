package maxmin

import (
	"math"

	"rankstep/replay/platform"
)

// linkID numbers the links in the order in which they were first claimed, from 1. It also names their groups.
type linkID int32

const none linkID = 0

// link is a capacity, the flows that cross it, and the group of those whose bottleneck it is.
type link struct {
	linkState
	members []member
	group
}

// linkState is the figures of a link and of its group.
type linkState struct {
	capacity float64
	// total is the load of all members, unplaced that of those in no group, and own that of its group.
	total, unplaced, own float64
	// peak is the greatest own load since that was last summed, which tells how much rounding it may hold.
	peak float64
	// clock is the integral of the group's level up to the time updated. A flow ends when that reaches its tag, so
	// a change of level touches no flow.
	clock, updated float64
	// reserved is a level a little above the group's. See watched.
	reserved float64
	id       platform.LinkID
	// watchedParts is how many of the group's parts, at the front, are on watched links.
	watchedParts int32
	// A watched link is charged what its flows use. Any other has room to spare, and is charged as if they ran at their
	// reserved levels, so that it hears of no small change. Without that, an event in a gather would visit all senders.
	watched bool
	touched bool
}

// member is a flow on a link, and which of the flow's hops that is.
type member struct {
	load float64
	flow Flow
	hop  int32
}

// gauge tells whether a link needs relaxing.
type gauge struct {
	// slack is the capacity less what is charged. It needs no attention from low to high.
	slack, low, high float64
	// upper is at least the level of every other group on a watched link.
	upper float64
}

const (
	// slackPrecision is the part of a capacity that counts as nothing.
	slackPrecision = 1e-13
	// sameLevel is the greatest ratio of two levels that count as equal. A wider one makes relaxing much slower.
	sameLevel = 1 + 1e-12
)

// number gives the link of a claim its linkID, if it has none.
func (s *Solver) number(claim Claim) (at linkID) {
	switch last := len(s.free) - 1; {
	case claim.Link != Private && *s.numberOf(claim.Link) != none:
		return s.numbered[claim.Link]
	case last >= 0:
		at, s.free = s.free[last], s.free[:last]
	default:
		at = linkID(max(1, len(s.links)))
		s.resize(int(at) + 1)
	}
	if claim.Link != Private {
		s.numbered[claim.Link] = at
	}
	s.links[at].id, s.links[at].capacity = claim.Link, claim.Capacity
	s.makeIdle(at)
	return at
}

func (s *Solver) numberOf(id platform.LinkID) *linkID {
	for int(id) >= len(s.numbered) {
		s.numbered = append(s.numbered, none)
	}
	return &s.numbered[id]
}

// resize adds empty links. It uses again the memory of any that Clear has dropped.
func (s *Solver) resize(links int) {
	for len(s.links) < links {
		if n := len(s.links); n < cap(s.links) {
			s.links = s.links[:n+1]
		} else {
			s.links = append(s.links, link{})
		}
		s.gauges, s.levels = append(s.gauges, gauge{}), append(s.levels, 0)
	}
	s.queue.places.Admit(links)
	s.dates.places.Admit(links)
	for len(s.sums) < links {
		s.firsts, s.moving, s.sums = append(s.firsts, 0), append(s.moving, none), append(s.sums, part{})
	}
}

// makeIdle resets a link whose members are in no group, which also rids it of past rounding.
func (s *Solver) makeIdle(at linkID) {
	l := &s.links[at]
	l.watched = false
	s.gauges[at] = gauge{slack: l.capacity}
	s.dequeue(at)
}

func (s *Solver) dropMember(h hop) {
	l := &s.links[h.link]
	last := len(l.members) - 1
	moved := l.members[last]
	l.members[h.place], s.flows[moved.flow].hops[moved.hop].place = moved, h.place
	l.members = l.members[:last]
	l.total -= h.load
	if last > 0 {
		return
	}
	l.total, l.unplaced = 0, 0
	s.makeIdle(h.link)
	if l.id == Private {
		s.free = append(s.free, h.link)
	}
}

// watch has a link charged exactly from now on.
func (s *Solver) watch(at linkID) {
	l, g := &s.links[at], &s.gauges[at]
	if l.watched {
		return
	}
	l.watched, g.slack, g.upper = true, l.capacity, 0
	for _, m := range l.members {
		if group := s.groupOf[m.flow]; group != none {
			g.slack -= float64(m.load * s.levels[group])
			g.upper = max(g.upper, s.levels[group])
			s.links[group].watchPart(at)
		}
	}
	s.work += 4 * Work(len(l.members))
}

// check queues a link whose slack has left its range.
func (s *Solver) check(at linkID) {
	if g := &s.gauges[at]; g.slack < g.low || g.slack > g.high {
		s.enqueue(at)
	}
}

// enqueue has a link relaxed. Low levels go first, since a level depends only on those below it.
func (s *Solver) enqueue(at linkID) {
	g, key := &s.gauges[at], s.levels[at]
	if key == 0 {
		key = g.upper
	}
	g.low, g.high = math.Inf(-1), math.Inf(1)
	s.queue.Set(s.queue.places, at, key)
	s.work += 8
}

// dequeue takes a link out of the queue, and sets the range of its slack.
func (s *Solver) dequeue(at linkID) {
	s.queue.Remove(s.queue.places, at)
	g, negligible := &s.gauges[at], slackPrecision*s.links[at].capacity
	g.low, g.high = -negligible, negligible
	if s.levels[at] == 0 {
		g.high = math.Inf(1)
	}
}
