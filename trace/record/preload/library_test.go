//go:build linux

package preload_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"rankstep/trace/record/journal"
	"rankstep/trace/record/preload"
	"rankstep/trace/tracetest"
)

// A scenario is a way to run testdata/scenarios.c. Each rank starts with MPI_Init and 5,000 sends.
type scenario struct {
	name  string
	ranks int
	// calls is what the last rank's journal holds, as written by describeCalls.
	calls  string
	signal syscall.Signal
	// message is a part of what MPI prints. compare asks for the output and status of a run without the library.
	message string
	compare bool
	check   func(*testing.T, rankJournal)
}

const (
	opening = "Init_thread Send*5000 "
	closing = "Barrier Finalize"
)

var scenarios = []scenario{
	{name: "hang", calls: opening + "Recv:open"},
	{name: "abort", calls: opening + "Abort:open", compare: true},
	{name: "segfault", calls: opening, signal: syscall.SIGSEGV},
	{name: "overflow", calls: opening, signal: syscall.SIGSEGV},
	{name: "kill", calls: opening},
	{name: "rejected", calls: opening + "Ssend:open:ERR_RANK", message: "MPI_Ssend", compare: true},
	{name: "bad-comm", calls: opening + "Alltoallv:open:ERR_COMM", message: "MPI_Alltoallv"},
	{name: "truncated", ranks: 2, calls: opening + "Recv:open:ERR_TRUNCATE"},
	{name: "early", calls: "Barrier:open", compare: true},
	{name: "late", calls: opening + closing + " Barrier:open", compare: true},
	{name: "handled", compare: true, check: func(t *testing.T, j rankJournal) {
		if strings.Count(j.calls, ":ERR_") != 5 || !strings.HasSuffix(j.calls, closing) || j.Rejected != 0 {
			t.Errorf("got %s, and %+v", j.calls, j.Header)
		}
	}},
	{name: "longjmp", calls: opening + "Ssend:ERR_RANK Send*2 " + closing},
	{name: "callback", calls: opening + closing, compare: true},
	{name: "children", calls: opening + closing, compare: true, check: func(t *testing.T, j rankJournal) {
		if !j.Exited || j.Status != 0 {
			t.Errorf("a child's exit was taken for the rank's: %+v", j.Header)
		}
	}},
	{name: "file", calls: opening + "File_open File_write_all File_close " + closing},
	{name: "polls", calls: opening + "Irecv*3000 Test*6000 Testall Wait Send*3000 Waitall " + closing,
		check: failedPolls(20 * 3001)},
	{name: "spin", calls: opening + "Iprobe " + closing, check: func(t *testing.T, j rankJournal) {
		if j.pollFlops >= 100e6 {
			t.Errorf("a gap in spinning counts as computation: %g flops", j.pollFlops)
		}
	}},
	{name: "overlap", calls: opening + "Iprobe " + closing, check: func(t *testing.T, j rankJournal) {
		if j.pollFlops < 19.8e6 {
			t.Errorf("20 ms of work between polls count as %g flops", j.pollFlops)
		}
	}},
	{name: "serialized", calls: opening + strings.Repeat("Iprobe Send*100 ", 3) + closing, check: failedPolls(60000)},
	{name: "threads", check: func(t *testing.T, j rankJournal) {
		failedPolls(80000)(t, j)
		// Each send may start a new period of polling for the three other threads.
		if j.counts["Send"] != 5400 || j.counts["Iprobe"] > 4+3*400 || !j.ThreadsMayOverlap {
			t.Errorf("got %v, and %+v", j.counts, j.Header)
		}
	}},
	{name: "no-space", compare: true, check: func(t *testing.T, j rankJournal) {
		if !errors.Is(j.WriteError, syscall.EFBIG) || j.counts["Send"] < 5000 {
			t.Errorf("got %v, and %+v", j.counts, j.Header)
		}
	}},
}

func failedPolls(want int64) func(*testing.T, rankJournal) {
	return func(t *testing.T, j rankJournal) {
		if j.failedPolls != want {
			t.Errorf("%d polls failed, want %d", j.failedPolls, want)
		}
	}
}

func TestTheLibraryLosesNothing(t *testing.T) {
	for _, name := range []string{"openmpi", "mpich"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := buildScenarios(t, name)
			for _, s := range scenarios {
				t.Run(s.name, func(t *testing.T) { s.test(t, m) })
			}
		})
	}
}

func (s scenario) test(t *testing.T, m scenarioMPI) {
	folder := t.TempDir()
	got := m.run(t, s, folder)
	j := readLastRank(t, folder, max(s.ranks, 1))
	if s.calls != "" && j.calls != strings.TrimSpace(s.calls) || j.Signal != s.signal {
		t.Errorf("got %.500s and signal %d, want %s and %d\n%s", j.calls, j.Signal, s.calls, s.signal, got.stderr)
	}
	// Open MPI's launcher sometimes drops the message of a rank that ends.
	if strings.Contains(got.stderr, "MPI_") && !strings.Contains(got.stderr, s.message) {
		t.Errorf("MPI does not name %s:\n%s", s.message, got.stderr)
	}
	if s.check != nil {
		s.check(t, j)
	}
	if s.compare {
		if want := m.run(t, s, ""); got.stdout != want.stdout || got.status != want.status {
			t.Errorf("got %+v, but without the library %+v", got, want)
		}
	}
}

type scenarioMPI struct{ launcher, library, program string }

// buildScenarios compiles the program, and the library, which must give no warning.
func buildScenarios(t *testing.T, name string) scenarioMPI {
	dir, compiler := t.TempDir(), tracetest.Tool(t, "mpicc."+name)
	m := scenarioMPI{tracetest.Tool(t, "mpirun."+name), filepath.Join(dir, "library.so"), filepath.Join(dir, "program")}
	library := exec.Command(compiler, "-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-fvisibility=hidden",
		"-o", m.library, "-x", "c", "-")
	library.Stdin = strings.NewReader(preload.Source(false))
	program := exec.Command(compiler, "-w", "-pthread", "-o", m.program, "testdata/scenarios.c")
	for _, command := range []*exec.Cmd{library, program} {
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", command, err, output)
		}
	}
	return m
}

type scenarioOutput struct {
	stdout, stderr string
	status         int
}

// run runs a scenario, and records it if there is a folder for the journals.
func (m scenarioMPI) run(t *testing.T, s scenario, folder string) scenarioOutput {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	args := []string{"-np", fmt.Sprint(max(s.ranks, 1)), "env"}
	if folder != "" {
		args = append(args, "LD_PRELOAD="+m.library, "RANKSTEP_JOURNALS="+folder)
	}
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, m.launcher, append(args, m.program, s.name)...)
	command.Dir, command.Stdout, command.Stderr, command.WaitDelay = t.TempDir(), &stdout, &stderr, 5*time.Second
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.Env = append(os.Environ(), "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_odls_base_sigkill_timeout=0", "OMPI_MCA_pml=ob1")
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	if s.name == "hang" {
		killOnceBlocked(ctx, folder)
	}
	_ = command.Wait() // the status tells
	return scenarioOutput{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func killOnceBlocked(ctx context.Context, folder string) {
	const records = 2*5001 + 1
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		paths, _ := filepath.Glob(filepath.Join(folder, "*"))
		for _, path := range paths {
			if h, err := journal.ReadHeader(path); err == nil && h.Records == records && h.Inside == 1 {
				time.Sleep(50 * time.Millisecond) // in which the call's record is completed
				_ = syscall.Kill(h.PID, syscall.SIGKILL)
				return
			}
		}
	}
}

type rankJournal struct {
	journal.Header
	calls       string
	counts      map[string]int
	failedPolls int64
	pollFlops   float64
}

func readLastRank(t *testing.T, folder string, ranks int) rankJournal {
	paths, _ := filepath.Glob(filepath.Join(folder, "*"))
	i := slices.IndexFunc(paths, func(path string) bool {
		h, err := journal.ReadHeader(path)
		return err == nil && h.Rank == ranks-1
	})
	if len(paths) != ranks || i < 0 {
		t.Fatalf("the journals of %d ranks are %v", ranks, paths)
	}
	r, err := journal.Open(paths[i])
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	j := rankJournal{Header: r.Header, counts: map[string]int{}}
	var words []string
	for c, err := r.Next(); err != io.EOF; c, err = r.Next() {
		if err != nil {
			t.Fatal(err)
		}
		j.counts[c.Function.Name]++
		if c.FailedPolls > 0 {
			j.failedPolls += c.FailedPolls
			j.pollFlops += c.Flops
		}
		words = append(words, describeCall(c, r.Constants))
	}
	j.calls = describeCalls(words)
	return j
}

func describeCall(c *journal.Call, constants map[string]int64) string {
	word := c.Function.Name
	if !c.Returned {
		word += ":open"
	}
	for name, value := range constants {
		if c.Error != 0 && value == c.Error && strings.HasPrefix(name, "ERR_") {
			word += ":" + name
		}
	}
	return word
}

// describeCalls joins the words, with a count for those that repeat.
func describeCalls(words []string) string {
	var runs []string
	for len(words) > 0 {
		n := 1
		for n < len(words) && words[n] == words[0] {
			n++
		}
		runs = append(runs, strings.TrimSuffix(fmt.Sprintf("%s*%d", words[0], n), "*1"))
		words = words[n:]
	}
	return strings.Join(runs, " ")
}
