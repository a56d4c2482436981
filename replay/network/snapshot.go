package network

import (
	"rankstep/replay/internal/flat"
	"rankstep/replay/platform"
)

// saved is the state of the processors, without all that can be derived from it. The size of a snapshot
// depends on what is under way and not on the platform.
type saved struct {
	cpus        savedSchedule
	markedHosts []platform.HostID
	sleeps      []Token
}

type savedSchedule struct {
	flows []progress
	clock stamp
}

func (s *savedSchedule) saveOrLoad(t *flat.Transfer) {
	flat.SaveOrLoad(t, &s.flows)
	flat.SaveOrLoadOne(t, &s.clock)
}

// Save adds the model's state to an image.
func (m *Model) Save(t *flat.Transfer) {
	s := saved{cpus: m.cpus.save(), markedHosts: m.cpus.marked}
	for _, f := range m.cpus.sleeps {
		s.sleeps = append(s.sleeps, f.token)
	}
	m.saveOrLoad(t, &s)
	m.links.save(t)
}

// Load returns to what this model has saved, or another that was made with the same arguments.
func (m *Model) Load(t *flat.Transfer) {
	m.saveOrLoad(t, &m.loaded)
	m.cpus.restore(&m.loaded)
	m.links.load(t, &m.routes)
}

func (m *Model) saveOrLoad(t *flat.Transfer, s *saved) {
	flat.SaveOrLoadOne(t, &m.now)
	m.instant.SaveOrLoad(t)
	m.alone.saveOrLoad(t)
	s.cpus.saveOrLoad(t)
	flat.SaveOrLoad(t, &s.markedHosts)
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

// restoreFlows replaces the flows, and files those that have a date.
func (s *schedule) restoreFlows(saved *savedSchedule) {
	for f := range s.pendingFlows {
		f.phase, f.group = idle, nil
	}
	s.calendar.clear()
	// The clock never goes back, since links keep the stamps that it gave them.
	s.pending, s.clock = len(saved.flows), max(s.clock, saved.clock)
	for _, kept := range saved.flows {
		f := s.flowOf(kept.token)
		f.progress = kept
		if f.order != 0 {
			s.file(f)
		}
	}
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

	p.restoreFlows(&saved.cpus)
	for _, f := range oldestFirst(p.activeFlows()) {
		p.join(f)
	}
	for _, host := range saved.markedHosts {
		p.mark(host)
	}
	for _, token := range saved.sleeps {
		p.sleeps = append(p.sleeps, p.flows[token])
	}
}

func (c *contended) save(t *flat.Transfer) {
	c.exact.leaveBottleneck()
	flows := c.schedule.save()
	flat.SaveOrLoadOne(t, &c.handover)
	flows.saveOrLoad(t)
	c.solver.save(t)
}

func (c *contended) load(t *flat.Transfer, routes *routeCache) {
	c.solver.clear()
	flat.SaveOrLoadOne(t, &c.handover)
	c.loaded.saveOrLoad(t)
	c.restoreFlows(&c.loaded)
	for f := range c.pendingFlows {
		r := f.route
		if r == nil || r.src != f.src || r.dst != f.dst {
			r, _ = routes.between(f.src, f.dst) // it was found before, so this cannot fail
		}
		f.follow(r)
	}
	c.useSolver(c.inCharge)
	c.solver.load(t, routes)
}

func (s *exact) save(t *flat.Transfer) {
	marked := make([]platform.LinkID, len(s.marked))
	for i, l := range s.marked {
		marked[i] = l.id
	}
	flat.SaveOrLoad(t, &marked)
}

func (s *exact) load(t *flat.Transfer, routes *routeCache) {
	s.enterAll(s.activeFlows())
	s.clearMarks()
	var marked []platform.LinkID
	flat.SaveOrLoad(t, &marked)
	for _, id := range marked {
		l := routes.link(id)
		l.marked = s.tick()
		s.marked = append(s.marked, l)
	}
}

func (s *incremental) save(t *flat.Transfer) {
	s.saveOrLoad(t)
	s.shares.Save(t)
}

func (s *incremental) load(t *flat.Transfer, _ *routeCache) {
	s.saveOrLoad(t)
	s.shares.Load(t)
}

func (s *incremental) saveOrLoad(t *flat.Transfer) {
	flat.SaveOrLoad(t, &s.joining)
	flat.SaveOrLoadOne(t, &s.incrementalState)
}
