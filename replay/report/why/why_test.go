package why_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/history/historytest"
	"rankstep/replay/replaytest"
	"rankstep/replay/report/why"
	"rankstep/trace"
	"rankstep/trace/tracetest"
	"rankstep/trace/unit"
)

func fromStart(h *history.History) why.EngineAt {
	return func(replay.Position) *replay.Engine { return historytest.Again(h) }
}

func TestEveryActionOfAFaultyFullTraceIsExplained(t *testing.T) {
	for seed := range uint64(12) {
		tr := tracetest.Parse(t, replaytest.RandomFullText(seed, replaytest.FullOptions{Ranks: 3, Phases: 12, Faults: true}))
		config := replay.DefaultConfig(tr.Ranks())
		config.Lenient, config.IgnoreResults = true, seed%2 == 0
		h := historytest.Run(replay.MustNew(tr, config))
		for r := range trace.Rank(tr.Ranks()) {
			for i := range h.Started(r) {
				x, err := why.Explain(t.Context(), h, trace.Ref{Rank: r, Index: i}, fromStart(h))
				var sum unit.Seconds
				for _, p := range x.Parts {
					sum += p.Time
				}
				if err != nil || !historytest.Near(sum, x.Duration()) {
					t.Fatalf("seed %d, action %d of rank %d: %v\n%v", seed, i, r, err, x)
				}
			}
		}
	}
}

func TestWorkedByHand(t *testing.T) {
	const full = "# rankstep trace 1;"
	type parts = map[why.Kind]unit.Seconds
	oneHost := func(c *replay.Config) { clear(c.Hosts) }
	for _, c := range []struct {
		name, lines string
		adjust      func(*replay.Config)
		action      trace.Ref
		want        parts
		says        string
	}{
		{"a late sender", "0 recv 1 0 Small; 1 compute 2; 1 send 0 0 Small", nil, trace.Ref{},
			parts{why.Waiting: 2, why.Latency: 0.5, why.Transfer: 0.01},
			"for rank 1 to start its send, at 2.000000 (late sender)"},
		{"an eager send", "0 send 1 0 Small; 1 recv 0 0 Small", nil, trace.Ref{},
			parts{}, "9,984 B is below the eager limit of 65,536 B"},
		{"a shared link", "0 send 2 0 Large; 1 send 2 0 Large; 2 irecv 0 0 Large; 2 irecv 1 0 Large; 2 waitall",
			nil, trace.Ref{},
			parts{why.Latency: 0.5, why.Transfer: 1, why.Contention: 1}, "with 1 → 2"},
		{"overlap", "0 irecv 1 0 Large; 0 compute 1; 0 wait 1 0 0; 1 send 0 0 Large", nil, trace.Ref{Index: 2},
			parts{why.Latency: 0.5, why.Transfer: 1, why.Overlap: -1}, "under way since 0.000000"},
		{"a late rank that does not matter",
			"0 irecv 1 0 Large; 0 isend 2 0 65536 6; 0 waitall; 1 send 0 0 Large; 2 sleep 0.5; 2 recv 0 0 65536 6",
			nil, trace.Ref{Index: 2},
			parts{why.Latency: 0.5, why.Transfer: 1}, "500 ms of late receiver but did not decide the end"},
		{"a shared core", "0 compute 1; 1 compute 3", oneHost, trace.Ref{Rank: 1},
			parts{why.Computing: 3, why.SharedCores: 1}, "with rank 0"},
		{"a chain", "0 bcast 9984 3 6; 1 bcast 9984 3 6; 2 bcast 9984 3 6; 3 compute 1; 3 bcast 9984 3 6",
			func(c *replay.Config) { _ = c.Settings.Algorithms.Set("bcast", "binomial_tree") }, trace.Ref{Rank: 2},
			parts{why.Waiting: 1, why.Latency: 1, why.Transfer: 0.02, why.Contention: 0.01}, "1 → 2"},
		{"a reduction", "0 reduce 9984 3 0 6; 1 reduce 9984 3 0 6", nil, trace.Ref{},
			parts{why.Latency: 0.5, why.Transfer: 0.01, why.Computing: 3}, "3 flop / 1 flop/s"},
		{"a test", "0 irecv 1 0 Small; 0 test 1 0 0; 0 wait 1 0 0; 1 send 0 0 Small", nil, trace.Ref{Index: 1},
			parts{why.Polling: 1e-4}, "smpi/test"},
		{"a probe", full + "0 probe 1 0; 0 recv 1 0 Small; 1 sleep 2.5e-4; 1 send 0 0 Small", nil, trace.Ref{},
			parts{why.Waiting: 2.5e-4, why.Polling: 0.5e-4}, "a probe costs"},
		{"a successful iprobe", full + "0 iprobe 1 0 => done=yes; 1 compute 2; 1 send 0 0 Small", nil, trace.Ref{},
			parts{why.Waiting: 2}, "for rank 1 to start its send, at 2.000000 (late sender)"},
		{"a successful test", full + "0 irecv 1 0 Small req=a; 0 test req=a => done=yes; 1 compute 2; 1 send 0 0 Small",
			nil, trace.Ref{Index: 1}, parts{why.Waiting: 2, why.Latency: 0.5, why.Transfer: 0.01}, "(late sender)"},
		{"a timed test", full + "0 test req=a => done=yes seconds=9", nil, trace.Ref{}, parts{why.Polling: 9},
			"these polls took in the recorded run"},
		{"a failed poll", full + "0 iprobe 0 0 => done=no", nil, trace.Ref{}, parts{}, "failed in the recorded run"},
		{"a sleep", "0 sleep 2", nil, trace.Ref{}, parts{why.Sleeping: 2}, "sleeping"},
		{"a deadlock", "0 recv 1 0 Small; 1 compute 2; 1 recv 0 0 Small", nil, trace.Ref{},
			parts{why.Waiting: 2}, "It never ends: it waits for rank 1."},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := historytest.Of(t, c.lines, func(config *replay.Config) {
				if c.adjust != nil {
					c.adjust(config)
				}
			})
			x, err := why.Explain(t.Context(), h, c.action, fromStart(h))
			if err != nil {
				t.Fatal(err)
			}
			t.Log("\n" + x.String())
			for _, p := range x.Parts {
				if !historytest.Near(p.Time, c.want[p.Kind]) {
					t.Errorf("%v takes %v, want %v", p.Kind, p.Time, c.want[p.Kind])
				}
			}
			if len(x.Parts) != len(c.want) || !strings.Contains(x.String(), c.says) {
				t.Errorf("want %d parts and %q", len(c.want), c.says)
			}
		})
	}
}

// Each part comes from the model's figures or from events of its own, and none is what remains of
// the action's time. So this fails if a chain has a gap or follows the wrong message.
func TestPartsAddUp(t *testing.T) {
	historytest.Each(t, 100, func(t *testing.T, h *history.History) {
		e := historytest.Again(h)
		var snapshots []*replay.Snapshot
		for step := range h.Steps() + 1 {
			e.RunTo(replay.Position{Step: step}, replay.Unlimited)
			snapshots = append(snapshots, e.Snapshot())
		}
		engineAt := func(p replay.Position) *replay.Engine {
			e.Restore(snapshots[p.Step])
			return e
		}
		for r := range trace.Rank(h.Trace().Ranks()) {
			for i := range h.Trace().Len(r) + 1 {
				x, err := why.Explain(t.Context(), h, trace.Ref{Rank: r, Index: i}, engineAt)
				if err != nil {
					t.Fatal(err)
				}
				sum := x.Span.Start
				for _, p := range x.Parts {
					sum += p.Time
					if p.Time < 0 && p.Kind != why.Overlap {
						t.Fatalf("a part is negative:\n%v", x)
					}
				}
				if len(x.Chain) == 1 && x.Chain[0].Contention > 0 && x.Chain[0].Sharing == nil {
					t.Fatalf("contention, but no rival:\n%v", x)
				}
				if !historytest.Near(sum, x.Span.End) {
					t.Fatalf("the parts of action %d end at %g, not %g:\n%v", i, sum, x.Span.End, x)
				}
			}
		}
	})
}

func TestRefusals(t *testing.T) {
	h := historytest.Of(t, "0 recv 1 0 Small; 0 recv 1 0 Small; 0 finalize; 1 send 0 0 Small")
	if _, err := why.Explain(t.Context(), h, trace.Ref{Index: 2}, fromStart(h)); !errors.Is(err, why.ErrNotReached) {
		t.Errorf("an action after the deadlock gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := why.Explain(ctx, h, trace.Ref{}, fromStart(h)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gives %v", err)
	}
}
