package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rankstep/replay/diagnose"
	"rankstep/trace/tracetest"
)

var allPrograms = flag.Bool("all-programs", false, "record every shared program on every MPI, and not a sample")

// openMPISettings let Open MPI run as root, and with more ranks than cores.
var openMPISettings = []string{
	"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1",
}

type implementation struct {
	name, compiler, launcher string
	sample                   []string // the programs that are recorded without -all-programs
}

var implementations = []implementation{
	{"openmpi", "mpicc.openmpi", "mpirun.openmpi", []string{"recv-wrong-tag,FIX=0", "persistent"}},
	{"mpich", "mpicc.mpich", "mpirun.mpich", []string{"send-past-end,FIX=0", "bcast-size-unknown,FIX=0", "workers"}},
	{"simgrid", "smpicc", "smpirun", []string{"bcast-wrong-team,FIX=0", "gather-total,FIX=0", "halo,SOME"}},
}

// A program is a file of the shared cases with the macros to define, and what to expect of its run.
type program struct {
	file   string
	ranks  int
	macros []string
	// verdicts are those that a run may have. With any but clean, the first finding's kind and message
	// must match finding, and it must be placed on a line that matches culprit.
	verdicts         []diagnose.Verdict
	finding, culprit string
}

func (p program) name() string {
	return strings.Join(append([]string{strings.TrimSuffix(filepath.Base(p.file), ".c")}, p.macros...), ",")
}

var (
	clean        = []diagnose.Verdict{diagnose.Clean}
	risky        = []diagnose.Verdict{diagnose.Risky}
	fault        = []diagnose.Verdict{diagnose.Fault}
	cleanOrRisky = []diagnose.Verdict{diagnose.Clean, diagnose.Risky}
	riskyOrFault = []diagnose.Verdict{diagnose.Risky, diagnose.Fault}
)

// mistakes says what is wrong in each program of the folder faulty. The labels are model-labelled.
var mistakes = []struct {
	name             string
	finding          string
	faulty, repaired []diagnose.Verdict
}{
	{"allgather-total", `^collective-mismatch: .*\b20\b`, fault, clean},
	{"any-tag-steals", `any tag|any source|any-source`, riskyOrFault, cleanOrRisky},
	{"bcast-count", `^collective-mismatch: .*\b90\b`, fault, clean},
	{"bcast-derived-mixed", `^collective-mismatch: .*\b6 × int`, fault, clean},
	{"bcast-met-by-recv", `bcast`, fault, clean},
	{"bcast-root-absent", `^collective-mismatch: .*bcast`, fault, clean},
	{"bcast-size-unknown", `^collective-mismatch: .*\b50\b`, fault, clean},
	{"bcast-wrong-team", `^collective-mismatch: .*bcast`, fault, clean},
	{"early-return", `^collective-mismatch: .*rank 1 .*allreduce`, fault, clean},
	{"farm-no-stop", `^unmatched-recv: rank 3 `, fault, cleanOrRisky},
	{"gather-total", `^collective-mismatch: .*\b20\b`, fault, clean},
	{"gatherv-remainder", `^collective-mismatch: .*\b4 × int`, fault, clean},
	{"irecv-bytes", `^truncation: .*\b16\b`, fault, clean},
	{"probe-then-any", `^(wildcard-race|truncation): `, riskyOrFault, cleanOrRisky},
	{"recv-wrong-tag", `^unmatched-recv: .*tag 1.*tag 0`, fault, clean},
	{"redscat-inplace", `^collective-mismatch: .*\b12\b`, fault, clean},
	{"ring-small", `^unsafe-buffering: `, risky, clean},
	{"scatterv-remainder", `^collective-mismatch: .*\b3 × int`, fault, clean},
	{"send-before-irecv", `^deadlock: .*send`, fault, clean},
	{"send-past-end", `^invalid-argument: .*\b4\b`, fault, clean},
	{"sendrecv-tags", `^unmatched-recv: .*tag`, fault, clean},
	{"sendrecv-then-gather", `^collective-mismatch: .*gather`, fault, clean},
}

func programs() []program {
	const wrongTag, wrongTagLines = `^unmatched-(recv|send): .*tag 3`, `tag should be 3|MPI_Irecv\(.*w, 3,`
	all := []program{
		{"correct/overlap.c", 4, nil, clean, "", ""},
		{"correct/persistent.c", 4, nil, clean, "", ""},
		{"correct/workers.c", 5, nil, clean, "", ""},
		{"correct/matvec.c", 9, nil, clean, "", ""},
		{"correct/halo.c", 9, nil, clean, "", ""},
		{"correct/halo.c", 9, []string{"ALL"}, clean, "", ""},
		{"correct/halo.c", 9, []string{"SOME"}, clean, "", ""},
		{"correct/halo.c", 9, []string{"SENDRECV"}, clean, "", ""},
		{"correct/halo.c", 9, []string{"BUG"}, fault, wrongTag, wrongTagLines},
		{"correct/halo.c", 9, []string{"ALL", "BUG"}, fault, wrongTag, wrongTagLines},
		{"correct/halo.c", 9, []string{"SOME", "BUG"}, fault, wrongTag, wrongTagLines},
		{"correct/summa.c", 16, nil, clean, "", ""},
		// These three compute the wrong product, but the members of each communicator still agree.
		{"correct/summa.c", 16, []string{"BUG"}, clean, "", ""},
		{"correct/summa.c", 16, []string{"BUG2"}, clean, "", ""},
		{"correct/summa.c", 16, []string{"BUG3"}, clean, "", ""},
		{"correct/summa.c", 16, []string{"BUG4"}, fault, `^collective-mismatch: .*root`, `root should be k`},
	}
	for _, m := range mistakes {
		file := "faulty/" + m.name + ".c"
		all = append(all,
			program{file, 4, []string{"FIX=0"}, m.faulty, m.finding, `/\*BUG\*/`},
			program{file, 4, []string{"FIX=1"}, m.repaired, `^wildcard-race: `, `MPI_ANY_SOURCE`})
	}
	return all
}

// TestPrograms compiles, records and checks the shared programs. The flag -artifacts keeps their traces.
func TestPrograms(t *testing.T) {
	for _, mpi := range implementations {
		for _, p := range programs() {
			if *allPrograms || slices.Contains(mpi.sample, p.name()) {
				t.Run(mpi.name+"/"+p.name(), func(t *testing.T) {
					if mpi.launcher == "smpirun" && (p.name() == "halo" || p.name() == "halo,BUG") {
						t.Skip("SimGrid 3.32 crashes in this program's MPI_Waitany, also without the recorder")
					}
					t.Parallel()
					source := tracetest.Shared(t, "cases", "programs", p.file)
					p.judge(t, source, mpi.record(t, source, p))
				})
			}
		}
	}
}

func TestEveryProgramIsLabelled(t *testing.T) {
	folder := tracetest.Shared(t, "cases", "programs")
	files, _ := filepath.Glob(filepath.Join(folder, "*", "*.c"))
	for _, file := range files {
		if !slices.ContainsFunc(programs(), func(p program) bool { return filepath.Join(folder, p.file) == file }) {
			t.Errorf("%s has no row", file)
		}
	}
}

// record compiles and records a program, and checks its trace.
func (mpi implementation) record(t *testing.T, source string, p program) (report diagnose.Report) {
	app, trace := filepath.Join(t.TempDir(), "app"), filepath.Join(t.ArtifactDir(), "app.trace")
	compile := exec.Command(tracetest.Tool(t, mpi.compiler), "-g", source, "-o", app)
	for _, macro := range p.macros {
		compile.Args = append(compile.Args, "-D"+macro)
	}
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", compile, err, output)
	}

	record := exec.Command("rankstep", "record", "-o", trace, "--timeout", "1m", "--",
		tracetest.Tool(t, mpi.launcher), "-np", strconv.Itoa(p.ranks))
	if mpi.launcher == "smpirun" {
		record.Args = append(record.Args, "-platform", tracetest.Shared(t, "cases", "programs", "cluster.xml"))
	}
	record.Args = append(record.Args, app)
	record.Dir, record.Env = filepath.Dir(app), append(os.Environ(), openMPISettings...)
	output, err := record.CombinedOutput()
	status, err := statusOf(err)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("record printed:\n%s", output)
		}
	})

	printed, _ := exec.Command("rankstep", "check", "--json", trace).Output() // the status is the verdict
	if err := json.Unmarshal(printed, &report); err != nil {
		t.Fatalf("check printed %q: %v", printed, err)
	}
	if want := report.Verdict.ExitStatus(false); status != want {
		t.Errorf("record exits with %d, want %d for the verdict %v", status, want, report.Verdict)
	}
	return report
}

func (p program) judge(t *testing.T, source string, report diagnose.Report) {
	if !slices.Contains(p.verdicts, report.Verdict) {
		t.Fatalf("the verdict is %v, want one of %v", report.Verdict, p.verdicts)
	}
	if len(report.Assumptions) > 0 {
		t.Errorf("the check assumes: %s", report.Assumptions[0].Message)
	}
	if report.Verdict == diagnose.Clean {
		return
	}
	first := report.Findings[0]
	said, at := fmt.Sprintf("%v: %s", first.Kind, first.Message), first.Places[0].Source
	t.Logf("%v at %s: %s", report.Verdict, filepath.Base(at), said)
	if !regexp.MustCompile(p.finding).MatchString(said) {
		t.Errorf("the first finding does not match %#q", p.finding)
	}
	if want := placesOf(t, source, p.culprit); !slices.Contains(want, filepath.Base(at)) {
		t.Errorf("the first finding is at %q, want one of %q", at, want)
	}
}

// placesOf lists, as NAME:LINE, the lines of a file that match a pattern.
func placesOf(t *testing.T, file, pattern string) (places []string) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	wanted := regexp.MustCompile(pattern)
	for i, line := range strings.Split(string(text), "\n") {
		if wanted.MatchString(line) {
			places = append(places, fmt.Sprintf("%s:%d", filepath.Base(file), i+1))
		}
	}
	return places
}
