package replay_test

import (
	"fmt"
	"hash/crc32"
	"slices"
	"testing"

	"rankstep/datatype"
	"rankstep/replay/collective"
	"rankstep/replay/replaytest"
	"rankstep/trace"
)

func liveCollectiveNamed(name string) int {
	return slices.IndexFunc(liveCollectives, func(k struct{ name, line string }) bool { return k.name == name })
}

// newAlgorithmCase calls one collective under one name, on the world and on two parts of it in a random order.
func newAlgorithmCase(t *testing.T, seed uint64, s collective.Setting, name string) placedCase {
	var choice collective.Choice
	if err := choice.Set(s.Collective, name); err != nil {
		t.Fatal(err)
	}
	setting := s.Collective + ":" + name
	ranks := []int{8, 13, 6, 16, 27}[seed%5]
	c := newPlacedCase(seed+uint64(crc32.ChecksumIEEE([]byte(setting))), alone, setting, ranks, 1, 0)
	c.name = fmt.Sprintf("%s seed=%d", setting, seed)
	runs := func(kind trace.Kind, ranks int, side trace.Side) bool {
		return replaytest.SimGridRuns(&choice, replaytest.Call{Kind: kind, Ranks: ranks, Send: side, Recv: side})
	}
	if runs(trace.Bcast, ranks, trace.Side{Count: 1, Unit: 4, Type: datatype.Int}) { // as a constructor does
		keys, firstPart := c.Perm(ranks), 2<<c.IntN(2)
		c.divide(c.comms[0], liveCall{name: "comm_split"},
			func(i int) int { return min(keys[i]/firstPart, 1) }, func(i int) int { return keys[i] })
	}
	for range 16 {
		comm, call := c.comms[c.IntN(len(c.comms))], c.anyCollective()
		call.kind = liveCollectiveNamed(s.Collective)
		call.oneType, call.nonBlocking = true, false
		call.inPlace = call.inPlace && s.Kind != trace.Reduce // several of SMPI's reductions crash on it
		if n := len(comm.members); s.Kind == trace.Alltoall { // a live run really copies, and rdb gathers all blocks
			call.units = min(call.units, 60_000/(n*n))
		}
		side := trace.Side{Count: int64(call.units), Unit: 24, Type: datatype.Derived}
		if call.sharedType == 0 {
			side = trace.Side{Count: 6 * side.Count, Unit: 4, Type: datatype.Int}
		}
		if runs(s.Kind, len(comm.members), side) {
			c.computeOnSome(comm)
			c.liveProgram.collective(comm, call)
		}
	}
	return c
}

// A full trace is timed as a live run, with derived types and operations that SimGrid's replay does not have.
func TestAlgorithmsAgreeWithLiveRuns(t *testing.T) {
	binary := compileLive(t, "interpreter")
	for _, s := range new(collective.Choice).Settings() {
		for i, name := range s.Names()[1:] {
			for seed := range max(*liveSeeds/9, 1) {
				newAlgorithmCase(t, *firstSeed+seed+uint64(i), s, name).compare(t, binary)
			}
		}
	}
}
