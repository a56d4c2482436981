package launch_test

import (
	"os"
	"strings"
	"testing"

	"rankstep/trace/record/launch"
	"rankstep/trace/record/toolchain"
	"rankstep/trace/tracetest"
)

func writeScript(t *testing.T, path, text string) {
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+text+"\n"), 0o700))
}

// buildPrograms fills the folder with programs of each kind, and stand-ins for launchers.
func buildPrograms(t *testing.T) {
	enterFolder(t)
	must(t, os.Mkdir("sub", 0o700))
	must(t, os.WriteFile("main.c", []byte("int run(); int main() { return run(); }"), 0o600))
	must(t, os.WriteFile("static.c", []byte("int PMPI_Init() { return 0; } int main() { return 0; }"), 0o600))
	run(t, "mpicc.openmpi", "-o", "ompi", "app.c")
	run(t, "mpicc.mpich", "-o", "sub/ch", "app.c")
	run(t, "smpicc", "-o", "sim", "app.c")
	run(t, "mpicc.mpich", "-shared", "-fPIC", "-Dmain=run", "-o", "libsolver.so", "app.c")
	run(t, "cc", "-o", "indirect", "main.c", "./libsolver.so")
	run(t, "cc", "-o", "static", "static.c")
	writeScript(t, "srun", "")
	writeScript(t, "job.sh", "")
	writeScript(t, "node", "")
	writeScript(t, "mpiexec", "echo 'mpiexec (Open MPI) 5.0.3'")
	must(t, os.Symlink(tracetest.Tool(t, "mpirun.mpich"), "start"))
}

func TestParse(t *testing.T) {
	buildPrograms(t)
	for _, e := range []struct {
		line, program string
		mpi           toolchain.MPI
	}{
		{"mpirun.openmpi -np 2 ./ompi", "ompi", toolchain.OpenMPI},
		{"mpiexec.openmpi --oversubscribe ompi : ./ompi", "ompi", toolchain.OpenMPI},
		{"./mpiexec --map-by node -n 2 ./job.sh", "job", toolchain.OpenMPI},
		{"mpirun.openmpi -np 2 sh -e job.sh", "job", toolchain.OpenMPI},
		{"mpirun.openmpi --mca plm_rsh_agent ./ssh --oversubscribe job.sh", "job", toolchain.OpenMPI},
		{"env A=1 nice -n 1 mpiexec.hydra -wdir sub -n 2 ./ch", "ch", toolchain.MPICH},
		{"./start -launcher-exec ./ssh -n 2 nice sub/ch", "ch", toolchain.MPICH},
		{"./srun -n2 ./indirect", "indirect", toolchain.MPICH},
		{"./srun --chdir=sub ./ch", "ch", toolchain.MPICH},
		{"env PATH=.:/usr/bin srun -n 2 ompi", "ompi", toolchain.OpenMPI},
		{"./ompi mpirun.mpich", "ompi", toolchain.OpenMPI},
		{"smpirun -np 2 -platform p.xml ./sim", "sim", toolchain.SimGrid},
	} {
		line, err := launch.Parse(strings.Fields(e.line))
		if err != nil {
			t.Errorf("%s: %v", e.line, err)
			continue
		}
		compiler, err := line.Compiler("")
		if err != nil || line.Program != e.program || line.MPI != e.mpi || compiler.Library.MPI != e.mpi {
			t.Errorf("%s: %s of %s, compiler %s, error %v; want %s of %s",
				e.line, line.Program, line.MPI, compiler.Path, err, e.program, e.mpi)
		}
	}
}

func TestRefusals(t *testing.T) {
	buildPrograms(t)
	writeScript(t, "static-mpicc", "echo gcc -L/nowhere -lmpistatic")
	writeScript(t, "broken-mpicc", "echo gcc-99: not found; exit 127")
	for _, e := range []struct{ line, compiler, want string }{
		{"", "", "no command"},
		{"mpirun.none ./ompi", "", "cannot run mpirun.none"},
		{"env mpirun.none ./ompi", "", "cannot run mpirun.none"},
		{"./job.sh", "", "found no launcher"},
		{"./sim", "", "run it with smpirun"},
		{"mpirun.mpich ./static", "", "statically"},
		{"mpirun.mpich ./ompi", "", "is the launcher of MPICH"},
		{"smpirun ./ompi", "", "is the launcher of SimGrid"},
		{"mpirun.mpich sub/ch : ./ompi", "", "ompi for Open MPI"},
		{"./srun ./job.sh", "", "name its C compiler with --mpicc"},
		{"env PATH=/nowhere ./mpiexec ./job.sh", "", "found no C compiler for Open MPI"},
		{"./ompi", "mpicc.mpich", "ompi is built for Open MPI"},
		{"mpirun.openmpi ./job.sh", "mpicc.mpich", "is the launcher of Open MPI"},
		{"./ompi", "./none", "no MPI compiler"},
		{"./ompi", "./static-mpicc", "no shared MPI library"},
		{"./ompi", "./broken-mpicc", "gcc-99: not found"},
	} {
		line, err := launch.Parse(strings.Fields(e.line))
		if err == nil {
			_, err = line.Compiler(e.compiler)
		}
		if err == nil || !strings.Contains(err.Error(), e.want) {
			t.Errorf("%q with compiler %q: error %v, want one with %q", e.line, e.compiler, err, e.want)
		}
	}
}

func TestSlurmExportsTheRecorder(t *testing.T) {
	enterFolder(t)
	t.Setenv("LD_PRELOAD", "libm.so.6")
	writeScript(t, "srun", "")
	writeScript(t, "job.sh", "")
	const names = "LD_PRELOAD,RANKSTEP_JOURNALS"
	for given, want := range map[string]string{
		"./srun --export=ALL ./job.sh":          "./srun --export=ALL ./job.sh",
		"./srun --export=NONE ./job.sh":         "./srun --export=" + names + " ./job.sh",
		"./srun --export A ./job.sh --export=B": "./srun --export A," + names + " ./job.sh --export=B",
	} {
		line, err := launch.Parse(strings.Fields(given))
		must(t, err)
		cmd := line.Command("/r.so", "/journals")
		if got := strings.Join(cmd.Args, " "); got != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
		env := strings.Join(cmd.Environ(), "\n")
		if !strings.Contains(env, "\nLD_PRELOAD=libm.so.6:/r.so\nRANKSTEP_JOURNALS=/journals") {
			t.Errorf("%s: the recorder is not in the environment", given)
		}
	}
}
