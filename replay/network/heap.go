package network

// heap orders entries by date, and tells each its place so that it can be cut out.
// It is on the path of every event, where the calls and branches of container/heap would show.
type heap struct{ slots []slot }

type slot struct {
	date  float64
	entry *entry
}

// arity is the number of a slot's children. Four fill a cache line.
const arity = 4

func (h *heap) push(date float64, e *entry) {
	h.slots = append(h.slots, slot{})
	h.rise(len(h.slots)-1, slot{date, e})
}

func (h *heap) cut(place int) {
	last := len(h.slots) - 1
	moved := h.slots[last]
	h.slots = h.slots[:last]
	switch {
	case place == last:
	case moved.date < h.slots[place].date:
		h.rise(place, moved)
	default:
		h.sink(place, moved)
	}
}

// rise puts a slot at a place or above.
func (h *heap) rise(place int, s slot) {
	for place > 0 {
		parent := (place - 1) / arity
		if h.slots[parent].date <= s.date {
			break
		}
		h.put(place, h.slots[parent])
		place = parent
	}
	h.put(place, s)
}

// sink puts a slot at a place or below.
func (h *heap) sink(place int, s slot) {
	for first := place*arity + 1; first < len(h.slots); first = place*arity + 1 {
		least := first
		if first+arity <= len(h.slots) {
			children := h.slots[first : first+arity]
			a := count(children[1].date < children[0].date)
			b := 2 + count(children[3].date < children[2].date)
			least += a + (b-a)*count(children[b].date < children[a].date)
		} else {
			for child := first + 1; child < len(h.slots); child++ {
				least += (child - least) * count(h.slots[child].date < h.slots[least].date)
			}
		}
		if h.slots[least].date >= s.date {
			break
		}
		h.put(place, h.slots[least])
		place = least
	}
	h.put(place, s)
}

func (h *heap) put(place int, s slot) {
	h.slots[place] = s
	s.entry.place = int32(place)
}
