package trace

// Releases 3.19 to 3.29 record the peers of a sendRecv as process ids, which count from 1.

// unshiftSendRecvs takes 1 from the peers of every sendRecv, if they are process ids.
// They are if none is 0, and either one is past the last rank or the messages meet only so.
func (t *Trace) unshiftSendRecvs() {
	var plain, shifted, plainHalves, shiftedHalves uint64
	highest, leavesRank := Rank(0), false
	for ref, a := range t.messages {
		dst, src := a.Send.Peer, a.Recv.Peer
		plain += imbalance(ref.Rank, dst, src)
		if a.Kind == SendRecv {
			if dst == 0 || src == 0 || dst == -1 || src == -1 {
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
	if !meets && (int(highest) != len(t.ranks) || !t.reading.recorded) {
		return
	}
	for ref, a := range t.messages {
		if a.Kind == SendRecv {
			a.Send.Peer, a.Recv.Peer = unshift(a.Send.Peer), unshift(a.Recv.Peer)
			t.replace(ref, a)
			t.assume(AssumedShiftedPeers, ref)
			t.quirks.atAction(QuirkShiftedPeers, ref)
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
