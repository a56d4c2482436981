package network

// solve shares the marked links among their flows, sets those flows' end dates, and counts them.
func (s *system) solve(now float64) (solved int) {
	if f := s.soleFlow; s.solvesAlone(f) {
		f.shareAlone()
		f.redate(now, s.negligible)
		s.setDate(f)
		solved = 1
	} else {
		flows := s.share()
		solved = len(flows)
		s.date(flows, now)
	}
	s.soleFlow, s.bottleneck.changes = nil, s.bottleneck.changes[:0]
	s.clearMarks()
	return solved
}

// shareAlone gives a flow what it gets with all its links to itself, which its route knows.
func (f *flow) shareAlone() { f.share, f.limit = f.route.alone, f.route.limit }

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

// solvesAlone reports whether the soleFlow is still all that there is to solve.
func (s *system) solvesAlone(f *flow) bool {
	return f != nil && len(s.marked) == len(f.links) && f.alone() && s.bottleneck.link == nil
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
			if f.entry.place != notInHeap {
				s.cut(&f.entry)
			}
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
	s.set(&g.entry, g.earliest)
}
