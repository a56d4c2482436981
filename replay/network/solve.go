package network

// solve shares the marked links among their flows, and sets those flows' end dates.
func (s *exact) solve(now float64) (work Work, done bool) {
	if len(s.marked) == 0 {
		return 0, true
	}
	flows := s.share()
	work = s.workOf(flows)
	s.date(flows, now)
	s.bottleneck.changes = s.bottleneck.changes[:0]
	s.clearMarks()
	return work, true
}

// workOf is what it took to share the links of some flows. It must not depend on which shortcuts were taken, since
// a snapshot changes that.
func (s *exact) workOf(flows []*flow) Work {
	n := len(flows)
	switch {
	case n <= 1:
		return Work(n)
	case n == s.sharing && flows[0].limit == flows[n-1].limit && flows[0].limit != NoLink: // one link limits all
		return Work(n+flowsPerUnit-1) / flowsPerUnit
	}
	return Work((n*(s.hops+hopsPerLink*s.busy)/s.sharing + hopsPerUnit - 1) / hopsPerUnit)
}

// These ratios were measured on halos and all-to-alls.
const (
	hopsPerUnit  = 6  // a hop is one flow on one link
	hopsPerLink  = 12 // what a link costs beside its flows
	flowsPerUnit = 4  // where flows are only dated
)

// shareAlone gives a flow what it gets with all its links to itself, which its route knows.
func (f *flow) shareAlone() { f.share, f.limit = f.route.alone, f.route.limit }

func (s *exact) date(flows []*flow, now float64) {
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

// dateAsGroup moves flows at their new shares from now on, and files them together.
func (s *exact) dateAsGroup(flows []*flow, now float64) {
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
			s.cut(f.entry())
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
	s.set(g.entry, g.earliest)
}
