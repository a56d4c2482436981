package diagnose

import (
	"slices"

	"rankstep/trace"
)

// findEndings reads each rank backwards, as far as its finalize.
func (x *pass) findEndings() {
	x.hasFinalize = make([]bool, x.tr.Ranks())
	x.aborted = x.tr.Assumes(trace.AssumedWholeLine)
	for r := range x.ranks() {
		x.aborted = x.aborted || x.tr.Recorded() && x.tr.Len(r) == 0
		if !x.tr.Has(trace.Finalize) {
			continue
		}
		for ref := x.last(r); ref.Index >= 0; ref.Index-- {
			if x.tr.Kind(ref) == trace.Finalize {
				x.hasFinalize[r] = true
				x.finalized++
				break
			}
		}
	}
}

// finalizes reports whether a rank has a finalize line.
func (x *pass) finalizes(r trace.Rank) bool { return x.hasFinalize[r] }

// ended reports whether the trace is a recording of a run in which every rank reached finalize.
func (x *pass) ended() bool { return x.tr.Recorded() && x.finalized == x.tr.Ranks() }

// endsEarly reports whether a rank's record seems to stop before the rank did. Only a
// typed trace with neither init nor finalize gives no way to tell.
func (x *pass) endsEarly(r trace.Rank) bool {
	return !x.finalizes(r) && (x.finalized > 0 || x.tr.Has(trace.Init) || x.tr.Recorded())
}

// endsIn reports whether a rank's record ends in this call, without finalize.
func (x *pass) endsIn(call trace.Ref) bool {
	return call == x.last(call.Rank) && !x.finalizes(call.Rank)
}

// unfinished lists the ranks of a recording that never reach finalize. Some old releases
// write neither init nor finalize.
func (x *pass) unfinished() []trace.Rank {
	if !x.tr.Recorded() || !x.tr.Has(trace.Init) && x.finalized == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Collect(x.ranks()), x.finalizes)
}
