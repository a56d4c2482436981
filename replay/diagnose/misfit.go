package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// explainMisfits reports the messages that did not fit their receives, and returns the
// finding for the first.
func (x *examination) explainMisfits(t *trial, owners owners) (first *Finding) {
	for _, m := range t.misfits {
		receive := m.Message.Receive().Action
		f := owners.of(endOf(&m.Message, replay.Sender).channel)
		if m.Message.InCollective() {
			f = x.collectiveCause()
		}
		if f != nil {
			f.follows("a message does not fit where it lands: "+m.Error(), receive)
		} else {
			f = x.reportMisfit(m)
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

func (x *examination) reportMisfit(m *misfit) *Finding {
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
	var f *Finding
	// Where the types differ, that is the cause, and the size follows from it.
	if typed := (replay.Message{Ends: [2]replay.End{*send, {Type: receive.Type, Unsized: true}}}); typed.Mismatch() == replay.TypeMismatch {
		f = x.addError(TypeMismatch, x.lostTags(m), send.Action, func(f *Finding) {
			f.Message = fmt.Sprintf("rank %d sends %s %s, which receives it as %v", from, sent, c.towards(replay.Sender), receive.Type)
			f.Hint = "Use the same datatype on both sides, even where the sizes agree." + x.reorderHint(c)
			f.also(receive.Action, "receives it")
		})
	} else {
		f = x.addError(Truncation, x.lostTags(m), receive.Action, func(f *Finding) {
			f.Message = fmt.Sprintf("rank %d has room for %s, but rank %d sends %s with %s", to, room, from, sent, trace.TagName(c.tag))
			f.Hint = "Make the receive at least as large as the send." + x.reorderHint(c)
			f.also(send.Action, "sends it")
		})
	}
	f.Count += m.count - 1
	return f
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
	var sizes [2][]signature
	for side := range sizes {
		for e := range x.endsOfRank(c.rank(replay.Side(side))) {
			if e.channel == c && e.side == replay.Side(side) {
				sizes[side] = append(sizes[side], signatureFor(sidesOf(x.action(e.ref))[side], 0))
			}
		}
		slices.SortFunc(sizes[side], func(a, b signature) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.bytes, b.bytes)) })
	}
	return len(sizes[0]) > 1 && slices.EqualFunc(sizes[replay.Sender], sizes[replay.Receiver], func(sent, room signature) bool {
		return sent.id == room.id && sent.bytes <= room.bytes
	})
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
