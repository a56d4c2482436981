package replay

import (
	"maps"
	"testing"

	"rankstep/trace"
	"rankstep/trace/tracetest"
)

func TestSendersAreImpliedOnlyToSaveAnObservedMessage(t *testing.T) {
	for _, c := range []struct {
		name, lines string
		want        map[trace.Ref]trace.Rank
	}{
		{"the observed message has another tag", `0 irecv any 0 1 int req=a
0 recv 2 7 1 int => from=2 tag=7
1 send 0 0 1 int
2 send 0 0 1 int
2 send 0 7 1 int`, nil},
		{"its sender has one to spare", `0 irecv any 0 1 int req=a
0 recv any 0 1 int => from=2 tag=0
1 send 0 0 1 int
2 send 0 0 1 int
2 send 0 0 1 int`, nil},
		{"a receive with any tag leaves another the only message that it can take", `0 irecv any any 1 int req=a
0 irecv any 5 1 int req=b
0 recv any 5 1 int => from=3 tag=5
1 send 0 5 1 int
2 send 0 6 1 int
3 send 0 5 1 int`, map[trace.Ref]trace.Rank{{Index: 0}: 2, {Index: 1}: 1}},
	} {
		if got := impliedSenders(tracetest.Parse(t, "# rankstep trace 1\n"+c.lines+"\n")); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
