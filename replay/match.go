package replay

import (
	"rankstep/replay/internal/flat"
	"rankstep/replay/network"
	"rankstep/trace"
)

// envelope says which part of a collective a message is, if any.
type envelope struct {
	stage trace.Kind
	round int32
}

func mailbox(receiver, sender trace.Rank, tag trace.Tag) flat.Key {
	return flat.Key{A: int32(receiver), B: int32(sender), C: int32(tag)}
}

// mailbox is the queue in which an end waits for its match. A queue never holds both sides.
func (end *End) mailbox(side Side) flat.Key {
	if side == Sender {
		return mailbox(end.Peer, end.Action.Rank, end.Tag)
	}
	return mailbox(end.Action.Rank, end.Peer, end.Tag)
}

func (end *End) wildcard() bool { return end.Peer == trace.AnySource || end.Tag == trace.AnyTag }

// oldest is the first message of a queue, if that queue holds the given side.
func (e *Engine) oldest(queue flat.Key, side Side) MessageID {
	if id := e.unmatched.Get(queue).First; id != 0 && e.messages.At(id).Has[side] {
		return id
	}
	return 0
}

// findReceive is the oldest unmatched receive that fits a send, or 0.
func (e *Engine) findReceive(send *End, stage trace.Kind) MessageID {
	best := e.oldest(send.mailbox(Sender), Receiver)
	if stage != trace.Send || e.ranks[send.Peer].wildcards == 0 {
		return best
	}
	for _, queue := range [...]flat.Key{
		mailbox(send.Peer, trace.AnySource, send.Tag),
		mailbox(send.Peer, send.Action.Rank, trace.AnyTag),
		mailbox(send.Peer, trace.AnySource, trace.AnyTag),
	} {
		id := e.oldest(queue, Receiver)
		if id != 0 && (best == 0 || e.messages.At(id).posted < e.messages.At(best).posted) {
			best = id
		}
	}
	return best
}

// findSend is the oldest unmatched send that fits a receive, or 0.
func (e *Engine) findSend(receive *End) MessageID {
	if !receive.wildcard() {
		return e.oldest(receive.mailbox(Receiver), Sender)
	}
	for id := range e.inboxes.All(e.ranks[receive.Action.Rank].inbox) {
		send := e.messages.At(id).Send()
		if (receive.Peer == trace.AnySource || receive.Peer == send.Action.Rank) &&
			(receive.Tag == trace.AnyTag || receive.Tag == send.Tag) {
			return id
		}
	}
	return 0
}

func (e *Engine) postSend(t *task, owner requestID, end *End, env envelope, protocol Protocol) {
	m := e.post(owner, Sender, end, env, e.findReceive(end, env.stage))
	m.Protocol = protocol
	if protocol == Eager {
		e.finishPart(owner)
	} else {
		e.requests.At(owner).free = false
	}
	e.tellMessage(Posted, t, Sender, m)
	if m.Matched() {
		e.match(t, Sender, m)
	} else if e.small(end, protocol) {
		e.depart(t, m)
	}
}

func (e *Engine) postReceive(t *task, owner requestID, end *End, env envelope) {
	m := e.post(owner, Receiver, end, env, e.findSend(end))
	e.requests.At(owner).free = false
	e.tellMessage(Posted, t, Receiver, m)
	if m.Matched() {
		e.match(t, Receiver, m)
	}
}

// post adds an end to the message of its partner, or to a new one that waits for a partner.
func (e *Engine) post(owner requestID, side Side, end *End, env envelope, partner MessageID) *Message {
	e.move()
	var m *Message
	if partner != 0 {
		m = e.messages.At(partner)
		e.dequeue(m, 1-side)
	} else {
		m = e.newMessage(env)
	}
	m.Ends[side], m.Has[side] = *end, true
	m.Ends[side].request = owner
	e.requests.At(owner).messages[side] = m.ID
	if partner == 0 {
		e.enqueue(m, side)
	}
	return m
}

func (e *Engine) newMessage(env envelope) *Message {
	id, m := e.messages.New()
	m.ID, m.Stage, m.Round, m.State, m.posted = id, env.stage, env.round, Waiting, e.tick()
	return m
}

func (e *Engine) enqueue(m *Message, side Side) {
	end := &m.Ends[side]
	e.unmatched.Push(end.mailbox(side), m.ID)
	switch {
	case m.InCollective():
	case side == Sender:
		e.inboxes.Append(&e.ranks[end.Peer].inbox, m.ID)
	case end.wildcard():
		e.ranks[end.Action.Rank].wildcards++
	}
}

func (e *Engine) dequeue(m *Message, side Side) {
	end := &m.Ends[side]
	e.unmatched.Delete(end.mailbox(side), m.ID)
	switch {
	case m.InCollective():
	case side == Sender:
		e.inboxes.Remove(&e.ranks[end.Peer].inbox, m.ID)
	case end.wildcard():
		e.ranks[end.Action.Rank].wildcards--
	}
}

// match follows the posting of a message's second end.
func (e *Engine) match(t *task, second Side, m *Message) {
	e.tellMessage(Matched, t, second, m)
	if reason := m.Mismatch(); reason != NoReason {
		e.fault(t, &Failure{Reason: reason, Message: *m})
		if e.failure != nil {
			return
		}
	}
	switch m.State {
	case Waiting:
		e.depart(t, m)
	case Delivered:
		e.finishPart(m.Receive().request)
	}
}

func (e *Engine) depart(t *task, m *Message) {
	send := m.Send()
	err := e.model.Transfer(network.Token(m.ID), e.config.Hosts[send.Action.Rank], e.config.Hosts[send.Peer], send.Bytes)
	if err != nil {
		e.fault(t, &Failure{Reason: NoRoute, Message: *m, Err: err})
		return
	}
	m.State, m.Departed = InFlight, e.Now()
}

// arrive ends the flow of a message. If that wakes both ends, the one that blocked first goes first.
func (e *Engine) arrive(id MessageID) {
	m := e.messages.At(id)
	m.State, m.Arrived = Delivered, e.Now()
	e.move()
	if e.observer != nil {
		e.observer(Event{Kind: Arrived, Action: m.Send().Action, Message: m})
	}
	first, second := m.Send().request, m.Receive().request
	if m.Protocol == Eager {
		first = 0
	}
	e.dropIfUnused(m)
	if first != 0 && second != 0 && e.blockedSince(second) < e.blockedSince(first) {
		first, second = second, first
	}
	for _, owner := range [...]requestID{first, second} {
		if owner != 0 && e.finishPart(owner) {
			e.release(owner)
		}
	}
}

func (e *Engine) blockedSince(id requestID) uint64 {
	return e.tasks.At(e.requests.At(id).task).wait.since
}

// dropIfUnused forgets a message that has arrived and that both ends have seen complete.
func (e *Engine) dropIfUnused(m *Message) {
	if m.State == Delivered && m.Matched() && m.Send().request == 0 && m.Receive().request == 0 {
		m.State = 0
		e.messages.Free(m.ID)
		e.messages.Shrink()
	}
}

func (e *Engine) tellMessage(kind EventKind, t *task, side Side, m *Message) {
	if e.observer != nil {
		event := t.event(kind)
		event.Side, event.Message = side, m
		e.observer(event)
	}
}

// Buffer lets an unmatched rendezvous send complete as if it were eager. If the replay has ended
// in a deadlock, it can then go on. So one unbuffered replay finds every send that needs a buffer.
func (e *Engine) Buffer(m *Message) {
	if m.Has[Receiver] || m.Protocol != Rendezvous {
		return
	}
	if e.done && e.failure != nil && e.failure.Reason == Deadlock {
		e.position, e.done, e.failure = e.beforeLast, false, nil
	}
	m.Protocol = Eager
	if owner := m.Send().request; e.finishPart(owner) {
		e.release(owner)
	}
}
