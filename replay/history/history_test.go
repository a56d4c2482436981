package history_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/history/historytest"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/tracetest"
	"rankstep/trace/unit"
)

func ref(rank trace.Rank, index trace.Index) trace.Ref { return trace.Ref{Rank: rank, Index: index} }

func TestWaitStates(t *testing.T) {
	const small, large = historytest.Small, historytest.Large
	wait := func(state history.WaitState, late trace.Ref, time unit.Seconds) history.Wait {
		return history.Wait{State: state, For: late, Time: time}
	}
	for _, c := range []struct {
		name, lines              string
		action                   trace.Ref
		want                     history.Wait
		communicating, computing unit.Seconds
	}{
		{"late sender", "0 compute 3; 0 send 1 0 Small; 1 compute 1; 1 recv 0 0 Small",
			ref(1, 1), wait(history.LateSender, ref(0, 1), 2), small, 0},
		{"late receiver", "0 send 1 0 Large; 1 compute 2; 1 recv 0 0 Large",
			ref(0, 0), wait(history.LateReceiver, ref(1, 1), 2), large, 0},
		{"an eager send waits for no receiver", "0 send 1 0 Small; 1 compute 2; 1 recv 0 0 Small",
			ref(0, 0), history.Wait{}, 0, 0},
		{"nor does the wait for one", "0 isend 1 0 Small; 0 wait 0 1 0; 1 compute 2; 1 recv 0 0 Small",
			ref(0, 1), history.Wait{}, 0, 0},
		{"a late receive does not wait", "0 send 1 0 Large; 1 compute 2; 1 recv 0 0 Large",
			ref(1, 1), history.Wait{}, large, 0},
		{"the wait pays, not the irecv", "0 irecv 1 0 Small; 0 compute 1; 0 wait 1 0 0; 1 compute 4; 1 send 0 0 Small",
			ref(0, 2), wait(history.LateSender, ref(1, 1), 3), small, 0},
		{"a waitall waits for its latest peer", "0 irecv 1 0 Small; 0 isend 2 0 Large; 0 waitall;" +
			"1 compute 1; 1 send 0 0 Small; 2 compute 1.25; 2 recv 0 0 Large",
			ref(0, 2), wait(history.LateReceiver, ref(2, 1), 1.25), large, 0},
		{"an exchange blames the sender",
			"0 sendRecv 999984 1 999984 1 6 6; 1 compute 2; 1 sendRecv 999984 0 999984 0 6 6",
			ref(0, 0), wait(history.LateSender, ref(1, 1), 2), large, 0},
		{"a barrier waits for the last, whom it never hears from",
			"0 barrier; 1 compute 1; 1 barrier; 2 compute 5; 2 barrier",
			ref(1, 1), wait(history.WaitAtCollective, ref(2, 1), 4), 2*0.5 + 3*16e-6, 0},
		{"a broadcast waits for its root, not for other leaves",
			"0 compute 2; 0 bcast 0 0 6; 1 bcast 0 0 6; 2 compute 9; 2 bcast 0 0 6",
			ref(1, 0), wait(history.WaitAtCollective, ref(0, 1), 2), 0.5 + 16e-6, 0},
		{"a reduction's flops are computing", "0 reduce 9984 3 0 6; 1 compute 1; 1 reduce 9984 3 0 6",
			ref(0, 0), wait(history.WaitAtCollective, ref(1, 1), 1), small, 3},
		{"a non-blocking collective is waited for later",
			"0 compute 3; 0 ibcast 9984 0 6; 0 waitall; 1 ibcast 9984 0 6; 1 compute 1; 1 waitall",
			ref(1, 2), wait(history.WaitAtCollective, ref(0, 1), 2), small, 0},
		{"a leftover request is waited for in the closing", "0 isend 1 0 Large; 1 compute 2; 1 recv 0 0 Large",
			ref(0, 1), wait(history.LateReceiver, ref(1, 1), 2), large, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := historytest.Of(t, c.lines)
			if got := h.Wait(c.action); got != c.want {
				t.Errorf("wait %+v, want %+v", got, c.want)
			}
			span, _ := h.Span(c.action)
			if u := span.Usage(); !historytest.Near(u.Communicating, c.communicating) ||
				!historytest.Near(u.Computing, c.computing) {
				t.Errorf("usage %+v, want %v communicating and %v computing", u, c.communicating, c.computing)
			}
		})
	}
}

func TestLinks(t *testing.T) {
	h := historytest.Of(t,
		"0 irecv 1 0 Small; 0 sendRecv 1 1 1 2 6 6; 0 wait 1 0 0; 1 send 0 0 Small; 1 recv 0 0 1 6; 2 send 0 0 1 6")
	check := func(name string, want trace.Ref) func(trace.Ref, bool) {
		return func(got trace.Ref, ok bool) {
			if !ok || got != want {
				t.Errorf("%s is %v (%v), want %v", name, got, ok, want)
			}
		}
	}
	check("the irecv's send", ref(1, 0))(h.Partner(ref(0, 0), replay.Receiver))
	check("the send's receive", ref(0, 0))(h.Partner(ref(1, 0), replay.Sender))
	check("the exchange's receiver", ref(1, 1))(h.Partner(ref(0, 1), replay.Sender))
	check("the exchange's sender", ref(2, 0))(h.Partner(ref(0, 1), replay.Receiver))
	check("the irecv's wait", ref(0, 2))(h.Completer(ref(0, 0)))
	check("the wait's request", ref(0, 0))(h.Request(ref(0, 2)))
	if got, ok := h.Partner(ref(0, 2), replay.Sender); ok {
		t.Errorf("a wait has partner %v", got)
	}
	if got, ok := h.Completer(ref(1, 1)); ok {
		t.Errorf("a blocking receive has completer %v", got)
	}
}

func TestFailedReplay(t *testing.T) {
	h := historytest.Of(t, "0 compute 1; 0 recv 1 0 Small; 0 finalize; 1 compute 3")
	if h.Failure() == nil || h.Now() != 3 || h.Steps() != 3 || h.Started(0) != 2 {
		t.Fatalf("failure %v at %v after %d steps", h.Failure(), h.Now(), h.Steps())
	}
	if _, ended := h.End(ref(0, 1)); ended {
		t.Error("the receive ends")
	}
	if _, started := h.Start(ref(0, 2)); started {
		t.Error("finalize starts")
	}
	meter := h.Meter(0)
	if got, want := meter.Until(9), (history.Usage{Computing: 1, Waiting: 2}); got != want {
		t.Errorf("usage %+v, want %+v", got, want)
	}
}

func TestAgreesWithTheEngine(t *testing.T) {
	historytest.Each(t, 40, func(t *testing.T, h *history.History) {
		e := historytest.Again(h)
		for step := replay.Step(1); step <= h.Steps(); step++ {
			e.RunTo(replay.Position{Step: step}, replay.Unlimited)
			action, _ := h.At(step)
			back, _ := h.Step(action)
			start, _ := h.Start(action)
			if action != e.Latest() || back != step || start != e.Now() || h.StepAt(start) < step ||
				h.IndexAt(action.Rank, start) < action.Index {
				t.Fatalf("step %d: %v at %v and step %d, but the engine has %v at %v",
					step, action, start, back, e.Latest(), e.Now())
			}
		}
		if int(h.Steps()) != h.Trace().Actions() {
			t.Errorf("%d steps for %d actions", h.Steps(), h.Trace().Actions())
		}
	})
}

// The ranks of steps take no byte, one or two.
func TestWalkAgreesWithSteps(t *testing.T) {
	for _, ranks := range []int{1, 256, 300} {
		var lines strings.Builder
		for i := range 5 * ranks {
			fmt.Fprintf(&lines, "%d compute %d;", i%ranks, i*i%7)
		}
		h := historytest.Of(t, lines.String())
		from := h.Steps() / 2
		for direction, want := range map[int]replay.Step{1: h.Steps() - from + 1, -1: from} {
			for step, action := range h.Walk(from, direction) {
				if back, _ := h.Step(action); back != step {
					t.Fatalf("%d ranks: step %d has %v, which starts at step %d", ranks, step, action, back)
				}
				want--
			}
			if want != 0 {
				t.Errorf("%d ranks: the walk in direction %d misses %d steps", ranks, direction, want)
			}
		}
	}
}

func TestMeterAddsUpSpans(t *testing.T) {
	historytest.Each(t, 40, func(t *testing.T, h *history.History) {
		random := rand.New(rand.NewPCG(1, 2))
		for r := range trace.Rank(h.Trace().Ranks()) {
			times := make([]unit.Seconds, 1+random.IntN(8))
			for i := range times {
				times[i] = h.Now() * unit.Seconds(1.1*random.Float64())
			}
			slices.Sort(times)
			meter := h.Meter(r)
			for _, until := range times {
				first, _ := h.Start(ref(r, 0))
				want := history.Usage{Communicating: min(first, until)}
				for i := range h.Trace().Len(r) + 1 {
					s, _ := h.Span(ref(r, i))
					if !(s.Start <= s.Met && s.Met <= s.Local && s.Local <= s.End) {
						t.Fatalf("action %d of rank %d has span %+v", i, r, s)
					}
					s.Start, s.Met, s.Local, s.End = min(s.Start, until),
						min(s.Met, until), min(s.Local, until), min(s.End, until)
					want = want.Plus(s.Usage())
				}
				got := meter.Until(until)
				if !historytest.Near(got.Computing, want.Computing) || !historytest.Near(got.Waiting, want.Waiting) ||
					!historytest.Near(got.Total(), want.Total()) {
					t.Fatalf("rank %d until %v: %+v, want %+v", r, until, got, want)
				}
			}
		}
	})
}

// This test means most under the race detector.
func TestReadWhileRecording(t *testing.T) {
	e := historytest.Workload(t, replaytest.Mix, 8, 40_000)
	final := historytest.Run(e.Clone())
	recorder := history.NewRecorder(e)
	go func() {
		e.Observe(recorder.Observe)
		e.Run(context.Background())
		recorder.Finish()
	}()
	for h := recorder.History(); !h.Done(); runtime.Gosched() {
		action, ok := h.At(h.Steps())
		if !ok {
			continue
		}
		before := ref(action.Rank, action.Index-1)
		got, _ := h.Span(before)
		if want, _ := final.Span(before); got != want || h.Cause(before) != final.Cause(before) {
			t.Fatalf("%v has span %+v, and in the end %+v", before, got, want)
		}
		start, _ := h.Start(action)
		meter := h.Meter(action.Rank)
		if used := meter.Until(start); !historytest.Near(used.Total(), start) {
			t.Fatalf("at %v, rank %d has used %+v", start, action.Rank, used)
		}
		h.Partner(action, replay.Sender)
		if sent := h.Sends().Count(replay.Last); sent > final.Sends().Count(replay.Last) {
			t.Fatalf("%d sends are too many", sent)
		}
	}
}

func BenchmarkRecord(b *testing.B) {
	for name, workload := range map[string]replaytest.Workload{"halo": replaytest.Halo,
		"wavefront": replaytest.Wavefront, "solver": replaytest.Solver} {
		start := historytest.Workload(b, workload, 64, 1e6)
		b.Run(name+"/engine", func(b *testing.B) {
			for b.Loop() {
				start.Clone().Run(context.Background())
			}
		})
		b.Run(name+"/recorded", func(b *testing.B) {
			var h *history.History
			before := tracetest.LiveBytes()
			for b.Loop() {
				h = historytest.Run(start.Clone())
			}
			b.ReportMetric((tracetest.LiveBytes()-before)/float64(h.Steps()), "B/action")
		})
	}
}
