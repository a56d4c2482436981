package replay

import (
	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// message is how the engine stores a Message, in 88 bytes. Its arrays are indexed by Side.
type message struct {
	// envelope is that of the send, or of the receive until there is a send.
	envelope trace.Envelope
	bytes    [2]datatype.Bytes
	posted   [2]unit.Seconds
	arrived  unit.Seconds
	actions  [2]trace.Index
	requests [2]requestID // 0 once that has completed
	round    int32
	types    [2]datatype.ID
	traits   traits
}

// traits are the facts about a message that take one bit each.
type traits uint16

const (
	hasSend traits = 1 << iota
	hasReceive
	unsizedSend
	unsizedReceive
	// fromAnySource and withAnyTag are the wildcards of the receive. A collective knows them from the send on.
	fromAnySource
	withAnyTag
	inCollective
	rendezvous
	oneSided
	// early marks a message that departed as its send was posted.
	early
	departed
	delivered
	// setAside marks a send that a matched probe has taken.
	setAside

	matched = hasSend | hasReceive
)

func (m *message) is(all traits) bool { return m.traits&all == all }

func (m *message) has(side Side) bool { return m.traits&(hasSend<<side) != 0 }

func (m *message) eager() bool { return m.traits&(rendezvous|oneSided) == 0 }

// setEnd adds one of the two ends.
func (m *message) setEnd(side Side, end *End, now unit.Seconds) {
	side &= 1
	m.traits |= hasSend << side
	if end.Unsized {
		m.traits |= unsizedSend << side
	}
	m.actions[side], m.posted[side], m.bytes[side], m.types[side] = end.Action.Index, now, end.Bytes, end.Type
	if side == Sender || !m.is(hasSend) {
		m.envelope = end.Envelope(side)
	}
	if side == Receiver && end.Peer == trace.AnySource {
		m.traits |= fromAnySource
	}
	if side == Receiver && end.Tag == trace.AnyTag {
		m.traits |= withAnyTag
	}
}

// asked is the envelope that the receive names. While the message has one end, that is the key of its queue.
func (m *message) asked() trace.Envelope {
	envelope := m.envelope
	if m.is(fromAnySource) {
		envelope.Source = trace.AnySource
	}
	if m.is(withAnyTag) {
		envelope.Tag = trace.AnyTag
	}
	return envelope
}

// action is the one that posted an end.
func (m *message) action(side Side) trace.Ref {
	if side == Sender {
		return trace.Ref{Rank: m.envelope.Source, Index: m.actions[Sender]}
	}
	return trace.Ref{Rank: m.envelope.Dest, Index: m.actions[Receiver]}
}

// peer is the rank that an end names.
func (m *message) peer(side Side) trace.Rank {
	if side == Sender {
		return m.envelope.Dest
	}
	return m.asked().Source
}

// surelyFits reports whether Mismatch need not be asked.
func (m *message) surelyFits() bool {
	return m.types[Sender] == m.types[Receiver] && m.bytes[Sender] <= m.bytes[Receiver]
}

// expand sets every field of a Message.
func (m *message) expand(id MessageID, into *Message) {
	*into = Message{}
	into.ID, into.Round, into.Stage, into.State = id, m.round, trace.Send, Waiting
	if m.is(hasSend) {
		m.expandEnd(Sender, m.envelope.Dest, m.envelope.Tag, into)
	}
	if m.is(hasReceive) {
		asked := m.asked()
		m.expandEnd(Receiver, asked.Source, asked.Tag, into)
	}
	if m.is(inCollective) {
		into.Stage = stageOf(m.envelope.Tag)
	}
	if m.is(rendezvous) {
		into.Protocol = Rendezvous
	} else if m.is(oneSided) {
		into.Protocol = OneSided
	}
	if m.is(departed) {
		into.State, into.Departed = InFlight, m.posted[Sender]
		if !m.is(early) && m.posted[Receiver] > into.Departed {
			into.Departed = m.posted[Receiver]
		}
	}
	if m.is(delivered) {
		into.State, into.Arrived = Delivered, m.arrived
	}
}

func (m *message) expandEnd(side Side, peer trace.Rank, tag trace.Tag, into *Message) {
	end := &into.Ends[side]
	into.Has[side] = true
	end.Action, end.Posted, end.Bytes = m.action(side), m.posted[side], m.bytes[side]
	end.Comm, end.Peer, end.Tag, end.Type = m.envelope.Comm, peer, tag, m.types[side]
	end.Unsized = m.is(unsizedSend << side)
}

// Message is a copy of a pending message, or nil for 0.
func (e *Engine) Message(id MessageID) *Message {
	if id == 0 {
		return nil
	}
	m := new(Message)
	e.messages.At(id).expand(id, m)
	return m
}

// show is a message for an event. It is good until the next.
func (e *Engine) show(id MessageID) *Message {
	e.messages.At(id).expand(id, &e.shown)
	return &e.shown
}
