package network

import "rankstep/replay/platform"

// exact is SimGrid's solver: after each event it shares anew all the links that flows connect to it.
type exact struct {
	*schedule
	sharing int     // active flows
	hops    int     // their links, summed
	longest int     // the most links that a flow has had
	busy    int     // links that have members
	gapped  []*link // links that have gaps

	marks
	rounds
	bottleneck bottleneck
}

func (s *exact) active() int { return s.sharing }

func (s *exact) delay(f *flow) {
	s.bottleneck.record(created, f)
	s.create(f.route)
}

func (s *exact) start(f *flow) {
	s.leaveBottleneck()
	s.activate(f, f.updated)
	s.enter(f)
	s.create(f.route)
}

func (s *exact) expire(now float64, ended []Token) []Token {
	due := s.takeDue(now)
	for _, f := range due {
		if f.phase == delayed {
			s.activate(f, now)
			s.bottleneck.record(joins, f)
			s.join(f)
		} else if f.phase == active {
			f.phase = ending
		}
	}
	for _, f := range due {
		if f.phase == ending {
			s.bottleneck.record(leaves, f)
			s.leave(f)
		}
		if f.phase != active {
			ended = s.end(f, ended)
		}
	}
	if s.vacated || len(s.gapped) > 0 {
		s.bottleneck.record(settles, due[0])
		s.settle()
	}
	return ended
}

// settle follows the last flow that ends at one instant.
func (s *exact) settle() {
	s.closeGaps()
	if s.vacated {
		s.unmarkUnused()
	}
}

// create marks the links of a new flow, even though it may not use them before its delay is over.
func (s *exact) create(r *route) {
	r.countUsers(1)
	for _, l := range r.links {
		if len(l.members) > 0 || l.zeroLatency {
			s.mark(l)
		}
	}
}

// join follows the end of a flow's delay.
//
// A flow that joins or leaves marks only its first link. When two do so at one instant, the
// first may have marked that link already, so that the other links of the second stay unmarked
// and are overbooked. This is a defect of SimGrid's that its clocks depend on.
func (s *exact) join(f *flow) {
	s.enter(f)
	s.mark(f.links[0])
}

// leave follows the end of a flow.
func (s *exact) leave(f *flow) {
	// A flow that is alone would mark only links that it leaves empty.
	if !f.alone() || len(f.route.zeroLatency) > 0 {
		s.mark(f.links[0])
	}
	s.exit(f)
	for _, l := range f.route.zeroLatency {
		l.users--
		s.vacated = s.vacated || l.users == 0
	}
}

func (s *exact) progress(f *flow, now float64) (left, rate float64, limit platform.LinkID) {
	return f.left - float64(f.rate*(now-f.updated)), f.rate, f.limit
}

func (s *exact) adopt(flows []*flow) {
	s.enterAll(flows)
	for _, f := range flows {
		for _, l := range f.links {
			s.mark(l)
		}
	}
}

// enterAll tells the links of all pending flows, of which it is given the active ones, and marks none.
func (s *exact) enterAll(sharing []*flow) {
	for f := range s.pendingFlows {
		f.route.countUsers(1)
	}
	for _, f := range oldestFirst(sharing) {
		f.scratch = scratch{}
		s.enter(f)
	}
}

func (s *exact) clear() {
	for f := range s.pendingFlows {
		for _, l := range f.route.zeroLatency {
			l.users = 0
		}
		if f.phase == active {
			for _, l := range f.links {
				l.members, l.fullLoad, l.starts = l.members[:0], 0, 0
			}
		}
	}
	s.sharing, s.hops, s.busy = 0, 0, 0
	s.bottleneck.link, s.bottleneck.changes = nil, s.bottleneck.changes[:0]
	s.clearMarks()
}
