package replay_test

import (
	"math"
	"slices"
	"testing"

	"rankstep/replay"
	"rankstep/replay/replaytest"
	"rankstep/trace"
)

func clocksOf(e *replay.Engine) (clocks []float64) {
	for r := range trace.Rank(e.Trace().Ranks()) {
		clocks = append(clocks, float64(e.Rank(r).Clock))
	}
	return clocks
}

func TestWindowClocks(t *testing.T) {
	const holds = "0 Win_lock target=2 lock=exclusive; 0 sleep 1; 0 Win_unlock target=2; 2 init; "
	for _, test := range []struct {
		name, lines string
		want        []float64
	}{
		{"exclusive locks queue", holds + "1 Win_lock target=2 lock=exclusive; 1 sleep 1; 1 Win_unlock target=2; " +
			"3 sleep 0.5; 3 Win_lock target=2; 3 Win_unlock target=2", []float64{1, 2, 0, 2}},
		{"shared locks do not", "0 Win_lock target=1; 0 sleep 1; 0 Win_unlock target=1; " +
			"1 Win_lock_all; 1 Win_unlock_all", []float64{1, 0}},
		{"lock_all waits", holds + "1 Win_lock_all; 1 Win_unlock_all", []float64{1, 1, 0}},
		{"and is waited for", "0 Win_lock_all; 0 sleep 1; 0 Win_unlock_all; 1 Win_lock target=0 lock=exclusive",
			[]float64{1, 1}},
		{"another target is free", holds + "1 Win_lock target=0 lock=exclusive", []float64{1, 0, 0}},
		{"as is another window", "comm w 0-2; " + holds + "1 Win_lock target=2 comm=w", []float64{1, 0, 0}},
		{"a flush waits for its target", "0 Put 1 0 1000000 byte; 0 Win_flush target=1; 0 sleep 1; 1 init",
			[]float64{large + 1, 0}},
		{"and no other", "0 Put 1 0 1000000 byte; 0 Win_flush target=0; 0 sleep 1; 1 init", []float64{1, 0}},
		{"a fence completes its own window", "comm w 0; 0 Put 1 0 1000000 byte; 0 Win_fence comm=w; 0 sleep 1; 1 init",
			[]float64{1, 0}},
		{"start waits for post, and wait for complete", "0 Win_start group=1; 0 Put 1 0 1000000 byte; " +
			"0 Win_complete; 1 sleep 1; 1 Win_post group=0; 1 Win_test => done=no; 1 Win_wait",
			[]float64{1 + empty + large, 1 + 2*empty + large}},
	} {
		e := runFullLines(t, test.lines, nil)
		near := func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }
		if got := clocksOf(e); e.Failure() != nil || !slices.EqualFunc(got, test.want, near) {
			t.Errorf("%s: got %v and %v, want %v", test.name, got, e.Failure(), test.want)
		}
		// A snapshot from any move leads to the same end.
		for from := replay.MustNew(e.Trace(), e.Config()); !from.Done(); from.Next() {
			clone := from.Clone()
			replaytest.Finish(clone)
			if !slices.Equal(clocksOf(clone), clocksOf(e)) || clone.Position() != e.Position() {
				t.Fatalf("%s: from %v, got %v", test.name, from.Position(), clocksOf(clone))
			}
		}
	}
}

// The clocks are those of a live smpirun 3.32, on a cluster like the built-in one.
func TestWindowClocksAgreeWithSMPI(t *testing.T) {
	lines := "comm w 0,1"
	for _, call := range []string{"Win_create win=w => new=w", "Win_fence assert=noprecede comm=w win=w",
		"Win_fence comm=w win=w", "Put", "Win_fence assert=nosucceed comm=w win=w", "Win_free comm=w win=w"} {
		if call == "Put" {
			lines += "; 0 Put 1 0 1000 int comm=w win=w"
		} else {
			lines += "; 0 " + call + "; 1 " + call
		}
	}
	got, want := clocksOf(runFullLines(t, lines, nil)), []float64{0.002822993, 0.003024618}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWindowHangs(t *testing.T) {
	const holds = "0 Win_lock target=0 lock=exclusive; 0 recv 1 0 1 int; 0 Win_unlock target=0; 1 sleep 1; "
	for _, test := range []struct{ name, lines, want string }{
		{"the run took the locks in another order",
			holds + "1 Win_lock target=0 lock=exclusive; 1 Win_unlock target=0; 1 send 0 0 1 int", ""},
		{"a lock that never came", holds + "1 Win_lock target=0 => stuck",
			"deadlock: rank 0 waits for rank 1, rank 1 waits for rank 0"},
		{"a lock that was put off", holds + "1 Win_lock target=0; 1 Win_unlock target=0 => stuck",
			"deadlock: rank 0 waits for rank 1, rank 1 waits for rank 0"},
		{"a stuck lock that nobody holds", "0 Win_lock target=0 => stuck", ""},
		{"a start may return at once", "0 Win_start group=1; 0 send 1 0 1 int; 0 Win_complete; " +
			"1 recv 0 0 1 int; 1 Win_post group=0; 1 Win_wait", ""},
		{"but its complete needs the post", "0 Win_start group=1; 0 Win_complete; 1 init",
			"deadlock: rank 0 waits for rank 1"},
		{"a wait needs the complete", "0 Win_start group=1; 1 Win_post group=0; 1 Win_wait",
			"deadlock: rank 1 waits for rank 0"},
		{"a free is no barrier", "0 Win_free; 1 barrier", "deadlock: rank 0 waits for rank 1, rank 1 waits for rank 0"},
	} {
		var got string
		if failure := runFullLines(t, test.lines, nil).Failure(); failure != nil {
			got = failure.Error()
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
