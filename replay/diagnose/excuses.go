package diagnose

import (
	"cmp"
	"slices"

	"rankstep/trace"
)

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

// lostSender excuses what goes wrong with the messages to a rank whose wildcard receives may have
// been meant for sends that a cut record lacks, and so take others.
func (s *stall) lostSender(receiver trace.Rank) *excuse {
	if rank := s.x.wildcardsOf(receiver); rank.anySource || rank.guessesNull {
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
	if e := cmp.Or(u.stall.unrecordedPartner(b.peer()), u.stall.lostSender(b.Dest)); e != nil {
		return e
	}
	if b.peer() != trace.AnySource && x.finalizes(b.peer()) && u.shifts.nullPeerGap(b) {
		return &excuse{
			"however, the recorder writes no line for an MPI_Sendrecv with MPI_PROC_NULL on one side, so the partner is probably there",
			"Use MPI_Isend and MPI_Irecv at the ends of a shift, and record again.", b.ref,
		}
	}
	if x.tr.Kind(b.ref) == trace.Irecv && x.finalizes(b.Dest) {
		return cmp.Or(x.assumed(b.ref, trace.AssumedAnySource), x.cancelledReceive(b.ref))
	}
	return x.assumed(b.ref, trace.AssumedSendRecvTags, trace.AssumedStartSource)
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
	if e := x.unrecordedStarts(peer); e != nil {
		return e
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
			if lost := cmp.Or(x.assumed(e.ref, trace.AssumedSendRecvTags), s.lostSender(e.Dest)); lost != nil {
				return lost
			}
			if e.peer() != trace.AnySource && x.unrecordedStarts(e.peer()) != nil {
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
	if x.endsIn(n.at) {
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
