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

// Density tells how dense a call's algorithm is and, unless it is sparse, how many pairs of a
// sender and a receiver it has.
func (c *Choice) Density(call Call) (density Density, pairs int64) {
	b := c.survey(call)
	return b.density, b.pairs
}

// survey outlines a call, for what the builder notes on the way.
func (c *Choice) survey(call Call) *builder {
	b := &builder{choice: c, outlined: true}
	b.setCall(&call)
	b.runCall(&call)
	return b
}

// Outline is Schedule for a caller that needs to know who waits for whom, but not for how long.
// In place of a message for each pair it has two empty ones for each member, which make the same
// members wait for the same others to enter. Sends from eagerLimit on wait for their receives.
func (c *Choice) Outline(into []Op, call Call, eagerLimit datatype.Bytes) []Op {
	return write(builder{ops: into, choice: c, outlined: true, eagerLimit: eagerLimit}, call)
}

// outline stands in for an algorithm that is not sparse. All of those hold every member until
// the last has entered, except for a scan whose sends are buffered.
func (b *builder) outline(kind trace.Kind, density Density) {
	scan, pairs := kind.Blocking() == trace.Scan || kind.Blocking() == trace.Exscan, int64(b.size)*int64(b.size-1)
	if scan {
		pairs /= 2
	}
	b.density, b.pairs = max(b.density, density), max(b.pairs, pairs)
	defer func(out, in trace.Side) { b.out, b.in = out, in }(b.out, b.in)
	b.out, b.in = trace.Side{}, trace.Side{}
	if !scan || b.agreedOut.Bytes() >= b.eagerLimit {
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
