package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rankstep/trace/tracetest"
)

// python is the interpreter for which Debian builds mpi4py, with Open MPI.
const python = "/usr/bin/python3"

// TestLanguages records programs that are correct, and that make one mistake when they get an argument.
func TestLanguages(t *testing.T) {
	for _, test := range []struct{ mpis, compiler, file, flags string }{
		{"openmpi mpich", "mpicc", "pair.c", "-O0"},
		{"openmpi mpich", "mpicc", "pair.c", "-O2"},
		{"openmpi mpich", "mpicxx", "pair.cc", "-O2"},
		{"openmpi mpich", "mpicxx", "bindings.cc", "-O0"},
		{"mpich", "mpicxx", "bindings.cc", "-O2"},
		{"openmpi mpich", "mpif90", "pair.F90", "-DMPIF_H"},
		{"openmpi mpich", "mpif90", "pair.F90", "-O2"},
		{"openmpi mpich", "mpif90", "pair.F90", "-DMPI_F08"},
		{"mpich", "mpif90", "pair.F90", "-DMPI_F08 -DLARGE_COUNTS"},
	} {
		for mpi := range strings.FieldsSeq(test.mpis) {
			t.Run(mpi+"/"+test.file+" "+test.flags, func(t *testing.T) {
				t.Parallel()
				folder := folderWith(t, test.file)
				compiler := tracetest.Tool(t, test.compiler+"."+mpi)
				runIn(t, folder, 0, compiler, append(strings.Fields(test.flags), "-g", test.file, "-o", "app")...)
				wantCleanAndFaulty(t, folder, test.file, mpi, "./app")
			})
		}
	}
}

func TestPython(t *testing.T) {
	t.Parallel()
	if exec.Command(tracetest.Tool(t, python), "-c", "import mpi4py").Run() != nil {
		tracetest.Tool(t, "python3-mpi4py") // no such program: this skips, or fails in CI
	}
	wantCleanAndFaulty(t, folderWith(t, "pair.py"), "pair.py", "openmpi", python, "pair.py")
}

func TestRecordingWithoutDebugInformation(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "pair.c")
	runIn(t, folder, 0, tracetest.Tool(t, "mpicc.mpich"), "pair.c", "-o", "app")
	wantText(t, recordIn(t, folder, 1, "mpich", "./app", "fault"), "(receive", " -g")
}

func TestCrashIsReportedAtItsLine(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "crash.c")
	runIn(t, folder, 0, tracetest.Tool(t, "mpicc.mpich"), "-g", "crash.c", "-o", "app")
	for _, how := range []string{"STORE", "LIBRARY", "ASSERTION"} {
		place := placesOf(t, filepath.Join(folder, "crash.c"), "dies by "+how)[0]
		wantText(t, recordIn(t, folder, 1, "mpich", "./app", how), "\n"+place+": error: rank 1 is killed by signal",
			"dies by "+how, "1 end signal=")
	}
}

func wantCleanAndFaulty(t *testing.T, folder, file, mpi string, program ...string) {
	report := recordIn(t, folder, 0, mpi, program...)
	wantText(t, report, "clean: no findings")
	if strings.Contains(report, " -g") {
		t.Errorf("source lines are said to be missing:\n%s", report)
	}

	place := placesOf(t, filepath.Join(folder, file), "FAULT")[0]
	wantText(t, recordIn(t, folder, 1, mpi, append(program, "fault")...), "type-mismatch", "\n"+place+": ")
}

// folderWith returns a new folder with a copy of a program.
func folderWith(t *testing.T, file string) string {
	folder := t.TempDir()
	text, err := os.ReadFile(filepath.Join("testdata", "languages", file))
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, file), text, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func recordIn(t *testing.T, folder string, status int, mpi string, program ...string) string {
	t.Helper()
	args := []string{"record", "-o", "app.trace", "--timeout", "1m", "--", tracetest.Tool(t, "mpirun."+mpi), "-np", "2"}
	return runIn(t, folder, status, "rankstep", append(args, program...)...)
}

// runIn runs a program that must exit with a status, and returns all that it printed.
func runIn(t *testing.T, folder string, status int, program string, args ...string) string {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir = folder
	command.Env = append(command.Environ(), openMPISettings...)
	output, err := command.CombinedOutput()
	if got, err := statusOf(err); err != nil || got != status {
		t.Fatalf("%v exits with %d (%v), want %d:\n%s", command, got, err, status, output)
	}
	return string(output)
}

func wantText(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("%q is missing from:\n%s", part, output)
		}
	}
}
