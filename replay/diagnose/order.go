package diagnose

// moment is a point in the happens-before order. It knows of itself and of all that its two
// predecessors know. 0 knows nothing, and a moment is greater than all that it knows.
type moment int64

// remembered is how many moments are kept.
const remembered = 1 << 20

// order is the recent part of the happens-before graph. A vector clock would cost time and
// memory by the rank for every message. This costs a constant, and a search for each question.
type order struct {
	latest moment
	// ring holds the last moments.
	ring     []predecessors
	searches uint32
	queue    []moment
}

// predecessors are distances back, with 0 for none.
type predecessors struct {
	back     [2]uint32
	searched uint32
}

// after makes a new moment that follows two others.
func (o *order) after(a, b moment) moment {
	o.latest++
	var p predecessors
	for i, m := range [...]moment{a, b} {
		if m != 0 && o.latest-m < remembered {
			p.back[i] = uint32(o.latest - m)
		}
	}
	if o.latest <= remembered {
		o.ring = append(o.ring, p)
	} else {
		*o.at(o.latest) = p
	}
	return o.latest
}

func (o *order) at(m moment) *predecessors { return &o.ring[(m-1)%remembered] }

// join is a moment that knows what two others know.
func (o *order) join(a, b moment) moment {
	if a == 0 || b == 0 || a == b {
		return max(a, b)
	}
	return o.after(a, b)
}

// knows reports whether earlier happens before later. Once earlier is forgotten, it is taken
// to, if it can have.
func (o *order) knows(later, earlier moment) bool {
	if later <= earlier || o.latest-earlier >= remembered {
		return later >= earlier
	}
	o.searches++
	o.queue = append(o.queue[:0], later)
	for i := 0; i < len(o.queue); i++ {
		for _, back := range o.at(o.queue[i]).back {
			m := o.queue[i] - moment(back)
			if m == earlier {
				return true
			}
			if back != 0 && m > earlier && o.at(m).searched != o.searches {
				o.at(m).searched = o.searches
				o.queue = append(o.queue, m)
			}
		}
	}
	return false
}
