package replay_test

import (
	"context"
	"testing"

	"rankstep/replay"
	"rankstep/replay/replaytest"
)

// Garbage would let the heap grow to twice the size of the trace.
func TestALongerReplayAllocatesNoMore(t *testing.T) {
	for _, topology := range replaytest.Topologies {
		for name, workload := range map[string]replaytest.Workload{"halo": replaytest.Halo, "solver": replaytest.Solver} {
			allocations := func(iterations int) float64 {
				tr, config := replaytest.On(replaytest.Cluster{Topology: topology, Hosts: 32}, workload(32, iterations)).Load(t)
				return testing.AllocsPerRun(1, func() { replay.MustNew(tr, config).Run(context.Background()) })
			}
			// Lists still grow now and then, when more is in flight than ever before.
			if short, long := allocations(100), allocations(400); long > short+150 {
				t.Errorf("%s on %s: %.0f allocations in 100 iterations, and %.0f in 400", name, topology, short, long)
			}
		}
	}
}
