package trace

// A column is a list that grows a page at a time, so that it never copies what it holds.
type column[T any] struct {
	pages [][]T
	len   Index
}

const (
	pageShift = 7
	pageSize  = 1 << pageShift
)

func (c *column[T]) at(i Index) *T { return &c.pages[i>>pageShift][i&(pageSize-1)] }

func (c *column[T]) add(v T) {
	page := int(c.len >> pageShift)
	if page == len(c.pages) {
		// The first page grows by itself: many ranks have few actions.
		c.pages = append(c.pages, make([]T, 0, min(c.len, pageSize)))
	}
	c.pages[page] = append(c.pages[page], v)
	c.len++
}

// empty keeps the pages for reuse.
func (c *column[T]) empty() {
	for i := range c.pages {
		c.pages[i] = c.pages[i][:0]
	}
	c.len = 0
}

// set stores v at i, after padding the column with zero values up to there.
func (c *column[T]) set(i Index, v T) {
	for c.len <= i {
		var zero T
		c.add(zero)
	}
	*c.at(i) = v
}

// get is the value at i, or the zero value past the end.
func (c *column[T]) get(i Index) (v T) {
	if i < c.len {
		v = *c.at(i)
	}
	return v
}

// An idColumn has a number for each action. It takes no room for zeros at its end, and two bytes for a small number.
type idColumn struct{ low, high column[uint16] }

func (c *idColumn) get(i Index) uint32 { return uint32(c.high.get(i))<<16 | uint32(c.low.get(i)) }

// set stores the number of an action that has none yet.
func (c *idColumn) set(i Index, id uint32) {
	if id != 0 {
		c.low.set(i, uint16(id))
	}
	if high := uint16(id >> 16); high != 0 {
		c.high.set(i, high)
	}
}

// grown pads a slice with zero values to at least n elements.
func grown[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return append(s, make([]T, n-len(s))...)
}
