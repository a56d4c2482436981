package estimate_test

import (
	"slices"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose/estimate"
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/tracetest"
)

// Rank 1 sends after a second, and rank 0 sleeps for one after its test. If that test was the last of a loop, the run
// took two seconds and not one.
func TestPolling(t *testing.T) {
	const (
		sender = "1 init\n1 sleep 1\n1 send 0 7 1 0\n1 finalize\n"
		test   = "0 init\n0 irecv 1 7 1 0\n0 test 1 0 7\n0 sleep 1\n"
	)
	for _, c := range []struct {
		name, rest string
		want       []string
	}{
		{"no line completes the request", "0 finalize\n",
			[]string{"it depends on which tests succeeded, which is not recorded"}},
		{"a wait completes it", "0 wait 1 0 7\n0 finalize\n", nil},
	} {
		tr := tracetest.Parse(t, syntax.OriginHeaders[trace.Recorded]+"\n"+test+c.rest+sender)
		config := replay.DefaultConfig(tr.Ranks())
		pending, engine := estimate.Start(t.Context(), tr, config), replay.MustNew(tr, config)
		if err := engine.Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got := pending.Of(engine).Reasons; !slices.Equal(got, c.want) {
			t.Errorf("%s: the reasons are %q, want %q", c.name, got, c.want)
		}
	}
}
