package replay

import (
	"rankstep/replay/internal/flat"
	"rankstep/replay/network"
	"rankstep/trace"
)

// messagePart says which part of a collective a message is. It is zero for one that the trace itself names.
type messagePart struct {
	// traits has inCollective, and fromAnySource if the receive does not name the sender.
	traits traits
	round  int32
}

func (p messagePart) inCollective() bool { return p.traits != 0 }

// mailbox is the queue in which ends wait for their match. A queue never holds both sides.
func mailbox(e trace.Envelope) flat.Key {
	return flat.KeyOf(int32(e.Dest), int32(e.Source), int32(e.Comm), int32(e.Tag))
}

func (end *End) wildcard() bool { return end.Envelope(Receiver).HasWildcard() }

// queue is where the unmatched ends with one envelope are, or would be. It is good until any queue changes.
type queue struct {
	place flat.Place
	hash  flat.Hash
	// oldest is 0 unless the queue holds the side that was looked for.
	oldest MessageID
}

func (e *Engine) findQueue(envelope trace.Envelope, side Side) queue {
	hash := mailbox(envelope).Hash()
	for place := e.unmatched.Find(hash); ; place = e.unmatched.FindNext(place, hash) {
		id := e.unmatched.First(place)
		if id == 0 {
			return queue{place, hash, 0}
		}
		if m := e.messages.At(id); m.asked() == envelope {
			if !m.has(side) {
				id = 0
			}
			return queue{place, hash, id}
		}
	}
}

// findWildcard looks for a receive with a wildcard that fits a send and is older than the best
// so far, which may be none. It returns the queue of the oldest, or else what it was given.
func (e *Engine) findWildcard(send trace.Envelope, best queue) queue {
	posted := func(q queue) trace.Index { return e.messages.At(q.oldest).actions[Receiver] }
	receives := send.Receives()
	for _, receive := range receives[1:] {
		if q := e.findQueue(receive, Receiver); q.oldest != 0 && (best.oldest == 0 || posted(q) < posted(best)) {
			best = q
		}
	}
	return best
}

// findSend is the oldest unmatched send that fits a receive, or 0.
func (e *Engine) findSend(receive *End) MessageID {
	if receive.wildcard() {
		return e.findUnexpected(receive.Envelope(Receiver))
	}
	return e.findQueue(receive.Envelope(Receiver), Sender).oldest
}

// meet takes the oldest message out of a queue, or else adds a new one to it.
func (e *Engine) meet(q queue, part messagePart) (MessageID, *message) {
	if q.oldest != 0 {
		e.unmatched.DeleteAt(q.place, q.oldest)
		return q.oldest, e.messages.At(q.oldest)
	}
	id, m := e.messages.New()
	m.traits, m.round = part.traits, part.round
	e.unmatched.PushAt(q.place, q.hash, id)
	return id, m
}

// postSend adds a send to the oldest receive that fits, or else leaves it to wait for one.
func (e *Engine) postSend(t *task, owner requestID, end *End, part messagePart, protocol Protocol) {
	envelope, receiver := end.Envelope(Sender), &e.ranks[end.Peer]
	if part.traits&fromAnySource != 0 {
		envelope.Source = trace.AnySource
	}
	q := e.findQueue(envelope, Receiver)
	if receiver.wildcards > 0 && !part.inCollective() {
		q = e.findWildcard(envelope, q)
	}
	id, m := e.meet(q, part)
	switch {
	case part.inCollective():
	case q.oldest == 0:
		e.inboxes.add(&receiver.inbox, id, envelope)
	case m.traits&(fromAnySource|withAnyTag) != 0:
		receiver.wildcards--
	}
	r := e.post(id, m, Sender, end, owner)
	if protocol == Rendezvous {
		m.traits |= rendezvous
	}
	if e.probes.unmatched > 0 {
		e.noticeSend(e.tasks.At(taskOf(end.Peer)))
	}
	if protocol == Eager {
		e.finishPart(owner, r)
	} else {
		r.immediate = false
	}
	e.tellMessage(Posted, t, Sender, id)
	if q.oldest != 0 {
		e.match(t, Sender, id, m)
		return
	}
	if e.small(m) {
		m.traits |= early
		e.depart(t, id, m)
	}
	if receiver.probe != 0 && !part.inCollective() {
		e.wakeProbe(receiver, envelope)
	}
}

// postReceive adds a receive to the oldest send that fits, or else leaves it to wait for one.
func (e *Engine) postReceive(t *task, owner requestID, end *End, part messagePart) {
	envelope, receiver := end.Envelope(Receiver), &e.ranks[t.action.Rank]
	wildcard := !part.inCollective() && envelope.HasWildcard()
	if wildcard {
		if id := e.findUnexpected(envelope); id != 0 {
			envelope = e.messages.At(id).envelope
		}
	}
	q := e.findQueue(envelope, Sender)
	id, m := e.meet(q, part)
	if q.oldest != 0 && !part.inCollective() {
		e.inboxes.remove(&receiver.inbox, id, envelope)
	} else if wildcard {
		receiver.wildcards++
	}
	e.addReceive(t, owner, end, id, m)
}

// addReceive gives a message its receive.
func (e *Engine) addReceive(t *task, owner requestID, end *End, id MessageID, m *message) {
	e.post(id, m, Receiver, end, owner).immediate = false
	e.tellMessage(Posted, t, Receiver, id)
	if m.is(hasSend) {
		e.match(t, Receiver, id, m)
	}
}

// unqueue keeps the only end of one of the trace's own messages from matching.
func (e *Engine) unqueue(id MessageID, side Side) {
	envelope := e.messages.At(id).envelope
	e.unmatched.DeleteAt(e.findQueue(envelope, side).place, id)
	if receiver := &e.ranks[envelope.Dest]; side == Sender {
		e.inboxes.remove(&receiver.inbox, id, envelope)
	} else if envelope.HasWildcard() {
		receiver.wildcards--
	}
}

// post adds an end to a message, and returns the request that owns it.
func (e *Engine) post(id MessageID, m *message, side Side, end *End, owner requestID) *request {
	e.move()
	m.setEnd(side, end, e.Now())
	r := e.requests.At(owner)
	m.requests[side], r.messages[side] = owner, id
	return r
}

// match follows the posting of a message's second end.
func (e *Engine) match(t *task, second Side, id MessageID, m *message) {
	e.tellMessage(Matched, t, second, id)
	if e.config.IgnoreResults && !e.departed && !m.is(inCollective) {
		e.compareWithRun(m.action(Receiver), m.envelope)
	}
	if !m.surelyFits() {
		if reason := e.show(id).Mismatch(e.trace); reason != NoReason {
			e.fault(t, &Failure{Reason: reason, Message: e.shown})
			if e.failure != nil {
				return
			}
		}
	}
	if !m.is(departed) {
		e.depart(t, id, m)
	} else if receive := m.requests[Receiver]; m.is(delivered) {
		e.finishPart(receive, e.requests.At(receive))
	}
}

func (e *Engine) depart(t *task, id MessageID, m *message) {
	hosts := e.config.Hosts
	err := e.model.Transfer(network.Token(id), hosts[m.envelope.Source], hosts[m.envelope.Dest], m.bytes[Sender])
	if err != nil {
		e.fault(t, &Failure{Reason: NoRoute, Message: *e.show(id), Err: err})
		return
	}
	m.traits |= departed
}

// arrive ends the flow of a message. If that wakes both ends, the one that blocked first goes first.
func (e *Engine) arrive(id MessageID) {
	m := e.messages.At(id)
	m.traits |= delivered
	m.arrived = e.Now()
	e.move()
	if e.observer != nil {
		e.observer(Event{Kind: Arrived, Action: m.action(Sender), Message: e.show(id)})
	}
	first, second := m.requests[Sender], m.requests[Receiver]
	if m.eager() {
		first = 0
	}
	e.dropIfUnused(id, m)
	if first != 0 && second != 0 && e.blockedSince(second) < e.blockedSince(first) {
		first, second = second, first
	}
	if first != 0 {
		e.finishPart(first, e.requests.At(first))
	}
	if second != 0 {
		e.finishPart(second, e.requests.At(second))
	}
}

func (e *Engine) blockedSince(id requestID) uint64 {
	return e.tasks.At(e.requests.At(id).task).wait.since
}

// dropIfUnused forgets a message that has arrived and that both ends have seen complete.
func (e *Engine) dropIfUnused(id MessageID, m *message) {
	if m.requests[Sender]|m.requests[Receiver] == 0 && m.is(matched|delivered) {
		e.drop(id, m)
	}
}

func (e *Engine) drop(id MessageID, m *message) {
	m.traits = 0
	e.messages.Free(id)
	e.messages.Shrink()
}

func (e *Engine) tellMessage(kind EventKind, t *task, side Side, id MessageID) {
	if e.observer != nil {
		e.reportMessage(kind, t, side, id)
	}
}

func (e *Engine) reportMessage(kind EventKind, t *task, side Side, id MessageID) {
	event := t.event(kind)
	event.Side, event.Message = side, e.show(id)
	e.observer(event)
}

// Buffer lets an unmatched rendezvous send complete as if it were eager. If the replay has ended
// in a deadlock, it can then go on. So one unbuffered replay finds every send that needs a buffer.
func (e *Engine) Buffer(send *Message) {
	m := e.messages.At(send.ID)
	if m.is(hasReceive) || !m.is(rendezvous) {
		return
	}
	if e.done && e.failure != nil && e.failure.Reason == Deadlock {
		e.position, e.done, e.failure = e.beforeLast, false, nil
	}
	m.traits &^= rendezvous
	e.finishPart(m.requests[Sender], e.requests.At(m.requests[Sender]))
}
