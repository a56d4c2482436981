package network

import (
	"math"
	"slices"
)

// closed is the place of a link that is not in the open list.
const closed = -1

// negligible is the amount of a flow that counts as nothing, per unit of both precisions.
func (s *system) negligible() float64 { return s.workPrecision * s.timePrecision }

// solver is the scratch space of a solve.
type solver struct {
	open       []*link
	levels     []float64 // room / load of each open link
	candidates []*flow
	round      uint64
}

// solve shares the marked links among their flows, and sets those flows' end dates.
func (s *system) solve(now float64) {
	if len(s.marked) == 0 {
		return
	}
	s.openMarked()
	if len(s.open) > 0 {
		level := 0.0
		for len(s.open) > 0 {
			level = s.fixLowest()
		}
		s.redate(now, level)
	}
	s.marked = s.marked[:0]
	s.epoch++
}

func (s *system) openMarked() {
	for _, l := range s.marked {
		if len(l.members) == 0 {
			continue
		}
		if l.fullLoad == 0 {
			for _, m := range slices.Backward(l.members) {
				l.fullLoad = l.combine(l.fullLoad, m.load)
			}
		}
		l.room, l.load, l.place = l.capacity, l.fullLoad, int32(len(s.open))
		s.open = append(s.open, l)
		s.levels = append(s.levels, l.room/l.load)
	}
}

// fixLowest is one round: it fixes the shares of flows on the links that fill up first,
// and returns the level at which they do.
func (s *system) fixLowest() float64 {
	level := slices.Min(s.levels)
	lowestBound := level
	s.round++
	s.candidates = s.candidates[:0]
	for i, l := range s.open {
		if s.levels[i] != level {
			continue
		}
		for _, m := range l.members {
			if f := m.flow; f.fixed != s.epoch && f.candidate != s.round {
				f.candidate, f.limit = s.round, l.id
				s.candidates = append(s.candidates, f)
				lowestBound = min(lowestBound, f.route.bound*f.route.penalty)
			}
		}
	}
	if len(s.candidates) == 0 {
		// Rounding left load on a link with no flow to fix. SimGrid would loop for ever.
		s.close(s.open[slices.Index(s.levels, level)])
	}
	for _, f := range s.candidates {
		r := f.route
		if lowestBound == level {
			s.fix(f, level/r.penalty)
		} else if math.Abs(lowestBound-float64(r.bound*r.penalty)) < s.workPrecision {
			f.limit = NoLink
			s.fix(f, r.bound)
		}
	}
	return level
}

// fix gives a flow its share and takes that out of its open links.
func (s *system) fix(f *flow, share float64) {
	f.share, f.fixed = share, s.epoch
	for _, u := range f.route.uses {
		l := u.link
		if l.marked != s.epoch || l.place == closed {
			continue
		}
		if l.fatPipe {
			l.load = s.heaviestUnfixed(l)
		} else {
			l.room -= float64(u.weight * share)
			l.load -= u.load
		}
		if l.load <= s.workPrecision || l.room <= l.capacity*s.workPrecision {
			s.close(l)
		} else {
			s.levels[l.place] = l.room / l.load
		}
	}
}

func (s *system) heaviestUnfixed(l *link) float64 {
	load := 0.0
	for _, m := range slices.Backward(l.members) {
		if m.flow.fixed != s.epoch && m.load > load {
			if load = m.load; load == l.load {
				break
			}
		}
	}
	return load
}

// close takes a link out of the open list. The last entry takes its place.
func (s *system) close(l *link) {
	last := len(s.open) - 1
	s.open[last].place = l.place
	s.open[l.place], s.levels[l.place] = s.open[last], s.levels[last]
	s.open, s.levels = s.open[:last], s.levels[:last]
	l.place = closed
}

// redate accounts for what each solved flow has moved, and dates its end at its new rate.
func (s *system) redate(now, lastLevel float64) {
	negligible := s.negligible()
	e := s.calendar.newEntry()
	for _, l := range s.marked {
		for _, m := range slices.Backward(l.members) {
			f := m.flow
			if f.redated == s.epoch {
				continue
			}
			f.redated = s.epoch
			if f.fixed != s.epoch {
				// All its links closed within the precision before its turn. SimGrid aborts.
				f.share = min(lastLevel/f.route.penalty, f.route.bound)
			}
			if f.left -= float64(f.rate * (now - f.updated)); f.left < negligible {
				f.left = 0
			}
			f.updated, f.rate = now, f.share*f.factor
			f.date, f.dated = now+f.left/f.rate, s.tick()
			s.calendar.move(f, e)
		}
	}
	s.work += int64(len(e.flows))
	s.calendar.add(e)
}
