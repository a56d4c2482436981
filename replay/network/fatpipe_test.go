package network

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"rankstep/replay/setting"
)

// Near and far messages cross the same fat pipes. If those are narrow, the near ones hold back the far ones, and
// the exact solver must take over again. Either way the last message ends when it does by SimGrid's rules.
func TestFatPipesWithUnequalWeights(t *testing.T) {
	for bandwidth, want := range map[string]Solver{"10MBps": Exact, "1GBps": Incremental} {
		pipe := `lat="20us" bb_lat="5us" bb_sharing_policy="FATPIPE" bb_bw="` + bandwidth + `"`
		p := load(t, strings.ReplaceAll(twoClusters, `lat="0"`, pipe))
		for seed := range uint64(20) {
			random := rand.New(rand.NewPCG(seed, 4))
			model, rules := New(p, setting.Default(), Shared), newReference(p, setting.Default())
			model.links.thresholds, rules.neverOverbooks = thresholds{}, want == Incremental
			const messages = 30
			for token := range Token(messages) {
				x := randomTransfer(random, hosts)
				x.start(t, model, token)
				rules.transfer(token, x.src, x.dst, x.size)
			}
			for model.Pending() > 0 {
				model.Advance(new(Batch))
			}
			for left := messages; left > 0; {
				left -= len(rules.advance())
			}
			if got := model.links.inCharge; got != want || math.Abs(model.now/rules.now-1) > 1e-5 {
				t.Fatalf("%s, seed %d: the %v solver ends at %g, want the %v one at %g",
					bandwidth, seed, got, model.now, want, rules.now)
			}
		}
	}
}
