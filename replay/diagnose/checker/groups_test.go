package checker_test

import (
	"context"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/diagnose/groups"
	"rankstep/trace"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

func finishesWithin(t *testing.T, tr *trace.Trace, grouping *groups.Groups) {
	t.Helper()
	config := replay.DefaultConfig(tr.Ranks())
	tr = grouping.Apply()
	if failure := replay.MustNew(tr, config).Run(context.Background()); failure != nil {
		t.Errorf("within %v: %v", grouping, failure)
	}
	if r, _ := checker.Check(t.Context(), tr, config); r.Verdict != diagnose.Clean {
		t.Errorf("within %v:\n%s", grouping, r.Text(""))
	}
}

func TestInferredGroupsReplayToTheEnd(t *testing.T) {
	for folder, want := range map[string]string{"apps/split-coupled": "0-4/5-7", "tracer/subcomm": "0,2/1,3"} {
		tr, err := tracefile.Load([]string{tracetest.Shared(t, "cases", folder, "trace.txt")}, tracefile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		grouping := groups.Infer(tr)
		if grouping == nil || grouping.String() != want {
			t.Fatalf("%s has groups %v, want %s", folder, grouping, want)
		}
		finishesWithin(t, tr, grouping)
	}
}

func TestOneOddRankIsNoGroup(t *testing.T) {
	if grouping := groups.Infer(tracetest.Parse(t, program("", "barrier", "barrier"))); grouping != nil {
		t.Errorf("got %v", grouping)
	}
}

func TestNamedGroupsLeaveWorldCallsToTheWorld(t *testing.T) {
	const world = "bcast 1 2 1,allgatherv 1 1 1 1 1 1 1 1,"
	worker := "barrier," + world + "gather 1 0 1 1"
	tr := tracetest.Parse(t, program(world+"gather 1 1 0 1 1", world+"gather 1 0 1 1", worker, worker, worker))
	grouping, err := groups.Parse(tr, "2-4")
	if err != nil || grouping.String() != "0,1/2-4" {
		t.Fatalf("got %v, %v", grouping, err)
	}
	finishesWithin(t, tr, grouping)

	for text, want := range map[string]string{"0-2/2": "named twice", "0-5": "no rank 5", "a": "not a rank",
		"3-1": "not a rank", "": "not a rank"} {
		if _, err := groups.Parse(tr, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
