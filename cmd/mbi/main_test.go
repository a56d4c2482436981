package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"rankstep/replay/diagnose"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

// source is a program of two ranks with the suite's header. Each rank makes one call.
func source(label, rank0, rank1 string) string {
	return fmt.Sprintf(`/*
  $ mpirun -np 2 ${EXE}
  | %s
*/
#include <mpi.h>
#define SEND MPI_Send(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
#define RECV MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
int main(int argc, char **argv) {
  int rank, value = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) %s
  if (rank == 1) %s
  return MPI_Finalize();
}
`, label, rank0, rank1)
}

func writeSuite(t *testing.T, sources map[string]string) string {
	folder := t.TempDir()
	for name, text := range sources {
		if err := os.WriteFile(filepath.Join(folder, name+".c"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestScoresASuite(t *testing.T) {
	o := options{
		only: *regexp.MustCompile(""), jobs: 2, timeout: time.Minute,
		mpicc: tracetest.Tool(t, "smpicc"), launcher: tracetest.Tool(t, "smpirun"),
	}
	const faulty, marked = "ERROR: CallMatching", " // MBIERROR1"
	folder := writeSuite(t, map[string]string{
		"CallOrdering_right":  source(faulty, "RECV"+marked, "RECV"+marked),
		"CallOrdering_line":   source(faulty, "RECV", ";"+marked),
		"CallOrdering_missed": source(faulty, "SEND"+marked, "RECV"),
		"MessageRace_class":   source(faulty, "RECV"+marked, "RECV"+marked),
		"MessageRace_clean":   source("OK", "SEND", "RECV"),
		"MessageRace_fault":   source("OK", "RECV", "RECV"),
	})
	score := func() string {
		var out strings.Builder
		if err := run(t.Context(), o, folder, &out); err != nil {
			t.Fatal(err)
		}
		return regexp.MustCompile(` +`).ReplaceAllString(out.String(), " ")
	}
	first := score()
	for _, want := range []string{
		"wrong line: CallOrdering_line: error unmatched-recv at CallOrdering_line.c:12, marked [13]",
		"missed: CallOrdering_missed", "wrong class: MessageRace_class", "false fault: MessageRace_fault",
		"\nCallOrdering 3 2 2 2 1 3 0 0 0 0 0 0\n", "\nAll 4 3 3 2 1 4 0 2 1 0 0 0\n",
	} {
		if !strings.Contains(first, want) {
			t.Errorf("no %q in:\n%s", want, first)
		}
	}

	// A compiler of the same name that does not exist shows that nothing is compiled again.
	o.mpicc, o.rankstep = filepath.Join(folder, "smpicc"), filepath.Join(folder, "work", "rankstep")
	if second := score(); second != first {
		t.Errorf("the second run gives:\n%s", second)
	}
}

func TestOnlyTheFirstFindingOfASureVerdictCounts(t *testing.T) {
	leak := program{path: "suite/a.c", class: resourceLeaks, faulty: true, marks: []int{7}}
	at := func(kind diagnose.Kind, source string) diagnose.Finding {
		return diagnose.Finding{Kind: kind, Places: []diagnose.Place{{Place: trace.Place{Source: source}}}}
	}
	report := func(v diagnose.Verdict, findings ...diagnose.Finding) diagnose.Report {
		return diagnose.Report{Verdict: v, Findings: findings}
	}
	found := at(diagnose.RequestLeak, "/suite/a.c:7")
	for want, r := range map[outcome]diagnose.Report{
		right:      report(diagnose.Risky, found),
		wrongLine:  report(diagnose.Risky, at(diagnose.RequestLeak, "/suite/b.c:7"), found),
		wrongClass: report(diagnose.Fault, at(diagnose.Crash, "/suite/a.c:7"), found),
		missed:     report(diagnose.Inconclusive, found),
		noteOnly:   {Verdict: diagnose.Clean, Notes: []diagnose.Remark{{}}},
	} {
		if got := (result{program: leak, report: r}).outcome(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSampleTakesFromEachClassAndLabel(t *testing.T) {
	sources := map[string]string{"ResLeak_only": source("OK", ";", ";"), "MessageRace_other": source("OK", ";", ";")}
	for i := range 5 {
		sources[fmt.Sprint("ResLeak_faulty", i)] = source("ERROR: TypeLeak", ";", ";")
	}
	programs, err := readSuite(writeSuite(t, sources), regexp.MustCompile("^ResLeak"))
	if err != nil {
		t.Fatal(err)
	}
	var faulty []bool
	for _, p := range sample(programs, 2) {
		faulty = append(faulty, p.faulty)
	}
	if !slices.Equal(faulty, []bool{true, true, false}) {
		t.Errorf("the sample's programs are faulty: %v", faulty)
	}
}

func TestRefusesOtherPrograms(t *testing.T) {
	for want, sources := range map[string]map[string]string{
		"has no C program": nil,
		"is not a class":   {"hello": source("OK", ";", ";")},
		"no launch line":   {"ResLeak_bare": "int main() {}"},
	} {
		_, err := readSuite(writeSuite(t, sources), regexp.MustCompile(""))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
