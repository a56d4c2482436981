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
	cpus, links scheduleSnapshot
	markedHosts []platform.HostID
	markedLinks []platform.LinkID
	sleeps      []Token
	instant     Batch
}

type scheduleSnapshot struct {
	flows []progress
	clock stamp
}

// Size is about the number of bytes that the snapshot holds.
func (s *Snapshot) Size() int {
	return (len(s.cpus.flows)+len(s.links.flows))*int(unsafe.Sizeof(progress{})) +
		(len(s.markedHosts)+len(s.markedLinks))*int(unsafe.Sizeof(platform.LinkID(0)))
}

// Snapshot copies the model's state.
func (m *Model) Snapshot() *Snapshot {
	m.links.leaveHub()
	s := &Snapshot{
		now: m.now, cpus: m.cpus.snapshot(), links: m.links.snapshot(),
		markedHosts: slices.Clone(m.cpus.marked), instant: m.instant.Clone(),
	}
	for _, l := range m.links.marked {
		s.markedLinks = append(s.markedLinks, l.id)
	}
	for _, f := range m.cpus.sleeps {
		s.sleeps = append(s.sleeps, f.token)
	}
	return s
}

// Restore returns to a snapshot of this model, or of another that was made with the same arguments.
func (m *Model) Restore(s *Snapshot) {
	m.now, m.instant = s.now, s.instant.Clone()
	m.cpus.restore(s)
	m.links.restore(s, &m.routes)
}

// Clone copies the batch.
func (b Batch) Clone() Batch { return Batch{slices.Clone(b.Local), slices.Clone(b.Messages)} }

func (s *schedule) snapshot() scheduleSnapshot {
	saved := scheduleSnapshot{clock: s.clock, flows: make([]progress, 0, s.pending)}
	for f := range s.pendingFlows {
		f.settleOrder()
		saved.flows = append(saved.flows, f.progress)
	}
	return saved
}

// restoreFlows replaces the flows, and lists the active ones in the order in which they joined.
func (s *schedule) restoreFlows(saved *scheduleSnapshot) (sharing []*flow) {
	for f := range s.pendingFlows {
		s.withdraw(f)
		f.phase = idle
	}
	s.line, s.head = s.line[:0], 0
	// The clock never goes back, since links keep the stamps that it gave them.
	s.pending, s.clock = len(saved.flows), max(s.clock, saved.clock)
	for _, kept := range saved.flows {
		f := s.flowOf(kept.token)
		f.progress = kept
		if f.phase == active {
			sharing = append(sharing, f)
		}
		if f.order != 0 {
			s.file(f)
		}
	}
	slices.SortFunc(sharing, func(a, b *flow) int { return cmp.Compare(a.joined, b.joined) })
	return sharing
}

func (p *processors) restore(saved *Snapshot) {
	for f := range p.pendingFlows {
		cpu := &p.hosts[f.src]
		cpu.running = cpu.running[:0]
	}
	for _, host := range p.marked {
		p.hosts[host].marked = false
	}
	p.marked, p.sleeps = p.marked[:0], p.sleeps[:0]

	for _, f := range p.restoreFlows(&saved.cpus) {
		p.join(f)
	}
	for _, host := range saved.markedHosts {
		p.mark(host)
	}
	for _, token := range saved.sleeps {
		p.sleeps = append(p.sleeps, p.flows[token])
	}
}

func (s *system) restore(saved *Snapshot, routes *routeCache) {
	for f := range s.pendingFlows {
		for _, l := range f.links {
			l.members, l.fullLoad, l.starts, l.users = l.members[:0], 0, 0, 0
		}
	}
	s.sharing, s.busy, s.loner, s.hub.link, s.hub.changes = 0, 0, nil, nil, s.hub.changes[:0]

	sharing := s.restoreFlows(&saved.links)
	for f := range s.pendingFlows {
		r, _ := routes.between(f.src, f.dst) // it was found before, so this cannot fail
		f.follow(r)
		if f.phase != timed {
			r.countUsers(1)
		}
	}
	for _, f := range sharing {
		s.enter(f)
	}
	s.clearMarks()
	for _, id := range saved.markedLinks {
		l := routes.link(id)
		l.marked = s.tick()
		s.marked = append(s.marked, l)
	}
}
