package inspector

import (
	"slices"
	"testing"

	"rankstep/replay/collective"
)

func TestSegmentsFoldIntoFlows(t *testing.T) {
	var ops []collective.Op
	for range 128 {
		ops = append(ops, collective.Op{Verb: collective.Isend, Peer: 2, Round: 1, Bytes: 8192},
			collective.Op{Verb: collective.Recv, Peer: 2, Bytes: 8192}, collective.Op{Verb: collective.WaitAll})
	}
	ops = append(ops, collective.Op{Verb: collective.Send, Peer: 2, Round: 1, Bytes: 5})
	var got []string
	for _, f := range flowsOf(ops) {
		got = append(got, f.segments())
	}
	if want := []string{"128 × 8 KiB", "129 × ≤8 KiB"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
