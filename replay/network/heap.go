package network

import "math"

// orderedBits is the bits of a float64 that is not negative. They have the same order, and
// the lower of two can be taken without a branch.
type orderedBits uint64

const highest = orderedBits(math.MaxUint64)

func orderedBitsOf(x float64) orderedBits { return orderedBits(math.Float64bits(x)) }
func (o orderedBits) float() float64      { return math.Float64frombits(uint64(o)) }

// heap orders entries by date, and tells each its place so that it can be moved or cut out.
// It is on the path of every event, where the calls and branches of container/heap would show.
type heap struct {
	// slots has the entries, and then at least arity vacant slots, so that no parent lacks a child.
	slots []slot
	size  int
}

type slot struct {
	date  orderedBits
	entry *heapEntry
}

var vacant = slot{date: highest}

// heapEntry stands in the heap for either a flow or a group.
type heapEntry struct {
	flow  *flow
	group *group
	place int
}

// notInHeap is the place of an entry that is not in the heap.
const notInHeap = -1

// arity is the number of a slot's children. Four fill a cache line.
const arity = 4

// set gives an entry a date, whether or not it has one.
func (h *heap) set(t *heapEntry, when float64) {
	place, date := t.place, orderedBitsOf(when)
	if place == notInHeap {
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

func (h *heap) cut(t *heapEntry) {
	h.size--
	last, place := h.size, t.place
	moved := h.slots[last]
	h.slots[last].date, t.place = highest, notInHeap
	switch {
	case place == last:
	case moved.date >= h.slots[place].date:
		h.sink(place, moved.date, moved.entry)
	default:
		rise(h.slots, place, moved.date, moved.entry)
	}
}

// rise puts an entry at a place or above.
func rise(slots []slot, place int, date orderedBits, t *heapEntry) {
	for place > 0 {
		above := int(uint(place-1) / arity)
		parent := slots[above]
		if parent.date <= date {
			break
		}
		slots[place], parent.entry.place = parent, place
		place = above
	}
	slots[place], t.place = slot{date, t}, place
}

// sink puts an entry at a place or below.
func (h *heap) sink(place int, date orderedBits, t *heapEntry) {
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
		below := children[child&3].entry
		slots[place], below.place = slot{least, below}, place
		place = first + child
	}
	slots[place], t.place = slot{date, t}, place
}
