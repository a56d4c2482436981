package convert_test

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/simgrid/convert"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/tracetest"
	"rankstep/trace/unit"
)

const header = "# rankstep trace 1\ncomm back 1,0\ncomm copy 0,1\n"

func lower(tr *trace.Trace, to syntax.Dialect) (string, error) {
	w, err := convert.NewWriter(tr, to)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = w.WriteMerged(&text)
	return text.String(), err
}

func raise(tr *trace.Trace) (string, error) {
	w, err := convert.NewFullWriter(tr, "")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = w.WriteMerged(&text)
	return text.String(), err
}

func lines(text string) string { return strings.ReplaceAll(text, "; ", "\n") + "\n" }

func endOf(t *testing.T, tr *trace.Trace, config replay.Config) unit.Seconds {
	t.Helper()
	engine := replay.MustNew(tr, config)
	if failure := replaytest.Finish(engine); failure != nil {
		t.Fatal(failure)
	}
	return engine.Now()
}

func TestSimGridReplaysALoweredTraceInOurTime(t *testing.T) {
	for seed := range uint64(12) {
		full := tracetest.Parse(t, replaytest.RandomFullText(seed, replaytest.FullOptions{Lowerable: true}))
		text, err := lower(full, syntax.Current)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		actions := make([][]string, full.Ranks())
		for line := range strings.Lines(text) {
			first, action, _ := strings.Cut(strings.TrimSpace(line), " ")
			if rank, err := strconv.Atoi(first); err == nil {
				actions[rank] = append(actions[rank], action)
			}
		}
		cluster := replaytest.Cluster{Topology: replaytest.Topologies[seed%4], Hosts: full.Ranks()}
		c := replaytest.On(cluster, replaytest.FromRanks(actions...))
		theirs := slices.Max(slices.Concat(replaytest.Ask(t, c)...))
		_, config := c.Load(t)
		if ours := endOf(t, full, config); math.Abs(float64(ours-theirs)) > float64(replaytest.Tolerance) {
			t.Errorf("seed %d: the full trace takes %.9f s, and the lowered one %.9f s in SimGrid", seed, ours, theirs)
		}
	}
}

func TestLowering(t *testing.T) {
	for _, c := range []struct {
		to         syntax.Dialect
		from, want string
	}{
		{syntax.Current, "0 send 1 0 1 int comm=back; 0 send 1 0 1 int; 0 send 1 1 1 int; 0 send 1 0 1 int comm=copy",
			"0 send 1 2 1 1; 0 send 1 0 1 1; 0 send 1 1 1 1; 0 send 1 3 1 1"},
		{syntax.Current, "0 isend 1 5 1 int req=a; 0 isend 1 5 2 int req=b; 0 wait req=b; 0 wait req=a; " +
			"1 recv 0 5 1 int",
			"0 isend 1 0 1 1; 0 isend 1 1 2 1; 0 wait 0 1 1; 0 wait 0 1 0; 1 recv 0 0 1 1"},
		{syntax.Current, "type pair struct([1,1],[0,8],[double,int]); 0 send 1 0 2 pair", "0 send 1 0 24 6"},
		{syntax.Current, "0 irecv any any 1 int req=a; 0 wait req=a", "0 irecv -555 -444 1 1; 0 wait -556 0 -444"},
		{syntax.Current, "0 isend 1 5 1 int; 0 isend 1 6 1 int; 0 wait 0 1 6; 0 waitall",
			"0 isend 1 5 1 1; 0 isend 1 6 1 1; 0 wait 0 1 6; 0 wait 0 1 5"},
		{syntax.Untagged, "0 isend 1 0 1 int req=a; 0 irecv 1 0 1 int req=b; 0 waitall req=a,b",
			"# dialect: untagged; 0 Isend 1 1 1; 0 Irecv 1 1 1; 0 waitAll"},
	} {
		if got, err := lower(tracetest.Parse(t, header+lines(c.from)), c.to); got != lines(c.want) {
			t.Errorf("%s\ngot %v\n%s", c.from, err, got)
		}
	}
}

// refused checks that the last line of the text is refused for this reason.
func refused(t *testing.T, text, reason string, err error) {
	t.Helper()
	refusal, ok := errors.AsType[*convert.Error](err)
	if !ok || refusal.Line != strings.Count(text, "\n") || !strings.Contains(refusal.Reason, reason) {
		t.Errorf("%sgot %v, want the last line refused with %q", text, err, reason)
	}
}

func TestLoweringRefusesWhatWouldChange(t *testing.T) {
	const two = "0 irecv any 0 1 int req=a; 0 irecv any 0 1 int req=b; "
	for text, reason := range map[string]string{
		"0 barrier comm=back":                            "back has other members",
		"0 barrier comm=copy; 1 barrier":                 "a collective on copy",
		"0 Ssend 1 0 1 int":                              "does not replay Ssend",
		"0 probe 1 0":                                    "does not replay probe",
		"0 recv 1 0 1 int => stuck":                      "never returned",
		"0 send null 0 1 int raw=7":                      "rejects",
		"1 send 0 0 1 int comm=back; 0 recv 1 any 1 int": "other communicators",
		"0 ssend_init 1 0 1 int req=p; 0 start req=p":    "does not replay ISsend",
		two + "0 waitAny req=a,b":                        "no result",
		two + "0 test req=a":                             "no result",
		two + "0 cancel req=a":                           "no result",
		two + "0 wait req=b":                             "a key names the oldest",
		two + "0 finalize":                               "cancels the older",
	} {
		_, err := lower(tracetest.Parse(t, header+lines(text)), syntax.Current)
		refused(t, header+lines(text), reason, err)
	}
}

func TestRaisingRefusesGuesses(t *testing.T) {
	const two = "0 irecv 1 0 1 1; 0 irecv 1 0 1 1; "
	for text, reason := range map[string]string{
		"0 send 1 0 1 -1":    "--derived",
		"0 irecv -333 0 1 1": "-333",
		"0 Put 1 0 1 1":      "window",
		"0 wait 0 1 0":       "no pending request",
		two + "0 waitAny 2":  "requests",
		two + "0 test 1 0 0": "several requests",
		"0 irecv 1 0 1 1; 0 test 1 0 0; 0 irecv 1 0 1 1": "was tested",
	} {
		_, err := raise(tracetest.Parse(t, "1 compute 1\n"+lines(text)))
		refused(t, "1 compute 1\n"+lines(text), reason, err)
	}
}

func TestARaisedTraceKeepsItsTime(t *testing.T) {
	for seed := range uint64(30) {
		tr, config := replaytest.RandomCase(seed, replaytest.Options{NoPolling: true}).Load(t)
		text, err := raise(tr)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		full := tracetest.Parse(t, text)
		if problem := full.Problem(); problem != nil {
			t.Fatalf("seed %d: %v", seed, problem)
		}
		if before, after := endOf(t, tr, config), endOf(t, full, config); before != after {
			t.Errorf("seed %d: %.17f s became %.17f s", seed, before, after)
		}
	}
}
