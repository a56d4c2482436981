package replay_test

import (
	"context"
	"flag"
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

// liveBinary is a C program of testdata, compiled for smpirun.
type liveBinary struct{ smpirun, path string }

func compileLive(t *testing.T, name string) liveBinary {
	binary := liveBinary{tracetest.Tool(t, "smpirun"), filepath.Join(t.TempDir(), name)}
	compile := replaytest.Command(t.Context(), "testdata", tracetest.Tool(t, "smpicc"), name+".c", "-o", binary.path)
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}

// run runs the program in a folder, with a rank on each host. It returns the output, and an engine for
// the folder's trace.txt under the same settings.
func (b liveBinary) run(t *testing.T, dir string, cluster replaytest.Cluster, settings []string,
	arguments ...string) (*replay.Engine, string) {
	run := newLiveRun(t, dir, cluster, cluster.HostNames(), settings)
	output := b.output(t, run, arguments...)
	return run.engine(t), output
}

// liveRun is a folder with a platform and a host file.
type liveRun struct {
	dir, platform, hosts string
	ranks                int
	settings             []string
}

func newLiveRun(t *testing.T, dir string, cluster replaytest.Cluster, hostOfRank, settings []string) liveRun {
	r := liveRun{dir, filepath.Join(dir, "platform.xml"), filepath.Join(dir, "hosts"), len(hostOfRank), settings}
	writeFile(t, r.platform, cluster.XML())
	writeFile(t, r.hosts, strings.Join(hostOfRank, "\n")+"\n")
	return r
}

func (b liveBinary) output(t *testing.T, r liveRun, arguments ...string) string {
	options := []string{"-np", fmt.Sprint(r.ranks), "-platform", r.platform, "-hostfile", r.hosts,
		"--cfg=smpi/simulate-computation:no", "--cfg=smpi/wtime:0"}
	for _, setting := range r.settings {
		options = append(options, "--cfg="+setting)
	}
	var log strings.Builder
	command := replaytest.Command(t.Context(), r.dir, b.smpirun, append(options, arguments...)...)
	command.Stderr = &log
	output, err := command.Output()
	if err != nil || strings.Contains(log.String(), "Deadlock detected") {
		t.Fatalf("smpirun did not finish (%v):\n%s", err, log.String()[max(log.Len()-3000, 0):])
	}
	return string(output)
}

func (r liveRun) engine(t *testing.T) *replay.Engine {
	tr, config, err := replaytest.Open(filepath.Join(r.dir, "trace.txt"), r.platform, r.hosts, r.settings...)
	if err != nil {
		t.Fatal(err)
	}
	return replay.MustNew(tr, config)
}

func anyKind(trace.Kind) bool { return true }

func writeFile(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// SimGrid records non-blocking collectives but cannot replay them, so the answer comes from the run itself.
func TestNonBlockingCollectivesAgreeWithLiveRuns(t *testing.T) {
	binary := compileLive(t, "nonblocking")
	for kind := trace.Ibarrier; kind <= trace.IreduceScatter; kind++ {
		for i, c := range []struct{ ranks, count int }{{2, 1}, {4, 0}, {5, 1000}, {8, 30_000}, {17, 10}} {
			t.Run(fmt.Sprintf("%v-%d-ranks-%d-ints", kind, c.ranks, c.count), func(t *testing.T) {
				t.Parallel()
				cluster := replaytest.Cluster{Topology: replaytest.Topologies[i%2], Hosts: c.ranks}
				engine, output := binary.run(t, t.TempDir(), cluster, nil,
					"-trace-ti", "-trace-file", "trace.txt", binary.path, kind.String(), fmt.Sprint(c.count))
				if !engine.Trace().Has(kind) {
					t.Fatalf("the recording has no %v", kind)
				}
				compareEnds(t, engine, output, "waited", 1e-9, func(k trace.Kind) bool { return k == trace.Wait })
			})
		}
	}
}

var liveSeeds = flag.Uint64("live-seeds", 9, "how many random programs over communicators to run under smpirun")

// Nor can SimGrid replay communicators or derived types.
func TestCommunicatorsAgreeWithLiveRuns(t *testing.T) {
	binary := compileLive(t, "interpreter")
	for seed := *firstSeed; seed < *firstSeed+*liveSeeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			dir, program := t.TempDir(), newLiveProgram(seed)
			writeFile(t, filepath.Join(dir, "script"), program.script.String())
			writeFile(t, filepath.Join(dir, "trace.txt"), program.trace.String())
			var settings []string
			if seed%4 == 3 {
				settings = []string{"smpi/bcast:flattree", "smpi/reduce:binomial", "smpi/barrier:ompi_bruck"}
			}
			cluster := replaytest.Cluster{Topology: replaytest.Topologies[program.IntN(2)], Hosts: program.ranks}
			engine, output := binary.run(t, dir, cluster, settings, binary.path, "script")
			worst := compareEnds(t, engine, output, "ended", 1e-6, anyKind)
			t.Logf("%d calls of %d ranks end within %g s", engine.Trace().Actions(), program.ranks, worst)
		})
	}
}

// compareEnds holds the end of each wanted action against the time that the program printed for it, after a
// word and its rank. It returns the greatest difference.
func compareEnds(t *testing.T, engine *replay.Engine, output, word string, tolerance float64,
	wanted func(trace.Kind) bool) (worst float64) {
	type end struct {
		action trace.Ref
		at     unit.Seconds
	}
	tr := engine.Trace()
	ours := make([][]end, tr.Ranks())
	engine.Observe(func(e replay.Event) {
		if e.Kind == replay.Ended && wanted(tr.Kind(e.Action)) {
			ours[e.Action.Rank] = append(ours[e.Action.Rank], end{e.Action, engine.Now()})
		}
	})
	if failure := engine.Run(context.Background()); failure != nil {
		t.Fatal(failure)
	}
	for line := range strings.Lines(output) {
		var rank int
		var live float64
		if _, err := fmt.Sscanf(line, word+" %d %g", &rank, &live); err != nil {
			continue
		}
		if len(ours[rank]) == 0 {
			t.Fatalf("the live run has more calls on rank %d", rank)
		}
		next := ours[rank][0]
		worst = max(worst, math.Abs(float64(next.at)-live))
		if worst > tolerance {
			t.Fatalf("the %v at %v ends at %.9f, and in the live run at %.9f",
				tr.Kind(next.action), next.action, next.at, live)
		}
		ours[rank] = ours[rank][1:]
	}
	for rank, left := range ours {
		if len(left) > 0 {
			t.Fatalf("the live run has %d calls fewer on rank %d:\n%s",
				len(left), rank, output[max(len(output)-3000, 0):])
		}
	}
	return worst
}
