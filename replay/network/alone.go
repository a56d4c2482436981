package network

// Where messages rarely meet, most solves have one flow. These shortcuts give it the marks and
// the share of the general solve, to the last bit, without a search and without rounds.

// alone reports whether an active flow has all its links to itself.
func (f *flow) alone() bool {
	members := 0
	for _, u := range f.uses {
		members += len(u.link.members)
	}
	return members == len(f.uses)
}

// markAlone is spread from a link whose only flow is alone.
func (s *system) markAlone(l *link) {
	l.marked = s.epoch
	marked := append(s.marked, l)
	for _, u := range l.members[0].flow.uses {
		if u.link.marked != s.epoch {
			u.link.marked = s.epoch
			marked = append(marked, u.link)
		}
	}
	s.markedBusy += len(marked) - len(s.marked)
	s.marked = marked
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
	f.share, f.limit = f.route.alone, f.route.limit
	f.redate(now, s.negligible())
	s.schedule(f, f.date)
	s.work++
	s.clearMarks()
	return true
}
