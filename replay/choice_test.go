package replay_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

// exchange is what SimGrid records of testdata/exchange.c on four ranks. In the lines of a turn,
// which semicolons separate, L and R stand for the neighbours.
func exchange(turn string) string {
	var lines []string
	for rank := range 4 {
		neighbours := strings.NewReplacer("L", fmt.Sprint((rank+3)%4), "R", fmt.Sprint((rank+1)%4))
		for _, line := range slices.Repeat(strings.Split(neighbours.Replace(turn), ";"), 20) {
			lines = append(lines, fmt.Sprintf("%d location exchange.c 1;%[1]d %s", rank, line))
		}
	}
	return strings.Join(lines, ";")
}

// The time is that of the live runs, under SimGrid 3.32.
func TestUnnamedWaitsInventNoOverlap(t *testing.T) {
	const receives, sends = "irecv L 0 8000 0;irecv R 1 8000 0;", "isend R 0 8000 0;isend L 1 8000 0;"
	for _, posts := range []string{receives + sends, sends + receives} {
		for _, waits := range []string{
			"waitall 2;sleep 0.002;waitall 2", "waitAny 2;waitAny 2;sleep 0.002;waitall 2", "waitall 6;sleep 0.002;waitall 6",
		} {
			e := newEngine(t, exchange(posts+waits), nil)
			wantSimulationTime(t, e.Trace(), e.Config(), "0.077799")
		}
	}
}

func TestUnnamedWaitsGiveTheLiveTime(t *testing.T) {
	smpicc, smpirun, dir := tracetest.Tool(t, "smpicc"), tracetest.Tool(t, "smpirun"), t.TempDir()
	program, cluster := filepath.Join(dir, "exchange"), filepath.Join(dir, "cluster.xml")
	if out, err := exec.Command(smpicc, "testdata/exchange.c", "-o", program).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	const builtIn = `<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
<cluster id="c" prefix="n" suffix="" radical="0-3" speed="1Gf" bw="125MBps" lat="50us"/></platform>`
	if err := os.WriteFile(cluster, []byte(builtIn), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, arguments := range []string{
		"receives all 8000", "sends all 8000", "receives any 8000", "sends any 9000", "receives nulls 9000",
	} {
		t.Run(arguments, func(t *testing.T) {
			run := exec.Command(smpirun, append([]string{
				"-np", "4", "-platform", cluster, "-trace-ti", "--cfg=tracing/filename:t.txt", "--cfg=tracing/smpi/sleeping:yes",
				"--cfg=smpi/simulate-computation:no", "--cfg=smpi/display-timing:yes", program,
			}, strings.Fields(arguments)...)...)
			run.Dir = t.TempDir()
			out, err := run.CombinedOutput()
			live := regexp.MustCompile(`\[([0-9.]+)\].*Simulated time`).FindSubmatch(out)
			if err != nil || live == nil {
				t.Fatalf("%v\n%s", err, out)
			}
			tr, err := tracefile.Load([]string{filepath.Join(run.Dir, "t.txt")}, tracefile.Options{})
			if err != nil {
				t.Fatal(err)
			}
			wantSimulationTime(t, tr, replay.DefaultConfig(tr.Ranks()), string(live[1]))
		})
	}
}

func TestChoiceOfRequests(t *testing.T) {
	const late = ";1 irecv 0 0 0 6; 1 sleep 2; 1 send 0 0 1000 6; 2 sleep 1; 2 send 0 0 1000 6"
	const posts = "0 isend 1 0 0 6; 0 irecv 1 0 1000 6; 0 irecv 2 0 1000 6;"
	for _, c := range []struct {
		name, lines string
		want        float64
	}{
		{"a waitall takes the oldest receive", posts + "0 waitall 1; 0 sleep 5; 0 waitall 2" + late, 7 + small},
		{"a waitAny takes the first receive to finish", posts + "0 waitAny 2; 0 sleep 5; 0 waitall 2" + late, 6 + small},
		{"an array with room for all holds the send too", posts + "0 waitAny 3; 0 sleep 5; 0 waitall 2" + late, 5},
		{"a loop of waitAny keeps to its array",
			posts + "0 waitAny 2; 0 waitAny 2; 0 sleep 5; 0 waitall 1" + late, 7 + small},
		{"a choice that would hang gives way, at no cost",
			"0 irecv 1 0 0 6; 0 isend 1 0 0 6; 0 waitall 1; 0 sleep 1; 0 send 1 1 0 6; 0 waitall 1;" +
				"1 sleep 1; 1 recv 0 0 0 6; 1 recv 0 1 0 6; 1 send 0 0 0 6", 1 + 3*empty},
	} {
		e := newEngine(t, c.lines, nil)
		if failure := e.Run(context.Background()); failure != nil || math.Abs(float64(e.Now())-c.want) > 1e-9 {
			t.Errorf("%s: ends at %v with failure %v, want %v", c.name, e.Now(), failure, c.want)
		}
	}
}

func TestARecordingThatEndsInAWaitallHangsThere(t *testing.T) {
	e := newEngine(t, "0 location m.c 1; 0 irecv 1 0 0 6; 0 isend 1 0 0 6; 0 waitall 1; 1 recv 0 0 0 6", nil)
	e.Run(context.Background())
	if state := e.Rank(0); state.Activity != replay.Waits || state.Closing {
		t.Errorf("rank 0 has left its waitall: %+v", state)
	}
}

func TestNoPreferenceDecidesWhetherAReplayEnds(t *testing.T) {
	random, ended := rand.New(rand.NewPCG(1, 2)), 0
	const tries = 500
	for range tries {
		var lines []string
		for rank := range 2 {
			var own []string
			for tag := range 3 {
				own = append(own,
					fmt.Sprintf("%d isend %d %d %d 6", rank, 1-rank, tag, random.IntN(2)*100000),
					fmt.Sprintf("%d irecv %d %d 100000 6", rank, 1-rank, tag),
					fmt.Sprintf("%d %s %d", rank, []string{"waitall", "waitAny"}[random.IntN(2)], 1+random.IntN(2)))
			}
			random.Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
			lines = append(lines, own...)
		}
		ends := func(p replay.Preference) bool {
			return newEngine(t, strings.Join(lines, ";"), func(c *replay.Config) { c.Preference = p }).Run(context.Background()) == nil
		}
		want := ends(replay.FirstToFinish)
		if ends(replay.ReceivesFirst) != want || ends(replay.SendsFirst) != want {
			t.Fatalf("a preference changes the outcome of\n%s", strings.Join(lines, "\n"))
		}
		if want {
			ended++
		}
	}
	if ended == 0 || ended == tries {
		t.Errorf("%d of %d replays end, so one outcome is not tried", ended, tries)
	}
}
