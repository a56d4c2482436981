package replay_test

import (
	"context"
	"strconv"
	"testing"

	"rankstep/replay"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

// wantSimulationTime replays to the end, and compares the time as it is printed unless want is empty.
func wantSimulationTime(t *testing.T, tr *trace.Trace, config replay.Config, want string) {
	t.Helper()
	engine := replay.MustNew(tr, config)
	if failure := engine.Run(context.Background()); failure != nil {
		t.Fatal(failure)
	}
	if got := engine.Now().String(); want != "" && got != want {
		t.Errorf("the simulation time is %s, want %s", got, want)
	}
}

func TestCorpusGivesSimGridsTimes(t *testing.T) {
	cases, err := replaytest.Corpus(tracetest.Shared(t, "corpus"))
	if err != nil {
		t.Fatal(err)
	}
	timed := 0
	for _, c := range cases {
		if c.WantedTime == "" {
			continue
		}
		timed++
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			tr, config, err := replaytest.Open(c.Trace, c.Platform, c.HostFile)
			if err != nil {
				t.Fatal(err)
			}
			if got := strconv.Itoa(tr.Ranks()); got != c.Ranks {
				t.Errorf("%s ranks, want %s", got, c.Ranks)
			}
			wantSimulationTime(t, tr, config, c.WantedTime)
		})
	}
	if timed == 0 {
		t.Error("the corpus has no wanted time")
	}
}

// The times are those of the runs that were recorded. Where none is known, the replay must finish.
func TestApplicationsGiveTheirRecordedTimes(t *testing.T) {
	for name, want := range map[string]string{
		"nas-is": "0.022288", "nas-dt-bh": "0.005200", "lulesh-8": "0.013248", "master-worker": "0.009080",
		"hpccg": "", "miniamr": "",
	} {
		t.Run(name, func(t *testing.T) {
			tr, err := tracefile.Load([]string{tracetest.Shared(t, "cases", "apps", name, "trace.txt")}, tracefile.Options{})
			if err != nil {
				t.Fatal(err)
			}
			wantSimulationTime(t, tr, replay.DefaultConfig(tr.Ranks()), want)
		})
	}
}
