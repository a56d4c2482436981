package replay_test

import (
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
)

func TestNamedRequestsAndProbesAgreeWithLiveRuns(t *testing.T) {
	smpirun, dir := tracetest.Tool(t, "smpirun"), t.TempDir()
	program := filepath.Join(dir, "requests")
	compile := replaytest.Command(t.Context(), "testdata", tracetest.Tool(t, "smpicc"), "requests.c", "-o", program)
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	write := func(t *testing.T, name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	cluster := replaytest.Cluster{Topology: replaytest.Topologies[0], Hosts: 3}
	platform := write(t, "platform.xml", cluster.XML())
	hosts := write(t, "hosts", strings.Join(cluster.HostNames(), "\n")+"\n")
	for _, scenario := range strings.Fields("send_init ssend_init sendrecv probe iprobe test cancel waitany waitsome") {
		for _, size := range []string{"1000", "500000"} {
			t.Run(scenario+"-"+size, func(t *testing.T) {
				arguments := []string{"-np", "3", "-platform", platform, "-hostfile", hosts,
					"--cfg=smpi/simulate-computation:no", "--cfg=smpi/wtime:0"}
				if scenario == "waitsome" { // SMPI tests the other requests, and a trace has such time as a sleep
					arguments = append(arguments, "--cfg=smpi/test:0")
				}
				arguments = append(arguments, program, scenario, size)
				output, err := replaytest.Command(t.Context(), dir, smpirun, arguments...).CombinedOutput()
				text, live := fullHeader, map[trace.Rank]float64{}
				for line := range strings.Lines(string(output)) {
					var rank trace.Rank
					var clock float64
					if call, is := strings.CutPrefix(line, "line "); is {
						text += call
					} else if _, err := fmt.Sscanf(line, "done %d %f", &rank, &clock); err == nil {
						live[rank] = clock
					}
				}
				if err != nil || len(live) != 3 {
					t.Fatalf("%v\n%s", err, output)
				}
				tr, config, err := replaytest.Open(write(t, "trace.txt", text), platform, hosts)
				if err != nil {
					t.Fatal(err)
				}
				e := replay.MustNew(tr, config)
				if failure := replaytest.Finish(e); failure != nil {
					t.Fatalf("%v\n%s", failure, text)
				}
				for rank, want := range live {
					if got := float64(e.Rank(rank).Clock); math.Abs(got-want) > 1e-9 {
						t.Errorf("rank %d ends at %.9f, and live at %.9f", rank, got, want)
					}
				}
			})
		}
	}
}
