package replay

import (
	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/unit"
)

func (e *Engine) startPointToPoint(t *task, a *trace.Action) turn {
	self := t.action.Rank
	if a.Kind == trace.SendRecv && a.Send.Peer == self && a.Recv.Peer == self && a.Send.Tag == a.Recv.Tag {
		return e.copyToSelf(t, a)
	}
	if a.Kind.PostsRequest() {
		t.request = e.store(t, a)
		if a.Details().Cancelled && !e.config.IgnoreResults { // it never matched, so it must meet nothing here
			e.finishRequest(t.request, e.requests.At(t.request))
			return keep
		}
	}
	if a.Send.Peer == trace.NullPeer {
		return e.beginReceive(t, a)
	}
	return e.sendSide(t, a)
}

// copyToSelf is an exchange within one rank, which is free but can still be in error.
func (e *Engine) copyToSelf(t *task, a *trace.Action) turn {
	m := Message{Stage: trace.Send}
	e.describe(m.Send(), t, &a.Send)
	e.describe(m.Receive(), t, &a.Recv)
	if reason := m.Mismatch(e.trace); reason != NoReason {
		return e.fault(t, &Failure{Reason: reason, Message: m})
	}
	return keep
}

// describe fills in the end that one side of an action posts now.
func (e *Engine) describe(end *End, t *task, side *trace.Side) {
	end.Action, end.Posted, end.Bytes = t.action, e.Now(), side.Bytes()
	end.Comm = e.current(t).action.Comm
	end.Peer, end.Tag, end.Type, end.Unsized = side.Peer, side.Tag, side.Type, !side.Sized()
}

// requestFor is the request that one side of a point-to-point action belongs to. It also sets
// the phase that follows the action's last side.
func (e *Engine) requestFor(t *task, a *trace.Action) requestID {
	t.phase = starting
	switch {
	case a.Kind < trace.SendRecv:
		return e.newRequest(t, noSet, 1)
	case a.Kind == trace.SendRecv:
		t.phase = awaiting
		return e.newRequest(t, ownSet, 1)
	}
	return t.request
}

func (e *Engine) sendSide(t *task, a *trace.Action) turn {
	var end End
	e.describe(&end, t, &a.Send)
	protocol := e.protocolOf(t, a, end.Bytes)
	if e.hasSendOverheads {
		// SimGrid charges a persistent send as it does a blocking one.
		immediate := a.Kind.PostsRequest() && a.Kind != trace.Start || a.Kind == trace.SendRecv
		synchronous := a.Kind == trace.Ssend || a.Details().Mode == trace.Issend
		if turn, over := e.prepareSend(t, &end, protocol, synchronous, immediate); !over {
			t.phase = sending
			return turn
		}
	}
	e.postSend(t, e.requestFor(t, a), &end, messagePart{}, protocol)
	switch {
	case a.Recv.Peer == trace.NullPeer:
	case a.Recv.Count < 0:
		e.beginProbe(t)
	default:
		t.phase = receiving
	}
	return requeue
}

// protocolOf is how a send of the trace travels.
func (e *Engine) protocolOf(t *task, a *trace.Action, payload datatype.Bytes) Protocol {
	kind := a.Kind
	if kind == trace.Start {
		kind = a.Details().Mode
	}
	switch {
	case kind == trace.Bsend || kind == trace.Ibsend:
		return Eager
	case kind == trace.Ssend || kind == trace.Issend || e.config.Unbuffered || len(e.unaided) > 0 && e.unaided[t.action]:
		return Rendezvous
	}
	return e.standardProtocol(payload)
}

func (e *Engine) standardProtocol(payload datatype.Bytes) Protocol {
	if payload < e.config.Settings.EagerLimit {
		return Eager
	}
	return Rendezvous
}

// prepareSend takes the sleep and the turns that come before a send is posted, and reports
// when they are over.
func (e *Engine) prepareSend(t *task, end *End, protocol Protocol, synchronous, immediate bool) (_ turn, over bool) {
	var overhead unit.Seconds
	switch {
	case t.paid || t.visit.turns > 0:
	case immediate:
		overhead = e.config.Settings.IsendOverhead.At(end.Bytes)
	case synchronous || protocol == Eager:
		overhead = e.config.Settings.SendOverhead.At(end.Bytes)
	}
	t.paid = overhead > 0
	if t.paid {
		return e.sleep(t, overhead), false
	}
	return e.lockMailboxes(t, Sender, end)
}

// beginReceive starts an action that sends nothing.
func (e *Engine) beginReceive(t *task, a *trace.Action) turn {
	switch {
	case a.Recv.Peer == trace.NullPeer:
		if a.Kind.PostsRequest() {
			e.finishRequest(t.request, e.requests.At(t.request))
		}
		return keep
	case a.Recv.Count < 0 && e.setAsideFor(t, a) == 0:
		e.beginProbe(t)
		return e.probe(t)
	}
	return e.receiveSide(t, a)
}

func (e *Engine) receiveSide(t *task, a *trace.Action) turn {
	var end End
	e.describeReceive(&end, t, a)
	if e.hasSendOverheads {
		if turn, over := e.lockMailboxes(t, Receiver, &end); !over {
			t.phase = receiving
			return turn
		}
	}
	if id := e.setAsideFor(t, a); id != 0 {
		m := e.messages.At(id)
		e.setAside.Delete(handleKey(t.action.Rank, a.Details().Message), id)
		end.Peer, end.Tag = m.envelope.Source, m.envelope.Tag
		e.addReceive(t, e.requestFor(t, a), &end, id, m)
	} else {
		e.postReceive(t, e.requestFor(t, a), &end, messagePart{})
	}
	return requeue
}

func (e *Engine) describeReceive(end *End, t *task, a *trace.Action) {
	e.describe(end, t, &a.Recv)
	if end.wildcard() {
		e.narrow(end, a)
	}
}
