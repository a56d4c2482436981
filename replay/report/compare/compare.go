// Package compare sets replays side by side: the first call at which two traces differ, what changed in time by rank
// and by source line, and a table of one trace under several settings.
package compare

import (
	"sync"

	"rankstep/replay/diagnose"
	"rankstep/replay/history"
	"rankstep/replay/network"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// A Run is how one replay ended.
type Run struct {
	Label string `json:"label"`
	// Verdict is that of the check, and Finding the kind of its first finding, if any.
	Verdict string       `json:"verdict"`
	Finding string       `json:"finding,omitempty"`
	Time    unit.Seconds `json:"time"`
	// Completed is set if the replay reaches its end. Otherwise Time is when it stops.
	Completed bool `json:"completed"`
	// Estimate is set if the recording lost something that the time depends on.
	Estimate bool `json:"estimate"`
	// Solver is network.Exact unless the replay switched to another, which it first did at SolverSince.
	Solver      network.Solver `json:"solver"`
	SolverSince unit.Seconds   `json:"-"`
	// Failing is set if the replay stops, or the check finds an error.
	Failing bool `json:"-"`
	// Blamed has the calls that take part in the check's first error. No race excuses a difference in one of them.
	Blamed []trace.Ref `json:"-"`
}

// Judge notes what the check of a run has found, once Completed is set.
func (r *Run) Judge(report *diagnose.Report) {
	r.Verdict, r.Failing = report.Verdict.String(), !r.Completed || report.Verdict == diagnose.Fault
	if len(report.Findings) == 0 {
		return
	}
	first := report.Findings[0]
	r.Finding = first.Kind.String()
	if first.Severity == diagnose.Error {
		for _, place := range first.Places {
			r.Blamed = append(r.Blamed, place.Ref)
		}
	}
}

// A Comparison is how the second of two runs differs from the first.
type Comparison struct {
	Runs [2]Run `json:"runs"`
	// First is nil if all ranks make the same calls.
	First *Difference `json:"first_difference"`
	// Choice is a wildcard or a waitany that came out otherwise before First. Without First, it is the first wildcard
	// that did.
	Choice *Difference `json:"other_choice,omitempty"`
	// AfterRace is set only if First is a Race. It is the first difference that does not just repeat the race's outcome.
	AfterRace *Difference `json:"after_race,omitempty"`
	Changes
	ranks [2]int
	// measured is set if both traces are recordings.
	measured bool
}

// Traces compares two runs, given their finished histories.
func Traces(runs [2]Run, histories [2]*history.History) *Comparison {
	var profiles [2]*Profile
	var group sync.WaitGroup
	for i, h := range histories {
		group.Go(func() { profiles[i] = ProfileOf(h) })
	}
	c := &Comparison{Runs: runs, ranks: [2]int{histories[0].Trace().Ranks(), histories[1].Trace().Ranks()}}
	recorded := func(h *history.History) bool { return h.Trace().Full() || h.Trace().Recorded() }
	c.measured = recorded(histories[0]) && recorded(histories[1])
	failing := 1
	if runs[0].Failing && !runs[1].Failing {
		failing = 0
	}
	m := newMatcher(histories, failing)
	m.blamed = runs[failing].Blamed
	c.First, c.Choice, c.AfterRace = m.firstDifference()
	group.Wait()
	c.Changes = changes(profiles[0], profiles[1], m.lines.translate)
	return c
}
