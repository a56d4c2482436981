package diagnose_test

import (
	"context"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

func finishesWithin(t *testing.T, tr *trace.Trace, groups *diagnose.Groups) {
	t.Helper()
	config := replay.DefaultConfig(tr.Ranks())
	tr = groups.Apply()
	if failure := replay.MustNew(tr, config).Run(context.Background()); failure != nil {
		t.Errorf("within %v: %v", groups, failure)
	}
	if r, _ := diagnose.Check(t.Context(), tr, config); r.Verdict != diagnose.Clean {
		t.Errorf("within %v:\n%s", groups, r.Text(""))
	}
}

func TestInferredGroupsReplayToTheEnd(t *testing.T) {
	for folder, want := range map[string]string{"apps/split-coupled": "0-4/5-7", "tracer/subcomm": "0,2/1,3"} {
		tr, err := trace.Load([]string{tracetest.Shared(t, "cases", folder, "trace.txt")}, trace.Options{})
		if err != nil {
			t.Fatal(err)
		}
		groups := diagnose.InferGroups(tr)
		if groups == nil || groups.String() != want {
			t.Fatalf("%s has groups %v, want %s", folder, groups, want)
		}
		finishesWithin(t, tr, groups)
	}
}

func TestOneOddRankIsNoGroup(t *testing.T) {
	if groups := diagnose.InferGroups(tracetest.Parse(t, program("", "barrier", "barrier"))); groups != nil {
		t.Errorf("got %v", groups)
	}
}

func TestNamedGroupsLeaveWorldCallsToTheWorld(t *testing.T) {
	const world = "bcast 1 2 1,allgatherv 1 1 1 1 1 1 1 1,"
	worker := "barrier," + world + "gather 1 0 1 1"
	tr := tracetest.Parse(t, program(world+"gather 1 1 0 1 1", world+"gather 1 0 1 1", worker, worker, worker))
	groups, err := diagnose.NameGroups(tr, "2-4")
	if err != nil || groups.String() != "0,1/2-4" {
		t.Fatalf("got %v, %v", groups, err)
	}
	finishesWithin(t, tr, groups)

	for text, want := range map[string]string{"0-2/2": "named twice", "0-5": "no rank 5", "a": "not a rank", "3-1": "not a rank", "": "not a rank"} {
		if _, err := diagnose.NameGroups(tr, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
