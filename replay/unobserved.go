package replay

import (
	"slices"

	"rankstep/trace"
)

// A run that hung or crashed never told which sender a pending any-source receive had matched. Left free, such a
// receive could take the message that a later one is known to have got, and stall the replay where the run went on.

// impliedSenders gives each such receive a sender that has a message which no other receive is known to have got.
// That is a guess, so a receive that can do no harm is left free.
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
		untold := untoldReceives(tr, trace.Rank(rank), spare)
		// Those that need a certain tag choose first.
		for _, anyTag := range []bool{false, true} {
			for _, receive := range untold {
				if (receive.envelope.Tag == trace.AnyTag) != anyTag {
					continue
				}
				left = slices.DeleteFunc(left, func(send trace.Envelope) bool { return spare[send] <= 0 })
				if i := slices.IndexFunc(left, receive.envelope.Matches); i >= 0 {
					spare[left[i]]--
					if receive.mayStarve {
						senders[receive.ref] = left[i].Source
					}
				}
			}
		}
	}
	return senders
}

// An untoldReceive is an any-source request that has no observed sender.
type untoldReceive struct {
	ref      trace.Ref
	envelope trace.Envelope
	// mayStarve is set if it could leave a later receive without a message from the sender that the run observed.
	mayStarve bool
}

// untoldReceives lists those of a rank that come before a receive with an observed sender. It takes the messages that
// the rank's other receives account for out of spare.
func untoldReceives(tr *trace.Trace, rank trace.Rank, spare map[trace.Envelope]int) []untoldReceive {
	var untold []untoldReceive
	beforeObserved := 0
	rivals := map[trace.Envelope]int{} // how many untold receives come before the last that was seen to get this
	for ref, a := range tr.Each(rank, trace.Kind.IsPointToPoint) {
		d, envelope := a.Details(), a.RecvEnvelope(rank)
		if seen := d.Observed(); seen.Source != trace.AnySource {
			envelope.Source, beforeObserved = seen.Source, len(untold)
			if envelope.Tag == trace.AnyTag {
				envelope.Tag = seen.Tag
			}
			rivals[envelope] = len(untold)
		}
		switch {
		case d.Cancelled || d.Outcome == trace.Stuck || Rejected(a):
		case envelope.Source != trace.AnySource:
			spare[envelope]--
		case a.Kind.PostsRequest():
			untold = append(untold, untoldReceive{ref: ref, envelope: envelope})
		}
	}
	// Of the untold receives with each envelope, those before this place could take a message that is scarce.
	before, beforeAnyTag := map[trace.Envelope]int{}, 0
	for got, n := range rivals {
		if got.Tag == trace.AnyTag {
			beforeAnyTag = max(beforeAnyTag, n)
		} else if spare[got] < n {
			for _, receive := range got.Receives() {
				before[receive] = max(before[receive], n)
			}
		}
	}
	for i := range untold {
		untold[i].mayStarve = i < max(before[untold[i].envelope], beforeAnyTag)
	}
	return untold[:beforeObserved]
}
