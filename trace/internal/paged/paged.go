// Package paged has a list for millions of values, which grows without copying them.
package paged

// A List is indexed by I. It grows a page at a time, so that it never copies what it holds.
type List[I ~int32, T any] struct {
	pages [][]T
	Len   I
}

const (
	pageShift = 7
	pageSize  = 1 << pageShift
)

// At points to the value at i.
func (c *List[I, T]) At(i I) *T { return &c.pages[i>>pageShift][i&(pageSize-1)] }

// Add appends a value.
func (c *List[I, T]) Add(v T) {
	page := int(c.Len >> pageShift)
	if page == len(c.pages) {
		// The first page grows by itself: many ranks have few actions.
		c.pages = append(c.pages, make([]T, 0, min(c.Len, pageSize)))
	}
	c.pages[page] = append(c.pages[page], v)
	c.Len++
}

// Empty keeps the pages for reuse.
func (c *List[I, T]) Empty() {
	for i := range c.pages {
		c.pages[i] = c.pages[i][:0]
	}
	c.Len = 0
}

// Set stores v at i, after padding the list with zero values up to there.
func (c *List[I, T]) Set(i I, v T) {
	for c.Len <= i {
		var zero T
		c.Add(zero)
	}
	*c.At(i) = v
}

// Get is the value at i, or the zero value past the end.
func (c *List[I, T]) Get(i I) (v T) {
	if i < c.Len {
		v = *c.At(i)
	}
	return v
}
