package replay

import (
	"rankstep/replay/collective"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// The messages of collectives have tags below all those of a trace. Blocking collectives have
// one tag per kind, as in SimGrid, so ranks that disagree hang or fail as they do there. Each
// non-blocking one has tags of its own, since several can be under way.
const (
	blockingTags trace.Tag = -1 << 16
	tagsPerCall  trace.Tag = 128
	maxUnderWay            = 1 << 22 // after which the tags repeat
)

// stageOf is the collective whose algorithm sends the messages with one of those tags.
func stageOf(tag trace.Tag) trace.Kind {
	return trace.Kind((blockingTags - tag) % tagsPerCall).Blocking()
}

// syncStage tags the barriers that are no action of the trace.
const syncStage = trace.Ibarrier

func (e *Engine) startCollective(t *task, a *trace.Action) turn {
	if t.counted && t.collective.Comm == a.Comm {
		t.collective.N++
	} else {
		t.collective, t.counted = e.trace.CollectiveOf(t.action), true
	}
	called := t.collective
	t.first = e.firstCallers.enter(t.action, called, e.trace.Comm(a.Comm).Size())
	if refusal := e.refuseCollective(t, a); refusal != nil {
		return e.fault(t, refusal)
	}
	if !a.Kind.PostsRequest() {
		t.phase, t.next = scheduled, 0
		return e.runSchedule(t)
	}
	id, runnerID := e.store(t, a), e.newTask(t.action)
	e.requests.At(id).immediate, e.stored.At(id).runner = false, runnerID
	runner := e.tasks.At(runnerID)
	runner.phase, runner.background, runner.first = scheduled, id, t.first
	runner.tag = -tagsPerCall * trace.Tag(called.N%maxUnderWay+1)
	t.pendingSleep += e.sendOverheadOf(runner)
	return requeue
}

// sendOverheadOf is how long a non-blocking collective takes to post its sends. The call returns only after that.
func (e *Engine) sendOverheadOf(runner *task) (sum unit.Seconds) {
	if overhead := e.config.Settings.IsendOverhead; len(overhead) > 0 {
		e.allOps = e.appendSchedule(e.allOps[:0], runner)
		for _, op := range e.allOps {
			if op.Verb == collective.Isend {
				sum += overhead.At(op.Bytes)
			}
		}
	}
	return sum
}

// runSchedule does the next operation of a collective.
func (e *Engine) runSchedule(t *task) turn {
	s := e.current(t)
	op := e.nextOp(t, s)
	if op == nil {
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
	switch op.Verb {
	case collective.WaitAll:
		t.next, t.round = t.next+1, op.Round
		return e.waitForAll(t, ownSet)
	case collective.WaitallOldest, collective.WaitallNewest:
		t.next, t.round = t.next+1, op.Round
		t.wait = wait{left: 1, request: t.own.members.First}
		if op.Verb == collective.WaitallNewest {
			t.wait.request = t.own.members.Last
		}
		return e.continueWait(t)
	case collective.WaitOldest:
		t.next, t.round = t.next+1, op.Round
		return e.waitForOne(t, t.own.members.First)
	case collective.WaitBeforeNewest:
		t.next, t.round = t.next+1, op.Round
		return e.waitForOne(t, e.members.Previous(t.own.members.Last))
	}

	var end End
	end.Action, end.Bytes, end.Type, end.Unsized = t.action, op.Bytes, op.Type, op.Unsized
	end.Comm, end.Peer, end.Tag = s.plan.comm, s.plan.members[op.Peer], blockingTags+t.tag-trace.Tag(op.Stage)
	part, set := messagePart{traits: inCollective, round: op.Round}, ownSet
	if op.AnySource {
		part.traits |= fromAnySource
		end.Tag -= t.tag // SimGrid lets such a receive take the message of a later call
		if op.Verb == collective.Irecv {
			end.Peer = trace.AnySource
		}
	}
	if op.Verb == collective.Send || op.Verb == collective.Recv {
		set = noSet
	}
	if op.Verb.IsSend() {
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
	t.next, t.round = t.next+1, op.Round
	if e.overLimit() {
		return e.fault(t, e.tooManyMessages())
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
