package trace_test

import (
	"testing"

	"rankstep/trace"
	"rankstep/trace/tracetest"
)

func TestAComputationLiesBetweenTwoCalls(t *testing.T) {
	tr := tracetest.Parse(t, `0 compute 5
0 location src/a.c 9
0 barrier
0 compute 5
0 location src/a.c 12
0 barrier
0 compute 5
0 location b.c 3
0 barrier
0 sleep 5
0 location b.c 4
0 sleep 5
0 compute 5
`)
	for i, want := range []string{
		"before a.c:9", "a.c:9", "a.c:9→12", "a.c:12", "a.c:12→b.c:3", "b.c:3", "b.c:3→4", "b.c:4", "after b.c:4",
	} {
		if got := tr.Where(trace.Ref{Index: trace.Index(i)}); got != want {
			t.Errorf("action %d is at %q, want %q", i, got, want)
		}
	}
}
