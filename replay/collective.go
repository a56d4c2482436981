package replay

import (
	"rankstep/replay/collective"
	"rankstep/trace"
)

// The messages of collectives have tags below all those of a trace. Blocking collectives have
// one tag per kind, as in SimGrid, so ranks that disagree hang or fail as they do there. Each
// non-blocking one has tags of its own, since several can be under way.
const (
	blockingTags trace.Tag = -1 << 16
	tagsPerCall  trace.Tag = 128
	maxUnderWay            = 1 << 22 // after which the tags repeat
)

// syncStage tags the barriers that are no action of the trace.
const syncStage = trace.Ibarrier

func (e *Engine) startCollective(t *task, a *trace.Action) turn {
	called := e.trace.CollectiveAfter(t.collective, t.action)
	t.collective = called
	t.first = e.firstCallers.enter(t.action, called, e.trace.Comm(a.Comm).Size())
	if refusal := e.refuseCollective(t, a); refusal != nil {
		return e.fault(t, refusal)
	}
	if !a.Kind.PostsRequest() {
		t.phase, t.next = scheduled, 0
		return e.runSchedule(t)
	}
	id, first := e.store(t, a), t.first // a new task may move t
	request := e.requests.At(id)
	request.immediate, request.runner = false, e.newTask(t.action)
	runner := e.tasks.At(request.runner)
	runner.phase, runner.background, runner.first = scheduled, id, first
	runner.tag = -tagsPerCall * trace.Tag(called.N%maxUnderWay+1)
	return requeue
}

// schedule is the operations of a task's collective.
func (e *Engine) schedule(t *task) *decodedAction {
	if s := e.current(t); s.planned && t.phase != inFinalBarrier {
		return s
	}
	return e.plan(t)
}

func (e *Engine) plan(t *task) *decodedAction {
	if t.phase == inFinalBarrier {
		// This barrier is not the current action, so it cannot use that action's schedule.
		if e.finalBarriers == nil {
			e.finalBarriers = make([]decodedAction, len(e.ranks))
		}
		s := &e.finalBarriers[t.action.Rank]
		if s.ops == nil {
			s.members = e.trace.Comm(trace.World).Members()
			s.ops = e.appendBarrier(nil, collective.Call{Rank: t.action.Rank, Size: len(e.ranks)})
		}
		return s
	}
	s := e.current(t)
	planned := plannedCall{t.action.Rank, e.trace.Fingerprint(t.action), e.trace.Fingerprint(t.first)}
	s.planned = true
	kind := s.action.Kind
	stuck := e.stuckMembers(t, kind)
	if stuck != nil || kind.IsConstructor() || kind.Blocking() == trace.ReduceScatter && e.trace.Full() {
		planned = plannedCall{rank: trace.NoRank} // the schedule may depend on the calls of any member
	} else if s.call == planned {
		return s
	}
	s.call, s.members, s.ops = planned, e.trace.Comm(s.action.Comm).Members(), s.ops[:0]
	call, algorithms := e.callOf(t), &e.config.Settings.Algorithms
	inter := e.trace.Comm(s.action.Comm).IsInter()
	switch {
	case kind == trace.WinFence:
	case kind.IsConstructor() && stuck != nil: // the trace does not say what it would have made
		s.ops = collective.Hold(s.ops, call, stuck, kind)
	case kind == trace.Ibarrier && (e.config.SyncIbarrier || e.config.SyncCollectives) && !inter:
		s.ops = algorithms.Schedule(s.ops, collective.Call{Action: &barrier, Rank: call.Rank, Size: call.Size})
	case e.config.Outlines(call.Size):
		s.ops = algorithms.Outline(s.ops, call, e.config.Settings.EagerLimit)
	default:
		s.ops = algorithms.Schedule(s.ops, call)
	}
	switch {
	case kind.Blocking() == trace.Barrier && !inter:
	case kind == trace.WinFence || e.config.SyncCollectives:
		s.ops = e.appendBarrier(s.ops, call)
	case stuck != nil && !kind.IsConstructor():
		s.ops = collective.Hold(s.ops, call, stuck, syncStage)
	}
	return s
}

// callOf is a task's part in its collective. It is good until the next.
func (e *Engine) callOf(t *task) collective.Call {
	e.trace.Decode(t.first, &e.firstCall)
	return collective.CallAt(e.trace, t.action, &e.current(t).action, &e.firstCall)
}

var barrier = trace.Action{Kind: trace.Barrier}

func (e *Engine) appendBarrier(ops []collective.Op, call collective.Call) []collective.Op {
	call = collective.Call{Action: &barrier, Rank: call.Rank, Size: call.Size}
	first := len(ops)
	ops = e.config.Settings.Algorithms.Schedule(ops, call)
	for i := range ops[first:] {
		ops[first+i].Stage = syncStage
	}
	return ops
}

// runSchedule does the next operation of a collective.
func (e *Engine) runSchedule(t *task) turn {
	s := e.schedule(t)
	ops := s.ops
	if int(t.next) == len(ops) {
		if t.phase == inFinalBarrier {
			t.phase = leaving
			return keep
		}
		if t.fencing {
			t.fencing, t.next = false, 0
			return e.waitForTransfers(t, &s.action)
		}
		return e.reduce(t)
	}
	op := &ops[t.next]
	switch op.Verb {
	case collective.WaitAll:
		t.next++
		return e.waitForAll(t, ownSet)
	case collective.WaitNext:
		t.next++
		return e.waitForOne(t, t.own.members.First)
	}

	var end End
	end.Action, end.Bytes, end.Peer, end.Type, end.Unsized = t.action, op.Bytes, s.members[op.Peer], op.Type, op.Unsized
	end.Comm, end.Tag = s.action.Comm, blockingTags+t.tag-trace.Tag(op.Stage)
	if op.AnySource {
		end.Tag -= t.tag // SimGrid lets such a receive take the message of a later call
		if op.Verb == collective.Irecv {
			end.Peer = trace.AnySource
		}
	}
	part, set := messagePart{stage: op.Stage.Blocking(), round: op.Round, anySource: op.AnySource}, ownSet
	if op.Verb == collective.Send || op.Verb == collective.Recv {
		set = noSet
	}
	if op.Verb == collective.Send || op.Verb == collective.Isend {
		protocol := e.standardProtocol(op.Bytes)
		if e.hasSendOverheads {
			if turn, over := e.prepareSend(t, &end, protocol, false, op.Verb == collective.Isend); !over {
				return turn
			}
		}
		e.postSend(t, e.newRequest(t, set, 1), &end, part, protocol)
	} else {
		if e.hasSendOverheads {
			if turn, over := e.lockMailboxes(t, Receiver, &end); !over {
				return turn
			}
		}
		e.postReceive(t, e.newRequest(t, set, 1), &end, part)
	}
	t.next++
	if e.overLimit() {
		return e.fault(t, tooManyMessages())
	}
	return requeue
}

// reduce follows the messages of a collective: it does the line's flops, and then ends.
func (e *Engine) reduce(t *task) turn {
	if flops := e.current(t).action.Amount; t.phase == scheduled && flops > 0 {
		t.phase = reducing
		return e.compute(t, flops)
	}
	t.phase = starting
	if t.background == 0 {
		return keep
	}
	e.move()
	e.finishRequest(t.background, e.requests.At(t.background))
	t.phase = stopped
	e.tasks.Free(t.id)
	return leave
}
