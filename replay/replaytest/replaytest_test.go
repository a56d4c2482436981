package replaytest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/tracetest"
	"rankstep/trace/unit"
)

func TestRandomDependsOnItsSeedAlone(t *testing.T) {
	program := Random(7, Options{})
	if first := program.String(); first != program.String() || first == Random(8, Options{}).String() {
		t.Error("one seed must give one program, and another seed another")
	}
}

func TestRandomCoversAllActions(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(20) {
		Random(seed, Options{}).Each(func(_ int, action string) {
			for _, word := range strings.Fields(action) {
				seen[word] = true
			}
		})
	}
	want := strings.Fields("compute sleep send recv isend irecv wait waitall test sendRecv -555 -444 -1 65535 65536")
	for kind := trace.Barrier; kind <= trace.ReduceScatter; kind++ {
		want = append(want, kind.String())
	}
	for _, word := range want {
		if !seen[word] {
			t.Errorf("no program has %q", word)
		}
	}
}

func TestSafeProgramsNeedNoBuffering(t *testing.T) {
	stuck := map[bool]int{}
	for seed := range uint64(30) {
		for _, safe := range []bool{false, true} {
			tr, config := RandomCase(seed, Options{Safe: safe, Ranks: 2 + int(seed%7)}).Load(t)
			config.Unbuffered, config.SyncCollectives = true, true
			if replay.MustNew(tr, config).Run(context.Background()) != nil {
				stuck[safe]++
			}
		}
	}
	if stuck[true] > 0 || stuck[false] == 0 {
		t.Errorf("without buffering, %d safe programs and %d others get stuck", stuck[true], stuck[false])
	}
}

func TestWorkloadsFinishAtAnySize(t *testing.T) {
	for i, workload := range []Workload{Halo, AllToAll, Gather, Wavefront, Solver, Mix} {
		for j, ranks := range []int{2, 3, 7, 12} {
			cluster := Cluster{Topology: Topologies[(i+j)%len(Topologies)], Hosts: ranks}
			if failure := replay.MustNew(On(cluster, workload(ranks, 21)).Load(t)).Run(context.Background()); failure != nil {
				t.Errorf("workload %d on %+v: %v", i, cluster, failure)
			}
		}
	}
}

func TestFilesHoldEveryLine(t *testing.T) {
	program, dir := Halo(4, 1000), t.TempDir()
	if err := program.WriteFiles(dir); err != nil {
		t.Fatal(err)
	}
	var joined []byte
	for rank := range program.Ranks {
		text, err := os.ReadFile(filepath.Join(dir, fmt.Sprintf("rank-%d.txt", rank)))
		if err != nil {
			t.Fatal(err)
		}
		joined = append(joined, text...)
	}
	if string(joined) != FromRanks(program.ByRank()...).String() {
		t.Error("the rank files differ from the trace")
	}
}

// witness keeps what a comparison reports, instead of failing.
type witness struct {
	testing.TB
	log    string
	failed bool
}

func (w *witness) Log(words ...any)      { w.log += fmt.Sprint(words...) }
func (w *witness) Error(...any)          { w.failed = true }
func (w *witness) Errorf(string, ...any) { w.failed = true }

func TestCompareNoticesDifferences(t *testing.T) {
	c := On(Cluster{Topology: Crossbar, Hosts: 2}, FromRanks(
		[]string{"init", "compute 1e9", "sleep 2", "finalize"},
		[]string{"init", "sleep 0.5", "finalize"}))
	for _, test := range []struct {
		rank0  []unit.Seconds
		exact  int
		failed bool
		names  string
	}{
		{[]unit.Seconds{1, 3}, 3, false, ""},
		{[]unit.Seconds{1 + 5e-7, 3}, 2, false, "rank-0.txt:2"},
		{[]unit.Seconds{1, 3 - 2e-6}, 2, true, `rank-0.txt:3: "0 sleep 2"`},
		{[]unit.Seconds{1}, 2, true, "rank-0.txt:3"},
		{[]unit.Seconds{1, 3, 4}, 3, true, ""},
	} {
		w := &witness{TB: t}
		got := Compare(w, c, Ends{slices.Clone(test.rank0), {0.5}})
		if got.Exact != test.exact || w.failed != test.failed || !strings.Contains(w.log, test.names) {
			t.Errorf("%+v: got %v, failed %v, log %q", test, got, w.failed, w.log)
		}
	}
}

func TestADeadlockInSimGridIsNoAnswer(t *testing.T) {
	c := On(Cluster{Topology: Crossbar, Hosts: 2}, FromRanks([]string{"init", "recv 1 0 1 0"}, []string{"init"}))
	if _, err := c.SimGrid(tracetest.Tool(t, "smpirun"), t.TempDir()); err == nil {
		t.Error("no error")
	}
}
