package launch_test

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"rankstep/trace/record/launch"
	"rankstep/trace/record/preload"
	"rankstep/trace/tracetest"
)

// cache is shared by the tests, so that each MPI's recorder is compiled once.
var cache string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "rankstep-cache-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	cache = folder
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, tool string, args ...string) {
	t.Helper()
	if output, err := exec.Command(tracetest.Tool(t, tool), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, output)
	}
}

// enterFolder moves to a new folder with a copy of testdata, in which MPI may run, on the loopback only.
func enterFolder(t *testing.T) {
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS("testdata")))
	t.Chdir(folder)
	for name, value := range map[string]string{
		"XDG_CACHE_HOME": cache, "LD_PRELOAD": "",
		"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
		"OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_plm_rsh_agent": filepath.Join(folder, "ssh"),
		"OMPI_MCA_oob_tcp_if_include": "lo", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader",
		"HYDRA_LAUNCHER": "ssh", "HYDRA_LAUNCHER_EXEC": filepath.Join(folder, "ssh"),
	} {
		t.Setenv(name, value)
	}
}

// record runs a line with the recorder, and returns its output and the number of journals.
func record(t *testing.T, argv []string, input string) (output string, journals int) {
	t.Helper()
	line, err := launch.Parse(argv)
	must(t, err)
	compiler, err := line.Compiler("")
	must(t, err)
	library, err := preload.Build(t.Context(), compiler, io.Discard)
	must(t, err)
	folder, err := os.MkdirTemp(".", "odd:; $name's ")
	must(t, err)
	var stdout, stderr bytes.Buffer
	cmd := line.Command(library, folder)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	must(t, cmd.Start())
	defer time.AfterFunc(30*time.Second, func() { cmd.Process.Signal(syscall.SIGTERM) }).Stop()
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%q: %v\n%s%s", cmd.Args, err, &stdout, &stderr)
	}
	entries, err := os.ReadDir(folder)
	must(t, err)
	return strings.ReplaceAll(stdout.String(), library, "RECORDER"), len(entries)
}

func TestRanksOnOtherHostsAreRecorded(t *testing.T) {
	const alone, both = "RECORDER\n", "libm.so.6:RECORDER\n"
	const openMPI, hydra = "mpirun.openmpi -H 127.0.0.2:2 ", "mpirun.mpich -localhost 127.0.0.1 -hosts 127.0.0.2 "
	type example struct{ line, preload string }
	for suffix, examples := range map[string][]example{
		"openmpi": {
			{openMPI + "-np 2 app", alone},
			{openMPI + "-x HOME -np 1 ./app : -H 127.0.0.2:2 -np 1 ./app", alone},
			{"env LD_PRELOAD=libm.so.6 " + openMPI + "-x LD_PRELOAD -np 2 ./app", both},
			{openMPI + "--mca mca_base_env_list A=1;LD_PRELOAD=libm.so.6 -np 2 ./app", both},
			{"env OMPI_MCA_mca_base_env_list=A=1 " + openMPI + "-np 2 ./app", alone},
			{openMPI + "--app programs", alone},
			{"env OMPI_MCA_mca_base_param_files=parameters " + openMPI + "-np 2 ./app", both},
		},
		"mpich": {
			{hydra + "-genvlist HOME -np 1 ./app : -np 1 -envnone ./app", alone},
			{hydra + "-genvnone -np 2 -env LD_PRELOAD libm.so.6 ./app", both},
			{hydra + "-genv LD_PRELOAD=libm.so.6 -np 2 ./app", both},
			{hydra + "-np 2 env LD_PRELOAD=libm.so.6 ./app", both},
			{hydra + "-configfile programs", alone},
		},
	} {
		t.Run(suffix, func(t *testing.T) {
			tracetest.Tool(t, "mpirun."+suffix)
			enterFolder(t)
			run(t, "mpicc."+suffix, "-o", "app", "app.c")
			part := "-np 1 ./app\n"
			if suffix == "openmpi" {
				part = "-H 127.0.0.2:2 -x HOME " + part
			}
			must(t, os.WriteFile("programs", []byte(part+part), 0o600))
			for _, e := range examples {
				output, journals := record(t, strings.Fields(e.line), "")
				if output != e.preload || journals != 2 {
					t.Errorf("%s: %d journals and LD_PRELOAD %q, want 2 and %q", e.line, journals, output, e.preload)
				}
				if os.Remove("ssh-was-used") != nil {
					t.Errorf("%s: no rank was started through ssh", e.line)
				}
			}
		})
	}
}

func TestArgumentsAndInputAreUntouched(t *testing.T) {
	enterFolder(t)
	run(t, "mpicc.mpich", "-o", "my app", "app.c")
	args := []string{"./my app", "read", "a  b", "$HOME;*", "", "-env", "LD_PRELOAD=x", "mpirun"}
	const want = "RECORDER\n[read][a  b][$HOME;*][][-env][LD_PRELOAD=x][mpirun]input\n"
	for _, before := range []string{"", "env -i", "nice mpirun.mpich -np 1"} {
		output, journals := record(t, append(strings.Fields(before), args...), "input\n")
		if output != want || journals != 1 {
			t.Errorf("after %q: %d journals and output %q, want 1 and %q", before, journals, output, want)
		}
	}
}

func TestPython(t *testing.T) {
	const python = "/usr/bin/python3"
	tracetest.Tool(t, "mpirun.openmpi")
	if exec.Command(python, "-c", "import mpi4py").Run() != nil {
		t.Skip("no mpi4py")
	}
	enterFolder(t)
	must(t, os.WriteFile("ring.py", []byte("from mpi4py import MPI\n"), 0o600))
	argv := []string{"mpirun.openmpi", "-np", "2", python, "-u", "-m", "mpi4py", "ring.py"}
	line, err := launch.Parse(argv)
	must(t, err)
	if _, journals := record(t, argv, ""); journals != 2 || line.Program != "ring" {
		t.Errorf("%d journals of %q, want 2 of ring", journals, line.Program)
	}
}

func TestProgramWithAddressSanitizer(t *testing.T) {
	enterFolder(t)
	t.Setenv("ASAN_OPTIONS", "detect_leaks=0")
	run(t, "mpicc.mpich", "-fsanitize=address", "-o", "app", "app.c")
	if _, journals := record(t, []string{"./app"}, ""); journals != 1 {
		t.Errorf("%d journals, want 1", journals)
	}
}
