package checker_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/diagnose/groups"
	"rankstep/trace"
	"rankstep/trace/simgrid/convert"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

// The names that SimGrid gives to rank files, and those that people give them.
var (
	recorderName = func(rank int) string { return fmt.Sprintf("t.txt_files/1800000000.5_rank-%d.txt", rank+1) }
	plainName    = func(rank int) string { return fmt.Sprintf("rank-%d.txt", rank) }
)

// loadSplit loads merged lines from an index and one file for each rank.
func loadSplit(t *testing.T, merged string, ranks int, name func(int) string) *trace.Trace {
	t.Helper()
	files := map[string]string{}
	for rank := range ranks {
		files["t.txt"] += name(rank) + "\n"
		files[name(rank)] = ""
		for line := range strings.Lines(merged) {
			if strings.HasPrefix(line, fmt.Sprint(rank, " ")) || strings.HasPrefix(line, "#") {
				files[name(rank)] += line
			}
		}
	}
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	tr, err := tracefile.Load([]string{filepath.Join(dir, "t.txt")}, tracefile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

// recording has the rank files of a run under SimGrid 3.32 or 4.1, one after the other.
func recording(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "recordings", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// outcome is the verdict, and the kind of each finding that is no warning.
func outcome(r *diagnose.Report) string {
	text := r.Verdict.String()
	for _, f := range r.Findings {
		if f.Severity != diagnose.Warning {
			text += " " + f.Kind.String()
		}
	}
	return text
}

func TestRecordingsByHowTheirRunsEnded(t *testing.T) {
	for _, c := range []struct {
		name              string
		ranks             int
		want, says, never string
	}{
		// Runs that ended. Those that are not fatal were recorded with smpi/errors-are-fatal:no.
		{"sendrecv-tags-fixed", 4, "clean", "no findings", "hung"},
		{"persistent", 4, "inconclusive incomplete-trace", "has a Startall", "hung"},
		{"workers", 5, "inconclusive collective-mismatch", "sub-communicators", "error:"},
		{"matvec", 9, "inconclusive collective-mismatch collective-mismatch", "rows and the columns", "error:"},
		{"cancel", 2, "inconclusive unmatched-recv", "MPI_Cancel", "Add the send"},
		{"comm-dup", 2, "inconclusive truncation", "different communicators", "error:"},
		{"irecv-bytes-not-fatal", 4, "fault truncation", "room for 8 B", "communicators"},
		{"bcast-count-not-fatal", 4, "fault collective-mismatch", "rank 2 expects 90", "communicators"},
		{"gather-total-not-fatal", 4, "fault collective-mismatch", "but receives 20 × int", "skips"},
		// Runs that aborted.
		{"gatherv-remainder", 4, "inconclusive incomplete-trace", "rank 0 has no lines", "hung"},
		{"bcast-derived-mixed", 4, "inconclusive incomplete-trace", "ranks 1-3 have no lines", "hung"},
		{"bcast-wrong-team", 4, "inconclusive incomplete-trace", "ranks 1-3 have no lines", "hung"},
		// Runs that hung.
		{"sendrecv-tags", 4, "inconclusive deadlock", "stuck: ranks 0-3 in sendRecv", "cut short"},
		{"any-tag-steals-no-sleep", 4, "inconclusive deadlock", "stuck: ranks 1 and 3 in waitall", "cut short"},
		{"any-tag-steals-not-fatal", 4, "fault type-mismatch", "Name the tag", "swap the receives"},
		{"sendrecv-then-gather", 4, "fault collective-mismatch", "stuck: rank 0 in gather", "communicator"},
		{"early-return", 4, "fault collective-mismatch", "rank 1 calls finalize", "communicator"},
		{"bcast-met-by-recv", 4, "fault unmatched-recv", "calls a bcast that rank 1 does not", "Add the send"},
		{"halo-wrong-tag", 9, "fault unmatched-recv", "stuck: ranks 0-8 in waitall", "cut short"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, name := range []func(int) string{recorderName, plainName} {
				r := check(t, loadSplit(t, recording(t, c.name), c.ranks, name))
				text := r.Text("")
				if outcome(r) != c.want || !strings.Contains(text, c.says) || strings.Contains(text, c.never) {
					t.Errorf("as %s, want %q with %q and without %q:\n%s", name(0), c.want, c.says, c.never, text)
				}
			}
		})
	}
}

func TestNoGroupsMakeAFaultOfAGrid(t *testing.T) {
	tr := loadSplit(t, recording(t, "matvec"), 9, recorderName)
	for _, text := range []string{"0-2/3-5/6-8", "0,3,6/1,4,7/2,5,8", "0-3/4-7"} {
		grouping, err := groups.Parse(tr, text)
		if err != nil {
			t.Fatal(err)
		}
		config := replay.DefaultConfig(tr.Ranks())
		tr = grouping.Apply()
		if r, err := checker.Check(t.Context(), tr, config); err != nil || r.Verdict != diagnose.Inconclusive {
			t.Errorf("with %s: got %+v, %v", text, r, err)
		}
	}
}

func TestRecordedAndTypedVerdicts(t *testing.T) {
	for _, c := range []struct {
		name            string
		ranks           []string
		recorded, typed string
	}{
		{"both receive first", []string{"recv 1 0 1 1,send 1 0 1 1", "recv 0 0 1 1,send 0 0 1 1"},
			"inconclusive deadlock", "fault deadlock"},
		{"larger buffers explain the hang",
			[]string{"send 1 0 99999 1,recv 1 0 99999 1", "send 0 0 99999 1,recv 0 0 99999 1"},
			"fault deadlock", "fault deadlock"},
		{"a receive has no send", []string{"recv 1 0 1 1", ""}, "inconclusive unmatched-recv", "fault unmatched-recv"},
		{"a buffered send has no receive", []string{"send 1 0 1 1", ""},
			"fault unmatched-send", "fault unmatched-send"},
		{"all but one reduce, and nobody waits", []string{"", "reduce 1 0 0 0", "reduce 1 0 0 0"},
			"inconclusive collective-mismatch", "fault collective-mismatch"},
		{"a rank stops after computing", []string{"barrier", "barrier,compute 1,…"},
			"inconclusive incomplete-trace", "clean"},
		{"a rank stops after a barrier that returned", []string{"barrier", "barrier,…"},
			"inconclusive incomplete-trace", "clean"},
		{"two hang in a sendRecv, and one behind them",
			[]string{"sendRecv 1 1 1 1 1 1,…", "sendRecv 1 0 1 0 1 1,…", "barrier,…"},
			"inconclusive deadlock", "inconclusive collective-mismatch"},
		{"a large bcast meets a receive", []string{"bcast 99999 0 1,…", "recv 0 0 99999 1,…"},
			"fault deadlock", "fault deadlock"},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := program(c.ranks...)
			if r := check(t, loadSplit(t, text, len(c.ranks), recorderName)); outcome(r) != c.recorded {
				t.Errorf("recorded, want %q:\n%s", c.recorded, r.Text(""))
			}
			if r := check(t, tracetest.Parse(t, text)); outcome(r) != c.typed {
				t.Errorf("typed, want %q:\n%s", c.typed, r.Text(""))
			}
		})
	}
}

// Whatever lines an abort takes from a recording, what is left does not pass.
func TestNoPrefixOfARecordingIsClean(t *testing.T) {
	lines := strings.SplitAfter(recording(t, "sendrecv-tags-fixed"), "\n")
	for n := 2; n < len(lines)-1; n++ {
		r := check(t, loadSplit(t, strings.Join(lines[:n], ""), 4, recorderName))
		if r.Verdict != diagnose.Inconclusive {
			t.Errorf("the first %d lines give:\n%s", n, r.Text(""))
		}
	}
}

func TestRecordingsAreToldFromTypedTraces(t *testing.T) {
	plain := program("send 1 0 1 1", "recv 0 0 1 1")
	convertedName := func(rank int) string { return "t.txt_files/" + plainName(rank) }
	converted := func(tr *trace.Trace) *trace.Trace {
		var text strings.Builder
		w, err := convert.NewWriter(tr, syntax.Current)
		if err != nil {
			t.Fatal(err)
		}
		if err := w.WriteMerged(&text); err != nil {
			t.Fatal(err)
		}
		return tracetest.Parse(t, text.String())
	}
	for _, c := range []struct {
		name     string
		tr       *trace.Trace
		recorded bool
	}{
		{"the recorder's names", loadSplit(t, "# a note\n"+plain, 2, recorderName), true},
		{"renamed", loadSplit(t, plain, 2, plainName), true},
		{"renamed, with CRLF", loadSplit(t, strings.ReplaceAll(plain, "\n", "\r\n"), 2, plainName), true},
		{"renamed and converted", converted(loadSplit(t, plain, 2, plainName)), true},
		{"merged, with source positions", tracetest.Parse(t, recording(t, "workers")), true},
		{"merged", tracetest.Parse(t, plain), false},
		{"merged and converted", converted(tracetest.Parse(t, plain)), false},
		{"split by convert", loadSplit(t, plain, 2, convertedName), false},
		{"split, with a comment", loadSplit(t, "# a note\n"+plain, 2, plainName), false},
		{"split, without types", loadSplit(t, program("send 1 0 100", "recv 0 0 100"), 2, plainName), false},
		{"one source position", tracetest.Parse(t, program("location a.c 3,barrier", "barrier")), false},
		{"a space after each line", tracetest.Parse(t, strings.ReplaceAll(program("bcast 1 0 1"), "\n", " \n")), false},
	} {
		if c.tr.Recorded() != c.recorded {
			t.Errorf("%s: Recorded is %v", c.name, !c.recorded)
		}
	}
}

func TestARecordingThatLacksItsLastRankIsNoFault(t *testing.T) {
	for _, call := range []string{"send 2 0 1 0", "recv 2 0 1 0", "bcast 1 2 0"} {
		lines := fmt.Sprintf("0 init\n0 %s\n0 finalize\n1 init\n1 %[1]s\n1 finalize\n", call)
		r := check(t, loadSplit(t, lines, 2, recorderName))
		if text := r.Text(""); r.Verdict != diagnose.Inconclusive || !strings.Contains(text, "the run had a rank 2") {
			t.Errorf("recorded %s:\n%s", call, text)
		}
		if got := outcome(check(t, tracetest.Parse(t, lines))); !strings.HasPrefix(got, "fault invalid-argument") {
			t.Errorf("typed %s: got %s", call, got)
		}
	}
}

func TestARunThatMayHaveCalledAbortSaysSoInItsHint(t *testing.T) {
	// Rank 0 calls MPI_Abort after the bcast.
	const lines = "0 init\n0 bcast 1 0 0\n1 init\n1 bcast 1 0 0\n1 recv 0 0 1 0\n"
	r := check(t, loadSplit(t, lines, 2, recorderName))
	if r.Verdict != diagnose.Inconclusive || !strings.Contains(r.Findings[0].Hint, "MPI_Abort") {
		t.Errorf("got\n%s", r.Text(""))
	}
}

func TestSplittingATypedDeadlockDoesNotExcuseIt(t *testing.T) {
	for _, c := range []struct {
		first string
		want  diagnose.Verdict
	}{
		{"", diagnose.Fault},
		{"compute 1000,", diagnose.Fault},
		{"compute 1.125e9,", diagnose.Fault},
		{"compute 152.471,", diagnose.Inconclusive},
	} {
		text := program(c.first+"recv 1 0 1 1,send 1 0 1 1", "recv 0 0 1 1,send 0 0 1 1")
		if r := check(t, loadSplit(t, text, 2, plainName)); r.Verdict != c.want {
			t.Errorf("after %q, want %v:\n%s", c.first, c.want, r.Text(""))
		}
	}
}

// This is what SimGrid records of a program that calls MPI_Wtime and never waits for its receive.
func TestALeakBeforeACallWithNoLineIsNotClean(t *testing.T) {
	text := program("irecv 1 0 1 1,compute 75.0398,compute 75.4969", "send 0 0 1 1")
	if r := check(t, loadSplit(t, text, 2, recorderName)); outcome(r) != "inconclusive incomplete-trace" {
		t.Error(r.Text(""))
	}
}
