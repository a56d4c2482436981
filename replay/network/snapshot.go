package network

import (
	"cmp"
	"slices"

	"rankstep/replay/internal/flat"
	"rankstep/replay/platform"
)

// saved is the state of a model, without all that can be derived from it. Its size depends on
// what is under way and not on the platform.
type saved struct {
	cpus, links savedSchedule
	markedHosts []platform.HostID
	markedLinks []platform.LinkID
	sleeps      []Token
}

type savedSchedule struct {
	flows []progress
	clock stamp
}

// Save adds the model's state to an image.
func (m *Model) Save(t *flat.Transfer) {
	m.links.leaveBottleneck()
	s := saved{cpus: m.cpus.save(), links: m.links.save(), markedHosts: m.cpus.marked}
	for _, l := range m.links.marked {
		s.markedLinks = append(s.markedLinks, l.id)
	}
	for _, f := range m.cpus.sleeps {
		s.sleeps = append(s.sleeps, f.token)
	}
	m.saveOrLoad(t, &s)
}

// Load returns to what this model has saved, or another that was made with the same arguments.
func (m *Model) Load(t *flat.Transfer) {
	m.saveOrLoad(t, &m.loaded)
	m.cpus.restore(&m.loaded)
	m.links.restore(&m.loaded, &m.routes)
}

func (m *Model) saveOrLoad(t *flat.Transfer, s *saved) {
	flat.SaveOrLoadOne(t, &m.now)
	m.instant.SaveOrLoad(t)
	for _, schedule := range [...]*savedSchedule{&s.cpus, &s.links} {
		flat.SaveOrLoad(t, &schedule.flows)
		flat.SaveOrLoadOne(t, &schedule.clock)
	}
	flat.SaveOrLoad(t, &s.markedHosts)
	flat.SaveOrLoad(t, &s.markedLinks)
	flat.SaveOrLoad(t, &s.sleeps)
}

// SaveOrLoad transfers the batch.
func (b *Batch) SaveOrLoad(t *flat.Transfer) {
	flat.SaveOrLoad(t, &b.Local)
	flat.SaveOrLoad(t, &b.Messages)
}

func (s *schedule) save() savedSchedule {
	saved := savedSchedule{clock: s.clock, flows: make([]progress, 0, s.pending)}
	for f := range s.pendingFlows {
		f.settleOrder()
		saved.flows = append(saved.flows, f.progress)
	}
	return saved
}

// restoreFlows replaces the flows, and lists the active ones in the order in which they joined.
func (s *schedule) restoreFlows(saved *savedSchedule) (sharing []*flow) {
	for f := range s.pendingFlows {
		f.phase, f.group = idle, nil
	}
	s.calendar.clear()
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

func (p *processors) restore(saved *saved) {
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

func (s *system) restore(saved *saved, routes *routeCache) {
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
	s.sharing, s.busy, s.soleFlow, s.bottleneck.link, s.bottleneck.changes = 0, 0, nil, nil, s.bottleneck.changes[:0]

	sharing := s.restoreFlows(&saved.links)
	for f := range s.pendingFlows {
		r := f.route
		if r == nil || r.src != f.src || r.dst != f.dst {
			r, _ = routes.between(f.src, f.dst) // it was found before, so this cannot fail
		}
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
