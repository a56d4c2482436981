package replay

import (
	"slices"

	"rankstep/trace"
)

// A run that hung or crashed never told which sender a pending any-source receive had matched. Left free, such a
// receive could take the message that a later one is known to have got, and stall the replay where the run went on.

// impliedSenders gives each such receive a sender that has a message which no other receive is known to have got.
func impliedSenders(tr *trace.Trace) map[trace.Ref]trace.Rank {
	spare := map[trace.Envelope]int{}
	sent := make([][]trace.Envelope, tr.Ranks()) // by destination
	for ref, a := range tr.Messages {
		if isRank(a.Send.Peer, tr.Ranks()) && !a.Details().Cancelled && !Rejected(a) {
			envelope := a.SendEnvelope(ref.Rank)
			if spare[envelope] == 0 {
				sent[envelope.Dest] = append(sent[envelope.Dest], envelope)
			}
			spare[envelope]++
		}
	}
	senders := map[trace.Ref]trace.Rank{}
	for rank, left := range sent {
		for _, ref := range untoldReceives(tr, trace.Rank(rank), spare) {
			left = slices.DeleteFunc(left, func(send trace.Envelope) bool { return spare[send] <= 0 })
			a := tr.Action(ref)
			if i := slices.IndexFunc(left, a.RecvEnvelope(ref.Rank).Matches); i >= 0 {
				senders[ref] = left[i].Source
				spare[left[i]]--
			}
		}
	}
	return senders
}

// untoldReceives lists a rank's any-source requests that have no observed sender, and come before a receive that has
// one. It takes the messages that the rank's other receives account for out of spare.
func untoldReceives(tr *trace.Trace, rank trace.Rank, spare map[trace.Envelope]int) []trace.Ref {
	var untold []trace.Ref
	beforeObserved := 0
	for ref, a := range tr.Each(rank, trace.Kind.IsPointToPoint) {
		d, envelope := a.Details(), a.RecvEnvelope(rank)
		if seen := d.Observed(); seen.Source != trace.AnySource {
			envelope.Source, beforeObserved = seen.Source, len(untold)
			if envelope.Tag == trace.AnyTag {
				envelope.Tag = seen.Tag
			}
		}
		switch {
		case d.Cancelled || d.Outcome == trace.Stuck || Rejected(a):
		case envelope.Source != trace.AnySource:
			spare[envelope]--
		case a.Kind.PostsRequest():
			untold = append(untold, ref)
		}
	}
	return untold[:beforeObserved]
}
