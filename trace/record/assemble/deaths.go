package assemble

import (
	"slices"
	"syscall"

	"rankstep/trace"
	"rankstep/trace/record/journal"
)

// A rankEnd is how one journal ends.
type rankEnd struct {
	rank trace.Rank
	journal.Header
	finalized, aborted bool
}

func (e *rankEnd) follow(c *journal.Call) {
	kind := functions[c.Function.ID].kind
	e.finalized, e.aborted = e.finalized || kind == trace.Finalize && c.Returned, e.aborted || kind == trace.Abort
}

// setsStatus reports whether the launcher's exit status may be one that the rank chose.
func (e rankEnd) setsStatus() bool { return e.aborted || e.Status != 0 }

// deaths is what only all journals together tell of how a run ended.
type deaths struct {
	// first is the rank that died before the others. It is NoRank unless several did, by one host's clock.
	first trace.Rank
	// unseen has the signal for each rank that it may have killed without a trace in the journal.
	unseen map[trace.Rank]syscall.Signal
}

func findDeaths(all []rankEnd, options Options) deaths {
	found := deaths{first: trace.NoRank, unseen: map[trace.Rank]syscall.Signal{}}
	ranks := slices.DeleteFunc(slices.Clone(all), func(e rankEnd) bool { return e.finalized })
	dead := slices.DeleteFunc(slices.Clone(ranks), func(e rankEnd) bool { return e.EndedAt.IsZero() })
	if len(dead) > 1 && !slices.ContainsFunc(dead, func(e rankEnd) bool { return e.Host != dead[0].Host }) {
		found.first = slices.MinFunc(dead, func(a, b rankEnd) int { return a.EndedAt.Compare(b.EndedAt) }).rank
	}
	if len(dead) > 0 || options.Stopped || options.Signal == 0 || slices.ContainsFunc(all, rankEnd.setsStatus) {
		return found
	}
	// The launcher ends the other ranks, and mostly finds them waiting in a call. Under SimGrid all others are.
	someOutside := slices.ContainsFunc(ranks, func(e rankEnd) bool { return e.Inside == 0 })
	for _, e := range ranks {
		if e.Inside == 0 || !someOutside && !e.Simulated {
			found.unseen[e.rank] = options.Signal
		}
	}
	return found
}
