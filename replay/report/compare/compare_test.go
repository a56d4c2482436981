package compare_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/history"
	"rankstep/replay/report/compare"
	"rankstep/trace/tracetest"
)

// compared takes two traces with ";" between their lines. "full N" stands for the head of a full trace of N ranks.
func compared(t *testing.T, texts ...string) *compare.Comparison {
	t.Helper()
	var runs [2]compare.Run
	var histories [2]*history.History
	for i, text := range texts {
		tr := tracetest.Parse(t, strings.NewReplacer(";", "\n", "full", "# rankstep trace 1\nranks").Replace(text)+"\n")
		if tr.Problem() != nil {
			t.Fatal(tr.Problem())
		}
		e := replay.MustNew(tr, replay.DefaultConfig(tr.Ranks()))
		histories[i] = history.Record(e, func(e *replay.Engine) { _ = e.Run(context.Background()) })
		runs[i] = compare.Run{Time: e.Now(), Completed: e.Failure() == nil}
		report, err := checker.Explain(t.Context(), e)
		if err != nil {
			t.Fatal(err)
		}
		runs[i].Judge(report)
	}
	return compare.Traces(runs, histories)
}

func brief(d *compare.Difference) string {
	if d == nil {
		return "none"
	}
	return fmt.Sprintf("rank %d, %s: %s/%s", d.Rank, d.What, d.Values[0], d.Values[1])
}

func TestFirstDifference(t *testing.T) {
	const pair = "full 2;0 init;1 init;1 send 0 0 1 int;"
	for _, c := range []struct{ name, a, b, want string }{
		{"computation", "0 compute 5;0 barrier", "0 barrier;0 compute 7;0 sleep 1", "none"},
		{"the cause is on the higher rank",
			"0 recv 1 0 1 1;0 bcast 1 0 1;1 send 0 0 1 1;1 bcast 1 0 1",
			"0 recv 1 0 1 1;0 barrier;1 compute 1e9;1 send 0 0 1 5;1 bcast 1 0 1", "rank 1, type: int/float"},
		{"a missing call", "0 isend 1 1 1 1;0 isend 1 2 1 1;0 barrier;1 barrier", "0 isend 1 2 1 1;0 barrier;1 barrier",
			"rank 0, extra call: isend/"},
		{"swapped calls", "0 send 1 0 1 1;0 recv 1 0 1 1;1 init", "0 recv 1 0 1 1;0 send 1 0 1 1;1 init",
			"rank 0, call: send/recv"},
		{"names, addresses and polls",
			pair + "0 irecv 1 0 1 int rbuf=0x10 req=a;0 test req=a => done=yes;0 barrier;1 barrier",
			pair + "0 irecv 1 0 1 int rbuf=0x20 req=b;0 test req=b => done=no polls=7;0 wait req=b;0 barrier;1 barrier",
			"none"},
		{"another request",
			pair + "0 irecv 1 0 1 int req=a;0 irecv 1 1 1 int req=b;0 wait req=a",
			pair + "0 irecv 1 0 1 int req=b;0 irecv 1 1 1 int req=a;0 wait req=a",
			"rank 0, request: a of t.txt:6/a of t.txt:7"},
		{"a renamed type",
			"full 1;type a vector(2,1,3,int);0 bcast 1 0 a", "full 1;type b vector(2,1,3,int);0 bcast 1 0 b", "none"},
		{"another stride",
			"full 1;type a vector(2,1,3,int);0 bcast 1 0 a", "full 1;type a vector(2,1,4,int);0 bcast 1 0 a",
			"rank 0, type: vector(2,1,3,int)/vector(2,1,4,int)"},
		{"the type for one peer",
			"full 1;0 alltoallv 2 2 2 2 byte byte stypes=int rtypes=int",
			"full 1;0 alltoallv 2 2 2 2 byte byte stypes=int rtypes=double", "rank 0, receive types[0]: int/double"},
		{"a type for one peer, declared in another order",
			"full 1;type a vector(2,1,3,int);0 alltoallv 1 1 1 1 byte byte stypes=a rtypes=a",
			"full 1;type x contiguous(2,int);type b vector(2,1,3,int);0 alltoallv 1 1 1 1 byte byte stypes=b rtypes=b",
			"none"},
		{"blocks that are packed in one run only",
			"full 3;0 gatherv 2 2 3 4 0 int int", "full 3;0 gatherv 2 2 3 4 0 int int displs=0,2,4",
			"rank 0, receive displacements[2]: 5/4"},
		{"displacements that pack the blocks",
			"full 2;0 alltoallv 5 2 3 6 2 4 int int", "full 2;0 alltoallv 5 2 3 6 2 4 int int sdispls=0,2 rdispls=0,2", "none"},
		{"the displacement of an empty block",
			"full 3;0 gatherv 2 2 0 4 0 int int", "full 3;0 gatherv 2 2 0 4 0 int int displs=0,9,2", "none"},
		{"displacements off the root",
			"full 2;1 gatherv 2 2 2 0 int int", "full 2;1 gatherv 2 2 2 0 int int displs=7,1", "none"},
		{"the displacements of an exchange in place",
			"full 2;0 alltoallv 5 2 3 5 2 3 int int inplace rdispls=3,0", "full 2;0 alltoallv 5 2 3 5 2 3 int int inplace",
			"rank 0, receive displacements[0]: 3/0"},
		{"the displacements of a scatter in place",
			"full 2;0 scatterv 2 3 2 0 int int inplace", "full 2;0 scatterv 2 3 2 0 int int inplace displs=0,4",
			"rank 0, send displacements[1]: 2/4"},
		{"one of each format", "0 init;1 init;1 send 0 0 1 1;0 recv 1 0 1 1",
			pair + "0 probe 1 0;0 recv 1 0 1 int;0 wait req=null", "none"},
		{"a crash, not the rank that waits for it",
			"full 2;0 init;0 barrier;0 finalize;1 init;1 barrier;1 finalize",
			"full 2;0 init;0 barrier => stuck;0 end stopped;1 init;1 compute 1e9;1 end signal=11",
			"rank 1, call: barrier/end"},
		{"a rank that stops, not the one that waits for it",
			"0 init;0 barrier;0 finalize;1 init;1 compute 1e9;1 send 0 0 1 1;1 barrier;1 finalize",
			"0 init;0 barrier;1 init;1 compute 1e9;1 send 0 0 1 1", "rank 1, stop: goes on/stops"},
		{"more ranks", "0 bcast 4 0 1;1 bcast 4 0 1",
			"0 bcast 6 0 1;1 bcast 6 0 1;2 bcast 6 0 1", "rank 2, ranks: 2/3"},
	} {
		t.Run(c.name, func(t *testing.T) {
			comparison := compared(t, c.a, c.b)
			if got := brief(comparison.First); got != c.want {
				t.Errorf("got %s, want %s\n%s", got, c.want, comparison.Text(compare.Listed))
			}
		})
	}
}

func TestWildcardIsNamedButIsNoDifference(t *testing.T) {
	const race = ";0 recv -555 0 1 1;0 recv -555 0 1 1;1 send 0 0 1 1;2 send 0 0 1 1"
	c := compared(t, "2 compute 1e9"+race, "1 compute 1e9"+race)
	const want = "rank 0, choice: the message of rank 1/the message of rank 2"
	if c.First != nil || brief(c.Choice) != want {
		t.Errorf("got %s and %s", brief(c.First), brief(c.Choice))
	}
}

// A token goes round a ring, so each send is caused by the one before, whatever the computation between them.
func TestEarliestOfPlantedChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		ranks := 2 + random.IntN(5)
		hops := 3 * ranks
		first := random.IntN(hops)
		var texts [2]string
		for run := range texts {
			for hop := range hops {
				from, to, count := hop%ranks, (hop+1)%ranks, 8
				if run == 1 && (hop == first || hop > first && random.IntN(2) == 0) {
					count = 4
				}
				texts[run] += fmt.Sprintf("%d compute %d;%d send %d %d %d 1;%d recv %d %d 8 1;",
					from, random.IntN(1e6), from, to, hop, count, to, from, hop)
			}
		}
		want := fmt.Sprintf("rank %d, count: 8/4", first%ranks)
		if got := brief(compared(t, texts[:]...).First); got != want {
			t.Fatalf("got %s, want %s, for %q", got, want, texts)
		}
	}
}

func TestShiftedLinesPairUp(t *testing.T) {
	const program = "full 1;0 location a.c %d;0 init;0 compute %g;0 location a.c %d;0 barrier;0 compute 1e9;" +
		"0 location a.c %d;0 finalize"
	// The barrier moves to the line that finalize had. A host does 1e9 flops in a second.
	c := compared(t, fmt.Sprintf(program, 1, 1e9, 5, 9), fmt.Sprintf(program, 5, 3e9, 9, 13))
	want := compare.Usages{{Computing: 1}, {Computing: 3}}
	if len(c.Lines) != 1 || c.Lines[0].Source != "a.c:5→9" || c.Lines[0].Was != "a.c:1→5" || c.Lines[0].Usage != want {
		t.Errorf("got %+v, want only a.c:5→9, which was a.c:1→5, with %+v", c.Lines, want)
	}
	const lead = "B takes 2 s longer than A (+100.0%).\n" +
		"Rank 0 computes for 2 s longer. Its computing changes most at a.c:5→9."
	if text := c.Text(compare.Listed); !strings.HasPrefix(text, lead) {
		t.Errorf("got\n%s", text)
	}
}

// At a.c:1→2, rank 2 takes over 2 s from each of the others. At a.c:2→3, every rank computes 1 s longer.
func TestTimeThatMovesBetweenRanksIsRankedByRank(t *testing.T) {
	program := func(second int, first ...int) (text string) {
		for rank, seconds := range first {
			text += fmt.Sprintf("%[1]d location a.c 1;%[1]d init;%[1]d compute %[2]de9;%[1]d location a.c 2;"+
				"%[1]d comm_size 3;%[1]d compute %[3]de9;%[1]d location a.c 3;%[1]d finalize;", rank, seconds, second)
		}
		return text
	}
	text := compared(t, program(1, 3, 3, 3), program(2, 1, 1, 7)).Text(1)
	for _, want := range []string{
		"Rank 2 computes for 5 s longer. Its computing changes most at a.c:1→2.",
		"a.c:1→2 9 s 9 s 0 rank 2 +4 s computing",
	} {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}

func TestCallsShowWhatDiffers(t *testing.T) {
	const receive = ";1 recv 0 0 300 1"
	text := compared(t, "0 send 1 0 200 1"+receive, "0 send 1 0 201 1"+receive).Text(compare.Listed)
	for _, want := range []string{"0 send 1 0 200 1", "0 send 1 0 201 1"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}

func TestAPlaceThatOnlyTheFirstRunHasKeepsItsName(t *testing.T) {
	c := compared(t,
		"0 location old.c 1\n0 init\n0 compute 1e9\n0 location old.c 5\n0 barrier\n0 location old.c 6\n0 finalize\n",
		"0 location new.c 1\n0 init\n0 location new.c 6\n0 finalize\n")
	if len(c.Lines) != 1 || c.Lines[0].Source != "old.c:1→5" || c.Lines[0].Was != "" {
		t.Errorf("got %+v, want only old.c:1→5", c.Lines)
	}
}

func TestSentenceOnTheComputationThatStartsARank(t *testing.T) {
	c := compared(t, "0 compute 1e9\n0 location a.c 2\n0 finalize\n", "0 compute 3e9\n0 location a.c 2\n0 finalize\n")
	if text := c.Text(compare.Listed); !strings.Contains(text, "Its computing changes most before a.c:2.") {
		t.Errorf("got:\n%s", text)
	}
}

func TestNoiseIsNamedOnlyWhereRecordedComputingMatters(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"full 1;0 compute 1e9", "full 1;0 compute 2e9", true},
		{"full 1;0 compute 1e9", "full 1;0 compute 1e9", false},
		{"0 compute 1e9", "0 compute 2e9", false},
		{"full 2;0 compute 1;0 bcast 1 0 int;1 bcast 1 0 int",
			"full 2;0 compute 2;0 bcast 9000000 0 int;1 bcast 9000000 0 int", false},
	} {
		if text := compared(t, c.a, c.b).Text(compare.Listed); strings.Contains(text, "noisy") != c.want {
			t.Errorf("%q and %q give\n%s", c.a, c.b, text)
		}
	}
}
