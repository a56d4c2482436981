package diagnose

import (
	"slices"

	"rankstep/trace"
)

// recordOneCommunicator is the advice that ends every hint on sub-communicators.
const recordOneCommunicator = "To check the program fully, record a run that keeps to MPI_COMM_WORLD."

// subcommunicator excuses a collective call that may have run among fewer ranks than the trace shows.
func (x *pass) subcommunicator(call trace.Ref) *excuse {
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
func (x *pass) assumed(ref trace.Ref, kinds ...trace.AssumptionKind) *excuse {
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

// doubtCutLines excuses the errors that rest on a line which may have lost its end.
func (x *pass) doubtCutLines() {
	x.doubt(func(places []Place) *excuse {
		for _, place := range places {
			if e := x.assumed(place.Ref, trace.AssumedWholeLine); e != nil {
				return e
			}
		}
		return nil
	})
}

// unrecordedStarts excuses what a rank's Startall may have started. It is nil if the rank has none.
func (x *pass) unrecordedStarts(r trace.Rank) *excuse {
	startall, found := x.startall(r)
	if !found {
		return nil
	}
	return &excuse{"however, " + startallGap(r), startallAdvice, startall}
}

// cancelledReceive excuses an irecv that nothing matches in a run that ended all the same.
func (x *pass) cancelledReceive(irecv trace.Ref) *excuse {
	if !x.ended() {
		return nil
	}
	return &excuse{
		"however, the recorded run ended, so the request was probably cancelled",
		"If the program cancels this request, all is well: MPI_Cancel is not recorded.", irecv,
	}
}

// guessedPeers excuses a misfit at a rank whose peer -333 was read both ways, since other
// receives may have been the wildcards.
func (x *pass) guessedPeers(receive trace.Ref) *excuse {
	if rank := x.wildcardsOf(receive.Rank); !rank.guessesNull || !rank.anySource {
		return nil
	}
	for ref := range x.actions(receive.Rank, func(k trace.Kind) bool { return k == trace.Irecv }) {
		if e := x.assumed(ref, trace.AssumedNullPeer); e != nil {
			return e
		}
	}
	return nil
}

// groupsAdvice ends a hint. A recording needs none, since it shows whether the calls returned.
func (x *pass) groupsAdvice() string {
	if x.tr.Recorded() {
		return ""
	}
	return " If the collective is on a sub-communicator, name its ranks with --groups."
}

func (x *pass) stepHint() string {
	return "Every rank must call the same collectives in the same order: " +
		"look for a condition that only some ranks pass." + x.groupsAdvice()
}
