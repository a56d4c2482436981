package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/diagnose/agreement"
	"rankstep/trace"
)

// explainMisfits reports the messages that did not fit their receives, and returns the
// finding for the first.
func (s *stall) explainMisfits() (first *Cause) {
	x := s.x
	var why misfitCause
	reported := 0
	for _, m := range s.trial.misfits {
		receive := m.Message.Receive().Action
		c := x.endOf(&m.Message, replay.Sender)
		f := x.owners.of(c.Envelope)
		if m.Message.InCollective() {
			f = x.static.collectiveCause()
		}
		if f != nil {
			f.follows("a message does not fit where it lands: "+m.Error(), receive)
		} else {
			// Finding a cause reads two ranks again, so later messages take the last one found.
			reported++
			if reported <= thorough && !m.Message.InCollective() {
				why = misfitCause{x.takenByAnyTag(m), x.ended() && x.fitsReordered(c)}
			}
			f = s.reportMisfit(m, why)
		}
		first = cmp.Or(first, f)
	}
	return first
}

// misfitCause is what the other lines of two ranks show about a message that does not fit.
type misfitCause struct {
	// stolen is set if a receive with any tag took the message of another.
	stolen bool
	// reordered is set if the recorded run ended, and the channel's messages fit in another order.
	reordered bool
}

func (s *stall) reportMisfit(m *misfit, why misfitCause) *Cause {
	x := s.x
	send, receive := m.Message.Send(), m.Message.Receive()
	from, to := send.Action.Rank, receive.Action.Rank
	sent, room := amount(send.Bytes, send.Type), amount(receive.Bytes, receive.Type)
	if m.Message.InCollective() {
		return x.add(CollectiveMismatch, Error, receive.Action, func(f *Finding) {
			f.Message = fmt.Sprintf("in %s, rank %d expects %s from rank %d, which sends %s", an(x.tr.Kind(receive.Action)), to, room, from, sent)
			f.Hint = "Pass the same counts and types on all ranks."
			f.also(send.Action, "disagrees with it")
		})
	}

	c := x.endOf(&m.Message, replay.Sender)
	e := x.lostTags(m)
	if lost := cmp.Or(s.lostSender(to), x.guessedPeers(receive.Action)); e == nil && lost != nil && x.fitsSomewhere(&m.Message) {
		e = lost
	}
	if e == nil && why.reordered {
		e = &excuse{
			"however, the recorded run ended, and the messages fit in another order, " +
				"as they may on different communicators",
			"SimGrid does not record communicators. If there is only one, " +
				"messages with one tag arrive in the order sent: " + swapAdvice, receive.Action,
		}
	}
	// Where the types differ, that is the cause, and the size follows from it.
	kind, culprit := Truncation, receive.Action
	stolen := why.stolen && x.action(receive.Action).Recv.Tag == trace.AnyTag
	if !datatype.Compatible(send.Type, send.Bytes, receive.Type) {
		kind = TypeMismatch
		if !stolen {
			culprit = send.Action
		}
	}
	f := x.addError(kind, e, culprit, func(f *Finding) {
		switch {
		case stolen:
			f.Message = fmt.Sprintf("rank %d expects %s with any tag, but takes the %s that rank %d sends with %s",
				to, room, sent, from, trace.TagName(c.Tag))
			f.Hint = "Another receive names that tag. " +
				"Name the tag here too, or this receive can take the other's message."
		case kind == TypeMismatch:
			f.Message = fmt.Sprintf("rank %d sends %s %s, which receives it as %v", from, sent, c.towards(), receive.Type)
			f.Hint = "Use the same datatype on both sides, even where the sizes agree." + x.reorderHint(c)
		default:
			f.Message = fmt.Sprintf("rank %d has room for %s, but rank %d sends %s with %s", to, room, from, sent, trace.TagName(c.Tag))
			f.Hint = "Make the receive at least as large as the send." + x.reorderHint(c)
		}
		f.also(send.Action, "sends it")
		f.also(receive.Action, "receives it")
	})
	if stolen {
		x.owners[c.Envelope] = f // the receive that the message was meant for starves
	}
	f.repeats(m.count - 1)
	return f
}

// takenByAnyTag reports whether a receive with any tag took a message whose tag another receive of its rank names.
func (x *examination) takenByAnyTag(m *misfit) bool {
	send := x.endOf(&m.Message, replay.Sender)
	if x.action(m.Message.Receive().Action).Recv.Tag != trace.AnyTag {
		return false
	}
	for e := range x.endsOfRank(send.Dest) {
		if e.Tag == send.Tag && e.fits(send) {
			return true
		}
	}
	return false
}

// fitsSomewhere reports whether any receive of the trace could take the send of a message.
func (x *examination) fitsSomewhere(m *replay.Message) bool {
	send := x.endOf(m, replay.Sender)
	for e := range x.endsOfRank(send.Dest) {
		if !e.fits(send) {
			continue
		}
		room := x.action(e.ref).Recv
		tried := replay.Message{Ends: [2]replay.End{*m.Send(), {Bytes: room.Bytes(), Type: room.Type, Unsized: !room.Sized()}}}
		if tried.Mismatch() == replay.NoReason {
			return true
		}
	}
	return x.wildcardsOf(send.Dest).guessesNull
}

const swapAdvice = "swap the receives, or use two tags."

func (x *examination) reorderHint(c end) string {
	if !x.fitsReordered(c) {
		return ""
	}
	return " These messages would fit in another order, but those with one tag arrive in the order sent: " + swapAdvice
}

// fitsReordered reports whether some order of a channel's messages fits its receives.
func (x *examination) fitsReordered(c end) bool {
	var sizes [2][]agreement.Signature
	for side := range sizes {
		for e := range x.endsOfRank(c.rank(replay.Side(side))) {
			if e.Envelope == c.Envelope && e.side == replay.Side(side) {
				sizes[side] = append(sizes[side], agreement.SignatureFor(x.data(e), 0))
			}
		}
		slices.SortFunc(sizes[side], func(a, b agreement.Signature) int {
			return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Bytes, b.Bytes))
		})
	}
	return len(sizes[0]) > 1 && slices.EqualFunc(sizes[replay.Sender], sizes[replay.Receiver], func(sent, room agreement.Signature) bool {
		return sent.Type == room.Type && sent.Bytes <= room.Bytes
	})
}

// lostTags excuses a message that may have landed in the wrong receive for lack of its tag.
func (x *examination) lostTags(m *misfit) *excuse {
	send, receive := m.Message.Send().Action, m.Message.Receive().Action
	if e := cmp.Or(x.assumed(send, trace.AssumedSendRecvTags), x.assumed(receive, trace.AssumedSendRecvTags, trace.AssumedStartSource)); e != nil {
		return e
	}
	if x.tr.Dialect() == trace.Untagged && x.tr.Recorded() && x.fitsReordered(x.endOf(&m.Message, replay.Sender)) {
		return &excuse{"however, this recording has no tags, and the messages fit in another order", "Record again with SimGrid 3.30 or later.", receive}
	}
	return nil
}
