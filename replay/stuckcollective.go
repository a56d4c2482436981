package replay

import "rankstep/trace"

// stuckCollectives has, for each blocking collective from which a call never returned, the members
// that made such a call, as ranks of its communicator.
type stuckCollectives map[trace.CollectiveID][]trace.Rank

func findStuckCollectives(tr *trace.Trace) stuckCollectives {
	stuck := stuckCollectives{}
	var a trace.Action
	for rank := range trace.Rank(tr.Ranks()) {
		last := trace.Ref{Rank: rank, Index: tr.Len(rank) - 1}
		if last.Index > 0 && tr.Kind(last) == trace.End {
			last.Index--
		}
		if last.Index < 0 || !tr.Kind(last).IsCollective() {
			continue
		}
		tr.Decode(last, &a)
		if a.Details().Outcome == trace.Stuck && !a.Kind.PostsRequest() {
			id := tr.CollectiveOf(last)
			stuck[id] = append(stuck[id], a.Self)
		}
	}
	return stuck
}

// stuckMembers lists the members whose call of a task's collective never returned.
func (e *Engine) stuckMembers(t *task, kind trace.Kind) []trace.Rank {
	if !e.trace.Full() || !kind.IsCollective() || kind.PostsRequest() {
		return nil
	}
	if e.stuck == nil {
		e.stuck = findStuckCollectives(e.trace)
	}
	return e.stuck[t.collective]
}
