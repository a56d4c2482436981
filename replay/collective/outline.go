package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

// Density is how the messages of an algorithm grow with the number of members.
type Density uint8

const (
	Sparse   Density = iota // a few for each member, or one for each doubling
	InRounds                // one for each pair of members, in as many rounds as there are members
	AtOnce                  // one for each pair, all posted together
)

func (a algorithm) density() Density {
	switch a {
	case allgatherLinear, alltoallLinear, alltoallvLinear, reduceScatterLinear, scanLinear:
		return AtOnce
	case allgatherRing, allreduceRing, alltoallPairwise, alltoallRing, bcastScatterRing, reduceScatterRing:
		return InRounds
	}
	return Sparse
}

// Density tells how dense a call's algorithm is and, unless it is sparse, how many pairs of a
// sender and a receiver it has.
func (c *Choice) Density(call Call) (density Density, pairs int64) {
	a, size := c.algorithmOf(&call), call.Size
	switch agreed := call.agreed(); {
	case a == allreduceComposed:
		a = c.resolve(trace.Bcast, &agreed.Send, &agreed.Recv, size)
	case (a == constructByBcast || a == constructBySplit) && call.made() != nil:
		size = call.made().Size()
		a = c.contextBcast(size)
	case a == partnersLinear && !agreed.Kind.IsNeighborhood() && !agreed.Kind.IsRooted():
		local, remote := call.comm().Groups(call.Rank)
		return AtOnce, 2 * int64(len(local)) * int64(len(remote))
	}
	pairs = int64(size) * int64(size-1)
	if a == scanLinear {
		pairs /= 2
	}
	return a.density(), pairs
}

// Outline is Schedule for a caller that needs to know who waits for whom, but not for how long.
// In place of a message for each pair it has two empty ones for each member, which make the same
// members wait for the same others to enter. Sends from eagerLimit on wait for their receives.
func (c *Choice) Outline(into []Op, call Call, eagerLimit datatype.Bytes) []Op {
	b := builder{ops: into, choice: c, outlined: true, eagerLimit: eagerLimit}
	b.setCall(&call)
	b.runCall(&call)
	return b.ops
}

// outline stands in for an algorithm that is not sparse. All of those hold every member until
// the last has entered, except for a scan whose sends are buffered.
func (b *builder) outline(a algorithm) {
	b.out, b.in = trace.Side{}, trace.Side{}
	if a != scanLinear || b.agreedOut.Bytes() >= b.eagerLimit {
		b.barrierLinear()
		return
	}
	if b.rank > 0 {
		b.post(Recv, b.rank-1, 0, 0)
	}
	if b.rank+1 < b.size {
		b.post(Send, b.rank+1, 0, 0)
	}
	b.round++
}
