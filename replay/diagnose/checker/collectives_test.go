package checker_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/trace/tracetest"
)

func TestIbarrierSynchronisesForTheChecker(t *testing.T) {
	const ibarrier = "ibarrier,waitall"
	// In SimGrid, rank 1 waits only for rank 0 to enter.
	hangs := tracetest.Parse(t, program(ibarrier, ibarrier+",send 2 0 1 0", "recv 1 0 1 0,"+ibarrier))
	if f := replay.MustNew(hangs, replay.DefaultConfig(3)).Run(context.Background()); f != nil {
		t.Errorf("the replay stops: %v", f)
	}
	if r := check(t, hangs); r.Verdict != diagnose.Fault || r.Findings[0].Kind != diagnose.Deadlock {
		t.Error(r.Text(""))
	}

	correct := tracetest.Parse(t, program(ibarrier, ibarrier+",send 2 0 1 0",
		"recv -555 0 1 0,"+ibarrier+",recv 1 0 1 0", "compute 1e9,send 2 0 1 0,"+ibarrier))
	if r := check(t, correct); r.Verdict != diagnose.Clean {
		t.Error(r.Text(""))
	}
	ended := replay.MustNew(correct, replay.DefaultConfig(4))
	if ended.Run(context.Background()) == nil {
		t.Fatal("the wildcard did not take the message of rank 1")
	}
	r, err := checker.Explain(t.Context(), ended)
	if err != nil || r.Verdict != diagnose.Inconclusive || r.Completed ||
		!strings.Contains(r.CauseText(""), "ibarrier") {
		t.Error(err, r.Text(""))
	}
}

// With a message for each pair, these would pass the limit of a replay.
func TestLargeCollectivesAreJudged(t *testing.T) {
	for _, c := range []struct {
		usual, odd string
		verdict    diagnose.Verdict
		completed  bool
	}{
		{"alltoall 999 999 0 0", "alltoall 999 999 0 0", diagnose.Clean, true},
		{"iallreduce 1 0 0,waitall", "iallreduce 1 0 0,waitall", diagnose.Clean, true},
		{"allgather 1 1 0 0", "allgather 2 1 0 0", diagnose.Fault, false},
		{"allgather 1 1 0 0", "allgather 1 2 0 0", diagnose.Fault, true}, // it has room to spare
		{"scan 1 0 0", "scan 1 0 1", diagnose.Fault, false},
		{"allgather 1 1 0 0", "", diagnose.Fault, false},
	} {
		ranks := slices.Repeat([]string{c.usual}, 6000)
		ranks[77] = c.odd
		r := check(t, tracetest.Parse(t, program(ranks...)))
		if r.Verdict != c.verdict || r.Completed != c.completed ||
			len(r.Findings) > 0 && r.Findings[0].Places[0].Ref.Rank != 77 {
			t.Errorf("%+v:\n%s", c, r.Text(""))
		}
	}
}
