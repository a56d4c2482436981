// Package flat has containers that link their items by number and hold no pointers.
// Copying one is a block copy, and the garbage collector has nothing to scan.
package flat

import "unsafe"

// ID numbers an item. 0 is no item.
type ID interface{ ~int32 }

// Pool stores items under reusable ids, and never moves them. An item must have the size and the
// alignment of an id at least. The zero value is empty.
type Pool[I ID, T any] struct {
	items Pages[I, T]
	poolCounters[I]
}

type poolCounters[I ID] struct {
	last, used I
	// free is the id that was freed last. Each free item has the one before in its first four bytes.
	free I
}

// New adds a zero item.
func (p *Pool[I, T]) New() (I, *T) {
	p.used++
	id := p.free
	if id == 0 {
		p.last++
		id = p.last
		p.items.Admit(id)
	}
	item := p.items.At(id)
	if p.free != 0 {
		p.free = *(*I)(unsafe.Pointer(item))
	}
	*item = *new(T)
	return id, item
}

// At is the item with that id.
func (p *Pool[I, T]) At(id I) *T { return &p.items.pages[id>>pageShift][id&(pageSize-1)] }

// Free gives an id back. It overwrites the first four bytes of the item.
func (p *Pool[I, T]) Free(id I) {
	*(*I)(unsafe.Pointer(p.At(id))) = p.free
	p.free = id
	p.used--
}

// Len is the number of items.
func (p *Pool[I, T]) Len() int { return int(p.used) }

// Last is the highest id that may be in use.
func (p *Pool[I, T]) Last() I { return p.last }

// Shrink forgets the free ids of an empty pool, so that a past burst does not weigh on copies.
func (p *Pool[I, T]) Shrink() {
	if p.used == 0 {
		p.last, p.free = 0, 0
	}
}

// SaveOrLoad transfers the pool. It zeroes the rest of the free items, which then pack to little.
func (p *Pool[I, T]) SaveOrLoad(t *Transfer) {
	for id := p.free; id != 0 && !t.loading; {
		item := p.At(id)
		link := (*I)(unsafe.Pointer(item))
		id = *link
		*item = *new(T)
		*link = id
	}
	SaveOrLoadOne(t, &p.poolCounters)
	p.items.SaveOrLoad(t, p.last)
}
