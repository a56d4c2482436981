package stats_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"rankstep/replay/history"
	"rankstep/replay/history/historytest"
	"rankstep/replay/replaytest"
	"rankstep/replay/report/critical"
	"rankstep/replay/report/stats"
	"rankstep/trace/unit"
)

func of(h *history.History) *stats.Stats {
	s := stats.Of(h, critical.Find(h))
	s.Conclude(h, func() *unit.Seconds { return stats.OnPerfectNetwork(context.Background(), h.Trace(), h.Config()) })
	return s
}

// Rank 1 waits 2 s for the first message and 1 s for the second, at one line of the program.
// Rank 0 then waits 4 s for rank 1 to receive. Each message takes 1.5 s.
const worked = "0 compute 2; 0 send 1 0 Large; 0 compute 1; 0 send 1 0 Large; 0 location a.c 9; 0 send 1 0 Large;" +
	"1 location a.c 5; 1 recv 0 0 Large; 1 location a.c 5; 1 recv 0 0 Large;" +
	" 1 location a.c 7; 1 compute 4; 1 location a.c 8; 1 recv 0 0 Large"

func TestWorkedByHand(t *testing.T) {
	s := of(historytest.Of(t, worked))
	if s.Time != 11.5 || *s.LoadBalance != 3.5/4 || *s.Communication != 4/11.5 {
		t.Errorf("time %v, load balance %v, communication efficiency %v", s.Time, *s.LoadBalance, *s.Communication)
	}
	if want := (history.Usage{Computing: 4, Communicating: 4.5, Waiting: 3}); s.Ranks[1].Usage != want {
		t.Errorf("rank 1 uses %+v, want %+v", s.Ranks[1].Usage, want)
	}
	for name, sums := range map[string][]stats.Sum{"state": s.Waits.States,
		"source": s.Waits.Sources, "action": s.Waits.Actions,
		"rank": {s.Waits.Ranks[0].Sum, s.Waits.Ranks[1].Sum}} {
		if len(sums) != 2 {
			t.Fatalf("by %s: %+v", name, sums)
		}
		if s := sums[0]; s.State != history.LateReceiver || s.Time != 4 ||
			s.Worst.Source != "a.c:9" || *s.Worst.For != 1 {
			t.Errorf("first by %s: %+v", name, s)
		}
		if s := sums[1]; s.State != history.LateSender || s.Time != 3 || s.Count != 2 ||
			s.Worst.Time != 2 || s.Worst.Line != 8 || s.Worst.Step != 2 {
			t.Errorf("second by %s: %+v", name, s)
		}
	}
	if c := s.Critical; c.Computing != 7 || c.Communicating != 4.5 ||
		c.Lines[0].Source != "a.c:7" || c.Lines[0].Time != 4 {
		t.Errorf("critical path %+v", c)
	}
	if s.Traffic.Messages != 3 || s.Ranks[1].Received.Bytes != 3*999984 || s.Traffic.Links[0].Busy != 3 {
		t.Errorf("traffic %+v", s.Traffic)
	}
}

func TestSumsAgree(t *testing.T) {
	historytest.Each(t, 100, func(t *testing.T, h *history.History) {
		s := of(h)
		e := historytest.Again(h)
		e.Run(context.Background())
		equal := func(what string, got, want unit.Seconds) {
			if !historytest.Near(got, want) {
				t.Errorf("%s: %g, want %g", what, got, want)
			}
		}
		total := func(sums []stats.Sum) (time unit.Seconds) {
			for _, sum := range sums {
				time += sum.Time
			}
			return time
		}
		var onPath unit.Seconds
		for _, r := range s.Ranks {
			equal("a rank's parts", r.Total(), e.Rank(r.Rank).Clock)
			equal("its clock", r.Clock, e.Rank(r.Rank).Clock)
			onPath += r.Critical
		}
		equal("waiting by state", total(s.Waits.States), s.Total.Waiting)
		equal("waiting by action", total(s.Waits.Actions), s.Total.Waiting)
		equal("the path by rank", onPath, e.Now())
		equal("the path by action", total(s.Critical.Actions), e.Now())
		equal("the path's parts", s.Critical.Computing+s.Critical.Communicating, e.Now())
	})
}

func TestOutputOfOddReplays(t *testing.T) {
	for lines, says := range map[string]string{
		"0 init; 0 finalize":                             "No message is sent.",
		"0 recv 1 0 Small; 1 recv 0 0 Small":             "The replay stops at 0.000000.",
		"0 recv 1 0 Small; 1 compute 2":                  "never ended",
		"0 compute 1; 0 wrong 1; 1 compute 2":            "The replay stops at 2.000000.",
		"0 location \x1b[2J.c 1; 0 compute 1":            "[2J.c:1",
		"0 isend 2 0 Large; 2 sleep 1; 2 recv 0 0 Large": "closing",
	} {
		s := of(historytest.Of(t, lines))
		text := s.Summary() + s.Text()
		if !strings.Contains(text, says) || strings.ContainsAny(text, "\x1b") || strings.Contains(text, "NaN") {
			t.Errorf("%q: want %q in\n%s", lines, says, text)
		}
		data, err := json.Marshal(s)
		if err != nil || strings.Contains(string(data), `":null`) != (s.LoadBalance == nil) {
			t.Errorf("%q: error %v, JSON %s", lines, err, data)
		}
	}
}

func BenchmarkOf(b *testing.B) {
	h := historytest.Run(historytest.Workload(b, replaytest.Halo, 64, 1e6))
	for b.Loop() {
		of(h)
	}
}
