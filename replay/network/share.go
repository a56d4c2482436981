package network

import (
	"math"
	"slices"
)

// closed is the place of a link that is not in the open list.
const closed = -1

// solver is the scratch space of share.
type solver struct {
	open   []*link
	levels []ordinal // room / load of each open link
	filled []*link   // the links that fill up first in a round
	fixed  []*flow
	spent  []spending
	// workPrecision is the load, and the part of a capacity, that count as nothing.
	workPrecision float64
}

// spending is a subtraction after which a link had no room or no load left.
type spending struct {
	link *link
	flow *flow
}

// share gives each flow on a marked link its share, and lists those flows.
//
// It goes in rounds. Each raises the level, which is the share per unit of penalty, until
// some links are full, and fixes the shares of the flows on them.
func (s *system) share() []*flow {
	if s.hub.link != nil {
		if s.hubHolds() {
			return s.shareHub()
		}
		s.leaveHub()
	}
	flows, lowest := s.listMarked()
	if flows == 0 {
		return nil
	}
	s.fixed = slices.Grow(s.fixed[:0], flows)
	all, done, level := s.fixed[:flows], 0, 0.0
	for round := 0; len(s.open) > 0; round++ {
		level = lowest.float()
		s.findFilled(lowest)
		fixed, lowestBound := s.fixFilled(all[done:], level)
		if lowestBound < level {
			fixed = s.fixBounded(fixed, lowestBound)
		}
		done += len(fixed)
		switch {
		case len(fixed) == 0:
			// Rounding left load on a link with no flow to fix. SimGrid would loop for ever.
			s.spent = append(s.spent[:0], spending{link: s.filled[0]})
			s.closeSpent()
			lowest = lowestOf(s.levels)
			continue
		case done == flows && round == 0:
			s.findHub()
			return all
		case done == flows:
			// That was the last round, and what it leaves of the links does not matter.
			for _, l := range s.open {
				l.place = closed
			}
			return all
		case round == 0:
			s.openAll()
		}
		s.subtract(fixed)
		s.closeSpent()
		lowest = s.updateLevels(fixed)
	}
	return s.fixLeftovers(all[:done], level)
}

// listMarked lists the marked links that have members, and returns the number of their flows
// and their lowest level. A flow that is on a marked link always has its first link marked.
func (s *system) listMarked() (flows int, lowest ordinal) {
	marked := s.marked
	if len(marked) > cap(s.open) {
		size := 2 * len(marked)
		s.open, s.levels, s.filled = make([]*link, size), make([]ordinal, size), make([]*link, size)
	}
	open, levels, n := s.open[:len(marked)], s.levels[:len(marked)], 0
	lowest = highest
	for _, l := range marked {
		if len(l.members) > 0 {
			level := ordinalOf(l.level())
			open[n], levels[n], lowest = l, level, min(lowest, level)
			flows += int(l.starts)
			n++
		}
	}
	s.open, s.levels = open[:n], levels[:n]
	return flows, lowest
}

// openAll prepares the listed links for subtractions, which a solve of one round never makes.
func (s *system) openAll() {
	for place, l := range s.open {
		l.room, l.load, l.heaviest, l.place = l.capacity, l.fullLoad, l.fullLoad, int32(place)
	}
}

// findFilled lists the open links that have a level.
func (s *system) findFilled(level ordinal) {
	open, filled, n := s.open[:len(s.levels)], s.filled[:len(s.levels)], 0
	for i, other := range s.levels {
		if other == level {
			filled[n] = open[i]
			n++
		}
	}
	s.filled = filled[:n]
}

func lowestOf(levels []ordinal) ordinal {
	a, b := highest, highest
	for ; len(levels) > 4; levels = levels[4:] {
		a, b = min(a, levels[0], levels[1]), min(b, levels[2], levels[3])
	}
	for _, level := range levels {
		a = min(a, level)
	}
	return min(a, b)
}

// count is 1 for true. Hot loops count rather than branch where the condition is close to random.
func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// fixFilled gives the level to the unfixed flows of the filled links, and lists them, oldest
// first on each link, in a buffer. It also returns the lowest level at which one of them
// reaches its own bound, if that is lower.
func (s *system) fixFilled(buffer []*flow, level float64) (fixed []*flow, lowestBound float64) {
	n, lowestBound := 0, level
	for _, l := range s.filled {
		for _, m := range l.members {
			f := m.flow
			if f.fixed {
				continue
			}
			f.fixed, f.share, f.limit = true, level/f.penalty, l.id
			if f.ceiling < lowestBound {
				lowestBound = f.ceiling
			}
			buffer[n] = f
			n++
		}
	}
	return buffer[:n], lowestBound
}

// fixBounded undoes a round but for the flows that reach their own bound first, which get that.
func (s *system) fixBounded(fixed []*flow, lowestBound float64) []*flow {
	kept := fixed[:0]
	for _, f := range fixed {
		if math.Abs(lowestBound-f.ceiling) < s.workPrecision {
			f.share, f.limit = f.route.bound, NoLink
			kept = append(kept, f)
		} else {
			f.fixed = false
		}
	}
	return kept
}

// subtract takes the shares of newly fixed flows out of their links, and lists those that this
// leaves spent. It does not ask whether a link is open, since a closed one's figures mean nothing.
func (s *system) subtract(fixed []*flow) {
	s.spent = slices.Grow(s.spent[:0], len(fixed)*s.longest)
	s.spent = s.spent[:take(fixed, s.spent[:cap(s.spent)], s.workPrecision)]
}

//go:noinline
func take(fixed []*flow, spent []spending, precision float64) (n int) {
	for _, f := range fixed {
		share, links := f.share, f.links
		claims := f.claims[:len(links)]
		for i, l := range links {
			room, load := l.room-float64(claims[i].weight*share), l.load-claims[i].load
			l.room, l.load = room, load
			if load <= precision || room <= l.full {
				spent[n] = spending{l, f}
				n++
			}
		}
	}
	return n
}

// closeSpent takes the spent links out of the open list. The last entry takes the place of each.
func (s *system) closeSpent() {
	open, levels, last := s.open, s.levels[:len(s.open)], len(s.open)-1
	for _, spent := range s.spent {
		l := spent.link
		place := l.place
		if place == closed || l.fatPipe && spent.flow != nil && !s.relieve(l, spent.flow) {
			continue
		}
		moved := open[last]
		open[place], levels[place], moved.place = moved, levels[last], place
		l.place = closed
		last--
	}
	s.open, s.levels = open[:last+1], levels[:last+1]
}

// updateLevels follows a round, and returns the lowest level.
func (s *system) updateLevels(fixed []*flow) ordinal {
	levels := s.levels[:len(s.open)]
	if len(fixed)*len(fixed[0].links) >= len(levels) { // whichever is less work
		lowest := highest
		for i, l := range s.open {
			level := ordinalOf(l.room / l.load)
			levels[i], lowest = level, min(lowest, level)
		}
		return lowest
	}
	for _, f := range fixed {
		for _, l := range f.links {
			if l.place != closed {
				levels[l.place] = ordinalOf(l.room / l.load)
			}
		}
	}
	return lowestOf(levels)
}

// relieve takes a flow off a fat pipe, which keeps its room and has the load of the heaviest flow
// left. It reports whether that is none.
func (s *system) relieve(l *link, f *flow) bool {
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

// fixLeftovers serves the flows whose links all closed, within the precision, before their
// turn. SimGrid aborts on those.
func (s *system) fixLeftovers(fixed []*flow, level float64) []*flow {
	for _, l := range s.marked {
		for _, m := range l.members {
			if f := m.flow; !f.fixed {
				f.fixed, f.share = true, min(level/f.penalty, f.route.bound)
				fixed = append(fixed, f)
			}
		}
	}
	return fixed
}
