package checker_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/diagnose/estimate"
	"rankstep/trace"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

// asRecorded makes the lines of two ranks a whole recording.
func asRecorded(lines string) string {
	return "0 location m.c 1;0 init;1 init;" + lines + ";0 finalize;1 finalize"
}

func parseLines(t *testing.T, lines string) *trace.Trace {
	return tracetest.Parse(t, strings.ReplaceAll(lines, ";", "\n")+"\n")
}

func estimateOf(t *testing.T, tr *trace.Trace) diagnose.Estimate {
	engine := replay.MustNew(tr, replay.DefaultConfig(tr.Ranks()))
	engine.Run(context.Background())
	return estimate.Of(t.Context(), engine)
}

func TestEstimate(t *testing.T) {
	const posts, partner = "0 irecv 1 0 8 0;0 isend 1 0 8 0;", ";1 sleep 1;1 send 0 0 8 0;1 recv 0 0 8 0"
	const bare = "# dialect: untagged;0 location m.c 1;0 init;1 init;0 Irecv 1 8;0 Isend 1 8;0 wait;"
	const bareEnd = "0 wait;0 finalize;1 send 0 8;1 recv 0 8;1 finalize"
	for _, c := range []struct{ name, lines, want string }{
		{"nothing lost", asRecorded(posts + "0 waitall 2" + partner), ""},
		{"a choice that matters", posts + "0 waitall 1;0 sleep 1;0 waitall 1" + partner, "waitall or waitAny"},
		{"a choice that does not", posts + "0 waitall 1;0 compute 1e3;0 waitall 1" + partner, ""},
		{"arrays with null entries", asRecorded(posts + "0 waitall 4;0 sleep 1;0 waitall 4" + partner),
			"waitall or waitAny"},
		{"a waitall that finds nothing left",
			asRecorded("0 isend 1 0 20000 0;0 waitall 4;0 sleep 1;0 waitall 1;1 sleep 1;1 recv 0 0 20000 0"),
			"null entries"},
		{"the same with no work between",
			asRecorded("0 isend 1 0 20000 0;0 waitall 4;0 waitall 1;1 sleep 1;1 recv 0 0 20000 0"), ""},
		{"the same with a buffered send",
			asRecorded("0 isend 1 0 8 0;0 waitall 4;0 sleep 1;0 waitall 1;1 sleep 1;1 recv 0 0 8 0"), ""},
		{"a waitAny over all requests", posts + "0 waitAny 2;0 sleep 1;0 waitAny 2" + partner, ""},
		{"a last test that fails here",
			asRecorded("0 irecv 1 0 8 0;0 test 1 0 0;0 sleep 1;1 sleep 1;1 send 0 0 8 0"), "tests"},
		{"a last test that succeeds", asRecorded("0 irecv 1 0 8 0;0 sleep 1;0 test 1 0 0;1 send 0 0 8 0"), ""},
		{"bare waits with work between", bare + "0 compute 1e9;" + bareEnd, "without fields"},
		{"bare waits in a row", bare + bareEnd, ""},
		{"a receive with no wait", asRecorded("0 irecv 1 0 8 0;1 send 0 0 8 0"), "wait for a request"},
		{"Startall", asRecorded("0 Startall;0 waitall 2"), "Startall"},
		{"a derived type", "0 send 1 0 1 -1;1 recv 0 0 1 -1", "derived"},
		{"a lone sendRecv", asRecorded("0 sendRecv 1 1 1 1 0 0"), "sendRecv"},
		{"file access", "0 IO - write 1000", "file access"},
		{"a rank that is cut off", asRecorded("2 init"), "finalize"},
		{"an empty rank", asRecorded("3 init;3 finalize"), "finalize"},
		{"communicators", asRecorded("0 gatherv 1 1 0 0 0;1 gatherv 1 1 0 0 0"), "communicators"},
		{"a split", "0 comm_split;1 comm_split;0 barrier;1 barrier", "communicators"},
		{"either dialect, large", "0 send 1 1000 0;1 recv 0 1000 0", "dialect"},
		{"either dialect, tiny", "0 send 1 0 1;1 recv 0 0 1", ""},
		{"a hang that did not happen", asRecorded("0 recv 1 0 1 0"), "went on"},
		{"a typed hang", "0 recv 1 0 1 0;1 recv 0 0 1 0", ""},
	} {
		got := estimateOf(t, parseLines(t, c.lines))
		if got.Is != (c.want != "") || !strings.Contains(got.String(), c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestApplicationsThatGiveTheirLiveTimeAreNoEstimates(t *testing.T) {
	for _, name := range []string{"nas-is", "nas-dt-bh", "lulesh-8", "master-worker"} {
		tr, err := tracefile.Load([]string{tracetest.Shared(t, "cases/apps", name, "trace.txt")}, tracefile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := estimateOf(t, tr); got.Is {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestWhichRequestLeaks(t *testing.T) {
	const posts, partner = "0 irecv 1 0 8 0;0 isend 1 0 8 0;", ";1 send 0 0 8 0;1 recv 0 0 8 0"
	for _, c := range []struct {
		name, lines string
		want        []string
	}{
		{"the one that the replay leaves",
			"0 irecv 1 1 10 1;0 irecv 2 2 10 1;0 waitAny 2;1 compute 1e9;1 send 0 1 10 1;2 send 0 2 10 1",
			[]string{"0 irecv 1 1 10 1"}},
		{"the same beside a test of another request",
			"0 isend 2 3 10 1;0 test 0 2 3;0 irecv 1 1 10 1;0 irecv 2 2 10 1;0 waitAny 2;0 wait 0 2 3;" +
				"1 compute 1e9;1 send 0 1 10 1;2 send 0 2 10 1;2 recv 0 3 10 1",
			[]string{"0 irecv 1 1 10 1"}},
		{"the one that a testany leaves",
			"0 irecv 1 1 10 1;0 irecv 2 2 10 1;0 testany;1 compute 1e9;1 send 0 1 10 1;2 send 0 2 10 1",
			[]string{"0 irecv 1 1 10 1"}},
		{"a send, after a wait for the receive",
			asRecorded(posts + "0 compute 9;0 waitall 1" + partner), []string{"0 isend 1 0 8 0"}},
		{"none, after a call with no line", asRecorded(posts + "0 compute 9;0 compute 9;0 waitall 1" + partner), nil},
		{"none, where such a call cannot show", asRecorded(posts + "0 waitall 1" + partner), nil},
		{"one that is long before such a call",
			asRecorded("0 isend 1 0 8 0;0 recv 1 0 8 0;0 compute 9;0 compute 9" + partner),
			[]string{"0 isend 1 0 8 0"}},
		{"a typed trace hides no call", posts + "0 compute 9;0 compute 9;0 waitall 1" + partner,
			[]string{"0 isend 1 0 8 0"}},
	} {
		tr := parseLines(t, c.lines)
		report, err := checker.Check(t.Context(), tr, replay.DefaultConfig(tr.Ranks()))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range report.Findings {
			if f.Kind != diagnose.IncompleteTrace {
				got = append(got, f.Places[0].Text)
			}
		}
		if !slices.Equal(got, c.want) || report.Verdict == diagnose.Clean {
			t.Errorf("%s: %v, with leaks at %q, want %q", c.name, report.Verdict, got, c.want)
		}
	}
}
