package whatif_test

import (
	"testing"

	"rankstep/replay"
	"rankstep/replay/debug/whatif"
	"rankstep/trace"
	"rankstep/trace/tracefile"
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
