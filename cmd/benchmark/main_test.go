package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"rankstep/replay/network"
	"rankstep/trace/tracetest"
	"rankstep/trace/unit"
)

// standIn is a program that only prints a line, in the place of rankstep.
func standIn(t *testing.T, line string) string {
	path := filepath.Join(t.TempDir(), "stand-in")
	if err := os.WriteFile(path, []byte("#!"+tracetest.Tool(t, "sh")+"\necho "+line+"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

func benchmark(t *testing.T, cases string, o options) (string, error) {
	o.cases, o.scale = regexp.MustCompile(cases), 0.002
	var out strings.Builder
	err := run(t.Context(), o, &out)
	return out.String(), err
}

func TestAShortRun(t *testing.T) {
	tracetest.Tool(t, "smpirun")
	tracetest.Tool(t, mpicc)
	t.Setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
	t.Setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
	o := options{keep: t.TempDir(), corpus: tracetest.Shared(t, "corpus")}
	out, err := benchmark(t, "solver-64-torus|MG.S.16|scaling|features-64", o)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"equal simulation times: 2", " 0.113998 ",
		"Geometric mean", "From 1408 to 13056 actions", "check one-sided.trace", "record"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
	if kept, err := os.ReadFile(filepath.Join(o.keep, "solver-64-torus",
		argumentsName)); !strings.HasPrefix(string(kept), "-np 64 ") {
		t.Errorf("kept %q, %v", kept, err)
	}
}

func TestLoopsOfCollectives(t *testing.T) {
	tracetest.Tool(t, "smpirun")
	out, err := benchmark(t, "algorithms-(barrier|reduce_scatter|gather)-default", options{})
	if err != nil || !strings.Contains(out, "equal simulation times: 3\n") {
		t.Errorf("got %v and\n%s", err, out)
	}
}

func TestAWrongTimeFails(t *testing.T) {
	tracetest.Tool(t, "smpirun")
	out, err := benchmark(t, "solver-64-torus", options{rankstep: standIn(t, "Simulation time 1.000000")})
	if err == nil || !strings.Contains(err.Error(), "is 1.000000, but smpirun's") ||
		strings.Contains(out, "Geometric mean") {
		t.Errorf("got %v and\n%s", err, out)
	}
}

func TestOnlyItsOwnFoldersAreReplaced(t *testing.T) {
	o := options{keep: t.TempDir(), alone: true, rankstep: standIn(t, "Simulation time 1.000000")}
	for range 2 {
		if _, err := benchmark(t, "solver-64-torus", o); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Remove(filepath.Join(o.keep, "solver-64-torus", argumentsName)); err != nil {
		t.Fatal(err)
	}
	if _, err := benchmark(t, "solver-64-torus", o); err == nil {
		t.Error("a folder that is not marked as a case was written to")
	}
}

func TestOnlyASwitchExcusesADifference(t *testing.T) {
	for _, test := range []struct {
		solver network.Solver
		time   unit.Seconds
		agrees bool
	}{
		{network.Exact, 2, true},
		{network.Exact, 2.000001, false},
		{network.Incremental, 2.0009, true},
		{network.Incremental, 2.0011, false},
		{network.Incremental, 1.9989, false},
	} {
		err := replayed{solver: test.solver, time: test.time}.agree("smpirun", 2)
		if (err == nil) != test.agrees {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestALargeCaseBesideTheExactSolver(t *testing.T) {
	const script = `Simulation time $(test "$2" = --exact && echo 2.000000 || echo 2.000200 ` + switchNote + ")"
	o := options{rankstep: standIn(t, script), exactLimit: time.Minute}
	out, err := benchmark(t, "large-alltoall-256-torus", o)
	if err != nil || !regexp.MustCompile(`2\.000200 .* incremental .* \+0\.0100%\n`).MatchString(out) {
		t.Errorf("got %v and\n%s", err, out)
	}
	o.exactLimit = time.Nanosecond
	out, err = benchmark(t, "large-alltoall-256-torus", o)
	if err != nil || !strings.Contains(out, " over ") {
		t.Errorf("got %v and\n%s", err, out)
	}
}

func TestSummary(t *testing.T) {
	row := func(name string, wall, user time.Duration) result {
		return result{name: name, theirs: measurement{wall: wall, user: user},
			ours: measurement{wall: time.Second, user: time.Second}}
	}
	got := summary([]result{row("a", 50*time.Second, 9*time.Second), row("b", 2*time.Second, 4*time.Second)})
	for _, want := range []string{"10.0 times faster in wall time, 6.0 in user CPU",
		"2.0 times faster in wall time, on b"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
}
