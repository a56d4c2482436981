package flat

import "math/bits"

// Index is Queues for items that hold their own keys. It keeps only a hash of each key, and no links for
// a queue of one, so it takes a fraction of the memory. The zero value is empty.
//
// To find a queue, start at Find, and go on with FindNext while the place has an item with another key.
type Index[I ID] struct {
	slots []indexSlot[I] // a power of two of them
	used  int
	// rings links each queue of several ids in a circle. The node of any other id is zero or missing.
	rings  Pages[I, node[I]]
	moving []indexSlot[I] // the buffer of SaveOrLoad
}

type indexSlot[I ID] struct {
	hash  Hash
	first I // 0 in a free slot
}

// Find is the first place that is free, or whose key has the given hash.
func (x *Index[I]) Find(hash Hash) Place {
	if x.crowded() {
		x.grow()
	}
	return x.FindNext(Place(hash)-1, hash)
}

// FindNext is the next such place.
func (x *Index[I]) FindNext(place Place, hash Hash) Place {
	slots := x.slots
	for {
		place = (place + 1) & Place(len(slots)-1)
		if s := slots[place]; s.first == 0 || s.hash == hash {
			return place
		}
	}
}

// First is the oldest id at a place, or 0.
func (x *Index[I]) First(place Place) I { return x.slots[place].first }

// PushAt puts an id at the end of the queue at a place.
func (x *Index[I]) PushAt(place Place, hash Hash, id I) {
	if s := &x.slots[place]; s.first != 0 {
		x.join(s.first, id)
	} else {
		*s = indexSlot[I]{hash, id}
		x.used++
	}
}

func (x *Index[I]) join(first, id I) {
	x.rings.Admit(max(first, id))
	head := x.rings.At(first)
	last := head.previous
	if last == 0 {
		last = first
	}
	*x.rings.At(id) = node[I]{previous: last, next: first}
	x.rings.At(last).next, head.previous = id, id
}

// DeleteAt takes an id out of the queue at a place.
func (x *Index[I]) DeleteAt(place Place, id I) {
	slots, hole := x.slots, place
	if x.rings.Has(id) && x.rings.At(id).next != 0 {
		x.leave(&slots[place], id)
		return
	}
	x.used--
	// Move back the queues that would no longer be found across the hole.
	mask := Place(len(slots) - 1)
	for i := (hole + 1) & mask; slots[i].first != 0; i = (i + 1) & mask {
		if (i-Place(slots[i].hash))&mask >= (i-hole)&mask {
			slots[hole], hole = slots[i], i
		}
	}
	slots[hole] = indexSlot[I]{}
}

func (x *Index[I]) leave(s *indexSlot[I], id I) {
	n := *x.rings.At(id)
	*x.rings.At(id) = node[I]{}
	if n.previous == n.next {
		*x.rings.At(n.next) = node[I]{}
	} else {
		x.rings.At(n.previous).next, x.rings.At(n.next).previous = n.next, n.previous
	}
	if s.first == id {
		s.first = n.next
	}
}

// roomySlots is the size up to which the table is kept an eighth full, so that most searches end at once.
const roomySlots = 1 << 13

func (x *Index[I]) crowded() bool {
	return 8*x.used >= len(x.slots) && (len(x.slots) < roomySlots || 3*x.used >= 2*len(x.slots))
}

func (x *Index[I]) grow() {
	old := x.slots
	x.slots = make([]indexSlot[I], max(minSlots, 2*len(old)))
	x.fill(old)
}

// fill adds the queues of some slots, of which any may be free.
func (x *Index[I]) fill(from []indexSlot[I]) {
	mask := Hash(len(x.slots) - 1)
	for _, s := range from {
		if s.first != 0 {
			i := s.hash & mask
			for x.slots[i].first != 0 {
				i = (i + 1) & mask
			}
			x.slots[i] = s
		}
	}
}

// SaveOrLoad transfers queues whose ids go up to last. It leaves out the free slots.
func (x *Index[I]) SaveOrLoad(t *Transfer, last I) {
	x.rings.SaveOrLoad(t, last)
	if !t.loading {
		x.moving = x.moving[:0]
		for _, s := range x.slots {
			if s.first != 0 {
				x.moving = append(x.moving, s)
			}
		}
	}
	SaveOrLoad(t, &x.moving)
	if t.loading {
		x.used = len(x.moving)
		x.slots = append(x.slots[:0], make([]indexSlot[I], max(minSlots, 1<<bits.Len(uint(2*x.used))))...)
		x.fill(x.moving)
	}
}
