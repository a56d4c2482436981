// Package network times computations, sleeps and messages as SimGrid does: each is a flow
// that shares processors or links with the others by weighted max-min fairness.
//
// Contention is chaotic, in that a difference in the last bit can grow until it shows in a
// clock. So every floating-point operation here happens in SimGrid's order, and products
// inside sums are converted explicitly, which forbids the compiler to fuse them.
package network

import (
	"math"

	"rankstep/datatype"
	"rankstep/replay/platform"
	"rankstep/replay/setting"
	"rankstep/replay/unit"
)

// Mode says how much of the timing model applies.
type Mode uint8

const (
	// Shared is SimGrid's model, in which messages compete for links.
	Shared Mode = iota
	// Uncontended gives each message its route to itself.
	Uncontended
	// Instant makes everything take no time, for questions that are only about order.
	Instant
)

// Token is the caller's name for a flow. It is a small non-negative number, free for reuse
// once the flow has ended. Messages and local work have separate tokens.
type Token int32

// Batch lists the flows that end at one instant, in the order in which SimGrid handles them.
type Batch struct {
	Local    []Token // computations and sleeps
	Messages []Token
}

// Model is the clock of a replay and all that is under way on its platform.
type Model struct {
	platform *platform.Platform
	settings setting.Settings
	mode     Mode
	routes   routeCache
	hosts    []*route // by host, made on first use

	now         float64
	cpus, links system
	sleeps      []*flow // begun at this instant, and not yet dated
	instant     Batch   // what an Instant model ends next
}

// New returns an idle model at time 0.
func New(p *platform.Platform, s setting.Settings, mode Mode) *Model {
	m := &Model{platform: p, settings: s, mode: mode, hosts: make([]*route, p.Hosts())}
	m.routes.init(p, &m.settings)
	m.cpus.init(&m.settings)
	m.links.init(&m.settings)
	return m
}

// Now is the simulated time.
func (m *Model) Now() unit.Seconds { return unit.Seconds(m.now) }

// Pending is the number of flows under way.
func (m *Model) Pending() int {
	return m.cpus.pending + m.links.pending + len(m.instant.Local) + len(m.instant.Messages)
}

// Work is the number of flows whose rates were solved so far, a measure of the replay's cost.
func (m *Model) Work() int64 { return m.cpus.work + m.links.work }

// Compute starts a computation on a host.
func (m *Model) Compute(token Token, host platform.HostID, flops float64) {
	if m.mode == Instant {
		m.instant.Local = append(m.instant.Local, token)
		return
	}
	m.cpus.start(m.cpus.create(token, m.processor(host), flops, 1, m.now))
}

// Sleep starts a sleep of a positive duration on a host.
func (m *Model) Sleep(token Token, host platform.HostID, duration unit.Seconds) {
	if m.mode == Instant {
		m.instant.Local = append(m.instant.Local, token)
		return
	}
	f := m.cpus.create(token, m.processor(host), 0, 1, m.now)
	f.phase = timed
	f.date = m.now + float64(max(duration, m.settings.TimingPrecision))
	m.sleeps = append(m.sleeps, f)
	m.Touch(host)
}

// Touch has the computations of a host solved again. SimGrid does that whenever a rank
// sleeps or blocks in a single wait, and it shows in the last bits of their end dates.
func (m *Model) Touch(host platform.HostID) {
	if m.mode != Instant {
		m.cpus.mark(m.processor(host).uses[0].link)
	}
}

// Untouch follows a batch. SimGrid forgets that a computation has ended on a host where nothing
// is left: no other computation, and no rank that is asleep or blocked in a single wait, which
// occupied tells. That decides the order of computations that start now and end together.
func (m *Model) Untouch(occupied func(platform.HostID) bool) {
	m.cpus.unmarkUnused(func(l *link) bool { return occupied(platform.HostID(l.id)) })
}

// Transfer starts a message. It fails if the platform has no route there and back.
func (m *Model) Transfer(token Token, src, dst platform.HostID, payload datatype.Bytes) error {
	if m.mode == Instant {
		m.instant.Messages = append(m.instant.Messages, token)
		return nil
	}
	r, err := m.routes.between(src, dst)
	if err != nil {
		return err
	}
	size := payload + Envelope
	delay := float64(r.latency * m.settings.LatencyFactor.At(size))
	f := m.links.create(token, r, float64(size), m.settings.BandwidthFactor.At(size), m.now)
	switch {
	case m.mode == Uncontended:
		f.phase = timed
		f.updated = m.now + delay
		f.rate = r.alone * f.factor
		m.links.schedule(f, f.updated+f.left/f.rate)
	case delay > 0:
		m.links.schedule(f, m.now+delay)
		m.links.change(change{kind: created, route: r})
	default:
		m.links.start(f)
	}
	return nil
}

// Advance moves the clock to the next instant at which something happens, and puts what ends
// then into the batch. That may be nothing, when a message only begins to move. Advance
// returns false if no flow will ever end.
func (m *Model) Advance(batch *Batch) bool {
	batch.Local, batch.Messages = batch.Local[:0], batch.Messages[:0]
	if m.mode == Instant {
		*batch, m.instant = m.instant, *batch
		return len(batch.Local)+len(batch.Messages) > 0
	}
	for i := len(m.sleeps) - 1; i >= 0; i-- {
		m.cpus.schedule(m.sleeps[i], m.sleeps[i].date)
	}
	m.sleeps = m.sleeps[:0]
	m.cpus.solveProcessors(m.now)
	m.links.solve(m.now)

	next := min(m.cpus.calendar.earliest(), m.links.calendar.earliest())
	if !(next < math.Inf(1)) {
		return false
	}
	m.now += next - m.now // not always the same as next
	batch.Local = m.cpus.expire(m.now, batch.Local)
	batch.Messages = m.links.expire(m.now, batch.Messages)
	if len(batch.Messages) > 0 {
		m.links.change(change{kind: settles})
	}
	return true
}
