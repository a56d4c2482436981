package view

import (
	"fmt"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// TypedMessage is a matched message of which both types and sizes are known.
type TypedMessage struct {
	Send, Receive trace.Ref
	// Title names the two ranks and their lines.
	Title string
	datatype.Message
}

// TypedMessages lists what an action sends and receives, or what the request that it completes does, as far
// as the matches are known. The history may be nil.
func (b *Builder) TypedMessages(ref trace.Ref, h *history.History) (messages []TypedMessage) {
	if !Exists(b.trace, ref) {
		return nil
	}
	if h != nil {
		if post, ok := h.Request(ref); ok {
			ref = post
		}
	}
	if !b.trace.Kind(ref).IsPointToPoint() {
		return nil
	}
	for side, pending := range b.messagesOf(ref) {
		ends, matched := [2]trace.Ref{ref, ref}, false
		if pending != nil && pending.Matched() {
			ends[1-side], matched = pending.Ends[1-side].Action, true
		} else if h != nil {
			ends[1-side], matched = h.Partner(ref, replay.Side(side))
		}
		if !matched {
			continue
		}
		send, receive := ends[replay.Sender], ends[replay.Receiver]
		sent, room := b.trace.Action(send).Send, b.trace.Action(receive).Recv
		if m := b.message(&sent, &room); m.Sent.Type() != nil && m.Room.Type() != nil && room.Sized() {
			title := fmt.Sprintf("Rank %d (%v) to rank %d (%v)",
				send.Rank, b.Places.Name(send), receive.Rank, b.Places.Name(receive))
			messages = append(messages, TypedMessage{send, receive, wording.Printable(title), m})
		}
	}
	return messages
}

func (b *Builder) message(send, receive *trace.Side) datatype.Message {
	return datatype.Message{Sent: send.Data(), Room: receive.Data(), TrueSizes: b.trace.Full()}
}
