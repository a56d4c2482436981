package full_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"rankstep/trace"
	"rankstep/trace/tracetest"
)

const benchRanks, benchActions = 64, 2_000_000

// workloads have the calls of one rank in one iteration, as SimGrid writes them and in full. %[1]d and %[2]d are its
// neighbours, %[3]d the rank, %[4]d the iteration, and %[5]d a number that never repeats.
var workloads = []struct{ name, simgrid, full string }{
	{"halo",
		"irecv %[1]d 1 4096 0\nirecv %[2]d 2 4096 0\nisend %[2]d 1 4096 0\nisend %[1]d 2 4096 0\n" +
			"waitall 4\nallreduce 1 0 0",
		"irecv %[1]d 1 4096 double comm=ring req=a\nirecv %[2]d 2 4096 double comm=ring req=b\n" +
			"isend %[2]d 1 4096 double comm=ring req=c\nisend %[1]d 2 4096 double comm=ring req=d\n" +
			"waitall req=a,b,c,d => from=%[1]d,%[2]d,-,- tag=1,2,-,- bytes=32768,32768,-,-\n" +
			"allreduce 1 0 double op=sum"},
	{"counting-tags",
		"location halo.c 20\nirecv %[1]d %[4]d 4096 0\nlocation halo.c 21\nirecv %[2]d %[4]d 4096 0\n" +
			"location halo.c 22\nisend %[2]d %[4]d 4096 0\nlocation halo.c 23\nisend %[1]d %[4]d 4096 0\n" +
			"location halo.c 24\nwaitall 4\nlocation main.c 57\nallreduce 1 0 0",
		"location halo.c 20\nirecv %[1]d %[4]d 4096 double req=a\n" +
			"location halo.c 21\nirecv %[2]d %[4]d 4096 double req=b\n" +
			"location halo.c 22\nisend %[2]d %[4]d 4096 double req=c\n" +
			"location halo.c 23\nisend %[1]d %[4]d 4096 double req=d\nlocation halo.c 24\n" +
			"waitall req=a,b,c,d => from=%[1]d,%[2]d,-,- tag=%[4]d,%[4]d,-,- bytes=32768,32768,-,-\n" +
			"location main.c 57\nallreduce 1 0 double op=sum"},
	{"nothing-repeats",
		"irecv %[1]d %[4]d 4096 0\nisend %[2]d %[4]d 4096 0\ntest %[1]d %[3]d %[4]d\nwait %[1]d %[3]d %[4]d\n" +
			"wait %[3]d %[2]d %[4]d",
		"irecv %[1]d %[4]d 4096 double req=r%[5]d\nisend %[2]d %[4]d 4096 double req=s%[5]d\n" +
			"test req=r%[5]d => done=no polls=%[5]d\nwait req=r%[5]d => from=%[1]d tag=%[4]d bytes=32768\n" +
			"wait req=s%[5]d"},
}

// benchText puts a compute after each call, as a recorder does.
func benchText(head, calls string) string {
	var text strings.Builder
	text.WriteString(head)
	random := rand.New(rand.NewPCG(1, 1))
	for n, lines := 1, 0; lines < benchActions; n++ {
		rank := n % benchRanks
		left, right := (rank+benchRanks-1)%benchRanks, (rank+1)%benchRanks
		for call := range strings.SplitSeq(fmt.Sprintf(calls, left, right, rank, n/benchRanks, n), "\n") {
			fmt.Fprintf(&text, "%d %s\n", rank, call)
			if !strings.HasPrefix(call, "location") {
				fmt.Fprintf(&text, "%d compute %.6g\n", rank, random.ExpFloat64()*1e5)
				lines += 2
			}
		}
	}
	return text.String()
}

// BenchmarkRead loads the same program in both formats, and reports the time and the lasting memory for an action.
func BenchmarkRead(b *testing.B) {
	for _, w := range workloads {
		for _, format := range [][3]string{{"simgrid", "", w.simgrid}, {"full", header + "comm ring 63-0\n", w.full}} {
			b.Run(w.name+"/"+format[0], func(b *testing.B) {
				text := benchText(format[1], format[2])
				before := tracetest.LiveBytes()
				var tr *trace.Trace
				for b.Loop() {
					tr = tracetest.Parse(b, text)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*tr.Actions()), "ns/action")
				b.ReportMetric((tracetest.LiveBytes()-before)/float64(tr.Actions()), "B/action")
				if tr.Problem() != nil {
					b.Fatal(tr.Problem())
				}
			})
		}
	}
}
