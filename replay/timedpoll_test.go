package replay_test

import (
	"math"
	"testing"

	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/replay/replaytest"
)

// Four polls of 16 seconds in all end at 1, 4, 9 and 16 s. An empty message takes the time empty.
func TestTimedPolls(t *testing.T) {
	const (
		tests = "0 irecv 1 0 0 req=a; 0 test req=a => done=no polls=4 seconds=16; 0 test req=a => done=yes seconds=9; "
		two   = "0 irecv 1 0 0 req=a; 0 irecv 1 1 0 req=b; "
	)
	perfect := func(c *replay.Config) { c.Network = network.Perfect }
	for _, test := range []struct {
		name, lines string
		change      func(*replay.Config)
		want        float64
	}{
		{"as in the run", tests + "1 sleep 20; 1 send 0 0 0", nil, 25},
		{"a later message is waited for", tests + "1 sleep 30; 1 send 0 0 0", nil, 30 + empty},
		{"an earlier one ends the loop", tests + "1 sleep 2; 1 send 0 0 0", nil, 4},
		{"a perfect network spends nothing", tests + "1 sleep 2; 1 send 0 0 0", perfect, 2},
		{"a probe", "0 iprobe 1 0 => done=no polls=4 seconds=16; 0 iprobe 1 0 => done=yes seconds=9; 0 recv 1 0 0; " +
			"1 sleep 5; 1 send 0 0 0", nil, 9 + empty},
		{"a testall needs all", two + "0 testall req=a,b => done=no polls=4 seconds=16; 0 waitall req=a,b; " +
			"1 send 0 0 0; 1 sleep 5; 1 send 0 1 0", nil, 9},
		{"a testany needs one", two + "0 testany req=a,b => done=no polls=4 seconds=16; 0 wait req=a; " +
			"1 send 0 0 0; 1 sleep 5; 1 send 0 1 0", nil, 1},
		{"only the first line of a loop can tell", two + "0 test req=a => done=no polls=4 seconds=16; 0 compute 1e9; " +
			"0 test req=b => done=no polls=4 seconds=16; 0 wait req=b; 1 send 0 1 0", nil, 33},
		{"and then the others take no time", two + "0 test req=a => done=no polls=4 seconds=16; 0 compute 1e9; " +
			"0 test req=b => done=no polls=4 seconds=16; 0 wait req=a; 0 test req=b => done=no seconds=10; 1 send 0 0 0", nil, 12},
		{"a request that is cancelled later is pending", "0 irecv 1 0 0 req=a; 0 test req=a => done=no polls=4 seconds=16; " +
			"0 cancel req=a; 0 wait req=a => cancelled; 1 init", nil, 16},
	} {
		e := runFullLines(t, test.lines, test.change)
		if got := clocksOf(e)[0]; e.Failure() != nil || math.Abs(got-test.want) > 1e-9 {
			t.Errorf("%s: got %v and %v, want %v", test.name, got, e.Failure(), test.want)
		}
		for from := replay.MustNew(e.Trace(), e.Config()); !from.Done(); from.Next() {
			clone := from.Clone()
			if replaytest.Finish(clone); clone.Now() != e.Now() || clone.Position() != e.Position() {
				t.Fatalf("%s: from %v, the replay ends at %v", test.name, from.Position(), clone.Now())
			}
		}
	}
}
