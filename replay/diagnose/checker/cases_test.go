package checker_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/trace"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

// table reads a shared TSV file as rows keyed by its header.
func table(t *testing.T, path string) (rows []map[string]string) {
	t.Helper()
	text, err := os.ReadFile(tracetest.Shared(t, path))
	if err != nil {
		t.Fatal(err)
	}
	reader := csv.NewReader(strings.NewReader(string(text)))
	reader.Comma, reader.LazyQuotes = '\t', true
	records, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func check(t testing.TB, tr *trace.Trace) *diagnose.Report {
	t.Helper()
	report, err := checker.Check(t.Context(), tr, replay.DefaultConfig(tr.Ranks()))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func checkFile(t *testing.T, path string) *diagnose.Report {
	t.Helper()
	tr, err := tracefile.Load([]string{path}, tracefile.Options{})
	if err != nil {
		return diagnose.FromError(err)
	}
	report := check(t, tr)
	t.Log("\n" + report.Text(""))
	checkText(t, report)
	return report
}

// cause is the kind of the first finding, or none.
func cause(r *diagnose.Report, none string) string {
	if len(r.Findings) == 0 {
		return none
	}
	return r.Findings[0].Kind.String()
}

func TestFaultsHaveTheirKindAndLine(t *testing.T) {
	for _, row := range table(t, "cases/faults/expected.tsv") {
		t.Run(row["file"], func(t *testing.T) {
			r := checkFile(t, tracetest.Shared(t, "cases/faults", row["file"]))
			if got := cause(r, "none"); got != row["kind"] {
				t.Fatalf("the cause is %s, want %s", got, row["kind"])
			}
			if row["kind"] == "none" {
				return
			}
			first, _, _ := strings.Cut(row["lines"], ",")
			if got := strconv.Itoa(r.Findings[0].Places[0].Line); got != first {
				t.Errorf("the culprit is line %s, want %s", got, first)
			}
			if len(r.Findings) != 1 || r.Verdict == diagnose.Inconclusive {
				t.Errorf("got %s, want one sure finding", r.Summary())
			}
			if stops := r.Findings[0].Stops; stops == r.Completed {
				t.Errorf("Stops and Completed are both %v", stops)
			}
		})
	}
}

func TestReportsHaveTheirVerdictAndKind(t *testing.T) {
	for _, row := range table(t, "cases/reports/expected.tsv") {
		t.Run(row["file"], func(t *testing.T) {
			r := checkFile(t, tracetest.Shared(t, "cases/reports", row["file"]))
			if r.Verdict.String() != row["verdict"] {
				t.Fatalf("the verdict is %s, want %s", r.Verdict, row["verdict"])
			}
			if got := cause(r, "-"); got != row["kind"] && r.Verdict != diagnose.Unreadable {
				t.Errorf("the cause is %s, want %s", got, row["kind"])
			}
		})
	}
}

func TestRecordingsOfCorrectPrograms(t *testing.T) {
	type outcome struct {
		verdict diagnose.Verdict
		mention string
	}
	unclean := map[string]outcome{
		"hpccg":               {diagnose.Risky, "rank-1.txt:8: warning: the any-source"},
		"master-worker":       {diagnose.Risky, "wildcard-race"},
		"split-coupled":       {diagnose.Inconclusive, "--groups 0-4/5-7"},
		"heat-procnull":       {diagnose.Inconclusive, "rank-1.txt:20  1 sendRecv"},
		"subcomm":             {diagnose.Inconclusive, "--groups 0,2/1,3"},
		"sendrecv-proc-null":  {diagnose.Inconclusive, "MPI_PROC_NULL"},
		"test-family":         {diagnose.Risky, "MPI_Waitsome"},
		"cancel":              {diagnose.Inconclusive, "MPI_Cancel"},
		"comm-dup":            {diagnose.Inconclusive, "different communicators"},
		"persistent-startall": {diagnose.Inconclusive, "has a Startall"},
	}
	for _, index := range recordings(t) {
		name := filepath.Base(filepath.Dir(index))
		t.Run(name, func(t *testing.T) {
			want, ok := unclean[name]
			if !ok {
				want.verdict = diagnose.Clean
			}
			if r := checkFile(t, index); r.Verdict != want.verdict || !strings.Contains(r.Text(""), want.mention) {
				t.Errorf("got %s, want %v", r.Summary(), want)
			}
		})
	}
}

func recordings(t *testing.T) []string {
	indexes, err := filepath.Glob(filepath.Join(tracetest.Shared(t, "cases"), "*", "*", "trace.txt"))
	if err != nil || len(indexes) == 0 {
		t.Fatalf("no recordings: %v", err)
	}
	return indexes
}

func TestCorpusHasNoFault(t *testing.T) {
	var seen []string
	for _, row := range table(t, "corpus/cases.tsv") {
		if slices.Contains(seen, row["trace"]) {
			continue
		}
		seen = append(seen, row["trace"])
		t.Run(row["name"], func(t *testing.T) {
			r := checkFile(t, tracetest.Shared(t, "corpus", row["trace"]))
			unreadable := row["dialect"] == "msg" || row["dialect"] == "custom-actions" ||
				strings.Contains(row["simgrid_3_32"], "missing")
			if r.Verdict == diagnose.Fault || r.Completed == unreadable {
				t.Error(r.Summary())
			}
		})
	}
}
