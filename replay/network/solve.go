package network

import (
	"math"
	"slices"
)

// closed is the place of a link that is not in the open list.
const closed = -1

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
	s.fixAll(e, flows, now, order)
	s.date(e)
}

// solveAlone does the solve if it has one flow with all its links, whose share its route knows.
func (s *system) solveAlone(now float64) bool {
	i := 0
	for len(s.marked[i].members) == 0 {
		i++
	}
	f := s.marked[i].members[0].flow
	if s.markedBusy != len(f.uses) || !f.alone() || s.noShortcuts {
		return false
	}
	for _, u := range f.uses {
		if u.link.marked != s.epoch {
			return false
		}
	}
	f.setShare(f.route.alone, now, s.negligible(), 0)
	f.limit = f.route.limit
	s.schedule(f, f.date)
	s.work++
	s.clearMarks()
	return true
}

// date ends a solve, whose flows are in the entry.
func (s *system) date(e *entry) {
	s.work += int64(len(e.flows))
	s.calendar.fill(e)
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
func (s *system) fixAll(e *entry, flows int, now float64, order uint64) {
	negligible, level := s.negligible(), 0.0
	for round := 0; len(s.open) > 0; round++ {
		level = s.findFilled()
		done := len(e.flows)
		e.flows = s.appendCandidates(e.flows)
		candidates := e.flows[done:]
		if len(candidates) == 0 {
			// Rounding left load on a link with no flow to fix. SimGrid would loop for ever.
			s.close(s.filled[0])
			continue
		}
		lowestBound := level
		for _, f := range candidates {
			if limit := f.bound * f.penalty; limit < lowestBound {
				lowestBound = limit
			}
		}
		bounded := lowestBound < level
		if bounded {
			candidates = s.keepBounded(candidates, lowestBound)
			e.flows = e.flows[:done+len(candidates)]
		}

		uses := 0
		for _, f := range candidates {
			f.setShare(f.shareAt(level, bounded), now, negligible, order)
			uses += len(f.uses)
		}
		if len(e.flows) == flows {
			// That was the last round, and what it leaves of the links does not matter.
			if round == 0 && !bounded {
				s.findHub()
			}
			s.closeAll()
			return
		}
		s.subtract(candidates, uses, level, bounded)
	}
	s.fixLeftovers(e, level, now, order)
}

func (f *flow) shareAt(level float64, bounded bool) float64 {
	if bounded {
		return f.bound
	}
	return level / f.penalty
}

// findFilled lists the open links with the lowest level, and returns that level.
func (s *system) findFilled() float64 {
	// Positive floats order as their bits do, and integers compare without a branch.
	lowest := ^uint64(0)
	for _, level := range s.levels {
		lowest = min(lowest, math.Float64bits(level))
	}
	open := s.open[:len(s.levels)]
	filled, n := slices.Grow(s.filled[:0], len(open))[:len(open)], 0
	for i, level := range s.levels {
		filled[n] = open[i]
		n += count(math.Float64bits(level) == lowest)
	}
	s.filled = filled[:n]
	return math.Float64frombits(lowest)
}

// count is 1 for true. The hot loops count rather than branch, as their conditions are
// close to random.
func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// appendCandidates appends the unfixed flows of the filled links, oldest first on each.
// The slice has room for one more flow than the solve has.
func (s *system) appendCandidates(flows []*flow) []*flow {
	n, flows, epoch := len(flows), flows[:cap(flows)], s.epoch
	for _, l := range s.filled {
		from := n
		for _, m := range l.members {
			f := m.flow
			flows[n] = f
			n += count(f.fixed != epoch)
			f.fixed = epoch
		}
		for _, f := range flows[from:n] {
			f.limit = l.id
		}
	}
	return flows[:n]
}

// keepBounded keeps the candidates that reach their own bound first, and puts the rest back.
func (s *system) keepBounded(candidates []*flow, lowestBound float64) []*flow {
	kept := candidates[:0]
	for _, f := range candidates {
		if math.Abs(lowestBound-float64(f.bound*f.penalty)) < s.workPrecision {
			f.limit = NoLink
			kept = append(kept, f)
		} else {
			f.fixed = 0
		}
	}
	return kept
}

// subtract takes the shares of newly fixed flows out of their links, and closes those that
// have no room or no load left.
func (s *system) subtract(fixed []*flow, uses int, level float64, bounded bool) {
	for _, f := range fixed {
		share := f.shareAt(level, bounded)
		for rest := f.uses; len(rest) > 0; {
			// Most uses only subtract. That loop makes no call, so it is short.
			i := take(rest, share, s.workPrecision)
			if i == len(rest) {
				break
			}
			l := rest[i].link
			if rest = rest[i+1:]; !l.fatPipe || s.relieve(l, f) {
				s.close(l)
			}
		}
	}

	if uses >= len(s.open) {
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

// shut makes the link immune to subtractions, so that those need not ask whether it is open.
func (l *link) shut() { l.place, l.room, l.load = closed, endless, endless }

// fixLeftovers serves the flows whose links all closed, within the precision, before their
// turn. SimGrid aborts on those.
func (s *system) fixLeftovers(e *entry, level, now float64, order uint64) {
	for _, l := range s.marked {
		for _, m := range l.members {
			if f := m.flow; f.fixed != s.epoch {
				f.fixed = s.epoch
				f.setShare(min(level/f.penalty, f.bound), now, s.negligible(), order)
				e.flows = append(e.flows, f)
			}
		}
	}
}

// solveProcessors is solve for a system whose flows have one link each and are all alike.
func (s *system) solveProcessors(now float64) {
	for _, l := range s.marked {
		if len(l.members) == 0 {
			continue
		}
		share := l.members[0].flow.bound
		if even := l.capacity / float64(len(l.members)); even < share {
			share = even
		}
		for i := len(l.members) - 1; i >= 0; i-- {
			f := l.members[i].flow
			f.setShare(share, now, s.negligible(), 0)
			s.schedule(f, f.date)
		}
		s.work += int64(len(l.members))
	}
	s.clearMarks()
}
