package tui

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"rankstep/replay"
	"rankstep/replay/debug"
	"rankstep/replay/debug/command"
	"rankstep/replay/network"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
	"rankstep/tui/keymap"
)

var (
	benchRanks   = flag.Int("ranks", 4096, "of the benchmark's trace")
	benchPause   = flag.Duration("pause", 0, "between keys; one that is held down repeats after about 30ms")
	benchActions = flag.Int("actions", 10_000_000, "of the benchmark's trace")
)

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
	r := openUncontended(b, filepath.Join(folder, replaytest.IndexName))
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
			timeKeys(b, r, c.keys...)
		})
	}
}

// BenchmarkPending is BenchmarkKeyToFrame with 100,000 requests or buffered messages pending.
func BenchmarkPending(b *testing.B) {
	const pending, steps = 100_000, 2000
	for _, c := range []struct {
		name        string
		ranks       int
		first, then string
	}{
		{"receives", 2, "irecv", "send"},
		{"sends", 2, "isend", "recv"},
		{"buffered", 2, "send", "recv"},
		{"spread", 2000, "irecv", "send"},
	} {
		b.Run(c.name, func(b *testing.B) {
			// Each even rank posts all its ends before its neighbour takes up the first.
			var text strings.Builder
			each := (pending + steps) / (c.ranks / 2)
			for rank := 0; rank < c.ranks; rank += 2 {
				fmt.Fprintln(&text, rank+1, "compute 1e9")
				for tag := range each {
					fmt.Fprintln(&text, rank, c.first, rank+1, tag, "8 0")
					fmt.Fprintln(&text, rank+1, c.then, rank, tag, "8 0")
				}
				fmt.Fprintln(&text, rank, "waitall", each)
			}
			path := filepath.Join(b.TempDir(), "pending.txt")
			if err := os.WriteFile(path, []byte(text.String()), 0o644); err != nil {
				b.Fatal(err)
			}
			r := openUncontended(b, path)
			for _, scope := range []string{"requests", "queues"} {
				for _, key := range [][2]string{{"step", "n"}, {"back", "p"}} {
					b.Run(scope+"/"+key[0], func(b *testing.B) {
						r.press(fmt.Sprint(":goto ", pending+steps+c.ranks+50), "enter")
						timeKeys(b, r, key[1])
					})
				}
				r.press(keymap.Vary.Keys()[0])
			}
		})
	}
}

// openUncontended opens a trace at 200×50. Without contention the replay is quick, and the screen has as much to draw.
func openUncontended(b *testing.B, path string) *rig {
	open := func(_ context.Context, paths []string, _ func(int64, int64)) (*command.Interpreter, error) {
		tr, err := tracefile.Load(paths, tracefile.Options{})
		if err != nil {
			return nil, err
		}
		config := replay.DefaultConfig(tr.Ranks())
		config.Network = network.Uncontended
		return command.New(debug.Input{Name: tr.Name(), Trace: tr, Config: config})
	}
	r := startRig(b, 200, 50, Options{Trace: []string{path}, Open: open})
	r.settle()
	return r
}

// timeKeys presses some keys in turn.
func timeKeys(b *testing.B, r *rig, keys ...string) {
	var times []time.Duration
	spent := tracetest.ProcessorTime()
	for b.Loop() {
		time.Sleep(*benchPause)
		began := time.Now()
		r.press(keys[len(times)%len(keys)])
		times = append(times, time.Since(began))
	}
	b.ReportMetric((tracetest.ProcessorTime()-spent).Seconds()*1000/float64(len(times)), "cpu-ms/op")
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}
