package whatif_test

import (
	"fmt"
	"testing"

	"rankstep/replay"
	"rankstep/replay/debug/whatif"
	"rankstep/trace"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

func TestChangesReplaceEachOtherAndLeaveTheOriginalAlone(t *testing.T) {
	tr, err := tracefile.Parse("t.txt", "0 recv -555 0 1 0\n0 recv -555 0 1 0\n1 send 0 0 1 0\n2 send 0 0 1 0\n")
	if err != nil {
		t.Fatal(err)
	}
	var changes, before whatif.Changes
	for _, c := range [][2]string{
		{"speed", "4Gf"}, {"unbuffered", ""}, {"sender", "t.txt:1=1"}, {"sender", "t.txt:2=1"},
		{"sender", "t.txt:1=2"}, {"speed", "0.5x"}, {"unbuffered", "off"},
	} {
		before = changes
		if changes.Set(c[0], c[1]) != nil {
			t.Fatalf("%q is refused", c)
		}
	}
	if got, want := changes.String(), "sender t.txt:2=1, sender t.txt:1=2, speed 0.5x"; got != want ||
		before.String() != "unbuffered, "+want {
		t.Errorf("got %q after %q", got, before)
	}
	base := replay.DefaultConfig(3)
	_, config, err := changes.Apply(tr, base)
	if err != nil || config.Unbuffered || config.Platform.Host(0).Speed != 5e8 ||
		config.Senders[trace.Ref{}] != 2 || config.Senders[trace.Ref{Index: 1}] != 1 {
		t.Errorf("got %+v, %v", config, err)
	}
	if base.Platform.Host(0).Speed != 1e9 {
		t.Error("the original platform has changed")
	}
}

func TestAChosenSenderDoesNotHangOnOtherResults(t *testing.T) {
	tr := tracetest.Parse(t, "# rankstep trace 1\n0 recv any any 1 => from=1 tag=1\n0 recv any any 1 => from=2 tag=2\n"+
		"0 recv any any 1 => from=3 tag=3\n1 send 0 1 1\n2 send 0 2 1\n3 send 0 3 1\n")
	for receive := range 3 {
		for sender := trace.Rank(1); sender <= 3; sender++ {
			var changes whatif.Changes
			if err := changes.Set("sender", fmt.Sprintf("t.txt:%d=%d", receive+2, sender)); err != nil {
				t.Fatal(err)
			}
			_, config, err := changes.Apply(tr, replay.DefaultConfig(4))
			if err != nil {
				t.Fatal(err)
			}
			e, took := replay.MustNew(tr, config), trace.NoRank
			e.Observe(func(event replay.Event) {
				if event.Kind == replay.Matched && int(event.Message.Receive().Action.Index) == receive {
					took = event.Message.Send().Action.Rank
				}
			})
			err = e.Run(t.Context())
			if _, departed := e.Departure(); err != nil || took != sender || departed != (int(sender) != receive+1) {
				t.Errorf("%v: took %d, departed %v, %v", changes, took, departed, err)
			}
		}
	}
}

func TestBadValuesAreRefused(t *testing.T) {
	for _, c := range [][2]string{
		{"speed", "0"}, {"speed", "0x"}, {"speed", "fastx"}, {"bandwidth", "NaNx"}, {"bandwidth",
			"infx"}, {"latency", "-1us"}, {"latency", ""},
		{"unbuffered", "maybe"}, {"eager-limit", "1ms"}, {"sender", "t.txt:1"}, {"sender", "1=-1"}, {"algorithm",
			"bcast"}, {"luck", ""},
	} {
		var changes whatif.Changes
		if err := changes.Set(c[0], c[1]); err == nil || changes.String() != "" {
			t.Errorf("%q is accepted", c)
		}
	}
}
