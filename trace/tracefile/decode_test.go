package tracefile_test

import (
	"fmt"
	"testing"

	"rankstep/trace"
	"rankstep/trace/tracefile"
)

func TestDecodeDoesNotAllocate(t *testing.T) {
	tr, err := tracefile.Parse("t", "0 compute 5\n0 isend 0 1 2 1\n0 allgatherv 1 1 1 1\n")
	if err != nil {
		t.Fatal(err)
	}
	var a trace.Action
	if n := testing.AllocsPerRun(10, func() {
		for i := range tr.Len(0) {
			tr.Decode(trace.Ref{Index: i}, &a)
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestManySourcePositions(t *testing.T) {
	var text []byte
	const n = 70_000
	for line := 1; line <= n; line++ {
		text = fmt.Appendf(text, "0 location a.c %d\n0 barrier\n", line)
	}
	tr, err := tracefile.Parse("t", string(text))
	if err != nil {
		t.Fatal(err)
	}
	for i := range trace.Index(n) {
		if got := tr.Source(trace.Ref{Index: i}); got.Line != int(i)+1 {
			t.Fatalf("action %d comes from %v", i, got)
		}
	}
}
