package replay_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/trace"
)

// repeated has a format's text for each number from 1 to n, as lines for newEngine.
func repeated(n int, format string) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, format+";", i+1)
	}
	return lines.String()
}

// BenchmarkGrowth replays patterns whose time per action must not grow with their size.
func BenchmarkGrowth(b *testing.B) {
	for _, pattern := range []struct {
		name  string
		lines func(n int) string
	}{
		{"any-tag", func(n int) string {
			return "0 sleep 1;" + repeated(n, "1 send 0 %d 1 6") + "2 sleep 0.5;" + repeated(n, "2 send 0 %d 1 6") +
				strings.Repeat("0 recv 2 -444 1 6;", n) + strings.Repeat("0 recv 1 -444 1 6;", n)
		}},
		{"any-source", func(n int) string {
			return "0 sleep 1;" + strings.Repeat("1 send 0 0 1 6;", n) + repeated(n, "1 send 0 %d 1 6") +
				repeated(n, "0 recv -555 %d 1 6") + strings.Repeat("0 recv -555 0 1 6;", n)
		}},
		{"probes", func(n int) string {
			return "0 sleep 1;" + repeated(n, "0 send %d 0 1 6") + repeated(n, "%d recv 0 0 -1 6")
		}},
		{"stuck-probes", func(n int) string { return "0 init;" + repeated(n, "%d recv 0 0 -1 6") }},
	} {
		for _, n := range []int{3000, 30_000} {
			b.Run(fmt.Sprintf("%s-%d", pattern.name, n), func(b *testing.B) {
				start := newEngine(b, pattern.lines(n), func(c *replay.Config) { c.Network = network.Uncontended })
				for b.Loop() {
					replay.MustNew(start.Trace(), start.Config()).Run(context.Background())
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*start.Trace().Actions()), "ns/action")
			})
		}
	}
}

// Sends come in bursts, and a search of all that wait says which each receive must take.
func TestWildcardsTakeTheOldestThatFits(t *testing.T) {
	type send struct {
		source trace.Rank
		tag    trace.Tag
		size   int
	}
	random := rand.New(rand.NewPCG(1, 2))
	var lines strings.Builder
	var waiting []send
	var want, got []int
	for size := range 600 {
		// Each round takes a second: one rank sends, and then rank 0 posts some receives.
		s := send{trace.Rank(1 + random.IntN(3)), trace.Tag(random.IntN(4)), size}
		waiting = append(waiting, s)
		fmt.Fprintf(&lines, "%d send 0 %d %d 6; 0 sleep 0.5; 1 sleep 1; 2 sleep 1; 3 sleep 1;", s.source, s.tag, s.size)
		for range random.IntN(2 + size/50%2*4) {
			if len(waiting) == 0 {
				break
			}
			like := waiting[random.IntN(len(waiting))]
			source := []trace.Rank{like.source, trace.AnySource}[random.IntN(2)]
			tag := []trace.Tag{like.tag, trace.AnyTag}[random.IntN(2)]
			oldest := slices.IndexFunc(waiting, func(s send) bool {
				return (source < 0 || s.source == source) && (tag < 0 || s.tag == tag)
			})
			fmt.Fprintf(&lines, "0 irecv %d %d 1000 6;", source, tag)
			want = append(want, waiting[oldest].size)
			waiting = slices.Delete(waiting, oldest, oldest+1)
		}
		lines.WriteString("0 sleep 0.5;")
	}
	e := newEngine(t, lines.String(), nil)
	e.Observe(func(event replay.Event) {
		if event.Kind == replay.Matched {
			got = append(got, int(event.Message.Bytes()))
		}
	})
	for !e.Done() {
		e.RunTo(replay.Last, 200)
		e.Restore(e.Snapshot())
	}
	if !slices.Equal(got, want) {
		t.Errorf("the receives take the sizes\n%v, want\n%v", got, want)
	}
}

// firstLook is when the first poll to end after a time does so, if some ranks poll in turn.
// Each makes one poll of 100 µs. Then the nth poll to fail is followed by one of n+1 times that.
func firstLook(after float64, rank, pollers int) float64 {
	units := 1
	for length := rank + 2; float64(units)*1e-4 < after; length += pollers {
		units += length
	}
	return float64(units) * 1e-4
}

func TestLongPollingIsSummed(t *testing.T) {
	const enoughWork = 10_000_000
	oneHost := func(c *replay.Config) { c.Hosts[2] = c.Hosts[1] }
	even := func(c *replay.Config) { c.Settings.GrowPolls = false }
	wait := func(seconds string) string { return "0 sleep " + seconds + "; 0 send 1 0 0 6; 1 recv 0 0 -1 6;" }
	for _, c := range []struct {
		name, lines string
		adjust      func(*replay.Config)
		// want is when the first rank to have its message has it.
		want, tolerance float64
	}{
		// 4,472,135,955 polls are the fewest n for which n(n+1)/2 × 100 µs reaches 1e15 s.
		{"alone", wait("1e15"), nil, 4472135955.0 * 4472135956 / 2 * 1e-4, 1},
		{"in turns", wait("1e11") + "0 send 2 0 0 6; 0 send 3 0 0 6; 2 recv 0 0 -1 6; 3 recv -555 0 -1 6", nil,
			min(firstLook(1e11, 0, 3), firstLook(1e11, 1, 3), firstLook(1e11, 2, 3)), 1},
		{"beside a computation", "2 compute 1e20; 2 send 1 0 0 6; 1 recv 2 0 -1 6; 0 init", oneHost,
			2e11 + (firstLook(1e11, 0, 1) - 1e11), 1},
		{"with polls that do not grow", wait("1000000.00005"), even, 1000000.0001 + empty, 1e-5},
		{"with polls that the clock cannot show", wait("1e15"), even, 1e15, 1},
		{"for longer than polls can be counted", wait("1e90"), nil, 1e90, 0},
		{"from a late start", "0 sleep 1e25; 1 sleep 1e25;" + wait("1e10"), nil, 1e25 + 1e10, 3e9},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := newEngine(t, c.lines, c.adjust)
			got := math.Inf(1)
			e.Observe(func(event replay.Event) {
				if event.Kind == replay.Arrived {
					got = min(got, float64(e.Now()))
				}
			})
			e.RunTo(replay.Last, enoughWork)
			if !e.Done() || e.Failure() != nil {
				t.Fatalf("the replay is at %v s after the work %d, with the failure %v", e.Now(), e.Work(), e.Failure())
			}
			if math.Abs(got-c.want) > c.tolerance {
				t.Errorf("the first message arrives at %f, want %f", got, c.want)
			}
		})
	}
}
