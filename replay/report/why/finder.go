package why

import (
	"cmp"
	"context"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// chainEvent is the latest event in a chain, each of which set off the next.
type chainEvent struct {
	before *chainEvent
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
	chain *chainEvent
	// received is set once the action has seen a request complete, after which it polls no more.
	received bool
}

// chainFinder replays the span of one action, and finds the chain of events that ends it.
type chainFinder struct {
	engine *replay.Engine
	config replay.Config
	target trace.Ref

	ranks      []task
	background map[trace.Ref]*task
	posters    map[replay.MessageID][2]*chainEvent // the chain of each end when it was posted
	action     trace.Action

	chain   *chainEvent
	flights []flight
	ended   bool
}

// workSlice is how much is replayed between two looks at the context: a few milliseconds.
const workSlice replay.Work = 50_000

// findChain replays from the start of the action that set off the target's end.
func findChain(ctx context.Context, h *history.History, target trace.Ref, engineAt EngineAt) (*chainFinder, error) {
	step, _ := h.Step(h.Cause(target))
	from := replay.Position{Step: max(step-1, 0)}
	e := engineAt(from)
	t := &chainFinder{
		engine: e, config: e.Config(), target: target, ranks: make([]task, h.Trace().Ranks()),
		background: map[trace.Ref]*task{}, posters: map[replay.MessageID][2]*chainEvent{},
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

func (t *chainFinder) taskOf(ev replay.Event) *task {
	if !ev.Background {
		return &t.ranks[ev.Action.Rank]
	}
	if t.background[ev.Action] == nil {
		t.background[ev.Action] = &task{}
	}
	return t.background[ev.Action]
}

func (t *chainFinder) observe(ev replay.Event) {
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
		var chains [2]*chainEvent
		if m.Matched() && m.Protocol != replay.OneSided {
			chains = t.posters[m.ID]
		}
		chains[ev.Side] = self.chain
		t.posters[m.ID] = chains
	case replay.Arrived:
		t.note(m)
	case replay.Released:
		self.chain = t.released(ev)
	case replay.Probed:
		if self.chain == nil || self.chain.end < t.engine.Now() { // it was blocked until the send
			self.chain = t.posters[m.ID][replay.Sender]
		}
	case replay.Completed:
		self.received = true
		if m == nil {
			delete(t.background, ev.Request)
		}
	case replay.Resumed:
		self.chain = &chainEvent{before: self.chain, end: t.engine.Now(), kind: t.pauseKind(self, ev.Action)}
	}
}

func (t *chainFinder) released(ev replay.Event) *chainEvent {
	if ev.Message != nil {
		m := *ev.Message
		return &chainEvent{before: t.posters[m.ID][history.Trigger(&m, ev.Side)],
			end: m.Arrived, kind: Transfer, message: &m}
	}
	// A non-blocking collective has finished. The last event of its chain is its flops, if it has any.
	chain := t.taskOf(replay.Event{Action: ev.Request, Background: true}).chain
	t.engine.Trace().Decode(ev.Request, &t.action)
	if chain != nil && t.action.Amount > 0 {
		chain.kind, chain.flops = Computing, t.action.Amount
	}
	return chain
}

// pauseKind tells what a rank has just slept or computed for.
func (t *chainFinder) pauseKind(self *task, ref trace.Ref) Kind {
	if ref.Index < 0 {
		return Overhead
	}
	t.engine.Trace().Decode(ref, &t.action)
	k := t.action.Kind
	polls := k.IsCompletion() || k.IsProbe() || k.IsPointToPoint() && t.action.Recv.Count < 0
	if polls && !self.received || t.config.PollSeconds(&t.action) > 0 {
		return Polling
	}
	return Overhead
}

func (t *chainFinder) note(m *replay.Message) {
	t.flights = append(t.flights, flight{rivalOf(m), m.Departed, t.engine.Now()})
}
