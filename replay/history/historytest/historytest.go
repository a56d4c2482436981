// Package historytest records replays for the tests of history and of the analyses built on it.
package historytest

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/network"
	"rankstep/replay/platform"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracefile"
	"rankstep/trace/unit"
)

// Engine is at step 0 of a trace whose lines are separated by semicolons, on a platform that
// suits hand calculation. A host does 1 flop/s. A message takes 0.5 s and 1 s for each million
// bytes, envelope included: see Small and Large.
func Engine(tb testing.TB, lines string, adjust ...func(*replay.Config)) *replay.Engine {
	tb.Helper()
	lines = strings.NewReplacer(";", "\n", "Small", "9984 6", "Large", "999984 6").Replace(lines)
	tr, err := tracefile.Parse("test.txt", lines+"\n")
	if err != nil {
		tb.Fatal(err)
	}
	config := replay.DefaultConfig(tr.Ranks())
	config.Platform = platform.Uniform(tr.Ranks(), 1, 1e6, 0.25)
	config.Settings.LatencyFactor, config.Settings.BandwidthFactor, config.Settings.CrossTraffic = nil, nil, false
	for _, change := range adjust {
		change(&config)
	}
	return replay.MustNew(tr, config)
}

// The times of an eager and a rendezvous message. In the lines of Engine, these names stand for
// their count and type.
const (
	Small = 0.51
	Large = 1.5
)

// Of records the replay of Engine.
func Of(tb testing.TB, lines string, adjust ...func(*replay.Config)) *history.History {
	tb.Helper()
	return Run(Engine(tb, lines, adjust...))
}

// Run records an engine from step 0 to its end.
func Run(e *replay.Engine) *history.History {
	return history.Record(e, func(e *replay.Engine) { e.Run(context.Background()) })
}

// Again is a new engine at step 0 of a recorded replay.
func Again(h *history.History) *replay.Engine { return replay.MustNew(h.Trace(), h.Config()) }

// Near reports whether two times differ by no more than rounding.
func Near(a, b unit.Seconds) bool {
	return math.Abs(float64(a-b)) <= 1e-11*max(1e-3, float64(a), float64(b))
}

// unusual has what random programs lack, as SimGrid cannot replay it. Each trace finishes.
var unusual = []string{
	"0 iallreduce 1e5 2 6; 0 compute 1; 0 wait -333 -333 -4446;" +
		"1 compute 2; 1 iallreduce 1e5 2 6; 1 wait -333 -333 -4446;" +
		"2 iallreduce 1e5 2 6; 2 ibarrier; 2 waitall; 0 ibarrier; 0 waitall; 1 ibarrier; 1 waitall",
	"0 ibcast 999984 0 6; 0 sleep 1; 1 sleep 3; 1 ibcast 999984 0 6; 1 sleep 1",
	"0 Put 1 0 Large; 0 Get 1 0 Small; 0 Win_fence;" +
		"1 sleep 1; 1 Put 0 0 Small; 1 Win_fence; 1 Win_lock; 1 Get 0 0 Large; 1 Win_unlock",
	"0 isend 1 0 Large; 1 compute 2; 1 irecv 0 0 Large; 3 compute 1",
	"0 isend 0 0 Large; 0 compute 1; 0 recv 0 0 Large; 0 waitall",
	"0 recv 1 0 -1 6; 0 compute 1; 1 compute 0.01; 1 send 0 0 Large",
}

// variants are settings that move time into overheads, or change when messages leave.
var variants = [][]string{
	nil,
	{"smpi/os:0:1e-5:1e-9", "smpi/ois:0:2e-5:0", "smpi/or:0:3e-5:1e-9"},
	{"smpi/async-small-thresh:4096"},
	{"smpi/init:0.001", "smpi/finalization-barrier:yes"},
}

// Each runs a test on the replays of n random programs, half as many full traces and a few unusual ones. All finish.
func Each(t *testing.T, n int, test func(*testing.T, *history.History)) {
	run := func(name string, engine func(*testing.T) *replay.Engine) {
		t.Run(name, func(t *testing.T) {
			h := Run(engine(t))
			if failure := h.Failure(); failure != nil {
				t.Fatal(failure)
			}
			test(t, h)
		})
	}
	for i, lines := range unusual {
		run(fmt.Sprint("unusual", i), func(t *testing.T) *replay.Engine { return Engine(t, lines) })
	}
	for seed := range n {
		run(fmt.Sprint("seed", seed), func(t *testing.T) *replay.Engine {
			options := replaytest.Options{Ranks: 2 + seed%9, Phases: 15}
			return replay.MustNew(replaytest.RandomCase(uint64(seed), options, variants[seed%len(variants)]...).Load(t))
		})
	}
	for seed := range (n + 1) / 2 {
		run(fmt.Sprint("full", seed), func(t *testing.T) *replay.Engine {
			tr, err := tracefile.Parse("full.txt", replaytest.RandomFullText(uint64(seed), replaytest.FullOptions{Phases: 15}))
			if err != nil {
				t.Fatal(err)
			}
			return replay.MustNew(tr, replay.DefaultConfig(tr.Ranks()))
		})
	}
}

// Workload is an engine at step 0 of a workload of about the given number of actions, for benchmarks.
func Workload(tb testing.TB, workload replaytest.Workload, ranks, actions int) *replay.Engine {
	tb.Helper()
	const sample = 10
	iterations := max(1, actions*sample/workload(ranks, sample).Actions())
	tr, err := tracefile.Parse("workload.txt", workload(ranks, iterations).String())
	if err != nil {
		tb.Fatal(err)
	}
	config := replay.DefaultConfig(ranks)
	config.Network = network.Uncontended // which is quicker, and gives as long a history
	return replay.MustNew(tr, config)
}
