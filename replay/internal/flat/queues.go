package flat

import "math/bits"

// Key names a queue.
type Key struct{ high, low uint64 }

// KeyOf is the key that has these four parts.
func KeyOf(a, b, c, d int32) Key {
	return Key{uint64(a)<<32 | uint64(uint32(b)), uint64(c)<<32 | uint64(uint32(d))}
}

// Hash spreads keys evenly.
type Hash uint32

// Hash is that of the key.
func (k Key) Hash() Hash {
	high, low := bits.Mul64(k.high^0x9e3779b97f4a7c15, k.low^0xc2b2ae3d27d4eb4f)
	return Hash((high ^ low) * 0x9e3779b97f4a7c15 >> 32)
}

// Queues holds a list of ids for each key. It is a hash table with linear probing, since a
// map cannot be copied as a block. The zero value is empty.
type Queues[I ID] struct {
	Links[I]
	slots  []slot[I] // a power of two of them; one with an empty list is free
	used   int
	moving []slot[I] // the buffer of SaveOrLoad
}

type slot[I ID] struct {
	key  Key
	list List[I]
}

const minSlots = 64

// Place is where the table keeps a key's list, or would. It is good until the table changes.
type Place uint64

// Find is the place of a key.
func (q *Queues[I]) Find(key Key) Place {
	if 3*q.used >= len(q.slots) {
		q.grow()
	}
	slots := q.slots
	mask := uint64(len(slots) - 1)
	i := uint64(key.Hash()) & mask
	for slots[i].list.First != 0 && slots[i].key != key {
		i = (i + 1) & mask
	}
	return Place(i)
}

// At is the list at a place, which may be empty.
func (q *Queues[I]) At(place Place) List[I] { return q.slots[place].list }

// Get is the list of a key, which may be empty.
func (q *Queues[I]) Get(key Key) List[I] { return q.At(q.Find(key)) }

// Push puts an id at the end of a key's list.
func (q *Queues[I]) Push(key Key, id I) { q.PushAt(q.Find(key), key, id) }

// Delete takes an id out of a key's list.
func (q *Queues[I]) Delete(key Key, id I) { q.DeleteAt(q.Find(key), id) }

// PushAt is Push for a key whose place is known.
func (q *Queues[I]) PushAt(place Place, key Key, id I) {
	s := &q.slots[place]
	if s.list.First == 0 {
		s.key = key
		q.used++
	}
	q.Append(&s.list, id)
}

// DeleteAt is Delete for a key whose place is known.
func (q *Queues[I]) DeleteAt(place Place, id I) {
	slots, hole := q.slots, uint64(place)
	if list := &slots[hole].list; list.First != list.Last {
		q.Remove(list, id)
		return
	}
	q.used--
	// Move back the keys that would no longer be found across the hole.
	mask := uint64(len(slots) - 1)
	for i := (hole + 1) & mask; slots[i].list.First != 0; i = (i + 1) & mask {
		if home := uint64(slots[i].key.Hash()); (i-home)&mask >= (i-hole)&mask {
			slots[hole], hole = slots[i], i
		}
	}
	slots[hole] = slot[I]{}
}

// fill adds the lists of some slots, of which any may be free.
func (q *Queues[I]) fill(from []slot[I]) {
	for _, s := range from {
		if s.list.First != 0 {
			q.slots[q.Find(s.key)] = s
		}
	}
}

func (q *Queues[I]) grow() {
	old := q.slots
	q.slots = make([]slot[I], max(minSlots, 2*len(old)))
	q.fill(old)
}

// SaveOrLoad transfers queues whose ids go up to last. It leaves out the free slots.
func (q *Queues[I]) SaveOrLoad(t *Transfer, last I) {
	q.Links.SaveOrLoad(t, last)
	if !t.loading {
		q.moving = q.moving[:0]
		for _, s := range q.slots {
			if s.list.First != 0 {
				q.moving = append(q.moving, s)
			}
		}
	}
	SaveOrLoad(t, &q.moving)
	if t.loading {
		q.used = len(q.moving)
		q.slots = append(q.slots[:0], make([]slot[I], max(minSlots, 1<<bits.Len(uint(3*q.used))))...)
		q.fill(q.moving)
	}
}
