package network

import "slices"

// exhaustion is a subtraction after which a link had no room or no load left.
type exhaustion struct {
	link *link
	flow *flow
}

// subtract takes the shares of newly fixed flows out of their links, and closes those that this
// leaves spent.
func (s *exact) subtract(fixed []*flow) {
	const atOnce = 256 // flows, which bounds the list of what they spend
	if len(s.spent) < min(len(fixed), atOnce)*s.longest {
		s.spent = make([]exhaustion, 2*min(len(fixed), atOnce)*s.longest)
	}
	for some := range slices.Chunk(fixed, atOnce) {
		for _, spent := range s.spent[:take(some, s.spent, s.workPrecision)] {
			if l := spent.link; l.place != closed && (!l.fatPipe || s.relieve(l, spent.flow)) {
				s.close(l)
			}
		}
	}
}

// take is the loop of subtract, apart so that it keeps its variables in registers. It does
// not ask whether a link is open, since the figures of a closed one mean nothing.
//
//go:noinline
func take(fixed []*flow, spent []exhaustion, precision float64) (n int) {
	for _, f := range fixed {
		share, links := f.share, f.links
		claims := f.claims[:len(links)]
		for i, l := range links {
			room, load := l.room-float64(claims[i].weight*share), l.load-claims[i].load
			l.room, l.load = room, load
			if load <= precision || room <= l.full {
				spent[n] = exhaustion{l, f}
				n++
			}
		}
	}
	return n
}

// relieve takes a flow off a fat pipe, which keeps its room and has the load of the heaviest flow
// left. It reports whether that is none.
func (s *exact) relieve(l *link, f *flow) bool {
	f.relieved = true
	load := 0.0
	for i := len(l.members) - 1; i >= 0 && load < l.heaviest; i-- {
		if m := l.members[i]; !m.flow.relieved && m.load > load {
			load = m.load
		}
	}
	l.room, l.load, l.heaviest = l.capacity, load, load
	return load <= s.workPrecision
}

// close takes a link out of the open list. The last entry takes its place.
func (s *exact) close(l *link) {
	last := len(s.open) - 1
	moved := s.open[last]
	s.open[l.place], s.levels[l.place], moved.place = moved, s.levels[last], l.place
	s.open, l.place = s.open[:last], closed
}

// updateLevels follows a round, and returns the lowest level.
func (s *exact) updateLevels(fixed []*flow) orderedBits {
	levels := s.levels[:len(s.open)]
	if len(fixed)*len(fixed[0].links) >= len(levels) { // whichever is less work
		lowest := highest
		for i, l := range s.open {
			level := orderedBitsOf(l.room / l.load)
			levels[i], lowest = level, min(lowest, level)
		}
		return lowest
	}
	for _, f := range fixed {
		for _, l := range f.links {
			if l.place != closed {
				levels[l.place] = orderedBitsOf(l.room / l.load)
			}
		}
	}
	return lowestOf(levels)
}
