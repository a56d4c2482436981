package command_test

import (
	"slices"
	"testing"

	"rankstep/replay"
	"rankstep/trace/tracetest"
)

func TestCommunicatorsComplete(t *testing.T) {
	tr := tracetest.Parse(t, "# rankstep trace 1\ncomm row2 0\ncomm col.1 0\n0 barrier comm=row2\n")
	s := open(t, tr, replay.DefaultConfig(tr.Ranks()))
	for line, want := range map[string]string{
		"only comm r":                 "only comm row2",
		"comms c":                     "comms col.1",
		"search comm w":               "search comm world",
		"break bcast if comm == r":    "break bcast if comm == row2",
		`break if comm in [row2, "co`: `break if comm in [row2, "col.1"`,
	} {
		if got := s.Complete(line); !slices.Equal(got, []string{want}) {
			t.Errorf("%s completes to %q, want %s", line, got, want)
		}
	}
}
