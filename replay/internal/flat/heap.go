package flat

import "math"

// Heap orders ids by keys that are not negative. The zero value is empty.
// It is on the path of every event, where the calls and branches of container/heap would show.
type Heap[I ID] struct {
	// slots has the entries, and then at least arity vacant slots, so that no parent lacks a child.
	slots []HeapEntry[I]
	size  int
}

// HeapEntry is an id and its key.
type HeapEntry[I ID] struct {
	// bits are those of the key. They have the same order, and the lower of two can be taken without a branch.
	bits uint64
	ID   I
}

// Key is what the entry is ordered by.
func (e HeapEntry[I]) Key() float64 { return math.Float64frombits(e.bits) }

// HeapPlaces tells, by id, where an entry stands in its heap, counting from 1, so that it can be moved or removed.
// It serves any number of heaps, as long as an id is in at most one of them.
type HeapPlaces []int32

// Admit makes room for an id, and must come before its first Set.
func (p *HeapPlaces) Admit(id int) {
	for id >= len(*p) {
		*p = append(*p, 0)
	}
}

const (
	// arity is the number of a slot's children. Four fill a cache line.
	arity  = 4
	vacant = math.MaxUint64
)

// Len is the number of entries.
func (h *Heap[I]) Len() int { return h.size }

// Top is an entry with the lowest key. The heap must not be empty.
func (h *Heap[I]) Top() HeapEntry[I] { return h.slots[0] }

// Key is that of an id in the heap.
func (h *Heap[I]) Key(places HeapPlaces, id I) float64 { return h.slots[places[id]-1].Key() }

// Entries lists the entries until the heap changes. To set them in this order makes the same heap.
func (h *Heap[I]) Entries() []HeapEntry[I] { return h.slots[:h.size] }

// Set gives an id a key, whether or not it has one.
func (h *Heap[I]) Set(places HeapPlaces, id I, key float64) {
	place, entry := int(places[id])-1, HeapEntry[I]{math.Float64bits(key), id}
	if place < 0 {
		place = h.size
		h.size++
		for len(h.slots) < h.size+arity {
			h.slots = append(h.slots, HeapEntry[I]{bits: vacant})
		}
	} else if entry.bits >= h.slots[place].bits {
		h.sink(places, place, entry)
		return
	}
	h.rise(places, place, entry)
}

// Remove takes an id out, if it is in the heap.
func (h *Heap[I]) Remove(places HeapPlaces, id I) {
	place := int(places[id]) - 1
	if place < 0 {
		return
	}
	h.size--
	moved := h.slots[h.size]
	h.slots[h.size].bits, places[id] = vacant, 0
	switch {
	case place == h.size:
	case moved.bits >= h.slots[place].bits:
		h.sink(places, place, moved)
	default:
		h.rise(places, place, moved)
	}
}

// Clear removes all entries.
func (h *Heap[I]) Clear(places HeapPlaces) {
	for i, entry := range h.Entries() {
		h.slots[i].bits, places[entry.ID] = vacant, 0
	}
	h.size = 0
}

// SaveOrLoad transfers a heap that has its places to itself.
func (h *Heap[I]) SaveOrLoad(t *Transfer, places *HeapPlaces) {
	if !t.loading {
		SaveOrLoad(t, new(h.Entries()))
		return
	}
	h.Clear(*places)
	SaveOrLoad(t, &h.slots)
	h.size = len(h.slots)
	for i, entry := range h.slots {
		places.Admit(int(entry.ID))
		(*places)[entry.ID] = int32(i + 1)
	}
	for range arity {
		h.slots = append(h.slots, HeapEntry[I]{bits: vacant})
	}
}

// rise puts an entry at a place or above.
func (h *Heap[I]) rise(places HeapPlaces, place int, entry HeapEntry[I]) {
	slots := h.slots
	for place > 0 {
		above := int(uint(place-1) / arity)
		parent := slots[above]
		if parent.bits <= entry.bits {
			break
		}
		slots[place], places[parent.ID] = parent, int32(place+1)
		place = above
	}
	slots[place], places[entry.ID] = entry, int32(place+1)
}

// sink puts an entry at a place or below.
func (h *Heap[I]) sink(places HeapPlaces, place int, entry HeapEntry[I]) {
	slots := h.slots
	for first := place*arity + 1; first < h.size; first = place*arity + 1 {
		children := slots[first : first+arity : first+arity]
		a, b, c, d := children[0].bits, children[1].bits, children[2].bits, children[3].bits
		left, right := min(a, b), min(c, d)
		if min(left, right) >= entry.bits {
			break
		}
		child := Count(b < a)
		child += (2 + Count(d < c) - child) & -Count(right < left)
		below := children[child&3]
		slots[place], places[below.ID] = below, int32(place+1)
		place = first + child
	}
	slots[place], places[entry.ID] = entry, int32(place+1)
}

// Count is 1 for true. Hot loops count rather than branch where the condition is close to random.
func Count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
