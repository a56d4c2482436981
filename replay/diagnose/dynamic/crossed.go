package dynamic

import (
	"fmt"
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/waitgraph"
)

const crossedHint = "Ranks that share several communicators must call their collectives in one order, " +
	"and each on the same communicator."

// crossesComms reports whether all ranks of a cycle wait in collectives, which are then on different communicators.
func (ex *explainer) crossesComms(cycle waitgraph.Cycle) bool {
	return ex.replayer.Trace.Full() && len(cycle) > 1 &&
		!slices.ContainsFunc(cycle, func(n *waitgraph.Node) bool { return n.In == nil })
}

// reportCrossed is the finding for a cycle of collectives. It blames the rank that has the least company in its own.
func (ex *explainer) reportCrossed(cycle waitgraph.Cycle) *diagnose.Cause {
	rp := ex.replayer
	lacks := func(n *waitgraph.Node) int { return len(ex.Collectives[*n.In].Needs) }
	most := 0
	for _, n := range cycle {
		most = max(most, lacks(n))
	}
	cycle = cycle.StartAt(func(n, _ *waitgraph.Node) bool { return lacks(n) == most })
	own, theirs := cycle[0], cycle.After(0)
	culprit, _ := rp.Trace.Call(*own.In, own.At.Rank) // and not the wait for a non-blocking one
	return rp.Add(diagnose.CollectiveMismatch, diagnose.Error, culprit, func(f *diagnose.Finding) {
		ex.drawCycle(f, cycle)
		call := func(n *waitgraph.Node) string {
			ref, _ := rp.Trace.Call(*n.In, n.At.Rank)
			return fmt.Sprintf("%v on %s", rp.Trace.CallName(ref), rp.Trace.Comm(n.In.Comm).Name())
		}
		f.Message = fmt.Sprintf("rank %d calls %s where rank %d calls %s",
			own.At.Rank, call(own), theirs.At.Rank, call(theirs))
		f.Hint = crossedHint
	})
}
