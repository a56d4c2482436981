package assemble

import (
	"slices"
	"syscall"

	"rankstep/trace"
	"rankstep/trace/record/journal"
)

// An unfinished rank is one whose MPI_Finalize did not return.
type unfinished struct {
	rank trace.Rank
	journal.Header
}

func (u unfinished) notedEnd() bool { return !u.EndedAt.IsZero() }

// deaths is what only all journals together tell of how a run ended.
type deaths struct {
	// first is the rank that died before the others. It is NoRank unless several did, by one host's clock.
	first trace.Rank
	// unseen has the signal for each rank that it may have killed without a trace in the journal.
	unseen map[trace.Rank]syscall.Signal
}

func findDeaths(ranks []unfinished, options Options) deaths {
	found := deaths{first: trace.NoRank, unseen: map[trace.Rank]syscall.Signal{}}
	dead := slices.DeleteFunc(slices.Clone(ranks), func(u unfinished) bool { return !u.notedEnd() })
	if len(dead) > 1 && !slices.ContainsFunc(dead, func(u unfinished) bool { return u.Host != dead[0].Host }) {
		found.first = slices.MinFunc(dead, func(a, b unfinished) int { return a.EndedAt.Compare(b.EndedAt) }).rank
	}
	if len(dead) > 0 || options.Stopped || options.Signal == 0 {
		return found
	}
	// The launcher ends the other ranks, and mostly finds them waiting in a call. Under SimGrid all others are.
	someOutside := slices.ContainsFunc(ranks, func(u unfinished) bool { return u.Inside == 0 })
	for _, u := range ranks {
		if u.Inside == 0 || !someOutside && !u.Simulated {
			found.unseen[u.rank] = options.Signal
		}
	}
	return found
}
