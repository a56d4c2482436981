package race

// point is a point in the happens-before order. To know a point is to come after it: a point knows
// itself and all that its two predecessors know. 0 knows nothing, and a point is greater than those it knows.
type point uint32

// happensBefore is the happens-before graph. A vector clock would cost time and memory by the rank for
// every message. This costs a constant, and a search for each question.
type happensBefore struct {
	// blocks holds the points from 1 on. It grows without copying them.
	blocks   []*[pointsPerBlock]predecessors
	latest   point
	searches uint32
	stack    []point
}

const pointsPerBlock = 1 << 10

type predecessors struct {
	later, earlier point
	searched       uint32
}

// after makes a new point that follows two others.
func (o *happensBefore) after(a, b point) point {
	if o.latest%pointsPerBlock == 0 {
		o.blocks = append(o.blocks, new([pointsPerBlock]predecessors))
	}
	o.latest++
	*o.at(o.latest) = predecessors{later: max(a, b), earlier: min(a, b)}
	return o.latest
}

func (o *happensBefore) at(m point) *predecessors {
	return &o.blocks[(m-1)/pointsPerBlock][(m-1)%pointsPerBlock]
}

// join is a point that knows what two others know.
func (o *happensBefore) join(a, b point) point {
	if a == 0 || b == 0 || a == b {
		return max(a, b)
	}
	return o.after(a, b)
}

// knows reports whether earlier happens before later, and how many points it looked at. It
// takes the longer step back first, which soon comes near a point that is long past.
func (o *happensBefore) knows(later, earlier point) (known bool, steps int) {
	if later <= earlier {
		return later == earlier, 0
	}
	o.searches++
	for o.stack = append(o.stack[:0], later); len(o.stack) > 0; steps++ {
		last := len(o.stack) - 1
		p := o.at(o.stack[last])
		o.stack = o.stack[:last]
		for _, m := range [...]point{p.later, p.earlier} {
			if m == earlier {
				return true, steps
			}
			if m > earlier && o.at(m).searched != o.searches {
				o.at(m).searched = o.searches
				o.stack = append(o.stack, m)
			}
		}
	}
	return false, steps
}
