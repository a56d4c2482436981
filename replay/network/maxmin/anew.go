package maxmin

// solveAnew takes all flows out of their groups, and raises the level from nothing. Each link that fills up
// takes the flows on it that have no group yet.
func (s *Solver) solveAnew() {
	for id := range Flow(len(s.flows)) {
		if group := s.groupOf[id]; group != none {
			s.flows[id].amount = s.exit(id)
			s.closeIfEmpty(group)
		}
	}
	for at := linkID(1); int(at) < len(s.links); at++ {
		l := &s.links[at]
		l.parts, l.watchedParts = l.parts[:0], 0
		l.reindex()
		s.makeIdle(at)
		s.watch(at)
	}
	// While a link is queued, its key is a level below which it cannot fill up.
	for at := linkID(1); int(at) < len(s.links); at++ {
		s.enqueue(at)
	}
	for s.queue.Len() > 0 {
		s.fill(s.queue.Top().ID)
	}
}

// fill makes the first link of the queue a bottleneck, if its key is still the level at which it fills up.
func (s *Solver) fill(at linkID) {
	key, load := s.queue.Top().Key(), 0.0
	members := s.links[at].members
	for _, m := range members {
		if s.groupOf[m.flow] == none {
			load += m.load
		}
	}
	s.work += Work(len(members))
	if load > 0 {
		if level := s.gauges[at].slack / load; level > key {
			s.queue.Set(s.queue.places, at, level)
			return
		}
		s.setLevel(at, key)
		for _, m := range members {
			if s.groupOf[m.flow] == none {
				s.join(m.flow, at)
			}
		}
		s.gauges[at].slack = 0
	}
	s.dequeue(at)
}
