package trace

import (
	"math"
	"slices"
)

// The pool holds the actions that do not fit in a word. Programs repeat themselves, so
// equal actions share one copy. Where they differ only in counts or tags, they still share
// one: the word keeps the low bits of those numbers as a patch, and the copy has the rest.
//
// The payload of a pooled word is the kind (7 bits), and then either the index, or in the
// patched form the index (16 bits) and the patch (32 bits).
const (
	kindShift      = 48
	patchBits      = 32
	patchedIndexes = 1 << (kindShift - patchBits)
)

func (c *packer) toPool(a Action) Word {
	flags, kind := a.Flags, uint64(a.Kind)<<kindShift
	// What depends on the rank, or is kept in a column, is left out, so that all ranks share one copy.
	a.Flags, a.Self, a.Comm, a.details = 0, 0, World, nil
	if a.Kind.PostsRequest() {
		a.Key = Key{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if a.Send.Counts == nil && a.Recv.Counts == nil {
		patch := a.takePatch()
		if i, ok := c.intern(&a, patchedIndexes); ok {
			return newWord(formPatched, flags, kind|uint64(i)<<patchBits|uint64(patch))
		}
		a.applyPatch(patch)
	}
	i, _ := c.intern(&a, math.MaxInt32)
	return newWord(formPooled, flags, kind|uint64(i))
}

// takeLow moves the low 16 bits out of a number.
func takeLow[T ~int32 | ~int64](v *T) uint32 {
	low := *v & 0xffff
	*v -= low
	return uint32(low)
}

// patchedAmount is what a reduction's copy has for its flops when the patch holds them.
const patchedAmount = -1

// takePatch moves the bits that vary most from line to line out of the action.
func (a *Action) takePatch() uint32 {
	switch k := a.Kind; {
	case k == Wait || k == Test:
		return takeLow(&a.Key.Dst)<<16 | takeLow(&a.Key.Tag)
	case k == Recv || k == Irecv:
		return takeLow(&a.Recv.Count)<<16 | takeLow(&a.Recv.Tag)
	case k.IsPointToPoint() && !k.IsSendRecv():
		return takeLow(&a.Send.Count)<<16 | takeLow(&a.Send.Tag)
	case a.Amount > 0 && a.Amount <= math.MaxUint32 && a.Amount == math.Trunc(a.Amount):
		patch := uint32(a.Amount)
		a.Amount = patchedAmount
		return patch
	}
	return takeLow(&a.Send.Count)<<16 | takeLow(&a.Recv.Count)
}

func (a *Action) applyPatch(patch uint32) {
	high, low := uint16(patch>>16), uint16(patch)
	switch k := a.Kind; {
	case k == Wait || k == Test:
		a.Key.Dst, a.Key.Tag = a.Key.Dst+Rank(high), a.Key.Tag+Tag(low)
	case k == Recv || k == Irecv:
		a.Recv.Count, a.Recv.Tag = a.Recv.Count+int64(high), a.Recv.Tag+Tag(low)
	case k.IsPointToPoint() && !k.IsSendRecv():
		a.Send.Count, a.Send.Tag = a.Send.Count+int64(high), a.Send.Tag+Tag(low)
	case a.Amount == patchedAmount:
		a.Amount = float64(patch)
	default:
		a.Send.Count, a.Recv.Count = a.Send.Count+int64(high), a.Recv.Count+int64(low)
	}
}

// intern finds the action in the pool, or adds a copy, at an index below the limit.
func (c *packer) intern(a *Action, limit Index) (Index, bool) {
	hash := a.hash()
	if i, found := c.pooled[hash]; found && c.pool.At(i).Equal(a) {
		return i, i < limit
	}
	if c.pool.Len >= limit {
		return 0, false
	}
	kept := *a
	kept.Send.Counts = slices.Clone(a.Send.Counts)
	kept.Recv.Counts = kept.Send.Counts
	if !slices.Equal(a.Send.Counts, a.Recv.Counts) {
		kept.Recv.Counts = slices.Clone(a.Recv.Counts)
	}
	c.pooled[hash] = c.pool.Len
	c.pool.Add(kept)
	return c.pool.Len - 1, true
}
