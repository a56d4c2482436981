package stats_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/history"
	"rankstep/replay/history/historytest"
	"rankstep/replay/platform"
	"rankstep/replay/report/stats"
	"rankstep/trace"
	"rankstep/trace/unit"
)

func TestConclusionsWorkedByHand(t *testing.T) {
	oneHost := func(c *replay.Config) { c.Hosts = []platform.HostID{0, 0, 1} }
	for _, c := range []struct {
		name, lines      string
		adjust           []func(*replay.Config)
		limit            stats.Limit
		balance, network unit.Seconds
		says             string
	}{
		// The run takes 10 + 1.5 s, and the mean load is 8 s. Most time goes to a.c:1→2, but no excess.
		{"a slow rank", "0 location a.c 1; 0 init; 0 compute 6; 0 location a.c 2; 0 comm_size 2; 0 compute 4;" +
			"0 location a.c 3; 0 send 1 0 Large; 1 location a.c 1; 1 init; 1 compute 6;" +
			"1 location a.c 2; 1 comm_size 2; 1 location a.c 3; 1 recv 0 0 Large", nil, stats.Imbalance, 3.5, 1.5,
			"Uneven load limits the run: rank 0 computes for 10 s, 1.2 times the mean. " +
				"Rank 0 has its largest excess, 2 s, at a.c:2→3. " +
				"Balancing the load could gain at most 3.5 s (30.4%), and a perfect network would gain 1.5 s (13.0%)."},
		{"an even load", "0 compute 1; 0 send 1 0 Large; 1 compute 1; 1 recv 0 0 Large",
			nil, stats.Communication, 1.5, 1.5, "would gain 1.5 s (60.0%), and balancing the load would then add nothing."},
		{"two messages after a longer computation",
			"0 compute 2; 0 location a.c 1; 0 send 1 0 Large; 0 location a.c 2; 0 send 1 0 Large;" +
				"1 compute 2; 1 location a.c 1; 1 recv 0 0 Large; 1 location a.c 2; 1 recv 0 0 Large", nil,
			stats.Communication, 3, 3, "The costliest call on that path is the "},
		{"a hidden message", "0 isend 1 0 Large; 0 compute 2; 0 waitall; 1 irecv 0 0 Large; 1 compute 2; 1 waitall",
			nil, stats.Computation, 0, 0, "could gain nothing, and a perfect network would gain nothing."},
		{"a pipeline", "0 compute 4; 0 send 1 0 Large; 1 recv 0 0 Large; 1 compute 4",
			nil, stats.Dependencies, 5.5, 1.5, "computes for 8 s, but no rank for more than 4 s"},
		// Two cores need 3 s for the 6 flops, though the mean computing time is 10/3 s.
		{"a shared core", "0 compute 2; 1 compute 2; 2 compute 2", []func(*replay.Config){oneHost},
			stats.Imbalance, 1, 0, "rank 2 computes for only 2 s, while the other 2 ranks compute for 4 s."},
		{"two slow ranks of four", "0 compute 4; 1 compute 4; 2 compute 2; 3 compute 2", nil, stats.Imbalance, 1, 0,
			"run: rank 0 computes for 4 s, 1.3 times the mean, and rank 1 is slow too."},
		// The mean is 16 s, and every worker is over a tenth above it.
		{"an idle master", "0 init; 1 compute 19; 2 compute 20; 3 compute 20;" +
			"4 location a.c 1; 4 init; 4 compute 21; 4 location a.c 2; 4 finalize", nil, stats.Imbalance, 5, 0,
			"Uneven load limits the run: rank 0 computes nothing, while the other 4 ranks compute for 19 s to 21 s. " +
				"The costliest computation on the critical path is at a.c:1→2 (100.0%)."},
		// The mean is 8 s, and the median 10 s.
		{"light ranks and a slow one",
			"0 compute 1; 1 compute 2; 2 compute 10; 3 compute 10; 4 compute 10; 5 compute 11; 6 compute 12",
			nil, stats.Imbalance, 4, 0, "ranks 0 and 1 compute for only 1 s to 2 s, while the other 5 ranks compute " +
				"for 10 s to 12 s; rank 6 computes for 12 s, 1.5 times the mean"},
		{"sleeps", "0 sleep 3; 1 sleep 1", nil, stats.Imbalance, 1, 0,
			"that of rank 0 at test.txt:1 (100.0%). Balancing the load could gain at most 1 s (33.3%), and no message"},
		{"one rank", "0 compute 2", nil, stats.Computation, 0, 0, "One rank has no load to balance"},
		{"no computation", "0 send 1 0 Large; 1 recv 0 0 Large", nil, stats.Communication, 1.5, 1.5,
			"There is no computation to balance, and a perfect network would gain 1.5 s (100.0%)."},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := of(historytest.Of(t, c.lines, c.adjust...))
			got := s.Conclusion
			if got.Limit != c.limit || !historytest.Near(got.BalanceGain, c.balance) ||
				!historytest.Near(*got.NetworkGain, c.network) {
				t.Errorf("%s with gains %v and %v, want %s with %v and %v",
					got.Limit, got.BalanceGain, *got.NetworkGain, c.limit, c.balance, c.network)
			}
			wantSaid(t, s, c.says)
		})
	}
}

func wantSaid(t *testing.T, s *stats.Stats, says string) {
	t.Helper()
	if text := s.Summary(); !strings.Contains(strings.ReplaceAll(text, "\n", " "), says) {
		t.Errorf("want %q in\n%s", says, text)
	}
}

func TestNoGainIsClaimedWithoutGrounds(t *testing.T) {
	for lines, says := range map[string]string{
		"0 init; 0 finalize":            "The replay takes no time",
		"0 recv 1 0 Small; 1 compute 2": "The replay does not finish",
	} {
		s := of(historytest.Of(t, lines))
		if wantSaid(t, s, says); s.Conclusion != nil {
			t.Errorf("%q has the conclusion %+v", lines, s.Conclusion)
		}
	}
	// On a perfect network, rank 1 sends before rank 2, and the wildcard takes the message that the next receive needs.
	s := of(historytest.Of(t, "0 recv -333 0 Small; 0 recv 1 0 Small; 3 send 1 0 Large;"+
		"1 recv 3 0 Large; 1 send 0 0 Small; 2 compute 1; 2 send 0 0 Small"))
	wantSaid(t, s, "on a perfect network the replay does not finish")
}

// Each rank computes and then exchanges with its neighbours, in some phases. The variants even out each phase,
// or each rank's total.
func TestNoBalancedVariantGainsMore(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		ranks, phases := 2+random.IntN(5), 1+random.IntN(4)
		loads, byPhase, byRank, total := map[[2]int]float64{}, make([]float64, phases), make([]float64, ranks), 0.0
		for i := range ranks * phases {
			load := 0.1 + 30*random.Float64()*random.Float64()
			loads[[2]int{i % ranks, i / ranks}] = load
			byRank[i%ranks], byPhase[i/ranks], total = byRank[i%ranks]+load, byPhase[i/ranks]+load, total+load
		}
		phase := []string{
			"%[1]d compute %[2]g; %[1]d barrier;",
			"%[1]d irecv %[3]d 0 Large; %[1]d isend %[4]d 0 Large; %[1]d compute %[2]g; %[1]d waitall;",
			"%[1]d compute %[2]g; %[1]d isend %[4]d 0 Large; %[1]d recv %[3]d 0 Large; %[1]d waitall;",
		}[seed%3]
		run := func(load func(rank, phase int) float64) *history.History {
			var lines strings.Builder
			for i := range ranks * phases {
				r := i % ranks
				fmt.Fprintf(&lines, phase, r, load(r, i/ranks), (r+ranks-1)%ranks, (r+1)%ranks)
			}
			return historytest.Of(t, lines.String(), func(c *replay.Config) {
				if seed%2 == 1 {
					c.Hosts[1] = c.Hosts[0]
				}
			})
		}
		s := of(run(func(r, p int) float64 { return loads[[2]int{r, p}] }))
		for _, variant := range []*history.History{
			run(func(_, p int) float64 { return byPhase[p] / float64(ranks) }),
			run(func(r, p int) float64 { return loads[[2]int{r, p}] * total / float64(ranks) / byRank[r] }),
		} {
			if gain := s.Time - variant.Now(); gain > s.Conclusion.BalanceGain+1e-9 {
				t.Errorf("seed %d: a variant gains %v, and the bound is %v", seed, gain, s.Conclusion.BalanceGain)
			}
		}
	}
}

func TestSummariesFitTheScreen(t *testing.T) {
	fits := func(t *testing.T, h *history.History) {
		s := of(h)
		for _, s.Estimate = range []diagnose.Estimate{{}, {Is: true, Advice: diagnose.RecordAdvice, Reasons: []string{
			"a waitall finds no request left, so an earlier one may have had null entries", "another"}}} {
			text := s.Summary()
			if strings.Count(text, "\n") > 23 || strings.Contains(text, "NaN") ||
				strings.HasPrefix(text, "These figures are estimates") != (s.Estimate.Is && s.Conclusion != nil) {
				t.Errorf("the summary is\n%s", text)
			}
			for line := range strings.Lines(text) {
				if ansi.StringWidth(line) > 80 {
					t.Errorf("too wide: %s", line)
				}
			}
		}
	}
	historytest.Each(t, 20, fits)
	var lines strings.Builder
	for r := range 1100 {
		fmt.Fprintf(&lines, "%[1]d location %[2]s.c 1; %[1]d barrier; %[1]d compute %[3]d; %[1]d location %[2]s.h 2;"+
			"%[1]d barrier;", r, strings.Repeat("long-", 20), r)
	}
	fits(t, historytest.Of(t, lines.String()))
}

func TestSumsBySiteAreWhole(t *testing.T) {
	h, sums := historytest.Of(t, worked), map[trace.Site]history.Usage{}
	for r := range trace.Rank(h.Trace().Ranks()) {
		for site, usage := range stats.BySite(h, r) {
			sums[site] = sums[site].Plus(usage)
		}
	}
	at := func(line int) trace.SourcePosition { return trace.SourcePosition{File: "a.c", Line: line} }
	for site, want := range map[trace.Site]history.Usage{
		{At: at(5)}: {Communicating: 3, Waiting: 3},
		{After: at(5), At: at(8), Computing: true}: {Computing: 4},
	} {
		if sums[site] != want {
			t.Errorf("%v has %+v, want %+v", site, sums[site], want)
		}
	}
}

func TestSummaryListsFourRanksAfterALongOpening(t *testing.T) {
	var lines strings.Builder
	for r := range 4 {
		for line := range 4 {
			fmt.Fprintf(&lines, "%[1]d location a.c %[2]d; %[1]d barrier; %[1]d compute %[3]d;", r, line+1, 1+(r+line)%4)
		}
	}
	s := of(historytest.Of(t, lines.String()))
	s.Estimate = diagnose.Estimate{Is: true, Reasons: []string{"a reason"}}
	if text := s.Summary(); strings.Contains(text, "2 more") || !strings.Contains(text, "  critical path") {
		t.Errorf("the summary is\n%s", text)
	}
}
