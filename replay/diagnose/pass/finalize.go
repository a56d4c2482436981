package pass

import (
	"slices"

	"rankstep/trace"
)

// RunEnded reports whether the trace is a recording of a run in which every rank reached finalize.
func (p *Pass) RunEnded() bool { return p.Trace.Recorded() && p.Finalized == p.Trace.Ranks() }

// EndsEarly reports whether a rank's record seems to stop before the rank did.
func (p *Pass) EndsEarly(r trace.Rank) bool { return p.Trace.EndsEarly(r) }

// EndsIn reports whether a rank's record ends in this call, without finalize.
func (p *Pass) EndsIn(call trace.Ref) bool {
	return call == p.Last(call.Rank) && !p.Trace.Finalizes(call.Rank)
}

// Unfinished lists the ranks of a recording that never reach finalize. Some old releases
// write neither init nor finalize.
func (p *Pass) Unfinished() []trace.Rank {
	if !p.Trace.Recorded() || !p.Trace.Has(trace.Init) && p.Finalized == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Collect(p.Ranks()), p.Trace.Finalizes)
}
