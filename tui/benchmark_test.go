package tui

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"rankstep/replay"
	"rankstep/replay/debug"
	"rankstep/replay/debug/command"
	"rankstep/replay/network"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracefile"
)

var (
	benchRanks   = flag.Int("ranks", 4096, "of the benchmark's trace")
	benchActions = flag.Int("actions", 10_000_000, "of the benchmark's trace")
)

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail with these arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkKeyToFrame times a key and the frame after it, at 200×50 and in the middle of a
// halo exchange. Beside the mean it reports the 99th percentile, and the processor time of
// all goroutines, which a busy machine does not distort.
func BenchmarkKeyToFrame(b *testing.B) {
	const sample = 10
	iterations := max(sample**benchActions/replaytest.Halo(*benchRanks, sample).Actions(), 1)
	folder := b.TempDir()
	if err := replaytest.Halo(*benchRanks, iterations).WriteFiles(folder); err != nil {
		b.Fatal(err)
	}
	// Without contention the replay takes seconds and not minutes, and the screen has as much to draw.
	open := func(_ context.Context, paths []string, _ func(int64, int64)) (*command.Interpreter, error) {
		tr, err := tracefile.Load(paths, tracefile.Options{})
		if err != nil {
			return nil, err
		}
		config := replay.DefaultConfig(tr.Ranks())
		config.Network = network.Uncontended
		return command.New(debug.Input{Name: tr.Name(), Trace: tr, Config: config})
	}
	r := startRig(b, 200, 50, Options{Trace: []string{filepath.Join(folder, replaytest.IndexName)}, Open: open})
	r.settle()
	middle := fmt.Sprint(":goto ", r.debugger().session.Header().Total/2)

	for _, c := range []struct {
		name        string
		setUp, keys []string
	}{
		{"replay/step", []string{"1"}, []string{"n"}},
		{"replay/back", []string{"1"}, []string{"p"}},
		{"replay/select", []string{"1"}, []string{"down", "down", "up"}},
		{"collective/step", []string{"2"}, []string{"n"}},
		{"collective/message", []string{"2", "}"}, []string{"]"}},
		{"findings/step", []string{"3"}, []string{"n"}},
		{"timeline/step", []string{"4", "0"}, []string{"n"}},
		{"timeline/zoom", []string{"4", "0"},
			append(slices.Repeat([]string{"+"}, 16), slices.Repeat([]string{"-"}, 16)...)},
		{"traffic/step", []string{"5", "t"}, []string{"n"}},
		{"types/step", []string{"6"}, []string{"n"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			r.press(middle, "enter")
			r.press(c.setUp...)
			var times []time.Duration
			spent := processorTime()
			for b.Loop() {
				began := time.Now()
				r.press(c.keys[len(times)%len(c.keys)])
				times = append(times, time.Since(began))
			}
			b.ReportMetric((processorTime()-spent).Seconds()*1000/float64(len(times)), "cpu-ms/op")
			slices.Sort(times)
			b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}
