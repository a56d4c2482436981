package replay_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/replay/replaytest"
	"rankstep/trace"
)

// describe prints all that can be read from an engine, with times to the last bit.
func describe(e *replay.Engine) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%v %x %v\n", e.Position(), float64(e.Now()), e.Latest())
	for r := range trace.Rank(e.Trace().Ranks()) {
		state := e.Rank(r)
		fmt.Fprintf(&text, "%v %x\n", state, float64(state.Clock))
		for request := range e.Requests(r).All() {
			fmt.Fprintln(&text, request.Action, request.Finished, request.Awaited)
		}
	}
	for m := range e.Messages() {
		progress := e.Progress(m)
		fmt.Fprintf(&text, "%v %v %v %v %x\n", m.Send().Action, m.Receive().Action, m.State, progress, float64(progress.Rate))
	}
	return text.String()
}

// Any route to a position, through any snapshots and engines, must give the state of a straight run.
func TestEveryRouteGivesTheSameState(t *testing.T) {
	for seed := range uint64(24) {
		tr, config := replaytest.RandomCase(seed, replaytest.Options{Ranks: 2 + int(seed%9), Phases: 10}).Load(t)
		config.Network = []network.Mode{network.Shared, network.Shared, network.Uncontended, network.Instant}[seed%4]
		compareRoutes(t, seed, tr, config)
	}
}

func compareRoutes(t *testing.T, seed uint64, tr *trace.Trace, config replay.Config) {
	var positions []replay.Position
	var states []string
	for straight := replay.MustNew(tr, config); !straight.Done(); {
		straight.Next()
		positions, states = append(positions, straight.Position()), append(states, describe(straight))
	}

	random := rand.New(rand.NewPCG(seed, 0))
	engines := []*replay.Engine{replay.MustNew(tr, config), replay.MustNew(tr, config)}
	snapshots := []*replay.Snapshot{engines[0].Snapshot()}
	for range 150 {
		e, target := engines[random.IntN(2)], random.IntN(len(positions))
		start := snapshots[random.IntN(len(snapshots))]
		for positions[target].Before(start.Position()) {
			start = snapshots[random.IntN(len(snapshots))]
		}
		for e.Restore(start); e.Position() != positions[target]; {
			e.RunTo(positions[target], replay.Work(random.IntN(500)))
		}
		if got := describe(e.Clone()); got != states[target] || describe(e) != got {
			t.Fatalf("seed %d, from %v:\n%s\nwant:\n%s", seed, start.Position(), got, states[target])
		}
		snapshots = append(snapshots, e.Snapshot(), e.PackedSnapshot())
	}
}
