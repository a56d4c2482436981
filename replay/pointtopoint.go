package replay

import (
	"rankstep/datatype"
	"rankstep/replay/unit"
	"rankstep/trace"
)

func (e *Engine) startPointToPoint(t *task, a *trace.Action) turn {
	self := t.action.Rank
	if a.Kind == trace.SendRecv && a.Send.Peer == self && a.Recv.Peer == self && a.Send.Tag == a.Recv.Tag {
		return e.copyToSelf(t, a)
	}
	if a.Kind.PostsRequest() {
		t.request = e.store(t, a)
	}
	return e.sendSide(t)
}

// copyToSelf is an exchange within one rank, which is free but can still be in error.
func (e *Engine) copyToSelf(t *task, a *trace.Action) turn {
	m := Message{Ends: [2]End{e.endOf(t, &a.Send), e.endOf(t, &a.Recv)}, Stage: trace.Send}
	if reason := m.Mismatch(); reason != NoReason {
		return e.fault(t, &Failure{Reason: reason, Message: m})
	}
	return keep
}

func (e *Engine) endOf(t *task, side *trace.Side) End {
	return End{
		Action: t.action, Posted: e.Now(), Bytes: side.Bytes(),
		Peer: side.Peer, Tag: side.Tag, Type: side.Type, Unsized: !side.Sized(),
	}
}

// requestFor is the request that one side of a point-to-point action belongs to.
func (e *Engine) requestFor(t *task, a *trace.Action) requestID {
	if a.Kind.PostsRequest() {
		return t.request
	}
	return e.newOwnRequest(t)
}

func (e *Engine) sendSide(t *task) turn {
	a := &e.script(t).action
	if a.Send.Peer == trace.NullPeer {
		return e.beginReceive(t, a)
	}
	end := e.endOf(t, &a.Send)
	protocol := e.protocolOf(a.Kind, end.Bytes)
	immediate := a.Kind.PostsRequest() || a.Kind == trace.SendRecv
	if overhead := e.sendOverhead(t, a.Kind == trace.Ssend, immediate, protocol, end.Bytes); overhead > 0 {
		t.phase = sending
		return e.sleep(t, overhead)
	}
	if turn, over := e.approach(t, Sender, &end); !over {
		t.phase = sending
		return turn
	}
	e.postSend(t, e.requestFor(t, a), &end, envelope{stage: trace.Send}, protocol)
	switch {
	case a.Recv.Peer == trace.NullPeer:
		t.phase = afterPosting(a)
	case a.Recv.Count < 0:
		e.beginProbe(t)
	default:
		t.phase = receiving
	}
	return requeue
}

// protocolOf is how a send of the trace travels.
func (e *Engine) protocolOf(kind trace.Kind, payload datatype.Bytes) Protocol {
	switch {
	case kind == trace.Bsend || kind == trace.Ibsend:
		return Eager
	case kind == trace.Ssend || kind == trace.Issend || e.config.Unbuffered:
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

// sendOverhead is the sleep that must come before a send is posted. Once the task has
// been told to sleep, the next call returns 0.
func (e *Engine) sendOverhead(t *task, synchronous, immediate bool, protocol Protocol, payload datatype.Bytes) unit.Seconds {
	var overhead unit.Seconds
	switch {
	case t.paid || t.visit.turns > 0:
	case immediate:
		overhead = e.config.Settings.IsendOverhead.At(payload)
	case synchronous || protocol == Eager:
		overhead = e.config.Settings.SendOverhead.At(payload)
	}
	t.paid = overhead > 0
	return overhead
}

func afterPosting(a *trace.Action) phase {
	if a.Kind.PostsRequest() {
		return starting
	}
	return awaiting
}

// beginReceive starts an action that sends nothing.
func (e *Engine) beginReceive(t *task, a *trace.Action) turn {
	switch {
	case a.Recv.Peer == trace.NullPeer:
		if a.Kind.PostsRequest() {
			e.finishRequest(t.request)
		}
		return keep
	case a.Recv.Count < 0:
		e.beginProbe(t)
		return e.probe(t)
	}
	return e.receiveSide(t)
}

func (e *Engine) receiveSide(t *task) turn {
	a := &e.script(t).action
	end := e.receiveEnd(t, a)
	if turn, over := e.approach(t, Receiver, &end); !over {
		t.phase = receiving
		return turn
	}
	e.postReceive(t, e.requestFor(t, a), &end, envelope{stage: trace.Send})
	t.phase = afterPosting(a)
	return requeue
}

func (e *Engine) receiveEnd(t *task, a *trace.Action) End {
	end := e.endOf(t, &a.Recv)
	if end.Peer == trace.AnySource {
		if sender, chosen := e.config.Senders[t.action]; chosen {
			end.Peer = sender
		}
	}
	return end
}
