package checker_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rankstep/replay/diagnose"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/simgrid/convert"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

// A trace that SimGrid fails on or misreads has a finding or a note. One that it replays rightly has no note.
func TestNotesAgreeWithSimGrid(t *testing.T) {
	misread := []string{"compute-before-init.txt", "no-final-newline.txt", "wait-uses-pids.txt"}
	expect := func(t *testing.T, path string, fails bool) {
		r := checkFile(t, path)
		if r.Verdict.ExitStatus(false) == 0 && fails != (len(r.Notes) > 0) {
			t.Errorf("%s: SimGrid fails: %v, but the report is\n%s", path, fails, r.Text(""))
		}
	}
	for _, row := range table(t, "cases/faults/expected.tsv") {
		expect(t, tracetest.Shared(t, "cases/faults", row["file"]), row["simgrid"] == "abort" ||
			row["simgrid"] == "stall")
	}
	for _, row := range table(t, "cases/reports/expected.tsv") {
		expect(t, tracetest.Shared(t, "cases/reports", row["file"]),
			!strings.HasPrefix(row["simgrid_3_32"], "completes") || slices.Contains(misread, row["file"]))
	}
	for _, index := range recordings(t) {
		expect(t, index, !strings.HasPrefix(filepath.Base(filepath.Dir(index)), "nas-"))
	}
	for _, row := range table(t, "corpus/cases.tsv") {
		// Some of these lack their last newline, which drops only a finalize.
		if !strings.Contains(row["simgrid_3_32"], "platform") && !strings.Contains(row["name"], "ti32") &&
			!strings.Contains(row["name"], "256") {
			misreads := row["dialect"] == "pid-wait" || row["dialect"] == "byte-counts"
			expect(t, tracetest.Shared(t, "corpus", row["trace"]), misreads || row["simgrid_3_32"] != "ok")
		}
	}
}

func TestNotesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		program("irecv 1 7 1 1,test 1 0 7,irecv 1 7 1 1,wait 1 0 7", loop(2, "send 0 7 1 1")): "0 wait 1 0 7",
		program("barrier,Ssend 1 0 1 1", "barrier,recv -333 0 1 1"):                           "0 Ssend 1 0 1 1",
		"0 send 1 7 100\n1 recv 0 7 100\n":                                                    "0 send 1 7 100",
		"0 compute 5\n0 init\n":                                                               "0 compute 5",
	} {
		if r := check(t, tracetest.Parse(t, text)); len(r.Notes) == 0 || r.Notes[0].Places[0].Text != want {
			t.Errorf("want a note at %q:\n%s", want, r.Text(""))
		}
	}
}

func TestConvertRepairsWhatTheNotesPromise(t *testing.T) {
	smpirun := tracetest.Tool(t, "smpirun")
	paths, _ := filepath.Glob(filepath.Join(tracetest.Shared(t, "cases/reports"), "*.txt"))
	for _, path := range append(paths, recordings(t)...) {
		tr, err := tracefile.Load([]string{path}, tracefile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		r := check(t, tr)
		unrepaired := slices.ContainsFunc(r.Notes, func(n diagnose.Remark) bool {
			return !strings.HasSuffix(n.Hint, "repairs this for smpirun.")
		})
		if len(r.Notes) == 0 || !r.Completed || unrepaired {
			continue
		}
		writer, err := convert.NewWriter(tr, syntax.Current)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		lines := make([][]string, tr.Ranks())
		for rank := range lines {
			var text strings.Builder
			if err := writer.WriteRank(&text, trace.Rank(rank)); err != nil {
				t.Fatal(err)
			}
			for line := range strings.Lines(text.String()) {
				if _, action, _ := strings.Cut(strings.TrimSpace(line), " "); line[0] != '#' &&
					!strings.HasPrefix(action, "location") {
					lines[rank] = append(lines[rank], action)
				}
			}
		}
		converted := replaytest.On(replaytest.Cluster{Topology: replaytest.Crossbar, Hosts: tr.Ranks()},
			replaytest.FromRanks(lines...))
		if _, err := converted.SimGrid(smpirun, t.TempDir()); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
