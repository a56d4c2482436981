package trace

// Releases 3.19 to 3.29 record the peers of a sendRecv or a Start as process ids, which count from 1.

// anySourceByProcessID is what 3.28 and 3.29 write for any source in a sendRecv.
const anySourceByProcessID Rank = -1

// unshiftSendRecvs takes 1 from the peers of every sendRecv, if they are process ids.
// They are if none is 0, and the messages meet only so or the recording is of that age.
func (t *Trace) unshiftSendRecvs() {
	var plain, shifted, plainHalves, shiftedHalves uint64
	highest, leavesRank := Rank(0), false
	for ref, a := range t.messages {
		dst, src := a.Send.Peer, a.Recv.Peer
		plain += imbalance(ref.Rank, dst, src)
		if a.Kind == SendRecv {
			if dst == 0 || src == 0 || dst == NoRank || src == anySourceByProcessID && !t.reading.recorded {
				return
			}
			highest = max(highest, dst, src)
			plainHalves += imbalance(ref.Rank, dst, src)
			dst, src = unshift(dst), unshift(src)
			shiftedHalves += imbalance(ref.Rank, dst, src)
			leavesRank = leavesRank || dst != ref.Rank || src != ref.Rank
		}
		shifted += imbalance(ref.Rank, dst, src)
	}
	// Wildcards spoil the sum of all messages, and exchanges of a rank with itself always meet.
	meets := plain != 0 && (shifted == 0 || plainHalves != 0 && shiftedHalves == 0) && leavesRank
	if meets || plain != 0 && t.recordsProcessIDs(highest) {
		t.unshiftPeers(SendRecv)
	}
}

// unshiftStarts takes 1 from the destination of every Start, if those are process ids.
func (t *Trace) unshiftStarts() {
	highest := Rank(0)
	for _, a := range t.messages {
		if a.Kind == Start && a.Send.Peer == 0 {
			return
		} else if a.Kind == Start {
			highest = max(highest, a.Send.Peer)
		}
	}
	if t.recordsProcessIDs(highest) {
		t.unshiftPeers(Start)
	}
}

// recordsProcessIDs reports whether peers that run from 1 to highest are process ids.
func (t *Trace) recordsProcessIDs(highest Rank) bool {
	return t.reading.recorded && (t.reading.dialect == EarlyTagged || int(highest) == len(t.ranks))
}

func (t *Trace) unshiftPeers(kind Kind) {
	for ref, a := range t.messages {
		if a.Kind == kind {
			if a.Recv.Peer == anySourceByProcessID {
				a.Recv.Peer = AnySource
			}
			a.Send.Peer, a.Recv.Peer = unshift(a.Send.Peer), unshift(a.Recv.Peer)
			t.replace(ref, a)
			t.assume(AssumedShiftedPeers, ref)
			if kind.Replayed() {
				t.quirks.atAction(QuirkShiftedPeers, ref)
			}
		}
	}
}

// imbalance is what an action adds to a sum that is 0 if every send has a receive, tags aside.
func imbalance(rank, dst, src Rank) (sum uint64) {
	if dst >= 0 {
		sum += Key{rank, dst, 0}.hash()
	}
	if src >= 0 {
		sum -= Key{src, rank, 0}.hash()
	}
	return sum
}
