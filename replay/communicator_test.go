package replay_test

import (
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracetest"
)

// runFullLines replays the lines of a full trace, which are separated by semicolons.
func runFullLines(t *testing.T, lines string, change func(*replay.Config)) *replay.Engine {
	t.Helper()
	tr := tracetest.Parse(t, "# rankstep trace 1\n"+strings.ReplaceAll(lines, "; ", "\n")+"\n")
	if problem := tr.Problem(); problem != nil {
		t.Fatal(problem)
	}
	config := replay.DefaultConfig(tr.Ranks())
	if change != nil {
		change(&config)
	}
	e := replay.MustNew(tr, config)
	replaytest.Finish(e)
	return e
}

func TestCollectivesOnCommunicatorsEnd(t *testing.T) {
	synchronised := func(c *replay.Config) { c.SyncCollectives = true }
	const crossed = "comm c 0,1; 0 comm_dup => new=c; 0 send 1 0 1 int; 1 recv 0 0 1 int; 1 comm_dup => new=c"
	for _, test := range []struct {
		name, lines string
		change      func(*replay.Config)
		want        replay.Reason
	}{
		{"a dup lets its first member go", crossed, nil, replay.NoReason},
		{"unless collectives synchronise", crossed, synchronised, replay.Deadlock},
		{"or it never returned", "0 comm_dup => stuck; 1 recv 0 0 1 int", nil, replay.Deadlock},
		{"different constructors", "comm c 0,1; 0 comm_dup => new=c; 1 comm_create => new=c", nil, replay.Deadlock},
		{"a split without a member", "comm c 0; 0 comm_split => new=c; 1 compute 1", nil, replay.Deadlock},
		{"a bcast is no dup", "comm c 0,1; 0 bcast 1 0 int; 1 comm_dup => new=c", nil, replay.Deadlock},
		{"a dup in the background", "comm c 0,1; 0 comm_idup req=r => new=c; 0 send 1 0 1 int; 0 wait req=r; " +
			"1 comm_idup req=r => new=c; 1 recv 0 0 1 int; 1 wait req=r", synchronised, replay.NoReason},
		{"groups join and merge", "comm i 0/2,1; comm m 2,1,0; 0 intercomm_create => new=i; " +
			"1 intercomm_create => new=i; 2 intercomm_create => new=i; 0 intercomm_merge comm=i => new=m; " +
			"1 intercomm_merge comm=i => new=m; 2 intercomm_merge comm=i => new=m", nil, replay.NoReason},
		{"a fence waits for its own members", "comm c 2,0; 0 Win_fence comm=c win=w; 2 Win_fence comm=c win=w; " +
			"1 compute 1", nil, replay.NoReason},
		{"and for all of them", "comm c 2,0; 0 Win_fence comm=c win=w; 1 Win_fence win=v; 2 compute 1",
			nil, replay.Deadlock},
		{"a scan between groups", "comm i 0/1; 0 scan 1 0 int comm=i; 1 scan 1 0 int comm=i",
			nil, replay.InvalidArgument},
		{"a root beyond the other group", "comm i 0,1/2; 0 bcast 1 1 int comm=i", nil, replay.InvalidArgument},
		{"a block of the wrong type", "0 alltoallv 2 1 1 2 1 1 byte byte stypes=int,int rtypes=int,int; " +
			"1 alltoallv 2 1 1 2 1 1 byte byte stypes=float,int rtypes=int,int", nil, replay.TypeMismatch},
	} {
		got := replay.NoReason
		if failure := runFullLines(t, test.lines, test.change).Failure(); failure != nil {
			got = failure.Reason
		}
		if got != test.want {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}
