package static

import (
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// checks lists the checks that need no replay, in the order in which they run.
var checks = []func(*Result){
	(*Result).checkArguments,
	(*Result).checkFreedComms,
	(*Result).checkOverlaps,
	(*Result).findCancels,
	(*Result).checkRequests,
	(*Result).checkBuffers,
	(*Result).compareCollectives,
}

// Result is the evidence behind the static findings, by which later checks trace failures to them.
type Result struct {
	*pass.Pass

	// Mismatches has the collectives on which ranks disagree, in order.
	Mismatches []Mismatch
	// Invalid has the findings for each rank's first invalid calls.
	Invalid []InvalidCalls
	// ShortList is a collective whose counts are too few for all ranks, in a way that enough
	// ranks share to form a communicator.
	ShortList *shortList
	// LostRanks is the recording cause for a recording that names a rank beyond its last, or nil.
	LostRanks *diagnose.RecordingCause
	// Leaks has the requests that nothing completes.
	Leaks []trace.Ref
	// Overwrites has, for those of them whose name was used again, the call that did so.
	Overwrites map[trace.Ref]trace.Ref
	// Cancels has the calls whose requests the program cancels.
	Cancels map[trace.Ref]bool
	// rejected has the finding of each invalid call.
	rejected map[trace.Ref]*diagnose.Cause
	// restarts has the findings for starts of active requests, by their ends with the index left at 0.
	restarts map[pass.End]*diagnose.Cause
	// unstarted has the requests that are never started, by their ends with no action. It is made on demand.
	unstarted map[pass.End]unstarted
	// strays has the findings for calls on the wrong communicator, by both communicators.
	strays map[trace.CommID]*diagnose.Cause
	// skippedWait is the first wait that SimGrid would take for that of an earlier, tested request.
	skippedWait *trace.Ref
	// badWaits has, by rank, the findings for waits and tests that name no pending request.
	badWaits []map[trace.Envelope]*diagnose.Cause
}

// Check reports what the lines of a trace show without a replay.
func Check(p *pass.Pass) *Result {
	res := &Result{Pass: p, Overwrites: map[trace.Ref]trace.Ref{}, strays: map[trace.CommID]*diagnose.Cause{}}
	res.restarts = map[pass.End]*diagnose.Cause{}
	for _, check := range checks {
		check(res)
	}
	return res
}

// CollectiveCause is the first finding after which the messages of collectives no longer match, or nil.
func (res *Result) CollectiveCause() *diagnose.Cause {
	for _, rank := range res.Invalid {
		if cause := rank.Collective; cause != nil {
			return cause
		}
	}
	if len(res.Mismatches) > 0 {
		return res.Mismatches[0].Cause
	}
	return nil
}

// SuggestsGroups reports whether unrecorded sub-communicators may explain a finding.
func SuggestsGroups(c *diagnose.Cause) bool {
	return c.Kind() == diagnose.CollectiveMismatch && c.Severity() == diagnose.Unsure
}
