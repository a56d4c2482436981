package replay_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/replay/platform"
	"rankstep/replay/replaytest"
	"rankstep/replay/setting"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

// newEngine is at step 0 of a trace whose lines are separated by semicolons.
func newEngine(tb testing.TB, lines string, adjust func(*replay.Config)) *replay.Engine {
	tb.Helper()
	tr := tracetest.Parse(tb, strings.ReplaceAll(lines, ";", "\n")+"\n")
	config := replay.DefaultConfig(tr.Ranks())
	if adjust != nil {
		adjust(&config)
	}
	return replay.MustNew(tr, config)
}

// The times of one message on the built-in platform, worked out by hand: two links of 50 µs
// and 125 MB/s, 16 bytes of envelope, and the factors for each size.
const (
	small = 100e-6*1.9503 + 1016/(125e6*0.341987)     // 1000 bytes
	large = 100e-6*11.6436 + 1000016/(125e6*0.940694) // a million bytes
	empty = 100e-6*2.01467 + 16/(125e6*0.812084)
)

func TestClocks(t *testing.T) {
	oneHost := func(c *replay.Config) { clear(c.Hosts) }
	for _, c := range []struct {
		name, lines string
		adjust      func(*replay.Config)
		want        []float64
	}{
		{"an eager send returns at once", "0 send 1 0 1000 6; 1 recv 0 0 1000 6", nil, []float64{0, small}},
		{"a message waits for its receive", "0 send 1 0 1000 6; 1 sleep 1; 1 recv 0 0 1000 6", nil, []float64{0, 1 + small}},
		{"a large send waits for the transfer", "0 send 1 0 1e6 6; 1 sleep 1; 1 recv 0 0 1e6 6", nil, []float64{1 + large, 1 + large}},
		{"Ssend waits", "0 Ssend 1 0 1000 6; 1 sleep 1; 1 recv 0 0 1000 6", nil, []float64{1 + small, 1 + small}},
		{"bsend does not", "0 bsend 1 0 1e6 6; 1 sleep 1; 1 recv 0 0 1e6 6", nil, []float64{0, 1 + large}},
		{"computations share a core", "0 compute 1e9; 1 compute 3e9", oneHost, []float64{2, 4}},
		{"a null peer is free", "0 isend -666 0 1e6 6; 0 wait 0 -666 0; 0 recv -666 0 1 6", nil, []float64{0}},
		{"waitAny takes the first to finish",
			"0 irecv 1 0 1000 6; 0 irecv 2 0 1000 6; 0 waitAny 2; 0 sleep 5; 0 waitAny 2;" +
				"1 sleep 2; 1 send 0 0 1000 6; 2 sleep 1; 2 send 0 0 1000 6", nil, []float64{6 + small, 2, 1}},
		{"failed tests grow longer",
			"0 irecv 1 0 0 6; 0 test 1 0 0; 0 test 1 0 0; 0 test 1 0 0; 0 send 1 1 0 6; 0 wait 1 0 0;" +
				"1 recv 0 1 0 6; 1 send 0 0 0 6", nil, []float64{6e-4 + 2*empty, 6e-4 + empty}},
		{"a successful test does not swallow the next wait",
			"0 irecv 1 7 0 6; 0 sleep 0.5; 0 test 1 0 7; 0 irecv 1 7 0 6; 0 wait 1 0 7; 0 sleep 1;" +
				"1 send 0 7 0 6; 1 sleep 1; 1 send 0 7 0 6", nil, []float64{2 + empty, 1}},
		{"a non-blocking collective goes on in the background",
			"0 ibcast 1e6 0 6; 0 sleep 1; 0 wait -333 -333 -3335; 1 ibcast 1e6 0 6; 1 wait 0 0 -3335", nil, []float64{1, large}},
		{"a fence waits for transfers, then for the other ranks",
			"0 Put 1 0 1e6 6; 0 Win_fence; 1 sleep 1; 1 Win_fence", nil, []float64{1 + empty, 1 + 2*empty}},
		{"an unlock waits for transfers", "0 Win_lock; 0 Get 1 0 1e6 6; 0 Win_unlock; 1 init", nil, []float64{large, 0}},
		{"a rank waits for what it left pending", "0 irecv 1 0 1000 6; 1 sleep 1; 1 send 0 0 1000 6", nil, []float64{1 + small, 1}},
		{"without buffering", "0 send 1 0 1000 6; 1 sleep 1; 1 recv 0 0 1000 6",
			func(c *replay.Config) { c.Unbuffered = true }, []float64{1 + small, 1 + small}},
		{"without contention", "0 isend 1 0 1e6 6; 0 isend 2 0 1e6 6; 0 waitall 2; 1 recv 0 0 1e6 6; 2 recv 0 0 1e6 6",
			func(c *replay.Config) { c.Network = network.Uncontended }, []float64{large, large, large}},
		{"without time", "0 compute 1e9; 0 send 1 0 1e6 6; 1 recv 0 0 1e6 6",
			func(c *replay.Config) { c.Network = network.Instant }, []float64{0, 0}},
		{"a chosen sender", "0 recv -555 0 0 6; 0 sleep 1; 0 recv -555 0 0 6; 1 send 0 0 0 6; 2 sleep 1; 2 send 0 0 0 6",
			func(c *replay.Config) { c.Senders = map[trace.Ref]trace.Rank{{}: 2} }, []float64{2 + 2*empty, 0, 1}},

		// These two are SimGrid's answers.
		{"an exchange slows itself by cross traffic", "0 sendRecv 1e6 1 1e6 1 6 6; 1 sendRecv 1e6 0 1e6 0 6 6", nil,
			[]float64{0.010094080, 0.010094080}},
		{"a link that is not marked stays overbooked",
			"0 sleep 0.001; 0 isend 1 0 1e6 6; 0 isend 2 0 1e6 6; 0 waitall 2; 1 recv 0 0 1e6 6;" +
				"2 irecv 3 0 1e6 6; 2 irecv 0 0 1e6 6; 2 waitall 2; 3 send 2 0 1e6 6", nil,
			[]float64{0.019173351, 0.019173351, 0.019173351, 0.009668856}},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := newEngine(t, c.lines, c.adjust)
			if failure := e.Run(context.Background()); failure != nil {
				t.Fatal(failure)
			}
			for r, want := range c.want {
				if got := e.Rank(trace.Rank(r)).Clock; math.Abs(float64(got)-want) > 1e-9 {
					t.Errorf("rank %d ends at %.9f, want %.9f", r, float64(got), want)
				}
			}
			if got, want := float64(e.Now()), slices.Max(c.want); math.Abs(got-want) > 1e-9 {
				t.Errorf("the replay ends at %.9f, want %.9f", got, want)
			}
			if got, want := e.Position(), (replay.Position{Step: replay.Step(e.Trace().Actions() + 1)}); got != want {
				t.Errorf("the last position is %v, want %v", got, want)
			}
		})
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		name, lines string
		adjust      func(*replay.Config)
		reason      replay.Reason
		text        string
	}{
		{"head to head", "0 send 1 0 65536 6; 0 recv 1 0 65536 6; 1 send 0 0 65536 6; 1 recv 0 0 65536 6", nil,
			replay.Deadlock, "deadlock: rank 0 waits for rank 1, rank 1 waits for rank 0"},
		{"nobody sends", "0 recv -555 0 1 6; 1 init", nil, replay.Deadlock, "deadlock: rank 0 waits for any rank"},
		{"polling for ever", "0 recv 1 0 -1 6; 1 recv 0 0 -1 6", nil,
			replay.Deadlock, "deadlock: rank 0 waits for rank 1, rank 1 waits for rank 0"},
		{"a background collective that a rank skips", "0 init; 1 ibarrier; 1 wait 0 0 -779", nil,
			replay.Deadlock, "deadlock: rank 1 waits for rank 0"},
		{"a collective that synchronises", "0 bcast 1 0 6; 0 send 1 0 1 6; 1 recv 0 0 1 6; 1 bcast 1 0 6",
			func(c *replay.Config) { c.SyncCollectives = true },
			replay.Deadlock, "deadlock: rank 0 waits for rank 1, rank 1 waits for rank 0"},
		{"too long", "0 send 1 0 3 1; 1 recv 0 0 2 1", nil, replay.Truncation, "rank 0 sends 12 bytes, and rank 1 has room for 8"},
		{"too long for itself", "0 sendRecv 3 0 2 0 1 1", nil, replay.Truncation, "rank 0 sends 12 bytes, and rank 0 has room for 8"},
		{"another type", "0 send 1 0 3 1; 1 recv 0 0 3 5", nil, replay.TypeMismatch, "rank 0 sends int, and rank 1 expects float"},
		{"no such peer", "0 send 2 0 3 1; 1 init", nil, replay.InvalidArgument, "destination 2 is not a rank: they go from 0 to 1"},
		{"no such root", "0 bcast 1 2 1; 1 bcast 1 2 1", nil, replay.InvalidArgument, "root 2 is not a rank: they go from 0 to 1"},
		{"no end", "0 compute 1e100", func(c *replay.Config) { c.Platform = platform.Uniform(1, 1e-300, 1, 1) },
			replay.Endless, "the clock of rank 0 overflows"},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := newEngine(t, c.lines, c.adjust)
			failure := replaytest.Finish(e)
			if failure == nil || failure.Reason != c.reason || failure.Error() != c.text || !e.Done() {
				t.Errorf("the failure is %v, want the %v %q", failure, c.reason, c.text)
			}
		})
	}
}

func TestAFenceWaitsForARankWithNoLine(t *testing.T) {
	failure := replaytest.Finish(newEngine(t, "1 Win_fence; 2 Win_fence", nil))
	if failure == nil || failure.Reason != replay.Deadlock || len(failure.Stuck) != 2 {
		t.Errorf("got %v, want a deadlock of ranks 1 and 2", failure)
	}
}

func TestActionsBeforeABadLineRun(t *testing.T) {
	e := newEngine(t, "0 init; 0 compute 2e9; 0 send one 0 1 1; 0 finalize", nil)
	failure := replaytest.Finish(e)
	var line *trace.LineError
	if failure == nil || failure.Reason != replay.BadLine || !errors.As(failure, &line) {
		t.Fatalf("the failure is %v, want a bad line", failure)
	}
	if e.Now() != 2 || e.Rank(0).Activity != replay.Unreadable {
		t.Errorf("rank 0 is %+v at %v, want it at the bad line at 2 s", e.Rank(0), e.Now())
	}
}

func TestLenientReplayGoesOn(t *testing.T) {
	e := newEngine(t, "0 send 5 0 1 1; 0 send 1 0 3 1; 1 recv 0 0 2 1", func(c *replay.Config) { c.Lenient = true })
	var reasons []replay.Reason
	e.Observe(func(event replay.Event) {
		if event.Kind == replay.Faulted {
			reasons = append(reasons, event.Failure.Reason)
		}
	})
	if failure := e.Run(context.Background()); failure != nil || !slices.Equal(reasons, []replay.Reason{replay.InvalidArgument, replay.Truncation}) {
		t.Errorf("the failure is %v after the faults %v", failure, reasons)
	}
}

func TestWildcardsMatchInPostingOrder(t *testing.T) {
	e := newEngine(t, "0 irecv 1 -444 9 6; 0 irecv -555 5 9 6; 0 irecv 1 5 9 6; 0 waitall 3;"+
		"0 sleep 2; 0 recv -555 7 9 6; 0 recv -555 -444 9 6;"+
		"1 sleep 1; 1 send 0 5 1 6; 1 send 0 5 2 6; 1 send 0 5 3 6; 1 send 0 6 5 6; 1 send 0 7 4 6", nil)
	var sizes []int // by receive
	e.Observe(func(event replay.Event) {
		if event.Kind == replay.Matched {
			sizes = append(sizes, int(event.Message.Receive().Action.Index), int(event.Message.Bytes()))
		}
	})
	if failure, want := e.Run(context.Background()), []int{0, 1, 1, 2, 2, 3, 5, 4, 6, 5}; failure != nil || !slices.Equal(sizes, want) {
		t.Errorf("receives and sizes are %v, want %v (failure: %v)", sizes, want, failure)
	}
}

func TestBufferReopensADeadlock(t *testing.T) {
	e := newEngine(t, "0 send 1 0 1e6 6; 0 recv 1 0 1e6 6; 1 send 0 0 1e6 6; 1 recv 0 0 1e6 6", nil)
	if e.Run(context.Background()) == nil {
		t.Fatal("two large sends passed each other")
	}
	e.Buffer(e.Requests(0).At(0).Messages[replay.Sender])
	if failure := e.Run(context.Background()); failure != nil || e.Position().Step != 5 || math.Abs(float64(e.Now())-2*large) > 1e-9 {
		t.Errorf("the replay ends at step %v and %v with %v, want step 5 and %f", e.Position(), e.Now(), failure, 2*large)
	}
}

func TestNewRefusesAConfigurationThatCannotRun(t *testing.T) {
	tr := tracetest.Parse(t, "0 barrier\n1 barrier\n")
	for want, spoil := range map[string]func(*replay.Config){
		"no platform":     func(c *replay.Config) { *c = replay.Config{} },
		"hosts for 1 of":  func(c *replay.Config) { c.Hosts = c.Hosts[:1] },
		"is on host 2":    func(c *replay.Config) { c.Hosts[1] = 2 },
		"TimingPrecision": func(c *replay.Config) { c.Settings = setting.Settings{} },
		"BandwidthFactor": func(c *replay.Config) { c.Settings.BandwidthFactor = setting.Factors{{}} },
		"sender 2 chosen": func(c *replay.Config) { c.Senders = map[trace.Ref]trace.Rank{{}: 2} },
	} {
		config := replay.DefaultConfig(2)
		spoil(&config)
		if _, err := replay.New(tr, config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestRunReturnsAPlainError(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	e := newEngine(t, "0 barrier; 1 barrier", nil)
	if err := e.Run(cancelled); !errors.Is(err, context.Canceled) || e.Done() {
		t.Errorf("a cancelled run gives %v", err)
	}
	if err := e.Run(t.Context()); err != nil {
		t.Errorf("a run that finishes gives %#v", err)
	}
	err := newEngine(t, "0 recv 1 0 1; 1 recv 0 0 1", nil).Run(t.Context())
	if failure, ok := errors.AsType[*replay.Failure](err); !ok || failure.Reason != replay.Deadlock {
		t.Errorf("a run that hangs gives %v", err)
	}
}
