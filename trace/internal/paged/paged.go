// Package paged has a list for millions of values, which grows without copying them.
package paged

// A List is indexed by I. It grows a page at a time, so that it never copies what it holds.
type List[I ~int32, T any] struct {
	pages [][]T
	Len   I
	room  I // the length of all pages, which hold zero values from Len on
}

const (
	pageShift = 7
	pageSize  = 1 << pageShift
)

// At points to the value at i.
func (c *List[I, T]) At(i I) *T { return &c.pages[i>>pageShift][i&(pageSize-1)] }

// Add appends a value.
func (c *List[I, T]) Add(v T) {
	if c.Len == c.room {
		c.grow()
	}
	c.pages[c.Len>>pageShift][c.Len&(pageSize-1)] = v
	c.Len++
}

// Empty keeps the pages for reuse.
func (c *List[I, T]) Empty() {
	for _, page := range c.pages[:(c.Len+pageSize-1)>>pageShift] {
		clear(page)
	}
	c.Len = 0
}

// Set stores v at i, after padding the list with zero values up to there.
func (c *List[I, T]) Set(i I, v T) {
	for c.room <= i {
		c.grow()
	}
	c.Len = max(c.Len, i+1)
	c.pages[i>>pageShift][i&(pageSize-1)] = v
}

// grow adds a page, or doubles the first: many ranks have few actions.
func (c *List[I, T]) grow() {
	if c.room >= pageSize {
		c.pages, c.room = append(c.pages, make([]T, pageSize)), c.room+pageSize
		return
	}
	c.room = max(2*c.room, 1)
	first := make([]T, c.room)
	if len(c.pages) > 0 {
		copy(first, c.pages[0])
	}
	c.pages = append(c.pages[:0], first)
}

// Get is the value at i, or the zero value past the end.
func (c *List[I, T]) Get(i I) (v T) {
	if i < c.Len {
		v = *c.At(i)
	}
	return v
}
