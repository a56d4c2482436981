package checker_test

import (
	"testing"

	"rankstep/replay/diagnose"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracetest"
)

func TestFullTracesThatFinishAreNeverAtFault(t *testing.T) {
	for seed := range uint64(2 * *mutants) {
		r := check(t, tracetest.Parse(t, replaytest.RandomFullText(seed, replaytest.FullOptions{})))
		if r.Verdict != diagnose.Clean && r.Verdict != diagnose.Risky {
			t.Errorf("seed %d:\n%s", seed, r.Text(""))
		}
	}
}

func TestFullTracesThatFailNeverPass(t *testing.T) {
	for seed := range uint64(5 * *mutants) {
		r := check(t, tracetest.Parse(t, replaytest.RandomFullText(seed, replaytest.FullOptions{Faults: true})))
		if !r.Completed && (r.Verdict == diagnose.Clean || r.Verdict == diagnose.Risky) {
			t.Errorf("seed %d:\n%s", seed, r.Text(""))
		}
	}
}

func TestPlantedFaultsAreFoundInFullTraces(t *testing.T) {
	for _, m := range mutations {
		if m.name == "peer out of range" {
			continue // a full trace spells that with raw=
		}
		t.Run(m.name, func(t *testing.T) {
			for seed, tried := uint64(0), 0; tried < max(1, *mutants/4); seed++ {
				s := newSubject(t, correct(seed), seed)
				if !m.plant(s) {
					continue
				}
				tried++
				r := check(t, tracetest.Parse(t, "# rankstep trace 1\n"+replaytest.FromRanks(s.lines...).String()))
				if cause(r, "") != m.kind.String() || r.Verdict == diagnose.Inconclusive || len(r.Findings) > 1 {
					t.Fatalf("seed %d:\n%s", seed, r.Text(""))
				}
			}
		})
	}
}
