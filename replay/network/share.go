package network

import (
	"math"
	"slices"
)

// closed is the place of a link that is not in the open list.
const closed = -1

// orderedBits is the bits of a float64 that is not negative. They have the same order, and
// the lower of two can be taken without a branch.
type orderedBits uint64

const highest = orderedBits(math.MaxUint64)

func orderedBitsOf(x float64) orderedBits { return orderedBits(math.Float64bits(x)) }
func (o orderedBits) float() float64      { return math.Float64frombits(uint64(o)) }

// rounds is the scratch space of share.
type rounds struct {
	open   []*link
	levels []orderedBits // room / load of each open link, by its place
	filled []*link       // the links that fill up first in a round
	fixed  []*flow
	spent  []exhaustion
	// workPrecision is the load, and the part of a capacity, that count as nothing.
	workPrecision float64
}

// share gives each flow on a marked link its share, and lists those flows.
//
// It goes in rounds. Each raises the level, which is the share per unit of penalty, until
// some links are full, and fixes the shares of the flows on them.
func (s *exact) share() []*flow {
	if s.bottleneck.link != nil {
		if s.bottleneckHolds() {
			return s.shareBottleneck()
		}
		s.leaveBottleneck()
	}
	flows, lowest := s.listMarked()
	if flows == 0 {
		return nil
	}
	s.fixed = slices.Grow(s.fixed[:0], flows)
	if flows == 1 {
		f := s.open[0].members[0].flow
		f.shareAlone()
		return append(s.fixed, f)
	}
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
			s.close(s.filled[0])
			lowest = lowestOf(s.levels[:len(s.open)])
			continue
		case done == flows && round == 0:
			s.findBottleneck()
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
		lowest = s.updateLevels(fixed)
	}
	return s.fixLeftovers(all[:done], level)
}

// listMarked lists the marked links that have members, and returns the number of their flows
// and their lowest level. A flow that is on a marked link always has its first link marked.
func (s *exact) listMarked() (flows int, lowest orderedBits) {
	marked := s.marked
	if len(marked) > cap(s.open) {
		size := 2 * len(marked)
		s.open, s.levels, s.filled = make([]*link, size), make([]orderedBits, size), make([]*link, size)
	}
	open, levels, n := s.open[:len(marked)], s.levels[:len(marked)], 0
	lowest = highest
	for _, l := range marked {
		if len(l.members) > 0 {
			level := orderedBitsOf(l.level())
			open[n], levels[n], lowest = l, level, min(lowest, level)
			flows += int(l.starts)
			n++
		}
	}
	s.open = open[:n]
	return flows, lowest
}

// openAll prepares the listed links for subtractions, which a solve of one round never makes.
func (s *exact) openAll() {
	for place, l := range s.open {
		l.room, l.load, l.heaviest, l.place = l.capacity, l.fullLoad, l.fullLoad, int32(place)
	}
}

// findFilled lists the open links that have a level.
func (s *exact) findFilled(level orderedBits) {
	open := s.open
	filled, n := s.filled[:len(open)], 0
	for i, other := range s.levels[:len(open)] {
		if other == level {
			filled[n] = open[i]
			n++
		}
	}
	s.filled = filled[:n]
}

func lowestOf(levels []orderedBits) orderedBits {
	a, b := highest, highest
	for ; len(levels) > 4; levels = levels[4:] {
		a, b = min(a, levels[0], levels[1]), min(b, levels[2], levels[3])
	}
	for _, level := range levels {
		a = min(a, level)
	}
	return min(a, b)
}

// fixFilled gives the level to the unfixed flows of the filled links, and lists them, oldest
// first on each link, in a buffer. It also returns the lowest level at which one of them
// reaches its own bound, if that is lower.
func (s *exact) fixFilled(buffer []*flow, level float64) (fixed []*flow, lowestBound float64) {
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
func (s *exact) fixBounded(fixed []*flow, lowestBound float64) []*flow {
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

// fixLeftovers serves the flows whose links all closed, within the precision, before their
// turn. SimGrid aborts on those.
func (s *exact) fixLeftovers(fixed []*flow, level float64) []*flow {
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
