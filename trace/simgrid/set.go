package simgrid

import (
	"iter"
	"math/bits"
)

// A set holds small enumerated values.
type set[T ~uint8] uint32

func (s *set[T]) add(v T) { *s |= 1 << v }

func (s set[T]) has(v T) bool { return s>>v&1 != 0 }

func (s set[T]) all() iter.Seq[T] {
	return func(yield func(T) bool) {
		for ; s != 0; s &= s - 1 {
			if !yield(T(bits.TrailingZeros32(uint32(s)))) {
				return
			}
		}
	}
}
