package trace

import "rankstep/trace/internal/paged"

type column[T any] = paged.List[Index, T]

// An idColumn has a number for each action. It takes no room for zeros at its end, and two bytes for a small number.
type idColumn struct{ low, high column[uint16] }

func (c *idColumn) get(i Index) uint32 { return uint32(c.high.Get(i))<<16 | uint32(c.low.Get(i)) }

// set stores the number of an action.
func (c *idColumn) set(i Index, id uint32) {
	if id != 0 || i < c.low.Len {
		c.low.Set(i, uint16(id))
	}
	if high := uint16(id >> 16); high != 0 || i < c.high.Len {
		c.high.Set(i, high)
	}
}

// grown pads a slice with zero values to at least n elements.
func grown[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return append(s, make([]T, n-len(s))...)
}
