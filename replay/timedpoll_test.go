package replay_test

import (
	"math"
	"testing"

	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/replay/replaytest"
	"rankstep/replay/setting"
)

// An empty message takes the time empty.
func TestTimedPolls(t *testing.T) {
	const (
		failed = " => done=no polls=8 seconds=16; "
		found  = " => done=yes seconds=9; "
		tests  = "0 irecv 1 0 0 req=a; 0 test req=a" + failed + "0 test req=a" + found
		probes = "0 iprobe 1 0" + failed + "0 iprobe 1 0" + found
		two    = "0 irecv 1 0 0 req=a; 0 irecv 1 1 0 req=b; 1 send 0 0 0; "
		inTurn = two + "0 compute 3e9; 0 test req=c" + failed + "0 test req=b" + failed + "0 test req=b" + found
		half   = "0 testall req=a,b => done=no seconds=8; "
		all    = two + half + half + "0 testall req=a,b" + found
	)
	perfect := func(c *replay.Config) { c.Network = network.Perfect }
	oneCore := func(c *replay.Config) { clear(c.Hosts) }
	overhead := func(c *replay.Config) { c.Settings.RecvOverhead = setting.Overheads{{Fixed: 2}} }
	for _, test := range []struct {
		name, lines string
		change      func(*replay.Config)
		want        float64
	}{
		{"as in the run", tests + "1 sleep 20; 1 send 0 0 0", nil, 25},
		{"the seconds hold the overhead", tests + "1 sleep 20; 1 send 0 0 0", overhead, 25},
		{"a later message is waited for", tests + "1 sleep 30; 1 send 0 0 0", nil, 30 + empty},
		{"an earlier one ends the loop", tests + "1 sleep 2; 1 send 0 0 0", nil, 2 + empty},
		{"a perfect network spends nothing", tests + "1 sleep 20; 1 send 0 0 0", perfect, 20},
		{"SimGrid is slow to see the end of a collective", "0 ibarrier req=a; 0 test req=a" + failed + "0 test req=a" + found +
			"1 ibarrier req=a; 1 wait req=a", nil, 25},
		{"a test of no request", "0 test req=a" + found + "1 init", nil, 9},
		{"polls that only fail", "0 iprobe 1 0" + failed + "0 iprobe 1 1" + failed + "1 send 0 0 0", nil, 32},
		{"a probe", probes + "1 sleep 5; 1 send 0 0 0", nil, 5},
		{"eight failures make the next look nine times as long",
			"1 send 0 0 0; 0 iprobe 1 5" + failed + "0 probe 1 0", nil, 16 + 9e-4},
		{"a probe that shared its core", probes + "1 sleep 5; 1 send 0 0 0", oneCore, 25},
		{"other polls may have come after the last failure", inTurn + "1 sleep 17; 1 send 0 1 0", nil, 3 + 16 + 16 + 9},
		{"but not all of its own", inTurn + "1 sleep 15; 1 send 0 1 0", nil, 15 + empty},
		{"a testall may finish during its last failure", all + "1 sleep 9; 1 send 0 1 0", nil, 25},
		{"but not long before", all + "1 sleep 7; 1 send 0 1 0", nil, 7 + empty},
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
