package network

import (
	"math"
	"slices"
)

// closed is the place of a link that is not in the open list.
const closed = -1

// endless is the room and the load of a closed link. No subtraction changes it.
const endless = math.MaxFloat64

// solver is the scratch space of a solve.
type solver struct {
	open   []*link
	levels []float64 // room / load of each open link
	filled []*link   // the links that fill up first in a round
	fixed  []*flow
	// workPrecision is the load, and the part of a capacity, that count as nothing.
	workPrecision float64
}

// solve shares the marked links among their flows, sets those flows' end dates, and counts them.
func (s *system) solve(now float64) (solved int) {
	if f := s.loner; s.solvesAlone(f) {
		f.share, f.limit, solved = f.route.alone, f.route.limit, 1
		f.redate(now, s.negligible)
		s.setDate(f)
	} else {
		flows := s.share()
		solved = len(flows)
		s.date(flows, now)
	}
	s.loner, s.hub.changes = nil, s.hub.changes[:0]
	s.clearMarks()
	return solved
}

func (s *system) date(flows []*flow, now float64) {
	if len(flows) >= smallestGroup {
		s.dateAsGroup(flows, now)
		return
	}
	for _, f := range flows {
		f.redate(now, s.negligible)
		f.order = s.began | bySolve
		s.file(f)
	}
}

// solvesAlone reports whether the loner is still all that there is to solve.
func (s *system) solvesAlone(f *flow) bool {
	return f != nil && len(s.marked) == len(f.uses) && f.alone() && s.hub.link == nil
}

// dateAsGroup moves flows at their new shares from now on, and files them together.
func (s *system) dateAsGroup(flows []*flow, now float64) {
	var (
		g          = s.newGroup(flows)
		from       = g // the old group of the last few flows
		taken      int
		order      = s.began | bySolve
		negligible = s.negligible
	)
	for i, f := range flows {
		f.redate(now, negligible)
		f.order = order
		switch f.group {
		case from:
			taken++
		case nil:
			s.withdraw(f)
		default:
			s.release(from, taken)
			from, taken = f.group, 1
		}
		f.group = g
		if f.date <= g.horizon {
			g.promote(i, s.precision)
		}
	}
	s.release(from, taken)
	s.set(&g.ticket, g.earliest)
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
	flows := s.listMarked()
	if flows == 0 {
		return nil
	}
	s.fixed = slices.Grow(s.fixed[:0], flows)
	all, done, level := s.fixed[:flows], 0, 0.0
	for round := 0; len(s.open) > 0; round++ {
		level = s.findFilled()
		fixed, lowestBound := s.fixFilled(all[done:], level)
		if len(fixed) == 0 {
			// Rounding left load on a link with no flow to fix. SimGrid would loop for ever.
			s.close(s.filled[0])
			continue
		}
		if lowestBound < level {
			fixed = s.fixBounded(fixed, lowestBound)
		}
		done += len(fixed)
		switch {
		case done == flows && round == 0:
			s.findHub()
			return all
		case done == flows:
			// That was the last round, and what it leaves of the links does not matter.
			s.closeAll()
			return all
		case round == 0:
			s.openAll()
		}
		s.subtract(fixed)
	}
	return s.fixLeftovers(all[:done], level)
}

// listMarked lists the marked links that have members, and returns the number of their flows.
// A flow that is on a marked link always has its first link marked.
func (s *system) listMarked() (flows int) {
	open, levels := s.open[:0], s.levels[:0]
	for _, l := range s.marked {
		if len(l.members) > 0 {
			open, levels = append(open, l), append(levels, l.level())
			flows += int(l.starts)
		}
	}
	s.open, s.levels = open, levels
	return flows
}

// openAll prepares the listed links for subtractions, which a solve of one round never makes.
func (s *system) openAll() {
	for place, l := range s.open {
		l.room, l.load, l.heaviest, l.place = l.capacity, l.fullLoad, l.fullLoad, int32(place)
	}
}

// findFilled lists the open links with the lowest level, and returns that level.
func (s *system) findFilled() float64 {
	lowest, filled := math.Inf(1), s.filled[:0]
	for i := 0; ; i++ {
		i += firstAtMost(s.levels[i:], lowest)
		if i == len(s.levels) {
			s.filled = filled
			return lowest
		}
		if s.levels[i] < lowest {
			lowest, filled = s.levels[i], filled[:0]
		}
		filled = append(filled, s.open[i])
	}
}

// firstAtMost is the index of the first level that is not above limit, or the number of levels.
func firstAtMost(levels []float64, limit float64) int {
	i := 0
	for ; i+4 <= len(levels); i += 4 {
		if four := levels[i : i+4]; four[0] <= limit || four[1] <= limit || four[2] <= limit || four[3] <= limit {
			break
		}
	}
	for i < len(levels) && levels[i] > limit {
		i++
	}
	return i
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
	n, epoch, lowestBound := 0, s.epoch, level
	for _, l := range s.filled {
		for _, m := range l.members {
			f := m.flow
			if f.fixed == epoch {
				continue
			}
			f.fixed, f.share, f.limit = epoch, level/f.penalty, l.id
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
			f.fixed = 0
		}
	}
	return kept
}

// subtract takes the shares of newly fixed flows out of their links, and closes those that
// have no room or no load left.
func (s *system) subtract(fixed []*flow) {
	for _, f := range fixed {
		for rest := f.uses; len(rest) > 0; {
			// Most uses only subtract. That loop makes no call, so it is short.
			i := take(rest, f.share, s.workPrecision)
			if i == len(rest) {
				break
			}
			l := rest[i].link
			rest = rest[i+1:]
			if !l.fatPipe || s.relieve(l, f) {
				s.close(l)
			}
		}
	}

	if len(fixed)*len(fixed[0].uses) >= len(s.open) { // whichever is less work
		levels := s.levels[:len(s.open)]
		for i, l := range s.open {
			levels[i] = l.room / l.load
		}
		return
	}
	for _, f := range fixed {
		for _, u := range f.uses {
			if l := u.link; l.place != closed {
				s.levels[l.place] = l.room / l.load
			}
		}
	}
}

// take subtracts a share from links until one is spent or is an open fat pipe, and returns the index of that one.
func take(uses []use, share, precision float64) int {
	for i := range uses {
		u := &uses[i]
		l := u.link
		l.room -= float64(u.weight * share)
		l.load -= u.load
		if l.load <= precision || l.room <= l.full {
			return i
		}
	}
	return len(uses)
}

// relieve takes a flow off a fat pipe, which keeps its room and has the load of the heaviest flow
// left. It reports whether that is none.
func (s *system) relieve(l *link, f *flow) bool {
	f.relieved = s.epoch
	load := 0.0
	for i := len(l.members) - 1; i >= 0 && load < l.heaviest; i-- {
		if m := l.members[i]; m.flow.relieved != s.epoch && m.load > load {
			load = m.load
		}
	}
	l.room, l.load, l.heaviest = l.capacity, load, load
	return load <= s.workPrecision
}

// close takes a link out of the open list. The last entry takes its place.
func (s *system) close(l *link) {
	last := len(s.open) - 1
	s.open[last].place = l.place
	s.open[l.place], s.levels[l.place] = s.open[last], s.levels[last]
	s.open, s.levels = s.open[:last], s.levels[:last]
	l.shut()
}

func (s *system) closeAll() {
	for _, l := range s.open {
		l.shut()
	}
}

// fixLeftovers serves the flows whose links all closed, within the precision, before their
// turn. SimGrid aborts on those.
func (s *system) fixLeftovers(fixed []*flow, level float64) []*flow {
	for _, l := range s.marked {
		for _, m := range l.members {
			if f := m.flow; f.fixed != s.epoch {
				f.fixed, f.share = s.epoch, min(level/f.penalty, f.route.bound)
				fixed = append(fixed, f)
			}
		}
	}
	return fixed
}
