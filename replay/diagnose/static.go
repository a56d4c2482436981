package diagnose

import "rankstep/trace"

// staticChecks lists the checks that need no replay, in the order in which they run.
var staticChecks = []func(*staticResult){
	(*staticResult).checkArguments,
	(*staticResult).checkRequests,
	(*staticResult).compareCollectives,
}

// staticResult is the evidence behind the static findings, by which later checks trace failures to them.
type staticResult struct {
	*pass

	// mismatches has the collectives on which ranks disagree, in order.
	mismatches []mismatch
	// invalid has the findings for each rank's first invalid calls.
	invalid []invalidCalls
	// shortList is a collective whose counts are too few for all ranks, in a way that enough
	// ranks share to form a communicator.
	shortList *shortList
	// lostRanks is the excuse of a recording that names a rank beyond its last, or nil.
	lostRanks *excuse
	// leaks has the requests that nothing completes.
	leaks []trace.Ref
	// swallowed is the first wait that SimGrid would take for that of an earlier, tested request.
	swallowed *trace.Ref
	// badWaits has, by rank, the findings for waits and tests that name no pending request.
	badWaits []map[trace.Envelope]*Cause
}

// checkStatic reports what the lines of a trace show without a replay.
func checkStatic(p *pass) *staticResult {
	x := &staticResult{pass: p}
	for _, check := range staticChecks {
		check(x)
	}
	return x
}

// collectiveCause is the first finding after which the messages of collectives no longer match, or nil.
func (x *staticResult) collectiveCause() *Cause {
	for _, rank := range x.invalid {
		if f := rank.collective; f != nil {
			return f
		}
	}
	if len(x.mismatches) > 0 {
		return x.mismatches[0].finding
	}
	return nil
}

// suggestsGroups reports whether unrecorded sub-communicators may explain a finding.
func suggestsGroups(c *Cause) bool { return c.kind() == CollectiveMismatch && c.severity() == Unsure }
