package network

import (
	"cmp"
	"slices"
	"unsafe"

	"rankstep/replay/platform"
)

// Snapshot is the state of a model, without all that can be derived from it. Its size
// depends on what is under way and not on the platform. It never changes.
type Snapshot struct {
	now         float64
	cpus, links systemSnapshot
	sleeps      []Token
	instant     Batch
}

type systemSnapshot struct {
	flows    []flowSnapshot
	marked   []platform.LinkID
	sequence uint64
	work     int64
}

type flowSnapshot struct {
	progress
	src, dst platform.HostID
}

// Size is about the number of bytes that the snapshot holds.
func (s *Snapshot) Size() int {
	return (len(s.cpus.flows)+len(s.links.flows))*int(unsafe.Sizeof(flowSnapshot{})) +
		(len(s.cpus.marked)+len(s.links.marked))*int(unsafe.Sizeof(platform.LinkID(0)))
}

// Snapshot copies the model's state.
func (m *Model) Snapshot() *Snapshot {
	s := &Snapshot{now: m.now, cpus: m.cpus.snapshot(), links: m.links.snapshot(), instant: m.instant.Clone()}
	for _, f := range m.sleeps {
		s.sleeps = append(s.sleeps, f.token)
	}
	return s
}

// Restore returns to a snapshot of this model, or of another that was made with the same arguments.
func (m *Model) Restore(s *Snapshot) {
	m.now, m.instant = s.now, s.instant.Clone()
	m.cpus.restore(&s.cpus,
		func(host, _ platform.HostID) *route { return m.processor(host) },
		func(id platform.LinkID) *link { return m.processor(platform.HostID(id)).uses[0].link })
	m.links.restore(&s.links, m.knownRoute, m.routes.link)
	m.sleeps = m.sleeps[:0]
	for _, token := range s.sleeps {
		m.sleeps = append(m.sleeps, m.cpus.flows[token])
	}
}

// knownRoute is the route of a flow that exists, so finding it cannot fail.
func (m *Model) knownRoute(src, dst platform.HostID) *route {
	r, _ := m.routes.between(src, dst)
	return r
}

// Clone copies the batch.
func (b Batch) Clone() Batch { return Batch{slices.Clone(b.Local), slices.Clone(b.Messages)} }

func (s *system) snapshot() systemSnapshot {
	s.leaveHub()
	saved := systemSnapshot{sequence: s.sequence, work: s.work, flows: make([]flowSnapshot, 0, s.pending)}
	for f := range s.pendingFlows {
		f.settleOrder()
		saved.flows = append(saved.flows, flowSnapshot{f.progress, f.route.src, f.route.dst})
	}
	for _, l := range s.marked {
		saved.marked = append(saved.marked, l.id)
	}
	return saved
}

func (s *system) pendingFlows(yield func(*flow) bool) {
	for i, left := 0, s.pending; left > 0; i++ {
		if f := s.flows[i]; f.phase != idle {
			left--
			if !yield(f) {
				return
			}
		}
	}
}

func (s *system) restore(saved *systemSnapshot, routeOf func(src, dst platform.HostID) *route, linkOf func(platform.LinkID) *link) {
	s.clear()
	// The sequence never goes back, since links keep the orders that it gave them.
	s.pending, s.sequence, s.work = len(saved.flows), max(s.sequence, saved.sequence), saved.work
	var sharing []*flow
	for _, kept := range saved.flows {
		f := s.reset(kept.token, routeOf(kept.src, kept.dst))
		f.progress = kept.progress
		if f.phase != timed {
			f.route.countUsers(1)
		}
		if f.phase == active {
			sharing = append(sharing, f)
		}
		if f.order != 0 {
			s.calendar.addAlone(f)
		}
	}
	slices.SortFunc(sharing, func(a, b *flow) int { return cmp.Compare(a.joined, b.joined) })
	for _, f := range sharing {
		s.join(f)
	}
	for _, id := range saved.marked {
		l := linkOf(id)
		l.marked = s.epoch
		s.marked = append(s.marked, l)
		s.markedBusy += count(len(l.members) > 0)
	}
}

func (s *system) clear() {
	for f := range s.pendingFlows {
		for _, u := range f.route.uses {
			u.link.members, u.link.fullLoad, u.link.starts, u.link.users = u.link.members[:0], 0, 0, 0
		}
		f.phase = idle
	}
	s.calendar.clear()
	s.sharing, s.busy, s.hub.link, s.hub.changes = 0, 0, nil, s.hub.changes[:0]
	s.clearMarks()
}

// Work is the model's Work when the snapshot was taken.
func (s *Snapshot) Work() int64 { return s.cpus.work + s.links.work }
