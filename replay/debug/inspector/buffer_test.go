package inspector

import (
	"math/rand/v2"
	"slices"
	"testing"

	"rankstep/trace"
)

func TestGapsAndOverlapsAgreeWithCountingEachElement(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var side trace.Side
		var displs []int64
		var peers []trace.Rank
		var covers [32]int
		for peer := range trace.Rank(1 + random.IntN(6)) {
			at, count := random.Int64N(24), random.Int64N(6)
			peers, displs, side.Counts = append(peers, peer), append(displs, at), append(side.Counts, count)
			for i := range count {
				covers[at+i]++
			}
		}
		b := newBuffer(0, &side, peers, displs, nil)
		for at, blocks := range covers {
			holds := func(s span) bool { return s.from <= int64(at) && int64(at) < s.to }
			gap := blocks == 0 && slices.Max(covers[at:]) > 0
			if slices.ContainsFunc(b.gaps, holds) != gap || slices.ContainsFunc(b.overlaps, holds) != (blocks > 1) {
				t.Fatalf("counts %v at %v: element %d is in %d blocks, but the gaps are %v and the overlaps %v",
					side.Counts, displs, at, blocks, b.gaps, b.overlaps)
			}
		}
	}
}
