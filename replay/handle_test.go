package replay_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

const fullHeader = "# rankstep trace 1\n"

func ignoreResults(c *replay.Config) { c.IgnoreResults = true }

// Rank 1 sends to rank 0 at time 2, and rank 2 at time 1.
const twoSenders = "; 1 sleep 2; 1 send 0 1 1000 6; 2 sleep 1; 2 send 0 2 1000 6"

func TestClocksOfFullTraces(t *testing.T) {
	const both = "0 irecv 1 1 1000 6 req=a; 0 irecv 2 2 1000 6 req=b;"
	const wildcards = "0 recv any any 1000 6 => from=1 tag=1; 0 sleep 5; 0 recv any any 1000 6 => from=2 tag=2"
	for _, c := range []struct {
		name, lines string
		adjust      func(*replay.Config)
		want        float64 // the clock of rank 0
	}{
		{"a wildcard takes the observed sender", wildcards + twoSenders, nil, 7 + 2*small},
		{"or the first, if results are ignored", wildcards + twoSenders, ignoreResults, 6 + 2*small},
		{"a chosen sender frees the later wildcards", wildcards + twoSenders,
			func(c *replay.Config) { c.Senders = map[trace.Ref]trace.Rank{{}: 2} }, 6 + 2*small},
		{"a pending wildcard leaves a later one its message",
			"0 irecv any any 1000 6 req=a; 0 recv any any 1000 6 => from=2 tag=2; 0 end signal=9" + twoSenders,
			nil, 1 + small},
		{"waitAny takes the observed request", both + "0 waitAny req=a,b => req=a" + twoSenders, nil, 2 + small},
		{"or the first to finish", both + "0 waitAny req=a,null,b" + twoSenders, nil, 1 + small},
		{"a name may be there twice", both + "0 waitall req=a,b,a" + twoSenders, nil, 2 + small},
		{"waitsome takes all that have finished",
			both + "0 sleep 3; 0 waitsome req=a,b; 0 testall req=a,b" + twoSenders, nil, 3},
		{"testany takes one", both + "0 sleep 3; 0 testany req=a,b; 0 testany req=a,b; 0 testany req=a,b" + twoSenders,
			nil, 3 + 2e-4},
		{"testall takes none unless all have finished",
			both + "0 sleep 1.5; 0 testall req=a,b; 0 test req=b" + twoSenders, nil, 1.5 + 3e-4},
		{"a failed poll is free", both + "0 test req=b => done=no polls=9; 0 iprobe 1 7 => done=no" + twoSenders, nil, 0},
		{"a successful test waits", both + "0 testsome req=a,b => req=b" + twoSenders, nil, 1 + small},
		{"a successful iprobe waits for the send", "0 iprobe any any => from=1" + twoSenders, nil, 2},
		{"a matched probe hides its message", "0 improbe any any msg=m => from=2; 0 recv any any 1000 6;" +
			"0 sleep 1; 0 mrecv 1000 6 msg=m" + twoSenders, nil, 3 + 2*small},
		{"a probe of a null peer is free", "0 mprobe null 0 msg=m; 0 mrecv 1 6 msg=m", nil, 0},
		{"a receive that was cancelled takes nothing", "0 irecv any any 1000 6 req=a; 0 sleep 3; 0 cancel req=a;" +
			"0 wait req=a => cancelled; 0 recv 2 2 1000 6" + twoSenders, nil, 3 + small},
		{"a cancel comes too late", both + "0 sleep 1.0001; 0 cancel req=b; 0 wait req=b" + twoSenders, nil, 1 + small},
		{"a cancel comes in time", both + "0 cancel req=b; 0 wait req=b" + twoSenders, nil, 0},
		{"a cancel that was seen to fail", both + "0 cancel req=b; 0 wait req=b => from=2" + twoSenders, nil, 1 + small},
		{"also of a send", "0 ISsend 1 0 1000 6 req=a; 0 cancel req=a; 0 test req=a => done=yes;" +
			"1 sleep 1; 1 recv 0 0 1000 6", nil, 1 + small},
		{"also by a wait", "0 ISsend 1 0 1000 6 req=a; 0 cancel req=a; 0 wait req=a => done=yes;" +
			"1 sleep 1; 1 recv 0 0 1000 6", nil, 1 + small},
		{"a freed send goes on", "1 isend 0 0 1000000 6 req=a; 1 request_free req=a; 0 recv 1 0 1000000 6", nil, large},
		{"a start has the mode of its request",
			"0 ssend_init 1 0 1000 6 req=p; 0 start req=p; 0 wait req=p; 1 sleep 1; 1 recv 0 0 1000 6", nil, 1 + small},
		{"wildcards stay in their communicator", "comm c 0,1; 1 send 0 0 0 6; 1 send 0 0 1000 6 comm=c;" +
			"0 sleep 1; 0 recv any any 1000 6 comm=c", nil, 1 + small},
		{"a rejected call does nothing", "0 recv 1 -7 1 6 => error=tag; 1 init", nil, 0},
		{"an abort waits for nothing", "0 irecv 1 0 1 6; 0 abort 1; 1 init", nil, 0},
		{"a stuck wait leaves alone what was complete", "0 isend 1 0 1 6 req=a; 0 wait req=a;" +
			"0 irecv 1 1 1000 6 req=b; 0 waitall req=a,b => stuck; 1 send 0 1 1000 6", nil, small},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := newEngine(t, fullHeader+c.lines, c.adjust)
			if failure := replaytest.Finish(e); failure != nil {
				t.Fatal(failure)
			}
			if got := float64(e.Rank(0).Clock); math.Abs(got-c.want) > 1e-9 {
				t.Errorf("rank 0 ends at %.9f, want %.9f", got, c.want)
			}
			if _, departed := e.Departure(); departed != (c.adjust != nil) {
				t.Errorf("departed is %v", departed)
			}
		})
	}
}

func TestFailuresOfFullTraces(t *testing.T) {
	const waits = "deadlock: rank 0 waits for rank 1"
	for lines, want := range map[string]string{
		"0 send 1 0 1 6 => stuck; 0 end stopped; 1 init":          waits,
		"0 isend 1 0 1 6 req=a; 0 wait req=a => stuck; 1 init":    waits,
		"0 ibcast 1 0 6 req=a; 0 wait req=a => stuck; 1 init":     waits,
		"0 probe 1 0; 1 send 0 1 1 6":                             waits,
		"0 iprobe 1 0 => done=yes; 1 init":                        waits,
		"0 send 1 0 2 6; 1 recv 0 0 1 6 => error=truncate":        "rank 0 sends 2 bytes, and rank 1 has room for 1",
		"0 send null 0 1 6 raw=7":                                 "peer 7 is not a rank of the communicator",
		"0 isend 0 0 1 6 req=a; 0 wait req=a; 0 wait req=freed:a": "req a has been freed",
	} {
		if failure := replaytest.Finish(newEngine(t, fullHeader+lines, nil)); failure == nil || failure.Error() != want {
			t.Errorf("%s: got %v, want %s", lines, failure, want)
		}
	}
}

func TestMissesAndLeaksOfNamedRequests(t *testing.T) {
	for lines, want := range map[string]string{
		"0 isend 0 0 1 6 req=a; 0 wait req=a; 0 waitall req=a,null":  "",
		"0 send_init 0 0 1 6 req=p; 0 wait req=p":                    "",
		"0 irecv 0 0 1 6 req=a; 0 request_free req=a":                "",
		"0 irecv 0 0 1 6 req=a; 0 end signal=9":                      "",
		"0 wait req=a; 0 isend 0 0 1 6 req=a; 0 waitall req=a,b":     "0 misses a, 2 misses b",
		"0 isend 0 0 1 6 req=a; 0 isend 0 0 1 6 req=a; 0 wait req=a": "1 leaks 0",
		"1 irecv 0 0 1 6 req=a; 1 test req=a => done=no":             "1 leaks 0",
	} {
		e := newEngine(t, fullHeader+lines, nil)
		var seen []string
		observe := func(event replay.Event) {
			switch event.Kind {
			case replay.Missed:
				seen = append(seen, fmt.Sprint(event.Action.Index, " misses ", e.Trace().RequestName(event.Handle)))
			case replay.Leaked:
				seen = append(seen, fmt.Sprint(event.Action.Index, " leaks ", event.Request.Index))
			}
		}
		e.Observe(observe)
		if failure := replaytest.Finish(e); failure != nil || strings.Join(seen, ", ") != want {
			t.Errorf("%s: the replay has %q and %v, want %q", lines, seen, failure, want)
		}
		seen = nil
		dry := replay.NewDryRun(e.Trace(), replay.TestsSucceed, observe)
		for r := range trace.Rank(e.Trace().Ranks()) {
			dry.Run(e.Trace().Each(r, replay.UsesRequests))
		}
		if strings.Join(seen, ", ") != want {
			t.Errorf("%s: the dry run has %q, want %q", lines, seen, want)
		}
	}
}

func randomFull(tb testing.TB, seed uint64, options replaytest.FullOptions) (*trace.Trace, replay.Config) {
	tr := tracetest.Parse(tb, replaytest.RandomFullText(seed, options))
	return tr, replay.DefaultConfig(tr.Ranks())
}

// Whatever the timing, a correct run must replay to its end, with the senders that it saw and nothing left over.
func TestRandomFullTracesFollowTheirRun(t *testing.T) {
	for seed := range uint64(90) {
		tr, config := randomFull(t, seed, replaytest.FullOptions{})
		config.Network = []network.Mode{network.Shared, network.Instant, network.Uncontended}[seed%3]
		e := replay.MustNew(tr, config)
		e.Observe(func(event replay.Event) {
			if m := event.Message; event.Kind == replay.Matched && !m.InCollective() && m.Protocol != replay.OneSided {
				a := tr.Action(m.Receive().Action)
				if from := a.Details().Observed().Source; from != trace.AnySource && from != m.Send().Action.Rank {
					t.Errorf("seed %d: %v takes the message of %v", seed, m.Receive().Action, m.Send().Action)
				}
			}
			if slices.Contains([]replay.EventKind{replay.Missed, replay.Leaked}, event.Kind) {
				t.Errorf("seed %d: %+v", seed, event)
			}
		})
		if failure := replaytest.Finish(e); failure != nil {
			t.Errorf("seed %d: %v at %v", seed, failure, failure.Action)
		}
	}
}

func TestEveryRouteThroughAFullTraceGivesTheSameState(t *testing.T) {
	for seed := range uint64(16) {
		tr, config := randomFull(t, seed, replaytest.FullOptions{Phases: 20, Faults: seed%4 == 3})
		config.IgnoreResults, config.Lenient = seed%2 == 0, true
		compareRoutes(t, seed, tr, config)
	}
}
