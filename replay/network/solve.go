package network

import "math"

// closed is the place of a link that is not in the open list.
const closed = -1

// endless is the room and the load of a closed link. No subtraction changes it.
const endless = math.MaxFloat64

// solver is the scratch space of a solve.
type solver struct {
	open   []*link
	levels []float64 // room / load of each open link
	filled []*link   // the links that fill up first in a round
}

// solve shares the marked links among their flows, and sets those flows' end dates.
//
// It goes in rounds. Each raises the level, which is the share per unit of penalty, until
// some links are full, and fixes the shares of the flows on them.
func (s *system) solve(now float64) {
	if s.markedBusy == 0 {
		s.hub.changes = s.hub.changes[:0]
		s.clearMarks()
		return
	}
	if s.hub.link != nil && s.solveHub(now) {
		return
	}
	if s.solveAlone(now) {
		return
	}
	order := s.sequence + 1
	flows := s.openMarked()
	e := s.calendar.newEntry(flows)
	s.fixAll(e, flows)
	s.date(e, now, order)
}

// date ends a solve: it moves the flows of the entry at their new shares from now on.
// firstOrder is that of the solve's first link.
func (s *system) date(e *entry, now float64, firstOrder uint64) {
	var (
		from       *entry // the old entry of the last few flows
		taken      int32
		negligible = s.negligible()
	)
	for i, f := range e.flows {
		f.redate(now, negligible)
		f.order = firstOrder | bySolve
		if f.entry != from {
			s.calendar.take(from, taken)
			from, taken = f.entry, 0
		}
		taken++
		f.entry = e
		if f.date <= e.horizon {
			e.promote(i, s.timePrecision)
		}
	}
	s.calendar.take(from, taken)
	s.calendar.file(e)
	s.work += int64(len(e.flows))
	s.clearMarks()
}

// openMarked opens the marked links that have members, and returns the number of their flows.
// A flow that is on a marked link always has its first link marked.
func (s *system) openMarked() (flows int) {
	open, levels, order := s.open[:0], s.levels[:0], s.sequence
	for _, l := range s.marked {
		if len(l.members) == 0 {
			continue
		}
		levels = append(levels, l.level())
		order++
		l.room, l.load, l.heaviest, l.place, l.order = l.capacity, l.fullLoad, l.fullLoad, int32(len(open)), order
		open = append(open, l)
		flows += int(l.starts)
	}
	s.open, s.levels, s.sequence = open, levels, order
	return flows
}

// fixAll runs the rounds, and puts the flows into the entry as it fixes them.
func (s *system) fixAll(e *entry, flows int) {
	level := 0.0
	for round := 0; len(s.open) > 0; round++ {
		level = s.findFilled()
		done := len(e.flows)
		fixed, lowestBound := s.fixFilled(e.flows[done:cap(e.flows)], level)
		if len(fixed) == 0 {
			// Rounding left load on a link with no flow to fix. SimGrid would loop for ever.
			s.close(s.filled[0])
			continue
		}
		if lowestBound < level {
			fixed = s.fixBounded(fixed, lowestBound)
		}
		e.flows = e.flows[:done+len(fixed)]
		if len(e.flows) == flows {
			// That was the last round, and what it leaves of the links does not matter.
			if round == 0 {
				s.findHub()
			}
			s.closeAll()
			return
		}
		s.subtract(fixed)
	}
	s.fixLeftovers(e, level)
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
func (s *system) fixLeftovers(e *entry, level float64) {
	for _, l := range s.marked {
		for _, m := range l.members {
			if f := m.flow; f.fixed != s.epoch {
				f.fixed, f.share = s.epoch, min(level/f.penalty, f.route.bound)
				e.flows = append(e.flows, f)
			}
		}
	}
}
