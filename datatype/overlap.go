package datatype

import "fmt"

// An Address is a place in the memory of one rank.
type Address int64

// MaxAddress is the highest address. No process has memory beyond it.
const MaxAddress Address = 1<<60 - 1

func (a Address) String() string { return fmt.Sprintf("%#x", int64(a)) }

// A Buffer is copies of a type, one extent apart, from an address on.
type Buffer struct {
	Address Address
	Count   int64
	Type    *Type
}

// Span reaches from the lowest byte of data to the end of the highest. It is empty if the buffer has no data or no
// type, or is too large for any memory.
func (b Buffer) Span() Span {
	if b.Type == nil || b.Count <= 0 || b.Type.size == 0 {
		return Span{}
	}
	var c builder
	s := c.sweep(b.run(), b.Type.data)
	if c.overflowed || s.Start < -Bytes(MaxAddress) || s.End > Bytes(MaxAddress) {
		return Span{}
	}
	return s
}

func (b Buffer) run() run { return block(b.Count, b.Type, Bytes(b.Address)) }

// Intersects reports whether two spans share a byte.
func (s Span) Intersects(other Span) bool { return max(s.Start, other.Start) < min(s.End, other.End) }

// overlapSteps bounds the work of Overlaps, since the general question is as hard as subset sum.
const overlapSteps = 1 << 16

// Overlaps reports whether the type maps of two buffers share a byte, so interleaved columns do not overlap.
// It expands neither type. If a bounded search finds no such byte, the answer is false.
func (b Buffer) Overlaps(other Buffer) bool {
	search := overlapSearch{steps: overlapSteps}
	return b.Span().Intersects(other.Span()) && search.finds(b.run(), other.run())
}

// An overlapSearch takes two runs apart for as long as their spans intersect.
type overlapSearch struct{ steps int }

func (s *overlapSearch) finds(a, b run) bool {
	s.steps--
	a, b = a.simplified(), b.simplified()
	spanA, spanB := a.span(), b.span()
	if s.steps < 0 || !spanA.Intersects(spanB) {
		return false
	}
	if a.count > 1 && b.count > 1 && a.stride == b.stride {
		// Only the distance between two copies matters, so one copy can stand for all of a.
		b.offset -= Bytes(a.count-1) * a.stride
		b.count += a.count - 1
		return s.finds(single(a.of, a.offset), b)
	}
	if a.isElement() || !b.isElement() && spanB.Len() > spanA.Len() {
		a, b = b, a
	}
	if a.count > 1 {
		half := a.count / 2
		return s.finds(run{a.of, half, a.offset, a.stride}, b) ||
			s.finds(run{a.of, a.count - half, a.offsetOf(half), a.stride}, b)
	}
	for _, r := range a.of.runs {
		r.offset += a.offset
		if found := s.finds(r, b); found || s.steps < 0 {
			return found
		}
	}
	return a.isElement()
}

func (r run) isElement() bool { return r.count == 1 && r.of.isBasic() }

// simplified covers the same bytes with ascending copies, and without the types that only wrap another.
func (r run) simplified() run {
	for (r.count == 1 || r.stride == 0) && len(r.of.runs) == 1 {
		inner := r.of.runs[0]
		inner.offset += r.offset
		r = inner
	}
	if r.stride == 0 {
		r.count = 1
	} else if r.stride < 0 {
		r.offset, r.stride = r.offsetOf(r.count-1), -r.stride
	}
	return r
}

// span is that of the data of a run with ascending copies.
func (r run) span() Span {
	return Span{r.offset + r.of.data.Start, r.offsetOf(r.count-1) + r.of.data.End}
}

// SpanOf reaches over the data of all buffers.
func SpanOf(buffers []Buffer) (all Span) {
	for _, b := range buffers {
		if s := b.Span(); all.Len() == 0 {
			all = s
		} else if s.Len() > 0 {
			all = all.union(s)
		}
	}
	return all
}
