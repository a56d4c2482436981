package network

import (
	"slices"

	"rankstep/replay/platform"
)

// processors times computations and sleeps. All computations of a host are alike, so each
// gets an even share of its cores, and at most one core.
type processors struct {
	schedule
	platform *platform.Platform
	hosts    []processor
	marked   []platform.HostID // those that the next solve sees, in order
	sleeps   []*flow           // begun at this instant, and not yet dated
}

type processor struct {
	speed, capacity float64 // 0 until it first computes
	running         []*flow // oldest first
	marked          bool
}

func (p *processors) compute(token Token, host platform.HostID, flops, now float64) {
	f := p.flowOf(token)
	p.begin(f, active, flops, 1, now)
	f.src, f.joined = host, p.tick()
	p.join(f)
	p.mark(host)
}

func (p *processors) join(f *flow) {
	cpu := &p.hosts[f.src]
	if cpu.capacity == 0 {
		host := p.platform.Host(f.src)
		cpu.speed, cpu.capacity = float64(host.Speed), float64(host.Cores)*float64(host.Speed)
	}
	cpu.running = append(cpu.running, f)
}

func (p *processors) sleep(token Token, host platform.HostID, duration, now float64) {
	f := p.flowOf(token)
	p.begin(f, timed, 0, 1, now)
	f.src, f.date = host, now+max(duration, p.precision)
	p.sleeps = append(p.sleeps, f)
	p.mark(host)
}

func (p *processors) mark(host platform.HostID) {
	if cpu := &p.hosts[host]; !cpu.marked {
		cpu.marked = true
		p.marked = append(p.marked, host)
	}
}

// unmarkIdle takes back the marks of hosts that have no computation, unless they are occupied.
func (p *processors) unmarkIdle(occupied func(platform.HostID) bool) {
	kept := p.marked[:0]
	for _, host := range p.marked {
		cpu := &p.hosts[host]
		cpu.marked = len(cpu.running) > 0 || occupied(host)
		if cpu.marked {
			kept = append(kept, host)
		}
	}
	p.marked = kept
}

// solve dates the new sleeps, and then the computations of the marked hosts, each newest first.
func (p *processors) solve(now float64) (solved int) {
	for _, f := range slices.Backward(p.sleeps) {
		p.setDate(f)
	}
	for _, host := range p.marked {
		cpu := &p.hosts[host]
		cpu.marked = false
		for i := len(cpu.running) - 1; i >= 0; i-- {
			f := cpu.running[i]
			f.share = min(cpu.speed, cpu.capacity/float64(len(cpu.running)))
			f.redate(now, p.negligible)
			p.setDate(f)
			solved++
		}
	}
	p.sleeps, p.marked = p.sleeps[:0], p.marked[:0]
	return solved
}

// expire appends the tokens of the computations and sleeps that end now.
func (p *processors) expire(now float64, ended []Token) []Token {
	for _, f := range p.takeDue(now) {
		if f.phase == active {
			p.mark(f.src)
			cpu := &p.hosts[f.src]
			if len(cpu.running) == 1 {
				cpu.running = cpu.running[:0]
			} else {
				place := slices.Index(cpu.running, f)
				cpu.running = slices.Delete(cpu.running, place, place+1)
			}
		}
		ended = p.end(f, ended)
	}
	return ended
}
