package pass

import (
	"slices"

	"rankstep/trace"
)

// findEndings reads each rank backwards, as far as its finalize.
func (p *Pass) findEndings() {
	p.hasFinalize = make([]bool, p.Trace.Ranks())
	p.Aborted = p.Trace.Assumes(trace.AssumedWholeLine)
	for r := range p.Ranks() {
		p.Aborted = p.Aborted || p.Trace.Recorded() && p.Trace.Len(r) == 0
		if !p.Trace.Has(trace.Finalize) {
			continue
		}
		for ref := p.Last(r); ref.Index >= 0; ref.Index-- {
			if p.Trace.Kind(ref) == trace.Finalize {
				p.hasFinalize[r] = true
				p.Finalized++
				break
			}
		}
	}
}

// Finalizes reports whether a rank has a finalize line.
func (p *Pass) Finalizes(r trace.Rank) bool { return p.hasFinalize[r] }

// RunEnded reports whether the trace is a recording of a run in which every rank reached finalize.
func (p *Pass) RunEnded() bool { return p.Trace.Recorded() && p.Finalized == p.Trace.Ranks() }

// EndsEarly reports whether a rank's record seems to stop before the rank did. Only a
// typed trace with neither init nor finalize gives no way to tell.
func (p *Pass) EndsEarly(r trace.Rank) bool {
	return !p.Finalizes(r) && (p.Finalized > 0 || p.Trace.Has(trace.Init) || p.Trace.Recorded())
}

// EndsIn reports whether a rank's record ends in this call, without finalize.
func (p *Pass) EndsIn(call trace.Ref) bool {
	return call == p.Last(call.Rank) && !p.Finalizes(call.Rank)
}

// Unfinished lists the ranks of a recording that never reach finalize. Some old releases
// write neither init nor finalize.
func (p *Pass) Unfinished() []trace.Rank {
	if !p.Trace.Recorded() || !p.Trace.Has(trace.Init) && p.Finalized == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Collect(p.Ranks()), p.Finalizes)
}
