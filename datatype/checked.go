package datatype

import (
	"errors"
	"math"
)

// ErrOverflow reports a size or an offset that does not fit in 64 bits.
var ErrOverflow = errors.New("a size or an offset does not fit in 64 bits")

// checked does arithmetic and remembers an overflow, so that a whole formula needs one test.
type checked struct{ overflowed bool }

func (c *checked) add(a, b Bytes) Bytes {
	sum := a + b
	c.overflowed = c.overflowed || (sum > a) != (b > 0)
	return sum
}

func (c *checked) subtract(a, b Bytes) Bytes {
	difference := a - b
	c.overflowed = c.overflowed || (difference < a) != (b > 0)
	return difference
}

func (c *checked) times(n int64, b Bytes) Bytes {
	product := Bytes(n) * b
	c.overflowed = c.overflowed || n != 0 && (product/Bytes(n) != b || n == -1 && b == math.MinInt64)
	return product
}

func (c *checked) err() error {
	if c.overflowed {
		return ErrOverflow
	}
	return nil
}
