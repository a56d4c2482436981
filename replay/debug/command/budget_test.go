package command_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/replay/network"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

var actions = flag.Int("actions", 500_000, "about how many actions the traces of the benchmarks have")

func halo(b *testing.B, ranks int) *trace.Trace {
	perIteration := tracetest.Parse(b, replaytest.Halo(ranks, 2).String()).Actions() / 2
	// From a file, since text that is held in memory would count against the budget.
	path := filepath.Join(b.TempDir(), "halo.txt")
	if err := os.WriteFile(path, []byte(replaytest.Halo(ranks, max(2, *actions/perIteration)).String()),
		0o644); err != nil {
		b.Fatal(err)
	}
	tr, err := tracefile.Load([]string{path}, tracefile.Options{})
	if err != nil {
		b.Fatal(err)
	}
	return tr
}

// timed runs an operation b.N times, and also reports the slowest.
func timed(b *testing.B, operation func()) {
	var worst time.Duration
	spent := tracetest.ProcessorTime()
	for b.Loop() {
		began := time.Now()
		operation()
		worst = max(worst, time.Since(began))
	}
	b.ReportMetric((tracetest.ProcessorTime()-spent).Seconds()*1e3/float64(b.N), "cpu-ms/op")
	b.ReportMetric(worst.Seconds()*1e3, "worst-ms")
}

// BenchmarkExplored measures a session whose lookahead has been to the end.
func BenchmarkExplored(b *testing.B) {
	for _, ranks := range []int{64, 256, 1024, 4096, 16384} {
		b.Run(fmt.Sprint(ranks, "-ranks"), func(b *testing.B) {
			empty := tracetest.LiveBytes()
			tr := halo(b, ranks)
			config := replay.DefaultConfig(ranks)
			if ranks > 1024 {
				config.Network = network.Uncontended // or else the replay alone takes minutes
			}
			s := open(b, tr, config)
			settle(s)
			random := rand.New(rand.NewPCG(1, 2))
			anywhere := func() { must(b, s, fmt.Sprint("goto ", random.IntN(tr.Actions()))) }
			b.Run("jump", func(b *testing.B) { timed(b, anywhere) })
			b.Run("back", func(b *testing.B) {
				must(b, s, "goto end")
				timed(b, func() { must(b, s, "back") })
				b.ReportMetric((tracetest.LiveBytes()-empty)/1e6, "heap-MB")
			})
			b.Run("step-and-draw", func(b *testing.B) {
				must(b, s, fmt.Sprint("goto ", tr.Actions()/2))
				timed(b, func() {
					must(b, s, "step")
					s.Header()
					s.Narration()
					s.Ranks(view.Follow, 25)
					s.Lines(view.Follow, 25)
					s.Requests(view.Follow, 20)
				})
			})
		})
	}
}

// BenchmarkCondition gives the time of continue with a condition that never holds, over that without.
func BenchmarkCondition(b *testing.B) {
	tr := halo(b, 64)
	run := func(setup string) time.Duration {
		s := open(b, tr, replay.DefaultConfig(tr.Ranks()))
		defer s.Close()
		must(b, s, setup)
		began := time.Now()
		must(b, s, "continue")
		return time.Since(began)
	}
	plain, watched := time.Hour, time.Hour
	for b.Loop() {
		plain, watched = min(plain, run("where")), min(watched,
			run("break if bytes > 1GiB && rank == 3 || tag == 12345"))
	}
	b.ReportMetric(float64(watched)/float64(plain), "ratio")
}

// BenchmarkSlice gives how long a key may wait inside an all-to-all of 512 ranks.
func BenchmarkSlice(b *testing.B) {
	s := openText(b, replaytest.AllToAll(512, 100).String())
	s.Start()
	s.Exec("continue")
	timed(b, func() {
		s.Advance(0)
		if !s.Moving() {
			b.Fatal("the replay is over; use a shorter -benchtime")
		}
	})
}

// BenchmarkInspector steps into an all-to-all, and draws the collective inspector each time.
func BenchmarkInspector(b *testing.B) {
	var text strings.Builder
	for rank := range 1024 {
		fmt.Fprintln(&text, rank, "alltoall 8 8 0 0")
	}
	s := openText(b, text.String())
	must(b, s, "next-collective 1023")
	timed(b, func() {
		must(b, s, "message")
		s.Collective()
		s.Members(view.Follow, 20)
		s.Rounds(view.Follow, 25, view.Follow, 12)
	})
}
