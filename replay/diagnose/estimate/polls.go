package estimate

import (
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// inexactPolls says why the seconds that the polls of a simulated run took may not hold in a replay.
// It is empty if they do.
func inexactPolls(p *pass.Pass) string {
	if !p.Trace.Full() || !hasKind(p.Trace, trace.Kind.TakesSeconds) {
		return ""
	}
	const keepsItsTime = " takes at least as long as in the recorded run, on any platform"
	sharesCores := p.Config.SharesCores(p.Trace)
	for r := range p.Ranks() {
		collective := map[trace.RequestID]bool{}
		var failed *trace.Action // the poll just before, if it failed
		for ref, a := range p.Actions(r, func(k trace.Kind) bool { return k != trace.Compute && k != trace.Sleep }) {
			d, timed := a.Details(), p.Config.PollSeconds(a) > 0
			switch {
			case a.Kind.PostsRequest() && len(d.Requests) > 0:
				collective[d.Requests[0]] = a.Kind.IsCollective()
			case !timed:
			case sharesCores:
				return "how polling loops took turns on their shared cores is not recorded"
			case a.Kind.IsProbe() && d.Outcome == trace.NotDone && (p.Trace.Has(trace.Probe) || p.Trace.Has(trace.Mprobe)):
				return "the cost of a blocking probe depends on when each MPI_Iprobe failed, which is not recorded"
			case a.Kind == trace.Waitsome:
				return "MPI_Waitsome" + keepsItsTime
			case slices.ContainsFunc(d.Requests, func(id trace.RequestID) bool { return collective[id] }):
				return "a loop that polls a collective" + keepsItsTime
			case failed != nil && !replay.SamePoll(failed, a):
				return "a loop over several polls gains less from a faster platform than it would in a run"
			}
			failed = nil
			if timed && d.Outcome == trace.NotDone {
				failed = new(p.Trace.Action(ref))
			}
		}
	}
	return ""
}
