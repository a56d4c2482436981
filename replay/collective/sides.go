package collective

import (
	"math"

	"rankstep/datatype"
	"rankstep/trace"
)

// sides are the data that an algorithm moves. The agreed ones give the shape of the schedule,
// and out and in the sizes of its messages.
type sides struct{ agreedOut, agreedIn, out, in trace.Side }

// alike is data that all members send and receive.
func alike(side trace.Side) sides { return sides{side, side, side, side} }

// withData writes operations that carry other data than the call's.
func (b *builder) withData(data sides, write func()) {
	outer := b.sides
	b.sides = data
	write()
	b.sides = outer
}

// ownBytes is the size of the caller's buffer in a broadcast or a reduction.
func (b *builder) ownBytes() datatype.Bytes { return known(&b.out, &b.agreedOut).Bytes() }

// known is the first of two sides of equal size, unless the trace does not tell its size.
func known(first, second *trace.Side) *trace.Side {
	if first.Sized() {
		return first
	}
	return second
}

// times is the size of n copies of a side.
func times(side *trace.Side, n int) datatype.Bytes { return side.Bytes() * datatype.Bytes(n) }

// itemExtent is the size of one item with the gaps of its type. It is the plain size where the items overlap,
// or span more memory than SMPI can count.
func itemExtent(side *trace.Side) datatype.Bytes {
	if side.Declared == nil || side.Declared.Bounds().Len() > math.MaxInt32/datatype.Bytes(max(side.Count, 1)) {
		return side.Unit
	}
	return max(side.Declared.Bounds().Len(), side.Unit)
}
