package recording

import (
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// RecordOneCommunicator is the advice that ends every hint on sub-communicators.
const RecordOneCommunicator = "To check the program fully, record a run that keeps to MPI_COMM_WORLD."

// Subcommunicator is the recording cause for a collective that may have run among only some ranks.
func Subcommunicator(p *pass.Pass, call trace.Ref) *diagnose.RecordingCause {
	advice := "If each rank has just one, name their ranks with --groups, as in --groups 0-3/4-7; " +
		"it cannot give both the rows and the columns of a grid. " + RecordOneCommunicator
	if p.Trace.Comms() > 1 {
		advice = "A rank has only one of the --groups, but may have had several communicators. " + RecordOneCommunicator
	}
	const reason = "however, this looks like unrecorded sub-communicators"
	return &diagnose.RecordingCause{Reason: reason, Advice: advice, Lossy: call}
}

// reasons has the assumptions that can explain a failure, with the reason that each gives.
var reasons = map[trace.AssumptionKind]string{
	trace.AssumedAnySource:     "however, its peer -333 may as well be MPI_PROC_NULL",
	trace.AssumedNullPeer:      "however, a receive with peer -333 may have been from any source, and have taken it",
	trace.AssumedFirstToFinish: "however, the line does not name its requests, and may have completed others",
	trace.AssumedNewestRequest: "however, the wait does not name its request, and may have waited for another",
	trace.AssumedSendRecvTags:  "however, a sendRecv has no tags in the trace, and may have met another call",
	trace.AssumedWholeLine: "however, the recording stops in the middle of a line, " +
		"which may have lost its last digits",
	trace.AssumedStartSource: "however, the source of a persistent receive is not recorded",
}

// Assumed is the recording cause for a line that was read by one of these assumptions, or nil.
func Assumed(p *pass.Pass, ref trace.Ref, kinds ...trace.AssumptionKind) *diagnose.RecordingCause {
	if ref.Index < 0 {
		return nil
	}
	for _, a := range p.Trace.AssumptionsAt(ref) {
		if slices.Contains(kinds, a.Kind) {
			return &diagnose.RecordingCause{Reason: reasons[a.Kind], Advice: a.Advice, Lossy: ref}
		}
	}
	return nil
}

// DoubtCutLines casts doubt on the errors that rest on a line which may have lost its end.
func DoubtCutLines(p *pass.Pass) {
	p.Doubt(func(places []diagnose.Place) *diagnose.RecordingCause {
		for _, place := range places {
			if e := Assumed(p, place.Ref, trace.AssumedWholeLine); e != nil {
				return e
			}
		}
		return nil
	})
}

// UnrecordedStarts is the recording cause for what a rank's Startall may have started. It is nil if the rank has none.
func UnrecordedStarts(p *pass.Pass, r trace.Rank) *diagnose.RecordingCause {
	startall, found := p.Startall(r)
	if !found {
		return nil
	}
	return &diagnose.RecordingCause{Reason: "however, " + startallGap(r), Lossy: startall}
}

// CancelledReceive is the recording cause for an irecv that nothing matches in a run that ended all the same.
func CancelledReceive(p *pass.Pass, irecv trace.Ref) *diagnose.RecordingCause {
	if !p.RunEnded() {
		return nil
	}
	return &diagnose.RecordingCause{
		Reason: "however, the recorded run ended, so the request was probably cancelled",
		Advice: "If the program cancels this request, all is well: MPI_Cancel is not recorded.",
		Lossy:  irecv,
	}
}

// GuessedPeers is the recording cause for a mismatch at a rank whose peer -333 was read both ways, since other
// receives may have been the wildcards.
func GuessedPeers(p *pass.Pass, receive trace.Ref) *diagnose.RecordingCause {
	if rank := p.WildcardsOf(receive.Rank); !rank.GuessesNull || !rank.AnySource {
		return nil
	}
	for ref := range p.Actions(receive.Rank, func(k trace.Kind) bool { return k == trace.Irecv }) {
		if e := Assumed(p, ref, trace.AssumedNullPeer); e != nil {
			return e
		}
	}
	return nil
}

// GroupsAdvice ends a hint. A recording needs none, since it shows whether the calls returned.
func GroupsAdvice(p *pass.Pass) string {
	if p.Trace.Recorded() || p.Trace.Full() {
		return ""
	}
	return " If the collective is on a sub-communicator, name its ranks with --groups."
}

// CollectiveOrderHint is the hint for ranks that call different collectives.
func CollectiveOrderHint(p *pass.Pass) string {
	return "Every rank must call the same collectives in the same order: " +
		"look for a condition that only some ranks pass." + GroupsAdvice(p)
}
