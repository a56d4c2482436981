// Package flat has containers that link their items by number and hold no pointers.
// Copying one is a block copy, and the garbage collector has nothing to scan.
package flat

// ID numbers an item. 0 is no item.
type ID interface{ ~int32 }

// Pool stores items under reusable ids. The zero value is empty.
type Pool[I ID, T any] struct {
	items []T
	free  []I
}

// New adds a zero item. It may move the others, so pointers from At do not outlive it.
func (p *Pool[I, T]) New() (I, *T) {
	if last := len(p.free) - 1; last >= 0 {
		id := p.free[last]
		p.free = p.free[:last]
		item := &p.items[id-1]
		*item = *new(T)
		return id, item
	}
	p.items = append(p.items, *new(T))
	return I(len(p.items)), &p.items[len(p.items)-1]
}

// At is the item with that id.
func (p *Pool[I, T]) At(id I) *T { return &p.items[id-1] }

// Free gives an id back. The item can still be read until the next New or SaveOrLoad.
func (p *Pool[I, T]) Free(id I) { p.free = append(p.free, id) }

// Len is the number of items.
func (p *Pool[I, T]) Len() int { return len(p.items) - len(p.free) }

// Last is the highest id that may be in use.
func (p *Pool[I, T]) Last() I { return I(len(p.items)) }

// Shrink forgets the free ids of an empty pool, so that a past burst does not weigh on copies.
func (p *Pool[I, T]) Shrink() {
	if p.Len() == 0 {
		p.items, p.free = p.items[:0], p.free[:0]
	}
}

// SaveOrLoad transfers the pool. It zeroes the free items, which then pack to nothing.
func (p *Pool[I, T]) SaveOrLoad(t *Transfer) {
	for _, id := range p.free {
		*p.At(id) = *new(T)
	}
	SaveOrLoad(t, &p.items)
	SaveOrLoad(t, &p.free)
}
