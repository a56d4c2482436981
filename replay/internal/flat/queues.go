package flat

import "math/bits"

// Key names a queue.
type Key struct{ A, B, C, D int32 }

func (k Key) hash() uint64 {
	high, low := bits.Mul64(
		uint64(uint32(k.A))<<32|uint64(uint32(k.B))^0x9e3779b97f4a7c15,
		uint64(uint32(k.C))<<32|uint64(uint32(k.D))^0xc2b2ae3d27d4eb4f)
	return (high ^ low) * 0x9e3779b97f4a7c15 >> 32
}

// Queues holds a list of ids for each key. It is a hash table with linear probing, since a
// map cannot be copied as a block. The zero value is empty.
type Queues[I ID] struct {
	Links[I]
	slots []slot[I] // a power of two of them; one with an empty list is free
	used  int
}

type slot[I ID] struct {
	key  Key
	list List[I]
}

const minSlots = 64

// Get is the list of a key, which may be empty.
func (q *Queues[I]) Get(key Key) List[I] {
	if q.used == 0 {
		return List[I]{}
	}
	return q.slots[q.find(key)].list
}

// Push puts an id at the end of a key's list.
func (q *Queues[I]) Push(key Key, id I) {
	if 3*q.used >= len(q.slots) {
		q.resize(max(minSlots, 2*len(q.slots)))
	}
	s := &q.slots[q.find(key)]
	if s.list.First == 0 {
		s.key = key
		q.used++
	}
	q.Append(&s.list, id)
}

// Delete takes an id out of a key's list.
func (q *Queues[I]) Delete(key Key, id I) {
	hole := q.find(key)
	q.Remove(&q.slots[hole].list, id)
	if q.slots[hole].list.First != 0 {
		return
	}
	q.used--
	// Move back the keys that would no longer be found across the hole.
	mask := uint64(len(q.slots) - 1)
	for i := (hole + 1) & mask; q.slots[i].list.First != 0; i = (i + 1) & mask {
		if home := q.slots[i].key.hash(); (i-home)&mask >= (i-hole)&mask {
			q.slots[hole], q.slots[i].list = q.slots[i], List[I]{}
			hole = i
		}
	}
}

// find is the slot of a key, or the free slot where it belongs.
func (q *Queues[I]) find(key Key) uint64 {
	mask := uint64(len(q.slots) - 1)
	i := key.hash() & mask
	for q.slots[i].list.First != 0 && q.slots[i].key != key {
		i = (i + 1) & mask
	}
	return i
}

func (q *Queues[I]) resize(slots int) {
	old := q.slots
	q.slots = make([]slot[I], slots)
	for _, s := range old {
		if s.list.First != 0 {
			q.slots[q.find(s.key)] = s
		}
	}
}

// Shrink gives up the slots that a past burst left behind.
func (q *Queues[I]) Shrink() {
	slots := len(q.slots)
	for slots > minSlots && 16*q.used < slots {
		slots /= 2
	}
	if slots < len(q.slots) {
		q.resize(slots)
	}
}

// CopyFrom makes the queues equal to others whose ids go up to last, and returns the number
// of bytes that took.
func (q *Queues[I]) CopyFrom(from *Queues[I], last I) int {
	q.used = from.used
	return q.Links.CopyFrom(&from.Links, last) + Copy(&q.slots, from.slots)
}
