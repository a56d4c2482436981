package replay_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/tracetest"
	"rankstep/trace/unit"
)

// SimGrid records non-blocking collectives but cannot replay them, so the answer comes from the run itself.
func TestNonBlockingCollectivesAgreeWithLiveRuns(t *testing.T) {
	smpirun, program := tracetest.Tool(t, "smpirun"), filepath.Join(t.TempDir(), "nonblocking")
	compile := replaytest.Command(t.Context(), "testdata", tracetest.Tool(t, "smpicc"), "nonblocking.c", "-o", program)
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for kind := trace.Ibarrier; kind <= trace.IreduceScatter; kind++ {
		for i, c := range []struct{ ranks, count int }{{2, 1}, {4, 0}, {5, 1000}, {8, 30_000}, {17, 10}} {
			t.Run(fmt.Sprintf("%v-%d-ranks-%d-ints", kind, c.ranks, c.count), func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				platform := filepath.Join(dir, "platform.xml")
				cluster := replaytest.Cluster{Topology: replaytest.Topologies[i%2], Hosts: c.ranks}
				if err := os.WriteFile(platform, []byte(cluster.XML()), 0o666); err != nil {
					t.Fatal(err)
				}
				hosts := filepath.Join(dir, "hosts")
				if err := os.WriteFile(hosts, []byte(strings.Join(cluster.HostNames(), "\n")+"\n"), 0o666); err != nil {
					t.Fatal(err)
				}
				output, err := replaytest.Command(t.Context(), dir, smpirun, "-np", fmt.Sprint(c.ranks),
					"-platform", platform, "-hostfile", hosts, "-trace-ti", "-trace-file", "trace.txt",
					"--cfg=smpi/simulate-computation:no", "--cfg=smpi/wtime:0",
					program, kind.String(), fmt.Sprint(c.count)).CombinedOutput()
				if err != nil {
					t.Fatalf("%v\n%s", err, output)
				}
				tr, config, err := replaytest.Open(filepath.Join(dir, "trace.txt"), platform, hosts)
				if err != nil {
					t.Fatal(err)
				}
				if !tr.Has(kind) {
					t.Fatalf("the recording has no %v", kind)
				}
				compareWaits(t, replay.MustNew(tr, config), string(output))
			})
		}
	}
}

// compareWaits holds the end of each wait against the time that the program printed for it.
func compareWaits(t *testing.T, engine *replay.Engine, output string) {
	ours := make([][]unit.Seconds, engine.Trace().Ranks())
	engine.Observe(func(e replay.Event) {
		if e.Kind == replay.Ended && engine.Trace().Kind(e.Action) == trace.Wait {
			ours[e.Action.Rank] = append(ours[e.Action.Rank], engine.Now())
		}
	})
	if failure := engine.Run(context.Background()); failure != nil {
		t.Fatal(failure)
	}
	for line := range strings.Lines(output) {
		var rank int
		var live float64
		if _, err := fmt.Sscanf(line, "waited %d %f", &rank, &live); err != nil {
			continue
		}
		if len(ours[rank]) == 0 || math.Abs(float64(ours[rank][0])-live) > 1e-9 {
			t.Fatalf("a wait of rank %d ends at %.9f in the live run; ours from there on end at %.9f", rank, live, ours[rank])
		}
		ours[rank] = ours[rank][1:]
	}
	for rank, left := range ours {
		if len(left) > 0 {
			t.Fatalf("the live run has %d waits fewer on rank %d:\n%s", len(left), rank, output)
		}
	}
}
