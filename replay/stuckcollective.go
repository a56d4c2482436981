package replay

import (
	"slices"

	"rankstep/trace"
)

// stuckCollectives has, for each collective from which a call or its wait never returned, the members
// that made such a call, as ranks of its communicator.
type stuckCollectives map[trace.CollectiveID][]trace.Rank

// findStuckCollectives picks the collectives out of a trace's stuckCalls.
func findStuckCollectives(tr *trace.Trace, calls map[trace.Ref]bool) stuckCollectives {
	stuck := stuckCollectives{}
	for call := range calls {
		if tr.Kind(call).IsCollective() {
			id := tr.CollectiveOf(call)
			stuck[id] = append(stuck[id], tr.Action(call).Self)
		}
	}
	for _, members := range stuck {
		slices.Sort(members)
	}
	return stuck
}

// stuckMembers lists the members that never came out of a task's collective.
func (e *Engine) stuckMembers(t *task, kind trace.Kind) []trace.Rank {
	if len(e.stuck) == 0 || !kind.IsCollective() {
		return nil
	}
	return e.stuck[e.trace.CollectiveOf(t.action)]
}
