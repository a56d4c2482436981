package replay_test

import (
	"context"
	"fmt"
	"runtime"
	"testing"

	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/replay/replaytest"
)

// BenchmarkReplay times the engine alone, without reading the trace.
func BenchmarkReplay(b *testing.B) {
	for _, w := range []struct {
		name              string
		make              replaytest.Workload
		ranks, iterations int
	}{
		{"halo", replaytest.Halo, 64, 50},
		{"halo", replaytest.Halo, 1024, 2},
		{"alltoall", replaytest.AllToAll, 32, 5},
		{"wavefront", replaytest.Wavefront, 64, 200},
		{"solver", replaytest.Solver, 64, 100},
		{"mix", replaytest.Mix, 32, 100},
	} {
		for _, topology := range replaytest.Topologies {
			b.Run(fmt.Sprintf("%s-%d-%s", w.name, w.ranks, topology), func(b *testing.B) {
				cluster := replaytest.Cluster{Topology: topology, Hosts: w.ranks}
				tr, config := replaytest.On(cluster, w.make(w.ranks, w.iterations)).Load(b)
				var work replay.Work
				for b.Loop() {
					e := replay.MustNew(tr, config)
					if failure := e.Run(context.Background()); failure != nil {
						b.Fatal(failure)
					}
					work = e.Work()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*tr.Actions()), "ns/action")
				b.ReportMetric(float64(work)/float64(tr.Actions()), "work/action")
			})
		}
	}
}

// BenchmarkMessagesInFlight reports all that a replay allocates, garbage included, for each message of an
// all-to-all whose messages are all under way at once.
func BenchmarkMessagesInFlight(b *testing.B) {
	const ranks = 1024
	tr := onRanks(b, ranks, func(int) string { return "alltoall 1000 1000 0 0" })
	config := replay.DefaultConfig(ranks)
	config.Network = network.Uncontended
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		if failure := replaytest.Finish(replay.MustNew(tr, config)); failure != nil {
			b.Fatal(failure)
		}
	}
	runtime.ReadMemStats(&after)
	messages := float64(b.N * ranks * (ranks - 1))
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/messages, "B/message")
	b.ReportMetric(float64(b.Elapsed())/messages, "ns/message")
}
