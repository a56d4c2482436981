package network

// heap orders tickets by date, and tells each its place so that it can be moved or cut out.
// It is on the path of every event, where the calls and branches of container/heap would show.
type heap struct{ slots []slot }

type slot struct {
	date   float64
	ticket *ticket
}

// ticket stands in the heap for either a flow or a group.
type ticket struct {
	flow  *flow
	group *group
	place int
}

// unfiled is the place of a ticket that is not in the heap.
const unfiled = -1

// arity is the number of a slot's children. Four fill a cache line.
const arity = 4

// set gives a ticket a date, whether or not it has one.
func (h *heap) set(t *ticket, date float64) {
	place := t.place
	if place == unfiled {
		place = len(h.slots)
		h.slots = append(h.slots, slot{})
	} else if date >= h.slots[place].date {
		sink(h.slots, place, date, t)
		return
	}
	rise(h.slots, place, date, t)
}

func (h *heap) cut(t *ticket) {
	last := len(h.slots) - 1
	moved, place := h.slots[last], t.place
	h.slots, t.place = h.slots[:last], unfiled
	switch {
	case place == last:
	case moved.date >= h.slots[place].date:
		sink(h.slots, place, moved.date, moved.ticket)
	default:
		rise(h.slots, place, moved.date, moved.ticket)
	}
}

// rise puts a ticket at a place or above.
func rise(slots []slot, place int, date float64, t *ticket) {
	for place > 0 {
		above := int(uint(place-1) / arity)
		parent := slots[above]
		if parent.date <= date {
			break
		}
		slots[place], parent.ticket.place = parent, place
		place = above
	}
	slots[place], t.place = slot{date, t}, place
}

// sink puts a ticket at a place or below.
func sink(slots []slot, place int, date float64, t *ticket) {
	for first := place*arity + 1; first < len(slots); first = place*arity + 1 {
		least := first
		if first+arity <= len(slots) {
			children := (*[arity]slot)(slots[first:])
			a := count(children[1].date < children[0].date)
			b := 2 + count(children[3].date < children[2].date)
			least += a + (b-a)&-count(children[b&3].date < children[a&3].date)
		} else {
			for child := first + 1; child < len(slots); child++ {
				least += (child - least) & -count(slots[child].date < slots[least].date)
			}
		}
		child := slots[least]
		if child.date >= date {
			break
		}
		slots[place], child.ticket.place = child, place
		place = least
	}
	slots[place], t.place = slot{date, t}, place
}
