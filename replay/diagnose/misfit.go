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
func (s *stall) explainMisfits() (first *Finding) {
	x := s.x
	for _, m := range s.trial.misfits {
		receive := m.Message.Receive().Action
		f := x.owners.of(endOf(&m.Message, replay.Sender).channel)
		if m.Message.InCollective() {
			f = x.collectiveCause()
		}
		if f != nil {
			f.follows("a message does not fit where it lands: "+m.Error(), receive)
		} else {
			f = s.reportMisfit(m)
		}
		first = cmp.Or(first, f)
	}
	return first
}

// collectiveCause is the first finding after which the messages of collectives go astray.
func (x *examination) collectiveCause() *Finding {
	for i := range x.byRank {
		if f := x.byRank[i].invalidCollective; f != nil {
			return f
		}
	}
	if len(x.mismatches) > 0 {
		return x.mismatches[0].finding
	}
	return nil
}

func (s *stall) reportMisfit(m *misfit) *Finding {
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

	c := endOf(&m.Message, replay.Sender).channel
	e := x.lostTags(m)
	if lost := cmp.Or(s.lostSender(to), x.guessedPeers(receive.Action)); e == nil && lost != nil && x.fitsSomewhere(&m.Message) {
		e = lost
	}
	var f *Finding
	// Where the types differ, that is the cause, and the size follows from it.
	if !datatype.Compatible(send.Type, receive.Type) {
		f = x.addError(TypeMismatch, e, send.Action, func(f *Finding) {
			f.Message = fmt.Sprintf("rank %d sends %s %s, which receives it as %v", from, sent, c.towards(replay.Sender), receive.Type)
			f.Hint = "Use the same datatype on both sides, even where the sizes agree." + x.reorderHint(c)
			f.also(receive.Action, "receives it")
		})
	} else {
		f = x.addError(Truncation, e, receive.Action, func(f *Finding) {
			f.Message = fmt.Sprintf("rank %d has room for %s, but rank %d sends %s with %s", to, room, from, sent, trace.TagName(c.tag))
			f.Hint = "Make the receive at least as large as the send." + x.reorderHint(c)
			f.also(send.Action, "sends it")
		})
	}
	f.Count += m.count - 1
	return f
}

// fitsSomewhere reports whether any receive of the trace could take the send of a message.
func (x *examination) fitsSomewhere(m *replay.Message) bool {
	send := endOf(m, replay.Sender)
	for e := range x.endsOfRank(send.dst) {
		if !e.fits(send) {
			continue
		}
		room := x.action(e.ref).Recv
		tried := replay.Message{Ends: [2]replay.End{*m.Send(), {Bytes: room.Bytes(), Type: room.Type, Unsized: !room.Sized()}}}
		if tried.Mismatch() == replay.NoReason {
			return true
		}
	}
	return x.byRank[send.dst].guessesNull
}

func (x *examination) reorderHint(c channel) string {
	if !x.fitsReordered(c) {
		return ""
	}
	return " These messages would fit in another order, but those with one tag arrive in the order sent: swap the receives, or use two tags." +
		" If they are on different communicators, all is well: a trace does not record that."
}

// fitsReordered reports whether some order of a channel's messages fits its receives.
func (x *examination) fitsReordered(c channel) bool {
	var sizes [2][]agreement.Signature
	for side := range sizes {
		for e := range x.endsOfRank(c.rank(replay.Side(side))) {
			if e.channel == c && e.side == replay.Side(side) {
				sizes[side] = append(sizes[side], agreement.SignatureFor(sidesOf(x.action(e.ref))[side], 0))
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

// guessedPeers excuses a misfit at a rank whose peer -333 was read both ways, since other
// receives may have been the wildcards.
func (x *examination) guessedPeers(receive trace.Ref) *excuse {
	if rank := &x.byRank[receive.Rank]; !rank.guessesNull || !rank.anySource {
		return nil
	}
	for ref := range x.actions(receive.Rank, func(k trace.Kind) bool { return k == trace.Irecv }) {
		if e := x.assumed(ref, trace.AssumedNullPeer); e != nil {
			return e
		}
	}
	return nil
}

// lostTags excuses a message that may have landed in the wrong receive for lack of its tag.
func (x *examination) lostTags(m *misfit) *excuse {
	send, receive := m.Message.Send().Action, m.Message.Receive().Action
	if e := cmp.Or(x.assumed(send, trace.AssumedSendRecvTags), x.assumed(receive, trace.AssumedSendRecvTags, trace.AssumedStartSource)); e != nil {
		return e
	}
	if x.tr.Dialect() == trace.Untagged && x.tr.Recorded() && x.fitsReordered(endOf(&m.Message, replay.Sender).channel) {
		return &excuse{"however, this recording has no tags, and the messages fit in another order", "Record again with SimGrid 3.30 or later.", receive}
	}
	return nil
}
