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

// A Survey tells how large the schedules of a call are. Each figure is the greatest among the algorithms that it runs.
type Survey struct {
	Density Density
	// Pairs counts those of a sender and a receiver, unless the call is sparse.
	Pairs int64
	// Segments is into how many the buffer is cut, if at all. Past MaxSegments, Schedule has far fewer.
	Segments int64
	// FindsHosts is set if the call has the members find out who shares a host.
	FindsHosts bool
	// StrayMessages names an algorithm in which SMPI, unlike Schedule, sends messages that no member expects.
	StrayMessages string
}

// Survey takes about as long as an outline.
func (c *Choice) Survey(call Call) Survey {
	b := builder{choice: c, outlined: true}
	b.setCall(&call)
	b.runCall(&call)
	return b.survey
}

// StrayMessages is that of the first Survey among the calls of a trace that has any.
func (c *Choice) StrayMessages(p *Placement) string {
	for rank := range trace.Rank(p.trace.Ranks()) {
		for ref, a := range p.trace.Each(rank, trace.Kind.IsCollective) {
			if call := p.CallAt(ref, a, nil); a.Self == 0 && call.fits() {
				if algorithm := c.Survey(call).StrayMessages; algorithm != "" {
					return algorithm
				}
			}
		}
	}
	return ""
}

// Outline is Schedule for a caller that needs to know who waits for whom, but not for how long.
// In place of a message for each pair it has two empty ones for each member, which make the same
// members wait for the same others to enter. Sends from eagerLimit on wait for their receives.
func (c *Choice) Outline(into []Op, call Call, eagerLimit datatype.Bytes) []Op {
	return write(builder{ops: into, choice: c, outlined: true, eagerLimit: eagerLimit}, call)
}

// outline stands in for an algorithm that is not sparse. All of those hold every member until
// the last has entered, except for a scan whose sends are buffered. So does the outline of mpich_ring, though
// the algorithm may let a member go early if some blocks are empty.
func (b *builder) outline(kind trace.Kind, density Density) {
	scan, pairs := kind.Blocking() == trace.Scan || kind.Blocking() == trace.Exscan, int64(b.size)*int64(b.size-1)
	if scan {
		pairs /= 2
	}
	b.survey.Density, b.survey.Pairs = max(b.survey.Density, density), max(b.survey.Pairs, pairs)
	if !scan || b.agreedOut.Bytes() >= b.eagerLimit {
		b.withData(sides{}, b.barrierLinear)
	} else {
		b.withData(sides{}, b.passOn)
	}
}

// passOn has each member hear from the one before it, and then signal the next.
func (b *builder) passOn() {
	if b.rank > 0 {
		b.post(Recv, b.rank-1, 0, 0)
	}
	if b.rank+1 < b.size {
		b.post(Send, b.rank+1, 0, 0)
	}
	b.round++
}
