package replaytest

import (
	"testing"

	"rankstep/replay"
	"rankstep/trace/tracetest"
)

func TestRandomFullTracesFinish(t *testing.T) {
	for seed := range uint64(40) {
		tr := tracetest.Parse(t, RandomFullText(seed, FullOptions{}))
		if problem := tr.Problem(); problem != nil {
			t.Fatalf("seed %d: %v", seed, problem)
		}
		_, config := On(Cluster{Topology: Crossbar, Hosts: tr.Ranks()}, Solver(tr.Ranks(), 1)).Load(t)
		if failure := Finish(replay.MustNew(tr, config)); failure != nil {
			t.Errorf("seed %d: %v", seed, failure)
		}
	}
}
