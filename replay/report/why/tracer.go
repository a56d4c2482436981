package why

import (
	"cmp"
	"context"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// link is the latest event in a chain, each of which set off the next.
type link struct {
	before *link
	end    unit.Seconds
	// kind is Transfer for a message, and otherwise Polling, Overhead or Computing.
	kind    Kind
	message *replay.Message
	// The flops of a non-blocking collective may have begun before the action that waits for them.
	flops float64
}

// flight is a message that travelled while the action ran.
type flight struct {
	Rival
	departed, arrived unit.Seconds
}

// task is a rank, or a non-blocking collective in the background.
type task struct {
	chain *link
	// received is set once the action has seen a request complete, after which it polls no more.
	received bool
}

// tracer replays the span of one action, and finds the chain of events that ends it.
type tracer struct {
	engine *replay.Engine
	target trace.Ref

	ranks      []task
	background map[trace.Ref]*task
	posters    map[replay.MessageID][2]*link // the chain of each end when it was posted
	action     trace.Action

	chain   *link
	flights []flight
	ended   bool
}

// workSlice is how much is replayed between two looks at the context: a few milliseconds.
const workSlice replay.Work = 50_000

// traceSpan replays from the start of the action that set off the target's end.
func traceSpan(ctx context.Context, h *history.History, target trace.Ref, engineAt EngineAt) (*tracer, error) {
	step, _ := h.Step(h.Cause(target))
	from := replay.Position{Step: max(step-1, 0)}
	e := engineAt(from)
	t := &tracer{
		engine: e, target: target, ranks: make([]task, h.Trace().Ranks()),
		background: map[trace.Ref]*task{}, posters: map[replay.MessageID][2]*link{},
	}
	defer e.Observe(nil)
	for e.Observe(nil); e.Position().Before(from) && !e.Done() && ctx.Err() == nil; {
		e.RunTo(from, workSlice)
	}
	for e.Observe(t.observe); !t.ended && !e.Done() && ctx.Err() == nil; {
		e.RunTo(replay.Last, workSlice)
	}
	if !t.ended {
		return nil, cmp.Or(ctx.Err(), ErrNotReached)
	}
	for m := range e.Messages() {
		if m.State == replay.InFlight {
			t.note(m)
		}
	}
	return t, nil
}

func (t *tracer) taskOf(ev replay.Event) *task {
	if !ev.Background {
		return &t.ranks[ev.Action.Rank]
	}
	if t.background[ev.Action] == nil {
		t.background[ev.Action] = &task{}
	}
	return t.background[ev.Action]
}

func (t *tracer) observe(ev replay.Event) {
	self, m := t.taskOf(ev), ev.Message
	switch ev.Kind {
	case replay.Ended, replay.Finished:
		if ev.Kind == replay.Finished {
			ev.Action.Index++ // the closing
		}
		if ev.Action == t.target {
			t.chain, t.ended = self.chain, true
			t.engine.Pause()
		}
		*self = task{}
	case replay.Posted:
		var chains [2]*link
		if m.Matched() && m.Protocol != replay.OneSided {
			chains = t.posters[m.ID]
		}
		chains[ev.Side] = self.chain
		t.posters[m.ID] = chains
	case replay.Arrived:
		t.note(m)
	case replay.Released:
		self.chain = t.released(ev)
	case replay.Completed:
		self.received = true
		if m == nil {
			delete(t.background, ev.Request)
		}
	case replay.Resumed:
		self.chain = &link{before: self.chain, end: t.engine.Now(), kind: t.pauseKind(self, ev.Action)}
	}
}

func (t *tracer) released(ev replay.Event) *link {
	if ev.Message != nil {
		m := *ev.Message
		return &link{before: t.posters[m.ID][history.Trigger(&m, ev.Side)], end: m.Arrived, kind: Transfer, message: &m}
	}
	// A non-blocking collective has finished. Its last link is its flops, if it has any.
	chain := t.taskOf(replay.Event{Action: ev.Request, Background: true}).chain
	if t.engine.Trace().Decode(ev.Request, &t.action); chain != nil && t.action.Amount > 0 {
		chain.kind, chain.flops = Computing, t.action.Amount
	}
	return chain
}

// pauseKind tells what a rank has just slept or computed for.
func (t *tracer) pauseKind(self *task, ref trace.Ref) Kind {
	if self.received || ref.Index < 0 {
		return Overhead
	}
	t.engine.Trace().Decode(ref, &t.action)
	if t.action.Kind.IsCompletion() || t.action.Kind.IsPointToPoint() && t.action.Recv.Count < 0 {
		return Polling
	}
	return Overhead
}

func (t *tracer) note(m *replay.Message) {
	t.flights = append(t.flights, flight{rivalOf(m), m.Departed, t.engine.Now()})
}
