package dynamic

import (
	"cmp"
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/balance"
	"rankstep/replay/diagnose/recording"
	"rankstep/replay/diagnose/static"
	"rankstep/replay/diagnose/waitgraph"
	"rankstep/trace"
)

// findCut looks for a record that ends early although the run did not hang there: the rank is not
// stuck in its last line, or a rank that is stuck in our replay got to its end.
func (ex *explainer) findCut() {
	if ex.replayer.Trace.Full() {
		return
	}
	wentOn := ex.HoldsFinalized()
	for _, n := range ex.Ranks() {
		if r := n.At.Rank; ex.replayer.EndsEarly(r) && (wentOn || !n.Stuck || n.At != ex.replayer.Last(r)) {
			ex.cut = recording.CutShort(ex.replayer.Pass, r)
			return
		}
	}
}

// lostSender is the recording cause for what goes wrong with the messages to a rank whose wildcard receives may have
// been meant for sends that a cut record lacks, and so take others.
func (ex *explainer) lostSender(receiver trace.Rank) *diagnose.RecordingCause {
	if rank := ex.replayer.WildcardsOf(receiver); rank.AnySource || rank.GuessesNull {
		return ex.cut
	}
	return nil
}

// recordingCause is how the recording can explain a call without a partner, or nil.
func (u *unmatchedReporter) recordingCause(b *balance.Imbalance) *diagnose.RecordingCause {
	rp := u.replayer
	if rp.Trace.Full() {
		return nil
	}
	if u.localPeers {
		return &diagnose.RecordingCause{
			Reason: "however, all such calls pair up if their peers are ranks of sub-communicators, " +
				"as SimGrid 3.19 to 3.29 recorded them",
			Lossy: b.Ref,
		}
	}
	if e := cmp.Or(u.explainer.unrecordedPartner(b.Peer()), u.explainer.lostSender(b.Dest)); e != nil {
		return e
	}
	if b.Peer() != trace.AnySource && rp.Trace.Finalizes(b.Peer()) && u.shifts.NullPeerGap(b) {
		return &diagnose.RecordingCause{
			Reason: "however, the recorder writes no line for an MPI_Sendrecv with MPI_PROC_NULL on one side, " +
				"so the partner is probably there",
			Lossy: b.Ref,
		}
	}
	if rp.Trace.Kind(b.Ref) == trace.Irecv && rp.Trace.Finalizes(b.Dest) {
		return cmp.Or(recording.Assumed(rp.Pass, b.Ref, trace.AssumedAnySource),
			recording.CancelledReceive(rp.Pass, b.Ref))
	}
	return recording.Assumed(rp.Pass, b.Ref, trace.AssumedSendRecvTags, trace.AssumedStartSource)
}

// unrecordedPartner is why a rank, or any rank, may have made calls that have no line.
func (ex *explainer) unrecordedPartner(peer trace.Rank) *diagnose.RecordingCause {
	rp := ex.replayer
	if peer == trace.AnySource {
		for r := range rp.Ranks() {
			if e := ex.unrecordedPartner(r); e != nil {
				return e
			}
		}
		return nil
	}
	if e := recording.UnrecordedStarts(rp.Pass, peer); e != nil {
		return e
	}
	if rp.EndsEarly(peer) && !ex.Nodes[peer].Stuck {
		return recording.CutShort(rp.Pass, peer)
	}
	return nil
}

// recordingCauseOf is how the recording can explain a cycle of waits, or nil.
func (ex *explainer) recordingCauseOf(cycle waitgraph.Cycle) *diagnose.RecordingCause {
	rp := ex.replayer
	if rp.Trace.Full() {
		return nil
	}
	for _, n := range cycle {
		if e := ex.unnamedRequests(n); e != nil {
			return e
		}
		if n.In != nil && ex.looksLikeTwoGroups(ex.Collectives[*n.In]) {
			return recording.Subcommunicator(rp.Pass, n.At)
		}
		for _, e := range n.Ends {
			lost := cmp.Or(recording.Assumed(rp.Pass, e.Ref, trace.AssumedSendRecvTags), ex.lostSender(e.Dest))
			if lost != nil {
				return lost
			}
			if e.Peer() != trace.AnySource && recording.UnrecordedStarts(rp.Pass, e.Peer()) != nil {
				return ex.unrecordedPartner(e.Peer())
			}
		}
	}
	return nil
}

// unnamedRequests is the recording cause for a rank that went on from a wait which may have been for other
// requests than ours.
func (ex *explainer) unnamedRequests(n *waitgraph.Node) *diagnose.RecordingCause {
	rp := ex.replayer
	if rp.EndsIn(n.At) {
		return nil
	}
	a := rp.Action(n.At)
	switch {
	case a.Kind == trace.Wait && n.Choice:
		return recording.Assumed(rp.Pass, n.At, trace.AssumedNewestRequest)
	case a.Kind == trace.Waitall && a.Requests > 0 && a.Requests > static.Candidates(rp.Pass, n.At):
		return &diagnose.RecordingCause{
			Reason: "however, the waitall counts more requests than are pending, " +
				"so its array had null entries and may have left these out",
			Lossy: n.At,
		}
	case rp.Trace.Recorded():
		// Taking the first to finish never waits longer than another choice, but a recorded
		// array may hold fewer requests than its length.
		return recording.Assumed(rp.Pass, n.At, trace.AssumedFirstToFinish)
	}
	return nil
}

// looksLikeTwoGroups reports whether, in a recording of a run that ended, several ranks are in a
// collective and several others wait for their messages, as two groups with like calls would.
func (ex *explainer) looksLikeTwoGroups(collective *waitgraph.Node) bool {
	inside := func(n *waitgraph.Node) bool { return n.IsRank() && n.In != nil && *n.In == *collective.In }
	direct := 0
	for _, n := range collective.Needs {
		if slices.ContainsFunc(n.Needs, inside) {
			direct++
		}
	}
	return direct > 1 && len(collective.NeededBy) > 1 && ex.replayer.RunEnded()
}
