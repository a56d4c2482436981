package tracefile_test

import (
	"strings"
	"testing"

	"rankstep/trace"
	"rankstep/trace/examples"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/tracefile"
)

// FuzzParse checks that any text is refused or gives a trace that can be described and
// written, and that what is written can be read.
func FuzzParse(f *testing.F) {
	for _, example := range examples.All() {
		f.Add(example.Text)
	}
	for _, seed := range []string{
		"0 init 1|0 Irecv 1 2|0 test|0 wait|1 send 0 9 |1 recv 9 1|0 gatherV 1 1 1 1 0  1|0 waitAll 2|0 allToAllV 2 1 1 2 1 1",
		"0 isend 1 5 20 11|0 wait 1 2 5|0 scan -1 0 5 1|0 gatherv 2 1 1 1 1|1 reducescatter 1 2 4 1|1 sendRecv 1 1 1 1 1 1",
		"0 location a.c 1|0 irecv -333 -444 1 1|0 Start 0 7 4 1|0 waitall 9|0 wait -333 0 -444|0 test 1 0 7|0 waitAny 2|1 isend -333 1 1 -1",
		"0 isendRecv 1 1 1 -333 1 1|0 wait -333 0 3|1 recv 0 3 1 1|1 ibcast 1 0 1 |1 wait 0 0 -3335|1 Rput 0 0 1 1|1 wait 1 0 -6665|1 testany",
		"0 alltoallv 24 2 2 24 2 2 1 1|1 alltoallv 24 2 2 24 2 2 0 0|0 reducescatter 0 0 0 1 |1 gather 3 0 1 -1|0 IO - read 1|0 sleep 1e-9",
		"0 allGather 2 2 1 10 allGather 1 1  -11 Isend 0 1|0 reduceScatter 0 0 0  |1 waitAll 1",
		"0 isend 1 5 1 1|0 wait 1 2 5|0 gatherv 1 0 2 0 1 1|1 gatherv 2 0 1 -1|1 sendRecv 1 4 1 1 1|1 alltoallv 0 0 4 4 0 1 1|1 scatterv 1 4 0 1 1 1",
		"\xff\xfe0\x00 \x00i\x00n\x00i\x00t\x00", "\x1f\x8b", "p0 init\r0 x",
	} {
		f.Add(lines(seed))
	}
	f.Fuzz(func(t *testing.T, text string) {
		tr, err := tracefile.Parse("t", text)
		if err != nil || tr.Ranks() > 1000 {
			return
		}
		for _, ref := range refs(tr) {
			a := tr.Action(ref)
			if a.Bytes() < 0 || a.Amount < 0 || tr.Summary(ref) == "" || tr.Text(ref) == trace.ChangedText {
				t.Fatalf("%q is read as %s", tr.Text(ref), show(a))
			}
			tr.Fields(ref)
		}
		tr.Notes()
		if p := tr.Problem(); p != nil && (p.Field == "" || strings.ContainsAny(p.Error(), "\x1b\n\r")) {
			t.Fatalf("the problem is %+v", p)
		}
		for _, to := range []syntax.Dialect{syntax.Current, syntax.Untagged} {
			if written, err := converted(tr, to); err == nil {
				if back, err := tracefile.Parse("t", written); err == nil && back.Problem() != nil {
					t.Fatalf("%v in\n%s", back.Problem(), written)
				}
			}
		}
	})
}
