package estimate_test

import (
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose/estimate"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracetest"
)

func TestCallsOfAFullTraceThatMakeAnEstimate(t *testing.T) {
	const posted = "1 send 0 0 1; 0 irecv 1 0 1 req=a; "
	for lines, want := range map[string]string{
		"0 Win_fence; 0 Put 1 0 1 int; 0 Win_fence; 1 Win_fence; 1 Win_fence": "one-sided",
		"0 Win_fence; 1 Win_fence":                                                             "",
		posted + "0 waitsome req=a => req=a seconds=1":                                         "MPI_Waitsome",
		"0 ibarrier req=a; 0 test req=a => done=yes seconds=1; 1 ibarrier req=a; 1 wait req=a": "polls a collective",
		posted + "0 iprobe 1 5 => done=no seconds=1; 0 test req=a => done=yes seconds=1":       "several polls",
		posted + "0 test req=a => done=no seconds=1; 0 test req=a => done=yes seconds=1":       "",
		"1 send 0 0 1; 0 iprobe 1 5 => done=no seconds=1; 0 probe 1 0; 0 recv 1 0 1":           "blocking probe",
		posted + "0 waitsome req=a => req=a":                                                   "",
		posted + "0 test req=a => done=yes seconds=1":                                          "",
	} {
		tr := tracetest.Parse(t, "# rankstep trace 1\n"+strings.ReplaceAll(lines, "; ", "\n")+"\n")
		engine := replay.MustNew(tr, replay.DefaultConfig(tr.Ranks()))
		if failure := replaytest.Finish(engine); failure != nil {
			t.Fatalf("%s: %v", lines, failure)
		}
		got := estimate.Of(t.Context(), engine)
		if got.Is != (want != "") || !strings.Contains(strings.Join(got.Reasons, ";"), want) {
			t.Errorf("%s: got %q, want %q", lines, got.Reasons, want)
		}
	}
}

func TestPollsOnSharedCoresMakeAnEstimate(t *testing.T) {
	tr := tracetest.Parse(t, "# rankstep trace 1\n0 iprobe 1 0 => done=no seconds=1\n1 compute 1\n")
	config := replay.DefaultConfig(tr.Ranks())
	clear(config.Hosts)
	engine := replay.MustNew(tr, config)
	replaytest.Finish(engine)
	if got := estimate.Of(t.Context(), engine); !strings.Contains(strings.Join(got.Reasons, ";"), "shared cores") {
		t.Errorf("got %q", got.Reasons)
	}
}
