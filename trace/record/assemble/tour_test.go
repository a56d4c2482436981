//go:build linux

package assemble_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"rankstep/trace/record/assemble"
	"rankstep/trace/record/preload"
	"rankstep/trace/record/toolchain"
	"rankstep/trace/tracetest"
)

// record runs a program of testdata, and returns the folder of its journals.
func record(t *testing.T, mpi, name string) (folder string) {
	compiler, err := toolchain.OpenCompiler(tracetest.Tool(t, "mpicc."+mpi))
	if err != nil {
		t.Fatal(err)
	}
	library, err := preload.Build(t.Context(), compiler, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	folder, program := t.TempDir(), filepath.Join(t.TempDir(), name)
	run := exec.CommandContext(ctx, tracetest.Tool(t, "mpirun."+mpi), "-np", "2",
		"env", "LD_PRELOAD="+library, "RANKSTEP_JOURNALS="+folder, program)
	run.Cancel = func() error { return run.Process.Signal(syscall.SIGTERM) }
	run.Env = append(os.Environ(), "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_rmaps_base_oversubscribe=1")
	compile := exec.Command(compiler.Path, "-g", "-o", program, "testdata/"+name+".c")
	for _, command := range []*exec.Cmd{compile, run} {
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", command, err, output)
		}
	}
	return folder
}

const tourLines = `type column vector(3,2,4,int)
type struct1 struct([1,1],[0,8],[double,char])
type subarray1 subarray([4,4],[2,3],[1,0],c,int)
comm split1 1,0
0 sendRecv 1 1 6 any column int stag=1 rtag=any comm=split1 => from=1 tag=1
0 mrecv 1 int msg=m1
0 iprobe any 1 => from=1
0 waitall req=r2,r3
0 waitAny req=r1,null,null => req=r1
0 wait req=r1 => cancelled
0 start req=r1,r2
0 neighbor_allgather 1 1 int int sources=null,1 dests=null,1 comm=dup1
0 bcast 1 0 int comm=inter1
1 bcast 1 root int comm=inter1
1 Put 0 0 2 int tdisp=0 tcount=2 ttype=int comm=win1 win=win1`

func TestARealRunBecomesItsLines(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for _, mpi := range []string{"openmpi", "mpich"} {
		t.Run(mpi, func(t *testing.T) {
			t.Parallel()
			text, summary := assembled(t, record(t, mpi, "tour"), assemble.Options{})
			for line := range strings.SplitSeq(tourLines, "\n") {
				if !strings.Contains(text, "\n"+line+"\n") {
					t.Errorf("the trace lacks %q", line)
				}
			}
			if t.Failed() || summary.MissingLines || strings.Contains(text, "unsupported") {
				t.Errorf("got %+v and\n%s", summary, text)
			}
			checkModified(t, mpi)
		})
	}
}

// checkModified records testdata/modified.c, whose comments say which waits must find a change.
func checkModified(t *testing.T, mpi string) {
	text, _ := assembled(t, record(t, mpi, "modified"), assemble.Options{})
	var got []bool
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "0 wait ") {
			got = append(got, strings.Contains(line, "modified="))
		}
	}
	if want := []bool{false, true, true, false, true, false}; !slices.Equal(got, want) {
		t.Errorf("the waits found changes %v, want %v:\n%s", got, want, text)
	}
}
