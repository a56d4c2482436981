package infer

import (
	"rankstep/trace"
	"rankstep/trace/simgrid/quirk"
	"rankstep/trace/simgrid/syntax"
)

// Releases 3.19 to 3.29 record the peers of a sendRecv or a Start as process ids, which count from 1.

// anySourceByProcessID is what 3.28 and 3.29 write for any source in a sendRecv.
const anySourceByProcessID trace.Rank = -1

// unshiftSendRecvs takes 1 from the peers of every sendRecv, if they are process ids.
// They are if none is 0, and the messages meet only so or the recording is of that age.
func (t *inference) unshiftSendRecvs() {
	var plain, shifted, plainHalves, shiftedHalves uint64
	highest, leavesRank := trace.Rank(0), false
	for ref, a := range t.Messages {
		dst, src := a.Send.Peer, a.Recv.Peer
		plain += imbalance(ref.Rank, dst, src)
		if a.Kind == trace.SendRecv {
			if dst == 0 || src == 0 || dst == trace.NoRank || src == anySourceByProcessID && !t.Recorded() {
				return
			}
			highest = max(highest, dst, src)
			plainHalves += imbalance(ref.Rank, dst, src)
			dst, src = syntax.Unshift(dst), syntax.Unshift(src)
			shiftedHalves += imbalance(ref.Rank, dst, src)
			leavesRank = leavesRank || dst != ref.Rank || src != ref.Rank
		}
		shifted += imbalance(ref.Rank, dst, src)
	}
	// Wildcards spoil the sum of all messages, and exchanges of a rank with itself always meet.
	meets := plain != 0 && (shifted == 0 || plainHalves != 0 && shiftedHalves == 0) && leavesRank
	if meets || plain != 0 && t.recordsProcessIDs(highest) {
		t.unshiftPeers(trace.SendRecv)
	}
}

// unshiftStarts takes 1 from the destination of every Start, if those are process ids.
func (t *inference) unshiftStarts() {
	highest := trace.Rank(0)
	for _, a := range t.Messages {
		if a.Kind == trace.Start && a.Send.Peer == 0 {
			return
		} else if a.Kind == trace.Start {
			highest = max(highest, a.Send.Peer)
		}
	}
	if t.recordsProcessIDs(highest) {
		t.unshiftPeers(trace.Start)
	}
}

// recordsProcessIDs reports whether peers that run from 1 to highest are process ids.
func (t *inference) recordsProcessIDs(highest trace.Rank) bool {
	return t.Recorded() && (t.Dialect == syntax.EarlyTagged || int(highest) == t.Ranks())
}

func (t *inference) unshiftPeers(kind trace.Kind) {
	for ref, a := range t.Messages {
		if a.Kind == kind {
			if a.Recv.Peer == anySourceByProcessID {
				a.Recv.Peer = trace.AnySource
			}
			a.Send.Peer, a.Recv.Peer = syntax.Unshift(a.Send.Peer), syntax.Unshift(a.Recv.Peer)
			t.Replace(ref, a)
			t.Assume(trace.AssumedShiftedPeers, ref)
			if syntax.Replayed(kind) {
				t.quirks.AtAction(quirk.ShiftedPeers, ref)
			}
		}
	}
}

// imbalance is what an action adds to a sum that is 0 if every send has a receive, tags aside.
func imbalance(rank, dst, src trace.Rank) (sum uint64) {
	if dst >= 0 {
		sum += trace.Key{Src: rank, Dst: dst, Tag: 0}.Hash()
	}
	if src >= 0 {
		sum -= trace.Key{Src: src, Dst: rank, Tag: 0}.Hash()
	}
	return sum
}

// KeysAreShifted reports whether the first waits fit their requests better with 1 taken from both ranks.
func KeysAreShifted(t *trace.Trace) bool {
	const sampledRanks, sampledWaits = 64, 64
	if !t.Has(trace.Wait) && !t.Has(trace.Test) || t.Has(trace.IsendRecv) {
		return false
	}
	plain, shifted := 0, 0
	for rank := range trace.Rank(min(t.Ranks(), sampledRanks)) {
		posted, waits := map[trace.Key]bool{}, 0
		for ref, a := range t.Each(rank, concernsRequests) {
			if key := a.Key; a.Kind == trace.Start {
				posted[trace.Key{Src: unknownPeer, Dst: key.Dst, Tag: key.Tag}] = true
			} else if a.Kind.IsPointToPoint() {
				posted[key] = true
			} else if (a.Kind == trace.Wait || a.Kind == trace.Test) && key.Dst >= 0 {
				// A Start is shifted with its wait, which then lacks the rank itself.
				started := posted[trace.Key{Src: unknownPeer, Dst: key.Dst, Tag: key.Tag}]
				if posted[key] || started && (key.Src == rank || key.Dst == rank) {
					plain++
				}
				key.Src, key.Dst = syntax.Unshift(key.Src), syntax.Unshift(key.Dst)
				if posted[key] || started && (key.Src == rank || key.Dst == rank) {
					shifted++
				}
				waits++
			}
			if waits == sampledWaits || ref.Index > 1<<14 && (waits > 0 || plain+shifted > 0) {
				break
			}
		}
	}
	return shifted > plain
}
