package history

import (
	"rankstep/replay"
	"rankstep/replay/unit"
	"rankstep/trace"
)

// Recorder fills a History from the events of one engine.
type Recorder struct {
	engine *replay.Engine
	h      *History
	ranks  []progress
	// background holds the non-blocking collectives that no action has yet seen complete.
	background map[slot]*dependence
	// posters has, by message and side, what the poster of that end depended on at the time.
	posters [][2]dependence
	action  trace.Action
}

// dependence is what the progress of an action has hung on so far. Messages carry it from rank
// to rank, so that a collective of any shape needs no record of its rounds.
type dependence struct {
	// latest is the last to start among the actions that it has needed, and state how it needed it.
	latest slot
	state  WaitState
	// cause is the action whose start set off the chain of messages that last woke it.
	cause slot
}

func independent(s slot) dependence { return dependence{latest: s, cause: s} }

// progress is where the record of one rank stands.
type progress struct {
	dependence
	current slot
	used    Usage // up to the start of current
	// active is when the action last did something, and paused when it began its last
	// computation or sleep, or -1.
	active, paused unit.Seconds
}

// NewRecorder returns a recorder for an engine at step 0. The caller passes every event of the
// engine to Observe, and calls Finish when the engine is done.
func NewRecorder(e *replay.Engine) *Recorder {
	tr := e.Trace()
	r := &Recorder{engine: e, h: newHistory(tr, e.Config()), ranks: make([]progress, tr.Ranks()), background: map[slot]*dependence{}}
	for rank := range trace.Rank(tr.Ranks()) {
		if tr.Len(rank) == 0 {
			r.beginClosing(rank)
		}
	}
	return r
}

// Of runs an engine from step 0 to its end, and returns what it did.
func Of(e *replay.Engine) *History {
	r := NewRecorder(e)
	e.Observe(r.Observe)
	e.Run()
	e.Observe(nil)
	r.Finish()
	return r.History()
}

// History is what has been recorded, and will be.
func (r *Recorder) History() *History { return r.h }

// Finish records how the replay ended.
func (r *Recorder) Finish() {
	r.h.outcome.Store(&outcome{time: r.engine.Now(), failure: r.engine.Failure()})
}

// Observe is a replay.Observer.
func (r *Recorder) Observe(ev replay.Event) {
	rank := ev.Action.Rank
	switch ev.Kind {
	case replay.Started:
		step := r.engine.Position().Step
		r.h.order[step-1] = r.h.slot(ev.Action)
		r.begin(ev.Action)
		r.h.steps.Store(int64(step))
	case replay.Ended:
		if r.end(ev.Action); ev.Action.Index+1 == r.h.trace.Len(rank) {
			r.beginClosing(rank)
		}
	case replay.Finished:
		r.endClosing(rank)
	case replay.Posted:
		r.post(&ev)
	case replay.Matched:
		r.match(ev.Message)
	case replay.Released:
		r.release(&ev)
	case replay.Completed:
		r.complete(&ev)
	case replay.Resumed:
		if p := &r.ranks[rank]; !ev.Background {
			p.paused, p.active = p.active, r.engine.Now()
		}
	}
}

// begin starts a slot, which ends the one before, and publishes both.
func (r *Recorder) begin(ref trace.Ref) {
	h, p, s, now := r.h, &r.ranks[ref.Rank], r.h.slot(ref), r.engine.Now()
	h.timings[s].start, h.timings[s].step = now, uint32(r.engine.Position().Step)
	if ref.Index == 0 {
		p.used.Communicating = now
	} else {
		p.used = p.used.Plus(h.endedSpan(s - 1).Usage())
	}
	if s%markSpacing == 0 {
		h.marks[s/markSpacing] = mark{now, p.used}
	}
	p.current, p.dependence, p.active, p.paused = s, independent(s), now, -1
	h.begun[ref.Rank].Store(int32(ref.Index) + 1)
}

// end sums up a rank's current action.
func (r *Recorder) end(ref trace.Ref) {
	h, p := r.h, &r.ranks[ref.Rank]
	s, kind := p.current, h.kind(ref)
	if isLocal(kind) {
		h.traits[s] = computes
		return
	}
	if p.latest != s && !polls(kind) {
		h.timings[s].awaited, h.traits[s] = p.latest, traits(p.state)
	}
	if p.cause != s {
		h.links[s].next.Store(uint32(p.cause))
	}
	if p.paused >= 0 && kind.IsCollective() && !kind.PostsRequest() {
		if h.trace.Decode(ref, &r.action); r.action.Amount > 0 {
			h.traits[s] |= reduces
			h.links[s].setReductionStart(p.paused)
		}
	}
}

// polls reports whether an action takes its time whatever other ranks do.
func polls(k trace.Kind) bool {
	return k == trace.Test || k == trace.Testany || k == trace.Testall || k == trace.Testsome
}

func (r *Recorder) beginClosing(rank trace.Rank) {
	if r.begin(r.h.Closing(rank)); r.h.trace.Cut(rank) {
		r.endClosing(rank) // the engine will say no more of it
	}
}

func (r *Recorder) endClosing(rank trace.Rank) {
	ref := r.h.Closing(rank)
	r.end(ref)
	ref.Index++
	r.begin(ref)
}

// dependenceOf is that of the task in which an event happens, which is active now.
func (r *Recorder) dependenceOf(ev *replay.Event) *dependence {
	if !ev.Background {
		p := &r.ranks[ev.Action.Rank]
		p.active = r.engine.Now()
		return &p.dependence
	}
	s := r.h.slot(ev.Action)
	if r.background[s] == nil {
		d := independent(s)
		r.background[s] = &d
	}
	return r.background[s]
}

func (r *Recorder) post(ev *replay.Event) {
	m := ev.Message
	for int(m.ID) >= len(r.posters) {
		r.posters = append(r.posters, [2]dependence{})
	}
	d := *r.dependenceOf(ev)
	r.posters[m.ID][ev.Side] = d
	if m.Protocol == replay.OneSided {
		r.posters[m.ID][1-ev.Side] = d // the target takes no part
	}
	if ev.Side == replay.Sender || m.Protocol == replay.OneSided {
		r.h.sends.add(r.engine.Position(), m)
	}
}

func (r *Recorder) match(m *replay.Message) {
	if m.InCollective() || m.Protocol == replay.OneSided {
		return
	}
	send, receive := r.h.slot(m.Send().Action), r.h.slot(m.Receive().Action)
	r.h.links[send].partners[replay.Sender].Store(uint32(receive))
	r.h.links[receive].partners[replay.Receiver].Store(uint32(send))
}

func (r *Recorder) release(ev *replay.Event) {
	d, m := r.dependenceOf(ev), ev.Message
	if m == nil {
		d.cause = r.h.slot(ev.Request)
		if collective := r.background[d.cause]; collective != nil {
			d.cause = collective.cause
		}
		return
	}
	posters, side := &r.posters[m.ID], Trigger(m, ev.Side)
	if r.probedFor(m) {
		side = replay.Sender
	}
	d.cause = posters[side].cause
}

// probedFor reports whether the receive of a message was posted late only because it had to
// learn the size from a send that came later.
func (r *Recorder) probedFor(m *replay.Message) bool {
	posters := &r.posters[m.ID]
	return m.Receive().Unsized && !m.InCollective() &&
		r.startOf(posters[replay.Sender].cause) > r.startOf(posters[replay.Receiver].cause)
}

// Trigger is the end whose posting let a message leave. If both came at once, it is tie.
func Trigger(m *replay.Message, tie replay.Side) replay.Side {
	switch {
	case m.Send().Posted != m.Departed:
		return replay.Receiver
	case m.Receive().Posted != m.Departed:
		return replay.Sender
	}
	return tie
}

func (r *Recorder) complete(ev *replay.Event) {
	h, d, request := r.h, r.dependenceOf(ev), r.h.slot(ev.Request)
	if (ev.Message == nil || !ev.Message.InCollective()) && leavesRequest(h.kind(ev.Request)) {
		current := r.ranks[ev.Action.Rank].current
		h.links[request].next.Store(uint32(current))
		h.links[current].partners[0].Store(uint32(request))
	}
	switch m := ev.Message; {
	case m == nil:
		if collective := r.background[request]; collective != nil {
			r.depend(d, collective.latest, WaitAtCollective)
			delete(r.background, request)
		}
	case ev.Side == replay.Sender && m.Protocol == replay.Eager:
		// A buffered send needs nobody.
	case m.InCollective():
		r.depend(d, r.posters[m.ID][1-ev.Side].latest, WaitAtCollective)
	case ev.Side == replay.Sender:
		r.depend(d, r.posters[m.ID][replay.Receiver].latest, LateReceiver)
	default:
		sender := r.posters[m.ID][replay.Sender]
		r.depend(d, sender.latest, LateSender)
		if d.cause == request && ev.Request == ev.Action && r.probedFor(m) {
			d.cause = sender.cause // the message had arrived by the last look, so nothing blocked
		}
	}
}

// depend notes that another action was needed. Of a sender and a receiver that are equally
// late, the sender is blamed.
func (r *Recorder) depend(d *dependence, other slot, state WaitState) {
	start, latest := r.startOf(other), r.startOf(d.latest)
	if start > latest || start == latest && d.state == LateReceiver && state == LateSender {
		d.latest, d.state = other, state
	}
}

func (r *Recorder) startOf(s slot) unit.Seconds { return r.h.timings[s].start }
