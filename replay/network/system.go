package network

// system is the messages in flight and the links that they share.
type system struct {
	schedule
	sharing int     // active flows
	longest int     // the most links that a flow has had
	busy    int     // links that have members
	gapped  []*link // links that have gaps

	marks
	solver
	bottleneck bottleneck
}

// follow puts a flow on a route.
func (f *flow) follow(r *route) {
	f.route, f.links, f.shape, f.src, f.dst = r, r.links, r.shape, r.src, r.dst
	f.scratch = scratch{}
}

// delay lets a new flow cross the latency of its route until its date.
func (s *system) delay(f *flow) {
	f.order = s.tick()
	s.fileFixed(f)
	s.bottleneck.record(created, f)
	s.create(f.route)
}

// start makes a new flow active at once.
func (s *system) start(f *flow) {
	s.leaveBottleneck()
	f.phase, f.joined = active, s.tick()
	s.enter(f)
	s.create(f.route)
}

// expire handles the dates that have come, and appends the tokens of the flows that end.
func (s *system) expire(now float64, ended []Token) []Token {
	due := s.takeDue(now)
	for _, f := range due {
		if f.phase == delayed {
			f.phase, f.joined, f.updated = active, s.tick(), now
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
func (s *system) settle() {
	s.closeGaps()
	if s.vacated {
		s.unmarkUnused()
	}
}

// create marks the links of a new flow, even though it may not use them before its delay is over.
func (s *system) create(r *route) {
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
func (s *system) join(f *flow) {
	if alone := s.enter(f); alone {
		s.markAlone(f)
	} else {
		s.mark(f.links[0])
	}
}

// leave follows the end of a flow.
func (s *system) leave(f *flow) {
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
