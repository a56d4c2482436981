package diagnose

// moment is a point in the happens-before order. It knows of itself and of all that its two
// predecessors know. 0 knows nothing, and a moment is greater than all that it knows.
type moment uint32

// order is the happens-before graph. A vector clock would cost time and memory by the rank for
// every message. This costs a constant, and a search for each question.
type order struct {
	// blocks holds the moments from 1 on. It grows without copying them.
	blocks   []*[momentsPerBlock]predecessors
	latest   moment
	searches uint32
	stack    []moment
}

const momentsPerBlock = 1 << 10

type predecessors struct {
	later, earlier moment
	searched       uint32
}

// after makes a new moment that follows two others.
func (o *order) after(a, b moment) moment {
	if o.latest%momentsPerBlock == 0 {
		o.blocks = append(o.blocks, new([momentsPerBlock]predecessors))
	}
	o.latest++
	*o.at(o.latest) = predecessors{later: max(a, b), earlier: min(a, b)}
	return o.latest
}

func (o *order) at(m moment) *predecessors {
	return &o.blocks[(m-1)/momentsPerBlock][(m-1)%momentsPerBlock]
}

// join is a moment that knows what two others know.
func (o *order) join(a, b moment) moment {
	if a == 0 || b == 0 || a == b {
		return max(a, b)
	}
	return o.after(a, b)
}

// knows reports whether earlier happens before later, and how many moments it looked at. It
// takes the longer step back first, which soon comes near a moment that is long past.
func (o *order) knows(later, earlier moment) (known bool, steps int) {
	if later <= earlier {
		return later == earlier, 0
	}
	o.searches++
	for o.stack = append(o.stack[:0], later); len(o.stack) > 0; steps++ {
		last := len(o.stack) - 1
		p := o.at(o.stack[last])
		o.stack = o.stack[:last]
		for _, m := range [...]moment{p.later, p.earlier} {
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
