package network

import "math"

// ordinal is the bits of a float64 that is not negative. They have the same order, and
// the lower of two can be taken without a branch.
type ordinal uint64

const highest = ordinal(math.MaxUint64)

func ordinalOf(x float64) ordinal { return ordinal(math.Float64bits(x)) }
func (o ordinal) float() float64  { return math.Float64frombits(uint64(o)) }

// heap orders tickets by date, and tells each its place so that it can be moved or cut out.
// It is on the path of every event, where the calls and branches of container/heap would show.
type heap struct {
	// slots has the tickets, and then at least arity vacant slots, so that no parent lacks a child.
	slots []slot
	size  int
}

type slot struct {
	date   ordinal
	ticket *ticket
}

var vacant = slot{date: highest}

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
func (h *heap) set(t *ticket, when float64) {
	place, date := t.place, ordinalOf(when)
	if place == unfiled {
		place = h.size
		h.size++
		for len(h.slots) < h.size+arity {
			h.slots = append(h.slots, vacant)
		}
	} else if date >= h.slots[place].date {
		h.sink(place, date, t)
		return
	}
	rise(h.slots, place, date, t)
}

func (h *heap) cut(t *ticket) {
	h.size--
	last, place := h.size, t.place
	moved := h.slots[last]
	h.slots[last].date, t.place = highest, unfiled
	switch {
	case place == last:
	case moved.date >= h.slots[place].date:
		h.sink(place, moved.date, moved.ticket)
	default:
		rise(h.slots, place, moved.date, moved.ticket)
	}
}

// rise puts a ticket at a place or above.
func rise(slots []slot, place int, date ordinal, t *ticket) {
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
func (h *heap) sink(place int, date ordinal, t *ticket) {
	slots := h.slots
	for first := place*arity + 1; first < h.size; first = place*arity + 1 {
		children := slots[first : first+arity : first+arity]
		a, b, c, d := children[0].date, children[1].date, children[2].date, children[3].date
		left, right := min(a, b), min(c, d)
		least := min(left, right)
		if least >= date {
			break
		}
		child := count(b < a)
		child += (2 + count(d < c) - child) & -count(right < left)
		below := children[child&3].ticket
		slots[place], below.place = slot{least, below}, place
		place = first + child
	}
	slots[place], t.place = slot{date, t}, place
}
