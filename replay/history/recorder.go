package history

import (
	"math"
	"sync/atomic"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Recorder fills a History from the events of one engine.
type Recorder struct {
	engine *replay.Engine
	h      *History
	ranks  []rankState
	// background holds the non-blocking collectives that no action has yet seen complete.
	background map[slot]*dependence
	// posters has, by message and side, what the action that posted it depended on at the time.
	posters [][2]origin
	pairs   pairNumbers
	// noReaders is set if nobody reads the history before it is done.
	noReaders bool
	note      note
	action    trace.Action
}

// origin is what an action has depended on so far. Messages carry it from rank
// to rank, so that a collective of any shape needs no record of its rounds.
type origin struct {
	// latest is the last to start among the actions that it has needed, and since is when that was.
	latest slot
	// cause is the action whose start set off the chain of messages that last woke it.
	cause slot
	since unit.Seconds
}

// dependence is an origin, and how its latest action was needed.
type dependence struct {
	origin
	state WaitState
}

func independent(s slot, start unit.Seconds) dependence {
	return dependence{origin: origin{s, s, start}}
}

// need notes that another action was needed. Of a sender and a receiver that are equally
// late, the sender is blamed.
func (d *dependence) need(other *origin, state WaitState) {
	if other.since > d.since || other.since == d.since && d.state == LateReceiver && state == LateSender {
		d.latest, d.since, d.state = other.latest, other.since, state
	}
}

// rankState is what the recorder knows of a rank's current action.
type rankState struct {
	dependence
	current slot
	fields  fields // of current
	start   unit.Seconds
	used    Usage // up to start
	// active is when the action last did something, and paused when it began its last
	// computation or sleep, or -1.
	active, paused unit.Seconds
}

// NewRecorder returns a recorder for an engine at step 0. The caller passes every event of the
// engine to Observe, and calls Finish when the engine is done.
func NewRecorder(e *replay.Engine) *Recorder {
	tr := e.Trace()
	r := &Recorder{engine: e, h: newHistory(tr, e.Config()), ranks: make([]rankState, tr.Ranks()),
		background: map[slot]*dependence{}}
	r.pairs = newPairNumbers(tr.Ranks())
	for rank := range trace.Rank(tr.Ranks()) {
		if tr.Len(rank) == 0 {
			r.beginClosing(rank, &note{})
		}
	}
	return r
}

// History is what has been recorded, and will be.
func (r *Recorder) History() *History { return r.h }

// Finish records how the replay ended.
func (r *Recorder) Finish() {
	r.h.outcome.Store(&outcome{time: r.engine.Now(), failure: r.engine.Failure()})
}

// Observe is a replay.Observer.
func (r *Recorder) Observe(ev replay.Event) {
	if r.note.take(r.engine, &ev) {
		r.apply(&r.note)
	}
}

func (r *Recorder) apply(n *note) {
	switch h, rank := r.h, n.action.Rank; n.kind {
	case replay.Started:
		h.order.set(n.at.Step, rank)
		r.begin(n.action, n)
		r.publish(&h.taken, uint32(n.at.Step))
	case replay.Ended:
		r.beginClosing(rank, n)
	case replay.Finished:
		r.endClosing(rank, n)
	case replay.Posted:
		r.post(n)
	case replay.Matched:
		send, receive := h.slot(n.other), h.slot(n.action)
		r.link(send, receiveField, receive)
		r.link(receive, sendField, send)
	case replay.Released:
		r.release(n)
	case replay.Completed:
		r.complete(n)
	case replay.Probed:
		if p, sender := &r.ranks[rank], &r.posters[n.id][replay.Sender]; n.now > p.start && !r.polledOnce(n) {
			p.need(sender, LateSender)
			p.cause = sender.cause
		}
	case replay.Resumed:
		p := &r.ranks[rank]
		p.paused, p.active = p.active, n.now
	}
}

// publish sets a word that readers may be looking at. An atomic store waits for all stores
// before it, which takes much of a recording's time.
func (r *Recorder) publish(word *uint32, value uint32) {
	if r.noReaders {
		*word = value
	} else {
		atomic.StoreUint32(word, value)
	}
}

// link makes a field name another slot, if the slot has that field.
func (r *Recorder) link(s slot, f fields, other slot) {
	if l := &r.h.links; l.has(s, f) {
		r.publish(&l.words[l.offset(s, f)], uint32(other))
	}
}

// begin starts a slot, which ends the one before, and publishes both.
func (r *Recorder) begin(ref trace.Ref, n *note) {
	h, p, s := r.h, &r.ranks[ref.Rank], r.h.slot(ref)
	if ref.Index == 0 {
		p.used.Communicating = n.now
	} else {
		p.used = p.used.Plus(r.end(p, trace.Ref{Rank: ref.Rank, Index: ref.Index - 1}, n.now).Usage())
	}
	h.starts[s], h.steps[s] = n.now, uint32(n.at.Step)
	if s%subtotalSpacing == 0 {
		h.subtotals[s/subtotalSpacing] = subtotal{n.now, p.used}
	}
	p.current, p.fields, p.dependence = s, h.links.fields(s), independent(s, n.now)
	p.start, p.active, p.paused = n.now, n.now, -1
	r.publish(&h.begun[ref.Rank], uint32(ref.Index)+1)
}

// end sums up a rank's current action, and returns its times.
func (r *Recorder) end(p *rankState, ref trace.Ref, now unit.Seconds) Span {
	h, s := r.h, p.current
	span := Span{Start: p.start, Met: p.start, Local: now, End: now}
	if p.fields == 0 {
		span.Local = p.start
	}
	if p.fields&endingField != 0 && (p.latest != s || p.cause != s) {
		var e ending
		if p.cause != s {
			e = newEnding(noSlot, p.cause, NoWait)
		}
		if p.latest != s && (p.cause != s || !h.trace.Kind(ref).IsTest()) { // a test that never blocked only polled
			e, span.Met = newEnding(p.latest, e.cause(), p.state), p.since
		}
		h.links.setWideField(s, endingField, uint64(e))
	}
	if p.fields&reductionField != 0 {
		if p.paused >= 0 {
			h.trace.Decode(ref, &r.action)
			if r.action.Amount > 0 {
				span.Local = p.paused
			}
		}
		h.links.setWideField(s, reductionField, math.Float64bits(float64(span.Local)))
	}
	return span
}

func (r *Recorder) beginClosing(rank trace.Rank, n *note) {
	r.begin(r.h.Closing(rank), n)
	if r.h.trace.Cut(rank) {
		r.endClosing(rank, n) // the engine sends no Finished event for a rank whose trace is cut short
	}
}

func (r *Recorder) endClosing(rank trace.Rank, n *note) {
	ref := r.h.Closing(rank)
	ref.Index++
	r.begin(ref, n)
}

// dependenceOf returns the dependence of the rank or non-blocking collective in which an event
// happens, and notes that the rank is active now.
func (r *Recorder) dependenceOf(n *note) *dependence {
	if n.background {
		return r.inBackground(r.h.slot(n.action))
	}
	p := &r.ranks[n.action.Rank]
	p.active = n.now
	return &p.dependence
}

func (r *Recorder) inBackground(s slot) *dependence {
	if r.background[s] == nil {
		r.background[s] = new(independent(s, r.h.starts[s]))
	}
	return r.background[s]
}

func (r *Recorder) post(n *note) {
	for int(n.id) >= len(r.posters) {
		r.posters = append(r.posters, [2]origin{})
	}
	posters := &r.posters[n.id]
	posters[n.side] = r.dependenceOf(n).origin
	if n.message.any(oneSided) {
		posters[1-n.side] = posters[n.side] // the target takes no part
	}
	if log := &r.h.sends; n.side == replay.Sender || n.message.any(oneSided) {
		r.publish(&log.opened, log.add(Send{n.at, n.bytes, r.pairs.number(n.pair, log), n.message.any(inCollective)}))
	}
}

func (r *Recorder) release(n *note) {
	switch d := r.dependenceOf(n); {
	case n.message == 0:
		d.cause = r.h.slot(n.other)
		if collective := r.background[d.cause]; collective != nil {
			d.cause = collective.cause
		}
	case n.message.any(triggeredBySend) || r.probedFor(n):
		d.cause = r.posters[n.id][replay.Sender].cause
	default:
		d.cause = r.posters[n.id][replay.Receiver].cause
	}
}

// polledOnce reports whether a probe took the time of one poll, whenever its message came.
func (r *Recorder) polledOnce(n *note) bool {
	r.h.trace.Decode(n.action, &r.action)
	return r.h.config.PollsOnce(n.action, &r.action)
}

// probedFor reports whether the receive of a message was posted late only because it had to
// learn the size from a send that came later.
func (r *Recorder) probedFor(n *note) bool {
	posters := &r.posters[n.id]
	return n.message&(unsized|inCollective) == unsized &&
		r.h.starts[posters[replay.Sender].cause] > r.h.starts[posters[replay.Receiver].cause]
}

func (r *Recorder) complete(n *note) {
	d := r.dependenceOf(n)
	if n.message.any(inCollective) {
		if n.side == replay.Receiver || !n.message.any(eager) {
			d.need(&r.posters[n.id][1-n.side], WaitAtCollective)
		}
		return
	}
	request := r.h.slot(n.other)
	if r.h.links.has(request, completerField) {
		current := r.ranks[n.action.Rank].current
		r.link(request, completerField, current)
		r.link(current, requestField, request)
	}
	switch {
	case n.message == 0:
		if collective := r.background[request]; collective != nil {
			d.need(&collective.origin, WaitAtCollective)
			delete(r.background, request)
		}
	case n.side == replay.Receiver:
		sender := &r.posters[n.id][replay.Sender]
		d.need(sender, LateSender)
		if d.cause == request && n.other == n.action && r.probedFor(n) {
			d.cause = sender.cause // the message had arrived by the last probe, so nothing blocked
		}
	case !n.message.any(eager): // a buffered send needs nobody
		d.need(&r.posters[n.id][replay.Receiver], LateReceiver)
	}
}
