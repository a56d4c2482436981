package dynamic

import (
	"cmp"
	"fmt"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/agreement"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/recording"
	"rankstep/trace"
)

// explainMismatches reports the messages that did not fit their receives, and returns the
// finding for the first.
func (ex *explainer) explainMismatches() (first *diagnose.Cause) {
	rp := ex.replayer
	var why mismatchCause
	reported := 0
	for _, m := range ex.run.mismatches {
		receive := m.Message.Receive().Action
		c := rp.EndOf(&m.Message, replay.Sender)
		cause := rp.causes.of(c.Envelope)
		if m.Message.InCollective() {
			cause = rp.static.CollectiveCause()
		}
		if cause != nil {
			cause.Follows("a message does not fit where it lands: "+m.Error(), receive)
		} else {
			// Finding a cause reads two ranks again, so later messages take the last one found.
			reported++
			if reported <= maxLocated && !m.Message.InCollective() {
				why = mismatchCause{rp.takenByAnyTag(m), rp.RunEnded() && rp.fitsReordered(c)}
			}
			cause = ex.reportMismatch(m, why)
		}
		first = cmp.Or(first, cause)
	}
	return first
}

// mismatchCause is what the other lines of two ranks show about a message that does not fit.
type mismatchCause struct {
	// stolen is set if a receive with any tag took the message of another.
	stolen bool
	// reordered is set if the recorded run ended, and the envelope's messages fit in another order.
	reordered bool
}

func (ex *explainer) reportMismatch(m *mismatch, why mismatchCause) *diagnose.Cause {
	rp := ex.replayer
	send, receive := m.Message.Send(), m.Message.Receive()
	from, to := send.Action.Rank, receive.Action.Rank
	given, expected := m.Message.Data(rp.Trace)
	sent, room, where := diagnose.Amount(given), diagnose.Amount(expected), datatype.Where(given, expected)
	if m.Message.InCollective() {
		return rp.Add(diagnose.CollectiveMismatch, diagnose.Error, receive.Action, func(f *diagnose.Finding) {
			f.Message = fmt.Sprintf("in %s, rank %d expects %s from rank %d, which sends %s",
				diagnose.An(rp.Call(receive.Action)), to, room, from, sent)
			f.Hint = "Pass the same counts and types on all ranks."
			f.Also(send.Action, "disagrees with it")
		})
	}

	c := rp.EndOf(&m.Message, replay.Sender)
	e := rp.lostTags(m)
	lost := cmp.Or(ex.lostSender(to), recording.GuessedPeers(rp.Pass, receive.Action))
	if e == nil && lost != nil && rp.fitsSomewhere(&m.Message) {
		e = lost
	}
	if e == nil && why.reordered {
		e = &diagnose.RecordingCause{
			Reason: "however, the recorded run ended, and the messages fit in another order, " +
				"as they may on different communicators",
			Advice: "SimGrid does not record communicators. If there is only one, " +
				"messages with one tag arrive in the order sent: " + swapAdvice,
			Lossy: receive.Action,
		}
	}
	kind, culprit := diagnose.Truncation, m.Culprit()
	if m.Mistyped() {
		kind = diagnose.TypeMismatch
	}
	stolen := why.stolen && rp.Action(receive.Action).Recv.Tag == trace.AnyTag
	if stolen {
		culprit = receive.Action
	}
	cause := rp.AddError(kind, e, culprit, func(f *diagnose.Finding) {
		switch {
		case stolen:
			f.Message = fmt.Sprintf("rank %d expects %s with any tag, but takes the %s that rank %d sends with %s",
				to, room, sent, from, trace.TagName(c.Tag))
			f.Hint = "Another receive names that tag. " +
				"Name the tag here too, or this receive can take the other's message."
		case kind == diagnose.TypeMismatch:
			f.Message = fmt.Sprintf("rank %d sends %s %s, which receives it as %s%s",
				from, sent, rp.Towards(c), expected.TypeName(), where)
			f.Hint = "Use the same datatype on both sides, even where the sizes agree." + rp.reorderHint(c)
			if where != "" {
				f.Hint = "The layouts may differ, but both types must list the same basic types in the same order." +
					rp.reorderHint(c)
			}
		default:
			f.Message = fmt.Sprintf("rank %d has room for %s, but rank %d sends %s with %s%s",
				to, room, from, sent, trace.TagName(c.Tag), where)
			f.Hint = "Make the receive at least as large as the send." + rp.reorderHint(c)
		}
		f.Hint = cmp.Or(rp.ProbedHint(receive.Action), f.Hint)
		f.Also(send.Action, "sends it")
		f.Also(receive.Action, "receives it")
		rp.blameInit(f)
	})
	if stolen {
		rp.causes[c.Envelope] = cause // the receive that the message was meant for starves
	}
	cause.Repeats(m.count - 1)
	return cause
}

// takenByAnyTag reports whether a receive with any tag took a message whose tag another receive of its rank names.
func (rp *replayer) takenByAnyTag(m *mismatch) bool {
	send := rp.EndOf(&m.Message, replay.Sender)
	if rp.Action(m.Message.Receive().Action).Recv.Tag != trace.AnyTag {
		return false
	}
	for e := range rp.EndsOfRank(send.Dest) {
		if e.Tag == send.Tag && e.Fits(send) {
			return true
		}
	}
	return false
}

// fitsSomewhere reports whether any receive of the trace could take the send of a message.
func (rp *replayer) fitsSomewhere(m *replay.Message) bool {
	send := rp.EndOf(m, replay.Sender)
	for e := range rp.EndsOfRank(send.Dest) {
		if !e.Fits(send) {
			continue
		}
		room := rp.Action(e.Ref).Recv
		receive := replay.End{Bytes: room.Bytes(), Type: room.Type, Unsized: !room.Sized()}
		tried := replay.Message{Ends: [2]replay.End{*m.Send(), receive}}
		if tried.Mismatch(rp.Trace) == replay.NoReason {
			return true
		}
	}
	return rp.WildcardsOf(send.Dest).GuessesNull
}

const swapAdvice = "swap the receives, or use two tags."

func (rp *replayer) reorderHint(c pass.End) string {
	if !rp.fitsReordered(c) {
		return ""
	}
	return " These messages would fit in another order, but those with one tag arrive in the order sent: " + swapAdvice
}

// fitsReordered reports whether some order of an envelope's messages fits its receives.
func (rp *replayer) fitsReordered(c pass.End) bool {
	var sizes [2][]agreement.Signature
	for side := range sizes {
		for e := range rp.EndsOfRank(c.Rank(replay.Side(side))) {
			if e.Envelope == c.Envelope && e.Side == replay.Side(side) {
				sizes[side] = append(sizes[side], agreement.SignatureFor(rp.Data(e), 0))
			}
		}
		slices.SortFunc(sizes[side], func(a, b agreement.Signature) int {
			return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Bytes, b.Bytes))
		})
	}
	fits := func(sent, room agreement.Signature) bool { return sent.Type == room.Type && sent.Bytes <= room.Bytes }
	return len(sizes[0]) > 1 && slices.EqualFunc(sizes[replay.Sender], sizes[replay.Receiver], fits)
}

// lostTags is the recording cause for a message that may have landed in the wrong receive for lack of its tag.
func (rp *replayer) lostTags(m *mismatch) *diagnose.RecordingCause {
	send, receive := m.Message.Send().Action, m.Message.Receive().Action
	e := cmp.Or(
		recording.Assumed(rp.Pass, send, trace.AssumedSendRecvTags),
		recording.Assumed(rp.Pass, receive, trace.AssumedSendRecvTags, trace.AssumedStartSource),
	)
	if e != nil {
		return e
	}
	if !rp.Trace.HasTags() && rp.Trace.Recorded() &&
		rp.fitsReordered(rp.EndOf(&m.Message, replay.Sender)) {
		return &diagnose.RecordingCause{
			Reason: "however, this recording has no tags, and the messages fit in another order",
			Lossy:  receive,
		}
	}
	return nil
}
