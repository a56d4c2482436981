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
	"rankstep/trace/unit"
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
	// Perfect makes messages take no time. Computations and sleeps take theirs.
	Perfect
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
	settings setting.Settings
	mode     Mode
	routes   routeCache

	now     float64
	cpus    processors
	links   contended
	alone   uncontended
	instant Batch // what an Instant or Perfect model ends next, with no time passing
	loaded  saved // kept for its memory, since a held step back loads again and again
}

// New returns an idle model at time 0.
func New(p *platform.Platform, s setting.Settings, mode Mode) *Model {
	m := &Model{settings: s, mode: mode}
	m.routes.init(p, &m.settings)
	m.cpus.init(&m.settings)
	m.cpus.platform, m.cpus.hosts = p, make([]processor, p.Hosts())
	m.links.init(&m.settings)
	m.alone.precision = m.links.precision
	return m
}

// Now is the simulated time.
func (m *Model) Now() unit.Seconds { return unit.Seconds(m.now) }

// Pending is the number of flows under way.
func (m *Model) Pending() int {
	return m.cpus.pending + m.links.pending + m.alone.dates.Len() + len(m.instant.Local) + len(m.instant.Messages)
}

// Compute starts a computation on a host.
func (m *Model) Compute(token Token, host platform.HostID, flops float64) {
	if m.mode == Instant {
		m.instant.Local = append(m.instant.Local, token)
		return
	}
	m.cpus.compute(token, host, flops, m.now)
}

// Sleep starts a sleep of a positive duration on a host.
func (m *Model) Sleep(token Token, host platform.HostID, duration unit.Seconds) {
	if m.mode == Instant {
		m.instant.Local = append(m.instant.Local, token)
		return
	}
	m.cpus.sleep(token, host, float64(duration), m.now)
}

// Touch has the computations of a host solved again. SimGrid does that whenever a rank
// sleeps or blocks in a single wait, and it shows in the last bits of their end dates.
func (m *Model) Touch(host platform.HostID) {
	if m.mode != Instant {
		m.cpus.mark(host)
	}
}

// Untouch follows a batch. SimGrid forgets that a computation has ended on a host where nothing
// is left: no other computation, and no rank that is asleep or blocked in a single wait, which
// occupied tells. That decides the order of computations that start now and end together.
func (m *Model) Untouch(occupied func(platform.HostID) bool) {
	m.cpus.unmarkIdle(occupied)
}

// Transfer starts a message. It fails if the platform has no route there and back.
func (m *Model) Transfer(token Token, src, dst platform.HostID, payload datatype.Bytes) error {
	if m.mode == Instant || m.mode == Perfect {
		m.instant.Messages = append(m.instant.Messages, token)
		return nil
	}
	if m.mode == Uncontended {
		trip, err := m.tripAlone(src, dst, payload, m.now)
		if err == nil {
			m.alone.add(token, trip.start+trip.size/trip.rate)
		}
		return err
	}
	r, err := m.routes.between(src, dst)
	if err == nil {
		m.links.transfer(token, r, r.sizing(payload+Envelope, &m.settings), m.now)
	}
	return err
}

// Work measures the effort of the model. A unit takes some tens of nanoseconds.
type Work int

// Advance moves the clock to the next instant at which something happens, and puts what ends
// then into the batch. That may be nothing: when a message only begins to move, or when a long solve
// is not yet done and the clock stays. Advance returns false if no flow will ever end.
func (m *Model) Advance(batch *Batch) (work Work, going bool) {
	batch.Local, batch.Messages = batch.Local[:0], batch.Messages[:0]
	if m.mode == Instant || len(m.instant.Messages) > 0 {
		*batch, m.instant = m.instant, *batch
		return 0, len(batch.Local)+len(batch.Messages) > 0
	}
	work, done := m.solve()
	if !done {
		return work, true
	}
	nextLocal, nextMessage := m.cpus.next(), m.nextMessage()
	next := min(nextLocal, nextMessage)
	if !(next < math.Inf(1)) {
		return work, false
	}
	m.now += next - m.now // not always the same as next
	if nextLocal-m.now < m.cpus.precision {
		batch.Local = m.cpus.expire(m.now, batch.Local)
	}
	switch {
	case !(nextMessage-m.now < m.links.precision):
	case m.mode == Uncontended:
		batch.Messages = m.alone.expire(m.now, batch.Messages)
	default:
		batch.Messages = m.links.solver.expire(m.now, batch.Messages)
	}
	return work, true
}

func (m *Model) nextMessage() float64 {
	if m.mode == Uncontended {
		return m.alone.next()
	}
	return m.links.next()
}

// solve dates the flows whose shares may have changed. Until it is done, it must be called again.
func (m *Model) solve() (work Work, done bool) {
	work, done = m.links.solve(m.now)
	if len(m.cpus.marked) > 0 {
		work += Work(m.cpus.solve(m.now))
	}
	return work, done
}
