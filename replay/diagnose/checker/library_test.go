package checker_test

import (
	"strings"
	"testing"

	"rankstep/replay/diagnose"
	"rankstep/trace/tracetest"
)

func TestFailuresThatTheLibraryMayHaveCaused(t *testing.T) {
	const (
		root       = "0 bcast 10 0 int;0 finalize => stuck;0 end stopped;"
		truncated  = " 0 int => error=truncate;1 end signal=6"
		persistent = "0 finalize => stuck;0 end stopped;1 recv_init null 0 1 int req=a;"
		awaited    = "1 start req=a;1 wait req=a;"
		dies       = "1 start req=a => stuck;1 end signal=11"
	)
	for name, c := range map[string]struct {
		lines string
		want  diagnose.Verdict
	}{
		"calls agree":         {root + "1 bcast 10" + truncated, diagnose.Inconclusive},
		"calls disagree":      {root + "1 bcast 5" + truncated, diagnose.Fault},
		"no peer, used again": {persistent + awaited + dies, diagnose.Inconclusive},
		"after a bad testany": {root + "1 unsupported MPI_Testany;1 bcast 10 0 int => stuck;1 end signal=6",
			diagnose.Inconclusive},
		"no peer, first start": {persistent + dies, diagnose.Fault},
		"no peer, outside MPI": {persistent + awaited + "1 end signal=11", diagnose.Fault},
	} {
		text := "# rankstep trace 1;ranks 2;0 init;1 init;" + c.lines + ";"
		r := check(t, tracetest.Parse(t, strings.ReplaceAll(text, ";", "\n")))
		if r.Verdict != c.want || len(r.Findings) != 1 {
			t.Errorf("%s: want one finding and %s, got:\n%s", name, c.want, r.Text(""))
		}
	}
}

func TestRepeatedFailureIsDoubtedOnce(t *testing.T) {
	text := "# rankstep trace 1\n" + strings.Repeat("0 bcast 10 0 int\n1 bcast 10 0 int => error=truncate\n", 3)
	r := check(t, tracetest.Parse(t, text))
	if len(r.Findings) != 1 || r.Findings[0].Count != 3 || strings.Count(r.Findings[0].Message, "however") != 1 {
		t.Errorf("got:\n%s", r.Text(""))
	}
}
