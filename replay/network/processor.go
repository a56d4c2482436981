package network

import "rankstep/replay/platform"

// processor is a host's CPU as a route of one link, so that one solver serves both.
func (m *Model) processor(id platform.HostID) *route {
	if m.hosts[id] == nil {
		host := m.platform.Host(id)
		cpu := newLink(platform.LinkID(id), float64(host.Cores)*float64(host.Speed), false, 0)
		m.hosts[id] = &route{src: id, dst: id, penalty: 1, bound: float64(host.Speed), uses: []use{{cpu, 1, 1}}}
	}
	return m.hosts[id]
}

// solveProcessors is solve for a system whose flows have one link each and are all alike.
func (s *system) solveProcessors(now float64) {
	for _, l := range s.marked {
		if len(l.members) == 0 {
			continue
		}
		share := l.members[0].flow.route.bound
		if even := l.capacity / float64(len(l.members)); even < share {
			share = even
		}
		for i := len(l.members) - 1; i >= 0; i-- {
			f := l.members[i].flow
			f.share = share
			f.redate(now, s.negligible())
			s.schedule(f, f.date)
		}
		s.work += int64(len(l.members))
	}
	s.clearMarks()
}
