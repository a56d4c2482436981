package checker_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"rankstep/replay"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracetest"
)

// BenchmarkCheck reports how many times as long as the timed replay a check takes, with the
// load, which both need, left out. Each trace has 1,024 ranks.
func BenchmarkCheck(b *testing.B) {
	const ranks = 1024
	halo := func() string { return replaytest.Halo(ranks, 10).String() }
	for _, c := range []struct {
		name string
		text func() string
	}{
		{"halo", halo},
		{"solver", func() string { return replaytest.Solver(ranks, 100).String() }},
		{"wavefront", func() string { return replaytest.Wavefront(ranks, 10).String() }},
		{"any source", func() string { return regexp.MustCompile(`irecv \d+`).ReplaceAllString(halo(), "irecv -555") }},
		{"task farm", func() string {
			lines := []string{""}
			for worker := 1; worker < ranks; worker++ {
				lines[0] += fmt.Sprintf("recv -555 0 1 1,send %d 1 1 1,", worker)
				lines = append(lines, loop(100, "compute 1e6,send 0 0 1 1,recv 0 1 1 1"))
			}
			lines[0] = loop(100, lines[0])
			return program(lines...)
		}},
		{"unsafe ring", func() string {
			var lines []string
			for r := range ranks {
				lines = append(lines, loop(300, fmt.Sprintf("compute 1e6,send %d 0 1 1,recv %d 0 1 1",
					(r+1)%ranks, (r+ranks-1)%ranks)))
			}
			return program(lines...)
		}},
		{"transfers", func() string { return transfers(ranks) }},
		{"stray send", func() string { return halo() + "0 send 1 99 1 1\n" }},
	} {
		b.Run(c.name, func(b *testing.B) {
			tr := tracetest.Parse(b, c.text())
			start := time.Now()
			replay.MustNew(tr, replay.DefaultConfig(ranks)).Run(context.Background())
			timed := time.Since(start)
			for b.Loop() {
				check(b, tr)
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/timed.Seconds(), "runs")
		})
	}
}

// transfers is a program in which each rank writes a thousand times to the windows of the next two, in ten epochs.
func transfers(ranks int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "# rankstep trace 1\ncomm w 0-%d\n", ranks-1)
	for r := range ranks {
		fmt.Fprintln(&text, r, "Win_create win=w size=400 disp_unit=4 => new=w")
		for i := range 1000 {
			if i%100 == 0 {
				fmt.Fprintln(&text, r, "Win_fence comm=w win=w")
			}
			fmt.Fprintf(&text, "%d Put %d 0 1 int tdisp=%d tcount=1 ttype=int comm=w win=w\n",
				r, (r+1+i%2)%ranks, i%100)
		}
		fmt.Fprintln(&text, r, "Win_fence comm=w win=w")
	}
	return text.String()
}
