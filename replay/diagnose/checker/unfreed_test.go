package checker_test

import (
	"strings"
	"testing"

	"rankstep/replay/diagnose"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracetest"
)

func TestUnfreedObjects(t *testing.T) {
	for _, c := range []fullCase{
		{"a few", four("", "unfreed type 11"), "clean", "never frees 11 datatypes"},
		{"again and again", four("", "unfreed comm 1", "!unfreed comm 12", "unfreed comm 2"),
			"risky resource-leak", "MPI_Comm_free"},
		{"many lines", four("", "location a.c 1;unfreed op 9;location a.c 2;unfreed op 9"), "clean", "2 notes"},
		{"an active request", four("", "send_init null 0 1 int req=a;!start req=a;unfreed request 40", ""),
			"risky request-leak", "1 warning;"},
		{"after an error", four("", "unfreed win 40;!abort 1", inBarrier), "fault crash", "1 error;"},
	} {
		t.Run(c.name, c.run)
	}
}

func TestPlantedLeaksAreFound(t *testing.T) {
	for seed := range uint64(*mutants) {
		s := newSubject(t, correct(seed), seed)
		s.insert(s.cut(1)[0], "unfreed comm 100"+planted)
		r := check(t, tracetest.Parse(t, "# rankstep trace 1\n"+replaytest.FromRanks(s.lines...).String()))
		if len(r.Findings) != 1 || r.Findings[0].Kind != diagnose.ResourceLeak ||
			!strings.Contains(r.Findings[0].Places[0].Text, "unfreed") {
			t.Fatalf("seed %d:\n%s", seed, r.Text(""))
		}
	}
}

func TestANoteOfALeakHasItsPlace(t *testing.T) {
	r := check(t, tracetest.Parse(t, "# rankstep trace 1\n0 init\n0 location a.c 7\n0 unfreed group 1\n0 finalize\n"))
	if len(r.Notes) != 1 || r.Notes[0].Kind != diagnose.ResourceLeak || r.Notes[0].Places[0].Source != "a.c:7" {
		t.Errorf("got %+v", r.Notes)
	}
}

func TestTheClockTellsWhoDiedFirst(t *testing.T) {
	for _, c := range []fullCase{
		{"of two", four("", "barrier;end signal=11", "!barrier;end status=2 first", "barrier;"+inBarrier),
			"fault crash", "as a result, rank 0 is killed"},
		{"no clock", four("", "!barrier;end signal=9", "barrier;end signal=9", "barrier;"+inBarrier),
			"fault crash", "does not tell which rank"},
	} {
		t.Run(c.name, c.run)
	}
}
