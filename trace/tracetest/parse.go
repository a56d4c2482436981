package tracetest

import (
	"testing"

	"rankstep/trace"
	"rankstep/trace/tracefile"
)

// Parse reads text as the merged trace t.txt. A bad line is no failure: see Trace.Problem.
func Parse(tb testing.TB, text string) *trace.Trace {
	tb.Helper()
	tr, err := tracefile.Parse("t.txt", text)
	if err != nil {
		tb.Fatal(err)
	}
	return tr
}
