package main

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rankstep/trace/tracetest"
)

// A simulation is a folder with a program that is built for smpirun.
type simulation struct {
	folder, platform string
	options          []string // of smpirun
}

func newSimulation(t *testing.T, source string, flags ...string) simulation {
	t.Helper()
	platform, _ := filepath.Abs("testdata/simulated/cluster.xml")
	s := simulation{folder: t.TempDir(), platform: platform}
	args := append([]string{"-g", "-o", filepath.Join(s.folder, "app"), source, "-lm"}, flags...)
	if output, err := exec.Command(tracetest.Tool(t, "smpicc"), args...).CombinedOutput(); err != nil {
		t.Fatalf("smpicc: %v\n%s", err, output)
	}
	return s
}

// record returns all that the run and rankstep print, and the trace.
func (s simulation) record(t *testing.T, ranks int, args ...string) (output, trace string) {
	t.Helper()
	cmd := exec.Command("rankstep", slices.Concat([]string{
		"record", "--timeout", "30s", "--", "smpirun", "-np", strconv.Itoa(ranks), "-platform", s.platform,
		"--cfg=smpi/host-speed:1Gf", "--cfg=smpi/display-timing:yes", "--log=smpi_utils.fmt:live=%.9r%n",
	}, s.options, []string{"./app"}, args)...)
	cmd.Dir = s.folder
	printed, _ := cmd.CombinedOutput() // the status is the verdict
	written, err := os.ReadFile(filepath.Join(s.folder, "app.trace"))
	if err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	return string(printed), string(written)
}

// checkClock compares the end of the replay with that of the run which printed output.
func (s simulation) checkClock(t *testing.T, output string, settings ...string) {
	t.Helper()
	live := printedNumber(t, output, "live")
	var replay struct{ Time float64 }
	trace := filepath.Join(s.folder, "app.trace")
	args := append([]string{"run", "--json", "--platform", s.platform, trace}, settings...)
	text, err := exec.Command("rankstep", args...).Output()
	if err != nil || json.Unmarshal(text, &replay) != nil {
		t.Fatalf("run: %v\n%s", err, text)
	}
	if math.Abs(replay.Time-live) > 1e-6 {
		t.Errorf("the replay ends at %.9f, and the run at %.9f", replay.Time, live)
	}
}

func printedNumber(t *testing.T, output, name string) float64 {
	t.Helper()
	match := regexp.MustCompile(name + `=([\d.]+)`).FindStringSubmatch(output)
	if match == nil {
		t.Fatalf("no %s= in:\n%s", name, output)
	}
	number, _ := strconv.ParseFloat(match[1], 64)
	return number
}

// Without a flag, halo.c is left out: SimGrid 3.32 itself crashes in its MPI_Waitany on requests with MPI_PROC_NULL.
func TestReplayEndsWithTheSimulatedRun(t *testing.T) {
	ranks := map[string]int{
		"correct/overlap.c": 4, "correct/persistent.c": 4, "correct/workers.c": 5, "correct/matvec.c": 9,
		"correct/summa.c": 16, "correct/halo.c -DALL": 9, "correct/halo.c -DSOME": 9,
		"correct/halo.c -DSENDRECV": 9,
	}
	programs := tracetest.Shared(t, "cases", "programs")
	faulty, _ := filepath.Glob(filepath.Join(programs, "faulty", "*.c"))
	for _, path := range faulty {
		ranks["faulty/"+filepath.Base(path)+" -DFIX=1"] = 4
	}
	for program, n := range ranks {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			words := strings.Fields(program)
			s := newSimulation(t, filepath.Join(programs, words[0]), words[1:]...)
			output, _ := s.record(t, n)
			s.checkClock(t, output)
		})
	}
}

func TestSimulatedTimeThatTheProgramAdds(t *testing.T) {
	s := newSimulation(t, "testdata/simulated/time.c")
	output, _ := s.record(t, 3)
	s.checkClock(t, output)
	if !strings.Contains(output, "clean") || !strings.Contains(output, "--platform=") {
		t.Errorf("want a clean report that names the platform:\n%s", output)
	}
	// A million dependent additions take more than 0.1 ms on any processor.
	if timer := printedNumber(t, output, "timer"); timer < 1e-4 {
		t.Errorf("the program's timer shows %g s for its loop", timer)
	}

	output, _ = s.record(t, 3, "--cfg=smpi/simulate-computation:no")
	s.checkClock(t, output)
	if timer := printedNumber(t, output, "timer"); timer != 1e-8 {
		t.Errorf("without computation the timer shows %g s, want only the cost of MPI_Wtime", timer)
	}
}

// The polls of a loop take the run's time on its own platform, and that of a wait on a faster one.
func TestPollsFollowThePlatform(t *testing.T) {
	s := newSimulation(t, "testdata/simulated/polls.c")
	s.options = []string{"--cfg=smpi/simulate-computation:no"}
	slow, fast := s.platform, filepath.Join(s.folder, "fast.xml")
	text, err := os.ReadFile(slow)
	if err == nil {
		err = os.WriteFile(fast, regexp.MustCompile(`bw="\w+"`).ReplaceAll(text, []byte(`bw="10GBps"`)), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	s.platform = fast
	onFast, _ := s.record(t, 2, "wait")
	s.platform = slow
	onSlow, _ := s.record(t, 2)
	s.checkClock(t, onSlow)
	s.platform = fast
	s.checkClock(t, onFast)
}

func TestWaitForSeveralCollectivesPaysAllTheirOverheads(t *testing.T) {
	const overhead = "--cfg=smpi/or:0:1e-4:0"
	s := newSimulation(t, "testdata/simulated/overheads.c")
	s.options = []string{overhead, "--cfg=smpi/simulate-computation:no"}
	for seed := range 8 {
		output, _ := s.record(t, 4, strconv.Itoa(seed))
		s.checkClock(t, output, overhead)
	}
}

func TestOverheadsOfPersistentSends(t *testing.T) {
	overheads := []string{"--cfg=smpi/os:0:1e-3:0", "--cfg=smpi/ois:0:3e-3:0"}
	s := newSimulation(t, "testdata/simulated/persistent.c")
	s.options = append(overheads, "--cfg=smpi/simulate-computation:no")
	for _, args := range []string{"10", "100000", "10 synchronous", "100000 synchronous"} {
		output, _ := s.record(t, 2, strings.Fields(args)...)
		s.checkClock(t, output, overheads...)
	}
}

func TestRequestThatSimGridOverlooksIsNoLeak(t *testing.T) {
	s := newSimulation(t, "testdata/simulated/testany.c")
	output, _ := s.record(t, 2)
	s.checkClock(t, output)
	if !strings.Contains(output, "clean: ") {
		t.Errorf("want no finding about a send:\n%s", output)
	}
	output, _ = s.record(t, 2, "collective")
	if !strings.Contains(output, "inconclusive: 1 unsure finding;") || !strings.Contains(output, "MPI_Testany") {
		t.Errorf("want only a doubt about MPI_Testany:\n%s", output)
	}
}

func TestHowASimulatedRankEnds(t *testing.T) {
	s := newSimulation(t, "testdata/simulated/ending.c")
	for how, want := range map[string]string{
		"crash":  `1 end signal=11`,
		"reject": `1 send null .*raw=9.* error=rank`,
		"exit":   `1 end status=3`,
		"abort":  `1 abort 5`,
		"hang":   `1 recv 0 .*=> stuck`,
	} {
		output, trace := s.record(t, 2, how)
		if !regexp.MustCompile(`(?m)^`+want).MatchString(trace) || strings.Contains(trace, "0 end signal") {
			t.Errorf("%s: want %q, and no signal for rank 0, in:\n%s", how, want, trace)
		}
		if !strings.Contains(output, "fault") || !strings.Contains(output, "ending.c:") {
			t.Errorf("%s: want a fault with its source line:\n%s", how, output)
		}
	}
}

// SMP_binomial reaches into the next host unless each has a power of two of the ranks.
func TestHangThatSimGridCausesIsNamed(t *testing.T) {
	s := newSimulation(t, "testdata/simulated/bcast.c")
	s.options = []string{"-hostfile", "hosts", "--cfg=smpi/coll-selector:mpich"}
	for perHost, hangs := range map[int]bool{3: true, 4: false} {
		hosts := strings.Repeat("node-0\n", perHost) + strings.Repeat("node-1\n", perHost)
		if err := os.WriteFile(filepath.Join(s.folder, "hosts"), []byte(hosts), 0o666); err != nil {
			t.Fatal(err)
		}
		output, _ := s.record(t, 2*perHost)
		if strings.Contains(output, "SMP_binomial sends stray") != hangs || strings.Contains(output, "clean: ") == hangs {
			t.Errorf("with %d ranks on a host:\n%s", perHost, output)
		}
	}
}

func TestCrashThatSimGridCausesIsNamed(t *testing.T) {
	output, trace := newSimulation(t, "testdata/simulated/nullpeer.c").record(t, 1)
	if strings.Contains(trace, "req=null") || !strings.Contains(output, "lose a persistent request") ||
		!strings.Contains(output, "inconclusive: ") {
		t.Errorf("the program is blamed:\n%s\n%s", output, trace)
	}
}

func TestOwnCrashIsNotPutOnSimGrid(t *testing.T) {
	output, _ := newSimulation(t, "testdata/simulated/nullpeer.c", "-DCRASH").record(t, 1)
	if !strings.Contains(output, "SIGSEGV") || strings.Contains(output, "inconclusive: ") {
		t.Errorf("want the program's own crash:\n%s", output)
	}
}
