package tracefile_test

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"rankstep/trace"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

var benchActions = flag.Int("actions", 10_000_000, "the size of the traces that BenchmarkLoad reads")

const benchRanks = 64

// A workload gives the lines of one rank in one iteration.
type workload func(random *rand.Rand, rank, iteration int) []string

// recorded has a compute line between the calls, as the recorder writes them.
func recorded(random *rand.Rand, calls ...string) (lines []string) {
	for _, call := range calls {
		lines = append(lines, fmt.Sprintf("compute %.6g", random.ExpFloat64()*1e5), call)
	}
	return lines
}

var workloads = []struct {
	name string
	each workload
}{
	{"halo", func(random *rand.Rand, rank, _ int) []string {
		left, right := (rank+benchRanks-1)%benchRanks, (rank+1)%benchRanks
		return recorded(random, fmt.Sprintf("irecv %d 1 4096 0", left), fmt.Sprintf("irecv %d 2 4096 0", right),
			fmt.Sprintf("isend %d 1 4096 0", right), fmt.Sprintf("isend %d 2 4096 0", left), "waitall 4", "allreduce 1 0 0 ")
	}},
	{"every-line-differs", func(random *rand.Rand, rank, iteration int) []string {
		left, right := (rank+benchRanks-1)%benchRanks, (rank+1)%benchRanks
		return []string{
			fmt.Sprintf("irecv %d %d %d 0", left, iteration, random.IntN(50_000)),
			fmt.Sprintf("send %d %d %d 0", right, iteration, random.IntN(50_000)),
			fmt.Sprintf("wait %d %d %d", left, rank, iteration),
			fmt.Sprintf("compute %.6g", random.ExpFloat64()*1e5),
		}
	}},
}

// writeWorkload writes a trace to one file, or to one for each rank.
func writeWorkload(b *testing.B, each workload, files int) (paths []string) {
	dir, random := b.TempDir(), rand.New(rand.NewPCG(1, 1))
	outs := make([]*bufio.Writer, files)
	for i := range outs {
		paths = append(paths, filepath.Join(dir, fmt.Sprint("rank-", i)))
		f, err := os.Create(paths[i])
		if err != nil {
			b.Fatal(err)
		}
		defer f.Close()
		outs[i] = bufio.NewWriter(f)
		defer outs[i].Flush()
	}
	for iteration, written := 0, 0; written < *benchActions; iteration++ {
		for rank := range benchRanks {
			for _, line := range each(random, rank, iteration) {
				fmt.Fprintln(outs[rank%files], rank, line)
				written++
			}
		}
	}
	return paths
}

// plainLoad is the baseline: it splits each line and reads its numbers, and keeps nothing.
func plainLoad(b *testing.B, paths []string) (actions int) {
	for _, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			b.Fatal(err)
		}
		for lines := bufio.NewScanner(f); lines.Scan(); actions++ {
			fields := strings.Fields(lines.Text())
			_, err = strconv.Atoi(fields[0])
			for _, field := range fields[2:] {
				if fields[1] == "compute" {
					_, err = strconv.ParseFloat(field, 64)
				} else {
					_, err = strconv.Atoi(field)
				}
			}
			if err != nil {
				b.Fatal(err)
			}
		}
		f.Close()
	}
	return actions
}

// BenchmarkLoad reports how many times faster Load is than the baseline, and the memory that a trace keeps.
func BenchmarkLoad(b *testing.B) {
	for _, w := range workloads {
		for _, files := range []int{1, benchRanks} {
			b.Run(fmt.Sprintf("%s/files=%d", w.name, files), func(b *testing.B) {
				paths := writeWorkload(b, w.each, files)
				start := time.Now()
				actions := plainLoad(b, paths)
				baseline, before := time.Since(start), tracetest.LiveBytes()
				var tr *trace.Trace
				for b.Loop() {
					tr = load(b, tracefile.Options{}, paths...)
				}
				b.ReportMetric(baseline.Seconds()*float64(b.N)/b.Elapsed().Seconds(), "x-baseline")
				b.ReportMetric((tracetest.LiveBytes()-before)/float64(actions), "B/action")
				if tr.Actions() != actions {
					b.Fatalf("%d actions of %d", tr.Actions(), actions)
				}
			})
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	tr := load(b, tracefile.Options{}, "example:halo")
	var a trace.Action
	for i := trace.Index(0); b.Loop(); i = (i + 1) & 15 {
		tr.Decode(trace.Ref{Index: i}, &a)
	}
}
