package network

import "math"

// sameLevel is the greatest ratio of two levels that differ only by rounding.
const sameLevel = 1 + 1e-12

// fatPipeLevels tells whether messages may have held each other back on a fat pipe.
//
// When a fat pipe limits one flow, SimGrid stops all its flows at that level, even those that it has room for. The
// incremental solver has no such rule, so it is right only while no flow on a fat pipe could run at a higher level.
// All pipes are taken as one, which errs towards the exact solver.
type fatPipeLevels struct {
	// limiting is the lowest level at which a fat pipe has limited a flow that is alone, or 0 if none has.
	limiting float64
	// highest is the highest level that a flow on a fat pipe would have alone.
	highest float64
}

// note takes in a new message. Those within a host have a pipe to themselves, and all the same level there.
func (p *fatPipeLevels) note(r *route) {
	if !r.crossesFatPipe || r.src == r.dst {
		return
	}
	alone, pipe := r.alone*r.penalty, math.Inf(1)
	for i, l := range r.links {
		if l.fatPipe {
			pipe = min(pipe, l.capacity/r.claims[i].load)
		}
	}
	p.highest = max(p.highest, alone)
	if pipe <= alone*sameLevel && (p.limiting == 0 || pipe < p.limiting) {
		p.limiting = pipe
	}
}

func (p *fatPipeLevels) unequal() bool { return p.limiting > 0 && p.highest > p.limiting*sameLevel }
