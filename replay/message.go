package replay

import (
	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// MessageID names a message while it is pending. It is then used again.
type MessageID int32

// Side is one of the two ends of a message.
type Side uint8

const (
	Sender Side = iota
	Receiver
)

// Protocol is what the send of a message waits for.
type Protocol uint8

const (
	// Eager: nothing. The message is buffered, which SimGrid calls detached.
	Eager Protocol = iota
	// Rendezvous: the matching receive, and then the whole transfer.
	Rendezvous
	// OneSided: the transfer, which needs no receive.
	OneSided
)

func (p Protocol) String() string { return [...]string{"eager", "rendezvous", "one-sided"}[p] }

// End is a send or a receive, as it was posted.
type End struct {
	// Action posted it. The target of a one-sided transfer posts nothing, and has index -1.
	Action trace.Ref
	Posted unit.Seconds
	// Bytes is the payload of a send or the room of a receive. It is 0 if Unsized.
	Bytes datatype.Bytes
	Comm  trace.CommID
	// Peer and Tag may be wildcards in a receive. The tag of a collective means nothing.
	Peer    trace.Rank
	Tag     trace.Tag
	Type    datatype.ID
	Unsized bool
}

// Envelope is that of the end, which is at the given side of its message.
func (end *End) Envelope(side Side) trace.Envelope {
	if side == Sender {
		return trace.Envelope{Comm: end.Comm, Source: end.Action.Rank, Dest: end.Peer, Tag: end.Tag}
	}
	return trace.Envelope{Comm: end.Comm, Source: end.Peer, Dest: end.Action.Rank, Tag: end.Tag}
}

// Message is a send and the receive that takes it. Until they meet, it has one of the two.
// The engine hands out copies, which do not follow the replay.
type Message struct {
	// Ends is indexed by Side. Has tells which are posted.
	Ends [2]End
	Has  [2]bool
	// Protocol is known once the send is posted.
	Protocol Protocol
	// Stage is the collective whose algorithm sends the message, in its round Round.
	// It is trace.Send for a message that the trace itself names.
	Stage trace.Kind
	State MessageState
	Round int32
	ID    MessageID
	// Departed and Arrived are known once State has come that far.
	Departed, Arrived unit.Seconds
}

// MessageState is how far the data of a message has come.
type MessageState uint8

const (
	Waiting MessageState = iota + 1 // for its other end
	InFlight
	Delivered
)

// Send is the sending end.
func (m *Message) Send() *End { return &m.Ends[Sender] }

// Receive is the receiving end.
func (m *Message) Receive() *End { return &m.Ends[Receiver] }

// Bytes is the payload.
func (m *Message) Bytes() datatype.Bytes { return m.Ends[Sender].Bytes }

// Matched reports whether both ends are posted.
func (m *Message) Matched() bool { return m.Has[Sender] && m.Has[Receiver] }

// InCollective reports whether the message is part of a collective's algorithm.
func (m *Message) InCollective() bool { return m.Stage != trace.Send }

// Data is what the send gives, and what the receive has room for.
func (m *Message) Data(tr *trace.Trace) (sent, room datatype.Data) {
	send, receive := m.Send(), m.Receive()
	return tr.Types().Data(send.Bytes, send.Type), tr.Types().Data(receive.Bytes, receive.Type)
}

// Mismatch is Truncation or TypeMismatch if the send does not fit the receive, or else NoReason.
func (m *Message) Mismatch(tr *trace.Trace) Reason {
	if send, receive := m.Send(), m.Receive(); send.Type == receive.Type && send.Bytes <= receive.Bytes {
		return NoReason
	}
	sent, room := m.Data(tr)
	size, capacity := datatype.Message{Sent: sent, Room: room, TrueSizes: tr.Full()}.Sizes()
	// An algorithm cuts a buffer anywhere, by the sizes that it charges. Only whole calls can then be compared.
	padded := sent.ID != room.ID && (size != sent.Bytes || capacity != room.Bytes)
	switch {
	case m.InCollective() && padded:
	case size > capacity && !m.Receive().Unsized:
		return Truncation
	case m.InCollective() && (sent.Declared != nil || room.Declared != nil):
	case datatype.Compare(sent, room) != nil:
		return TypeMismatch
	}
	return NoReason
}
