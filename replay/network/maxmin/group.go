package maxmin

import (
	"math"

	"rankstep/replay/internal/flat"
)

// group is the flows that have the same bottleneck.
type group struct {
	tags flat.Heap[Flow]
	// parts has their load on each other link, and index finds those.
	parts []part
	index partIndex
}

// part is the load of some flows on one link.
type part struct {
	load  float64
	link  linkID
	flows int32
}

func (l *linkState) clockAt(now, level float64) float64 {
	return l.clock + float64(level*(now-l.updated))
}

// touch brings a group's clock up to date. It must come before any change to the group.
func (s *Solver) touch(at linkID) *link {
	l := &s.links[at]
	l.clock, l.updated = l.clockAt(s.now, s.levels[at]), s.now
	if !l.touched {
		l.touched, s.touched = true, append(s.touched, at)
	}
	return l
}

// firstDate is when the first flow of a group ends.
func (s *Solver) firstDate(at linkID) float64 {
	l := &s.links[at]
	return l.updated + max(0, l.tags.Top().Key()-l.clock)/s.levels[at]
}

func (s *Solver) redate() {
	for _, at := range s.touched {
		s.links[at].touched = false
		if s.levels[at] > 0 {
			s.dates.Set(s.dates.places, at, s.firstDate(at))
		} else {
			s.dates.Remove(s.dates.places, at)
		}
	}
	s.work += 8 * Work(len(s.touched))
	s.touched = s.touched[:0]
}

// enter puts a flow with an amount left to do into a group. Its load must follow by shift.
func (s *Solver) enter(id Flow, at linkID, amount float64) {
	l := s.touch(at)
	l.tags.Set(s.tagPlaces, id, l.clock+amount)
	s.groupOf[id] = at
	s.work += 16
}

// exit undoes enter, and returns the amount that is left.
func (s *Solver) exit(id Flow) float64 {
	l := s.touch(s.groupOf[id])
	amount := max(0, l.tags.Key(s.tagPlaces, id)-l.clock)
	l.tags.Remove(s.tagPlaces, id)
	s.groupOf[id] = none
	return amount
}

// closeIfEmpty follows the loss of flows. A link that has lost its last is no bottleneck any more.
func (s *Solver) closeIfEmpty(at linkID) {
	if l := &s.links[at]; l.tags.Len() == 0 {
		s.levels[at], l.own, l.peak, l.clock, l.reserved = 0, 0, 0, 0, 0
		s.gauges[at].high = math.Inf(1)
	}
}

// shift moves the load of some flows on one link from one group to another. Either may be none.
func (s *Solver) shift(from, to linkID, p part) {
	g, watched := &s.gauges[p.link], s.links[p.link].watched
	g.slack += float64(p.load * (s.add(from, part{-p.load, p.link, -p.flows}, watched) - s.add(to, p, watched)))
	if to != p.link {
		g.upper = max(g.upper, s.levels[to])
	}
	if level := s.levels[p.link]; level > 0 && g.upper > level*sameLevel {
		s.enqueue(p.link)
	} else {
		s.check(p.link)
	}
	s.work += 8
}

// add adds to a group's load on a link, and returns the level at which that link is charged for it.
func (s *Solver) add(at linkID, p part, watched bool) float64 {
	l := &s.links[at]
	switch at {
	case none:
	case p.link:
		l.own += p.load
		l.peak = max(l.peak, l.own)
	default:
		l.addPart(p, watched)
	}
	if watched {
		return s.levels[at]
	}
	return l.reserved
}

// reserveRatio is how far above a level the reserved one is set. It is set anew when the level has risen or
// fallen by that ratio.
const reserveRatio = 1.25

// setLevel changes a group's level, and charges its other links.
func (s *Solver) setLevel(at linkID, level float64) {
	l := s.touch(at)
	s.charge(l.parts[:l.watchedParts], s.levels[at], level)
	s.levels[at] = level
	if level > l.reserved || level*(reserveRatio*reserveRatio) < l.reserved {
		reserved := level * reserveRatio
		s.charge(l.parts[l.watchedParts:], l.reserved, reserved)
		l.reserved = reserved
	}
}

func (s *Solver) charge(parts []part, old, level float64) {
	gauges, change := s.gauges, level-old
	for _, p := range parts {
		g := &gauges[p.link]
		g.slack -= float64(p.load * change)
		if level > g.upper {
			g.upper = level
		}
		if g.slack < g.low || g.slack > g.high {
			s.enqueue(p.link)
		}
	}
	s.work += Work(len(parts))
}
