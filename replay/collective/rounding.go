package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

// This file holds the ways in which algorithms round a size to whole items and parts.

// divideUp divides and rounds upwards.
func divideUp[N ~int64](n, by N) N { return (n + by - 1) / by }

// divideNearest divides and rounds, halves downwards.
func divideNearest[N ~int64](n, by N) N { return (n + (by-1)/2) / by }

// evenShare is the size of the i-th of some parts of count items, where the first parts have one more.
func evenShare(count, parts, i int64) int64 { return divideUp(count-i, parts) }

// sizeNear is the size of whole items that comes nearest to some bytes, or 0 if one item is larger or has no size.
func sizeNear(side *trace.Side, bytes datatype.Bytes) datatype.Bytes {
	if side.Unit == 0 || side.Unit > bytes {
		return 0
	}
	return divideNearest(bytes, side.Unit) * side.Unit
}

// sizeWithin is the size of as many items as fit in some bytes, and at least of one.
func sizeWithin(side *trace.Side, bytes datatype.Bytes) datatype.Bytes {
	unit := max(side.Unit, 1)
	return max(bytes/unit, 1) * unit
}

// sizeSpanning is sizeWithin for the algorithms that count the gaps of a type too.
func sizeSpanning(side *trace.Side, bytes datatype.Bytes) datatype.Bytes {
	return max(bytes/max(itemExtent(side), 1), 1) * max(side.Unit, 1)
}
