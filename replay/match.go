package replay

import (
	"rankstep/replay/internal/flat"
	"rankstep/replay/network"
	"rankstep/trace"
)

// messagePart says which part of a collective a message is, if any.
type messagePart struct {
	stage trace.Kind
	round int32
	// anySource is set for a message of a collective whose receive does not name the sender.
	anySource bool
}

// mailbox is the queue in which ends wait for their match. A queue never holds both sides.
func mailbox(e trace.Envelope) flat.Key {
	return flat.KeyOf(int32(e.Dest), int32(e.Source), int32(e.Comm), int32(e.Tag))
}

func (end *End) wildcard() bool { return end.Envelope(Receiver).HasWildcard() }

// accepts reports whether a receive matches a send.
func (end *End) accepts(send *End) bool { return end.Envelope(Receiver).Matches(send.Envelope(Sender)) }

// oldest is the first message at a place, if that queue holds the given side.
func (e *Engine) oldest(place flat.Place, side Side) MessageID {
	if id := e.unmatched.At(place).First; id != 0 && e.messages.At(id).Has[side] {
		return id
	}
	return 0
}

// findWildcard looks for a receive with a wildcard that fits a send and is older than the best
// so far, which may be 0. It returns the oldest, or else what it was given.
func (e *Engine) findWildcard(send *End, place flat.Place, best MessageID) (flat.Place, MessageID) {
	receives := send.Envelope(Sender).Receives()
	for _, receive := range receives[1:] {
		at := e.unmatched.Find(mailbox(receive))
		id := e.oldest(at, Receiver)
		if id != 0 && (best == 0 || e.messages.At(id).posted < e.messages.At(best).posted) {
			place, best = at, id
		}
	}
	return place, best
}

// findSend is the oldest unmatched send that fits a receive, or 0.
func (e *Engine) findSend(receive *End) MessageID {
	if receive.wildcard() {
		return e.findUnexpected(receive)
	}
	return e.oldest(e.unmatched.Find(mailbox(receive.Envelope(Receiver))), Sender)
}

// postSend adds a send to the oldest receive that fits, or else leaves it to wait for one.
func (e *Engine) postSend(t *task, owner requestID, end *End, part messagePart, protocol Protocol) {
	envelope := end.Envelope(Sender)
	if part.anySource {
		envelope.Source = trace.AnySource
	}
	queue, receiver := mailbox(envelope), &e.ranks[end.Peer]
	place := e.unmatched.Find(queue)
	partner := e.oldest(place, Receiver)
	if receiver.wildcards > 0 && part.stage == trace.Send {
		place, partner = e.findWildcard(end, place, partner)
	}
	var m *Message
	if partner != 0 {
		m = e.messages.At(partner)
		e.unmatched.DeleteAt(place, partner)
		if part.stage == trace.Send && m.Receive().wildcard() {
			receiver.wildcards--
		}
	} else {
		m = e.newMessage(part)
		e.unmatched.PushAt(place, queue, m.ID)
		if part.stage == trace.Send {
			e.inboxes.add(&receiver.inbox, m.ID, end)
		}
	}
	r := e.requests.At(owner)
	e.post(m, Sender, end, owner, r)
	m.Protocol = protocol
	if e.probes.unmatched > 0 {
		e.noticeSend(e.tasks.At(taskOf(end.Peer)))
	}
	if protocol == Eager {
		e.finishPart(owner)
	} else {
		r.immediate = false
	}
	e.tellMessage(Posted, t, Sender, m)
	if partner != 0 {
		e.match(t, Sender, m)
		return
	}
	if e.small(end, protocol) {
		e.depart(t, m)
	}
	if receiver.probe != 0 && part.stage == trace.Send {
		e.wakeProbe(receiver, end)
	}
}

// postReceive adds a receive to the oldest send that fits, or else leaves it to wait for one.
func (e *Engine) postReceive(t *task, owner requestID, end *End, part messagePart) {
	queue, receiver := mailbox(end.Envelope(Receiver)), &e.ranks[t.action.Rank]
	wildcard := part.stage == trace.Send && end.wildcard()
	if wildcard {
		if id := e.findSend(end); id != 0 {
			queue = mailbox(e.messages.At(id).Send().Envelope(Sender))
		}
	}
	place := e.unmatched.Find(queue)
	partner := e.oldest(place, Sender)
	var m *Message
	if partner != 0 {
		m = e.messages.At(partner)
		e.unmatched.DeleteAt(place, partner)
		if part.stage == trace.Send {
			e.inboxes.remove(&receiver.inbox, partner, m.Send())
		}
	} else {
		m = e.newMessage(part)
		e.unmatched.PushAt(place, queue, m.ID)
		if wildcard {
			receiver.wildcards++
		}
	}
	e.addReceive(t, owner, end, m)
}

// addReceive gives a message its receive.
func (e *Engine) addReceive(t *task, owner requestID, end *End, m *Message) {
	r := e.requests.At(owner)
	e.post(m, Receiver, end, owner, r)
	r.immediate = false
	e.tellMessage(Posted, t, Receiver, m)
	if m.Has[Sender] {
		e.match(t, Receiver, m)
	}
}

// unqueue keeps the only end of one of the trace's own messages from matching.
func (e *Engine) unqueue(m *Message, side Side) {
	end := &m.Ends[side]
	envelope := end.Envelope(side)
	e.unmatched.Delete(mailbox(envelope), m.ID)
	if receiver := &e.ranks[envelope.Dest]; side == Sender {
		e.inboxes.remove(&receiver.inbox, m.ID, end)
	} else if end.wildcard() {
		receiver.wildcards--
	}
}

// post adds an end to a message.
func (e *Engine) post(m *Message, side Side, end *End, owner requestID, r *request) {
	e.move()
	to := &m.Ends[side]
	to.Action, to.Posted, to.Bytes, to.request = end.Action, e.Now(), end.Bytes, owner
	to.Comm, to.Peer, to.Tag, to.Type, to.Unsized = end.Comm, end.Peer, end.Tag, end.Type, end.Unsized
	m.Has[side], r.messages[side] = true, m.ID
}

func (e *Engine) newMessage(part messagePart) *Message {
	id, m := e.messages.New()
	m.ID, m.Stage, m.Round, m.State, m.posted = id, part.stage, part.round, Waiting, e.tick()
	return m
}

// match follows the posting of a message's second end.
func (e *Engine) match(t *task, second Side, m *Message) {
	e.tellMessage(Matched, t, second, m)
	if e.config.IgnoreResults && !e.departed && !m.InCollective() {
		e.compareWithRun(m.Receive().Action, m.Send())
	}
	if reason := m.Mismatch(e.trace); reason != NoReason {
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
	err := e.model.Transfer(network.Token(m.ID), e.config.Hosts[send.Action.Rank], e.config.Hosts[send.Peer],
		send.Bytes)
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
	if first != 0 {
		e.finishPart(first)
	}
	if second != 0 {
		e.finishPart(second)
	}
}

func (e *Engine) blockedSince(id requestID) uint64 {
	return e.tasks.At(e.requests.At(id).task).wait.since
}

// dropIfUnused forgets a message that has arrived and that both ends have seen complete.
func (e *Engine) dropIfUnused(m *Message) {
	if m.State == Delivered && m.Matched() && m.Send().request == 0 && m.Receive().request == 0 {
		e.drop(m)
	}
}

func (e *Engine) drop(m *Message) {
	m.State = 0
	e.messages.Free(m.ID)
	e.messages.Shrink()
}

func (e *Engine) tellMessage(kind EventKind, t *task, side Side, m *Message) {
	if e.observer != nil {
		e.reportMessage(kind, t, side, m)
	}
}

func (e *Engine) reportMessage(kind EventKind, t *task, side Side, m *Message) {
	event := t.event(kind)
	event.Side, event.Message = side, m
	e.observer(event)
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
	e.finishPart(m.Send().request)
}
