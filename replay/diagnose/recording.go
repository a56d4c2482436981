package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// This file holds the evidence in single lines on which an error is put down to the recording.

const recordOneCommunicator = "To check the program fully, record a run that keeps to MPI_COMM_WORLD."

func (x *examination) subcommunicator(call trace.Ref) *excuse {
	advice := "If each rank has just one, name their ranks with --groups, as in --groups 0-3/4-7; " +
		"it cannot give both the rows and the columns of a grid. " + recordOneCommunicator
	if x.tr.Comms() > 1 {
		advice = "A rank has only one of the --groups, but may have had several communicators. " + recordOneCommunicator
	}
	return &excuse{"however, this looks like unrecorded sub-communicators", advice, call}
}

// excusedBy has the assumptions that can explain a failure, with the reason that each gives.
var excusedBy = map[trace.AssumptionKind]string{
	trace.AssumedAnySource:     "however, its peer -333 may as well be MPI_PROC_NULL",
	trace.AssumedNullPeer:      "however, a receive with peer -333 may have been from any source, and have taken it",
	trace.AssumedFirstToFinish: "however, the line does not name its requests, and may have completed others",
	trace.AssumedNewestRequest: "however, the wait does not name its request, and may have waited for another",
	trace.AssumedSendRecvTags:  "however, a sendRecv has no tags in the trace, and may have met another call",
	trace.AssumedWholeLine:     "however, the recording stops in the middle of a line, which may have lost its last digits",
	trace.AssumedStartSource:   "however, the source of a persistent receive is not recorded",
}

// assumed is the excuse of a line that was read by one of these assumptions, or nil.
func (x *examination) assumed(ref trace.Ref, kinds ...trace.AssumptionKind) *excuse {
	if ref.Index < 0 {
		return nil
	}
	for _, a := range x.tr.AssumptionsAt(ref) {
		if slices.Contains(kinds, a.Kind) {
			return &excuse{excusedBy[a.Kind], a.Advice, ref}
		}
	}
	return nil
}

// doubtCutLines takes back the errors that rest on a line which may have lost its end.
func (x *examination) doubtCutLines() {
	for _, f := range x.list {
		for _, place := range f.Places {
			if e := x.assumed(place.Ref, trace.AssumedWholeLine); e != nil && f.Severity == Error {
				f.excuse(e)
			}
		}
	}
}

// noteLostRanks takes a recorded call that names a rank beyond the last as a sign of missing
// files. Had the run lacked that rank, SimGrid would have rejected the call and written no line.
func (x *examination) noteLostRanks(call trace.Ref, invalid *replay.ArgumentError) {
	namesRank := slices.Contains([]string{"destination", "source", "target", "root"}, invalid.Field)
	if x.lostRanks == nil && x.tr.Recorded() && namesRank && invalid.Value >= int64(x.tr.Ranks()) {
		x.lostRanks = &excuse{
			fmt.Sprintf("however, SimGrid records only calls that it accepts, so the run had a rank %d, "+
				"whose lines are missing", invalid.Value),
			"Open the recording's index, or check that the files of all ranks are there.", call,
		}
	}
}

// doubtLostRanks takes back all errors of a recording that lacks whole ranks.
func (x *examination) doubtLostRanks() {
	for _, f := range x.list {
		if x.lostRanks != nil && f.Severity == Error {
			f.excuse(x.lostRanks)
		}
	}
}

// findCut looks for a record that ends early although the run did not hang there: the rank is not
// stuck in its last line, or a rank that is stuck in our replay got to its end.
func (s *stall) findCut() {
	wentOn := s.holdsFinalized()
	for _, n := range s.ranks() {
		if r := n.at.Rank; s.x.endsEarly(r) && (wentOn || !n.stuck || n.at != s.x.last(r)) {
			s.cut = s.x.cutShort(r)
			return
		}
	}
}

// holdsFinalized reports whether a rank that reached finalize is stuck in our replay.
func (s *stall) holdsFinalized() bool {
	return slices.ContainsFunc(s.ranks(), func(n *node) bool { return n.stuck && s.x.finalizes(n.at.Rank) })
}

// lostSender excuses what goes wrong with the messages to a rank whose wildcard receives may have
// been meant for sends that a cut record lacks, and so take others.
func (s *stall) lostSender(receiver trace.Rank) *excuse {
	if rank := &s.x.byRank[receiver]; rank.anySource || rank.guessesNull {
		return s.cut
	}
	return nil
}

// excuse is how the recording can explain a call without a partner, or nil.
func (u *unmatched) excuse(b *imbalance) *excuse {
	x := u.x
	if u.localPeers {
		return &excuse{
			"however, all such calls pair up if their peers are ranks of sub-communicators, as SimGrid 3.19 to 3.29 recorded them",
			"Record again with SimGrid 3.30 or later, which writes world ranks.", b.ref,
		}
	}
	if e := cmp.Or(u.stall.unrecordedPartner(b.peer()), u.stall.lostSender(b.dst)); e != nil {
		return e
	}
	if b.peer() != trace.AnySource && x.finalizes(b.peer()) && u.nullPeerGap(b) {
		return &excuse{
			"however, the recorder writes no line for an MPI_Sendrecv with MPI_PROC_NULL on one side, so the partner is probably there",
			"Use MPI_Isend and MPI_Irecv at the ends of a shift, and record again.", b.ref,
		}
	}
	if x.tr.Kind(b.ref) == trace.Irecv && x.finalizes(b.dst) {
		return cmp.Or(x.assumed(b.ref, trace.AssumedAnySource), x.cancelledReceive(b.ref))
	}
	return x.assumed(b.ref, trace.AssumedSendRecvTags, trace.AssumedStartSource)
}

// cancelledReceive excuses an irecv that nothing matches in a run that ended all the same.
func (x *examination) cancelledReceive(irecv trace.Ref) *excuse {
	if !x.ended() {
		return nil
	}
	return &excuse{
		"however, the recorded run ended, so the request was probably cancelled",
		"If the program cancels this request, all is well: MPI_Cancel is not recorded.", irecv,
	}
}

// unrecordedPartner is why a rank, or any rank, may have made calls that have no line.
func (s *stall) unrecordedPartner(peer trace.Rank) *excuse {
	x := s.x
	if peer == trace.AnySource {
		for r := range x.ranks() {
			if e := s.unrecordedPartner(r); e != nil {
				return e
			}
		}
		return nil
	}
	if startall := x.byRank[peer].startall; startall != nil {
		return &excuse{"however, " + startallGap(peer), startallAdvice, *startall}
	}
	if x.endsEarly(peer) && !s.nodes[peer].stuck {
		return x.cutShort(peer)
	}
	return nil
}

// excuseForCycle is how the recording can explain a cycle of waits, or nil.
func (s *stall) excuseForCycle(cycle []*node) *excuse {
	x := s.x
	for _, n := range cycle {
		if e := s.unnamedRequests(n); e != nil {
			return e
		}
		if n.in != nil && s.twoSolvers(s.gatherings[*n.in]) {
			return x.subcommunicator(n.at)
		}
		for _, e := range n.ends {
			if excuse := cmp.Or(x.assumed(e.ref, trace.AssumedSendRecvTags), s.lostSender(e.dst)); excuse != nil {
				return excuse
			}
			if e.peer() != trace.AnySource && x.byRank[e.peer()].startall != nil {
				return s.unrecordedPartner(e.peer())
			}
		}
	}
	return nil
}

// unnamedRequests excuses a rank that went on from a wait which may have been for other
// requests than ours.
func (s *stall) unnamedRequests(n *node) *excuse {
	x := s.x
	if n.at == x.last(n.at.Rank) && !x.finalizes(n.at.Rank) {
		return nil
	}
	a := x.action(n.at)
	switch {
	case a.Kind == trace.Wait && n.choice:
		return x.assumed(n.at, trace.AssumedNewestRequest)
	case a.Kind == trace.Waitall && a.Requests > 0 && a.Requests > x.candidates(n.at):
		return &excuse{
			"however, the waitall counts more requests than are pending, so its array had null entries and may have left these out",
			"Call MPI_Wait on each request, and record again.", n.at,
		}
	case x.tr.Recorded():
		// Taking the first to finish never waits longer than another choice, but a recorded
		// array may hold fewer requests than its length.
		return x.assumed(n.at, trace.AssumedFirstToFinish)
	}
	return nil
}

// twoSolvers reports whether, in a recording of a run that ended, several ranks are in a
// collective and several others wait for their messages, as two groups with like calls would.
func (s *stall) twoSolvers(hub *node) bool {
	inside := func(n *node) bool { return n.isRank() && n.in != nil && *n.in == *hub.in }
	direct := 0
	for _, n := range hub.needs {
		if slices.ContainsFunc(n.needs, inside) {
			direct++
		}
	}
	return direct > 1 && len(hub.neededBy) > 1 && s.x.ended()
}
