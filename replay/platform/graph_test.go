package platform

import (
	"math/rand/v2"
	"testing"
)

// floydWarshall is the textbook algorithm. It returns the last edge between each two members.
func floydWarshall(members int, edges []*edge) map[pair]*edge {
	cost, last := map[pair]int{}, map[pair]*edge{}
	for _, e := range edges {
		cost[e.pair], last[e.pair] = len(e.links), e
	}
	for pivot := range members {
		for src := range members {
			for dst := range members {
				first, second, whole := pair{src, pivot}, pair{pivot, dst}, pair{src, dst}
				if last[first] != nil && last[second] != nil && (last[whole] == nil || cost[first]+cost[second] < cost[whole]) {
					cost[whole], last[whole] = cost[first]+cost[second], last[second]
				}
			}
		}
	}
	return last
}

func TestSearchBreaksTiesAsFloydWarshallDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 500 {
		members := 2 + random.IntN(12)
		var edges []*edge
		for _, n := range random.Perm(members * members)[:min(members*members, random.IntN(4*members))] {
			edges = append(edges, &edge{pair: pair{n / members, n % members}, links: make([]LinkID, 1+random.IntN(3))})
		}
		want, g := floydWarshall(members, edges), newGraph(members, edges)
		for dst := range members {
			for src, got := range g.searchTo(dst) {
				if got != want[pair{src, dst}] {
					t.Fatalf("round %d: from %d to %d ends with %v, want %v", round, src, dst, got, want[pair{src, dst}])
				}
			}
		}
	}
}
