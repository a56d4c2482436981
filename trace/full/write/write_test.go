package write_test

import (
	"reflect"
	"strings"
	"testing"

	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/full/write"
	"rankstep/trace/tracetest"
)

func read(tb testing.TB, text string) *trace.Trace {
	tb.Helper()
	tr := tracetest.Parse(tb, text)
	if problem := tr.Problem(); problem != nil {
		tb.Fatalf("%v\n%s", problem, problem.Text)
	}
	return tr
}

func written(tb testing.TB, tr *trace.Trace) string {
	var text strings.Builder
	if err := write.Trace(&text, tr); err != nil {
		tb.Fatal(err)
	}
	return text.String()
}

func TestMembersAreRanges(t *testing.T) {
	for want, members := range map[string][]trace.Rank{
		"5": {5}, "0,2": {0, 2}, "0-3": {0, 1, 2, 3}, "7-1:3": {7, 4, 1}, "9,0-4:2,5,3": {9, 0, 2, 4, 5, 3},
	} {
		if got := string(write.AppendComm(nil, trace.NewComm("c", members))); got != "comm c "+want+"\n" {
			t.Errorf("%v is written as %q, want %s", members, got, want)
		}
	}
}

func TestTidyLinesAreWrittenAsTheyStand(t *testing.T) {
	const text = `# rankstep trace 1
ranks 4
comm even 0,2
comm bridge 3/0-2
type col vector(3,2,4,int)
0 location my solver.c 42
0 comm_split color=0 key=0 => new=even
0 isend 2 7 1 col comm=even req=a
0 bcast 1 0 int comm=bridge
0 wait 0 2 7
0 cancel req=a
0 wait req=a => done=yes
1 comm_split color=null key=1 => new=null
1 compute 0.1
1 alltoallv 4 1 1 1 1 4 1 1 1 1 int int sdispls=3,2,1,0
2 irecv any any 6 int comm=even req=b
2 test req=b => done=no polls=18211
2 waitall req=null,b => from=-,0 tag=-,7 bytes=-,24
2 end first
3 bcast 1 root int comm=bridge
3 allreduce 4 0 double op=sum inplace => stuck
3 end signal=11 first
`
	if got := written(t, read(t, text)); got != text {
		t.Errorf("got\n%s", got)
	}
}

func TestAnyFileNameGivesALocationThatCanBeRead(t *testing.T) {
	for file, want := range map[string]string{
		"run #2/a.c": "run \ufffd2/a.c", "#a#.c": "\ufffda#.c", "a\n0 init": "a\ufffd0 init", "a\t#.c": "a\ufffd#.c",
		" my  a.c ": "my  a.c", " ": "",
	} {
		text := write.AppendLocation(write.AppendHeader(nil, 1), 0, trace.SourcePosition{File: file, Line: 7})
		if got := read(t, string(text)+"0 init\n").Source(trace.Ref{}).File; got != want {
			t.Errorf("%q is read as %q, want %q", file, got, want)
		}
	}
}

// meaning is an action with names in place of the ids that depend on the order of the lines.
func meaning(tr *trace.Trace, ref trace.Ref) (a trace.Action, rest []any) {
	a = tr.Action(ref)
	d := *a.Details()
	rest = []any{tr.Source(ref), a.Self, tr.Comm(a.Comm), tr.Comm(d.New), tr.RequestName(d.Message)}
	for _, id := range d.Requests {
		rest = append(rest, tr.RequestName(id))
	}
	for _, s := range d.Statuses {
		rest = append(rest, tr.RequestName(s.Request), s.Source, s.Tag, s.Bytes, s.Cancelled)
	}
	a.Comm, d.New, d.Message, d.Requests, d.Statuses = 0, 0, 0, nil, nil
	return a, append(rest, d)
}

func TestReadWriteReadIsTheIdentity(t *testing.T) {
	var seen [trace.Kinds]bool
	for seed := range uint64(80) {
		first := read(t, replaytest.RandomFullText(seed, replaytest.FullOptions{Faults: seed%2 == 0}))
		second := read(t, written(t, first))
		if first.Actions() != second.Actions() || first.Ranks() != second.Ranks() {
			t.Fatalf("seed %d: %d actions became %d", seed, first.Actions(), second.Actions())
		}
		for rank := range trace.Rank(first.Ranks()) {
			for ref := (trace.Ref{Rank: rank}); ref.Index < first.Len(rank); ref.Index++ {
				a, restOfA := meaning(first, ref)
				b, restOfB := meaning(second, ref)
				seen[a.Kind] = true
				if !a.Equal(&b) || !reflect.DeepEqual(restOfA, restOfB) {
					t.Fatalf("seed %d: %q became %q\n%+v %+v\n%+v %+v",
						seed, first.Text(ref), second.Text(ref), a, restOfA, b, restOfB)
				}
			}
		}
	}
	seen[trace.UntracedSplit], seen[trace.UntracedDup] = true, true // only SimGrid's traces have these
	seen[trace.Skipped], seen[trace.Startall] = true, true
	for kind, has := range seen {
		if !has {
			t.Errorf("no trace had %v", trace.Kind(kind))
		}
	}
}

// appendAll returns a function that writes every action of a random trace into one buffer.
func appendAll(tb testing.TB) (run func(), actions int) {
	tr := read(tb, replaytest.RandomFullText(1, replaytest.FullOptions{Ranks: 8, Phases: 200}))
	var all []trace.Action
	for _, a := range tr.Each(0, func(trace.Kind) bool { return true }) {
		all = append(all, *a)
	}
	line := make([]byte, 0, 1024)
	return func() {
		for i := range all {
			write.AppendAction(line, 0, &all[i], all[i].Details(), tr)
		}
	}, len(all)
}

func TestAppendingDoesNotAllocate(t *testing.T) {
	run, _ := appendAll(t)
	if n := testing.AllocsPerRun(3, run); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkAppendAction(b *testing.B) {
	run, actions := appendAll(b)
	for b.Loop() {
		run()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*actions), "ns/action")
}
