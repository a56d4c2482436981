package datatype

// A builder applies MPI's type constructors to arguments that are known to be legal.
// What it builds is meaningless once it has overflowed.
type builder struct{ checked }

func single(t *Type, offset Bytes) run { return run{of: t, count: 1, offset: offset} }

// block is n copies of t, one extent apart.
func block(n int64, t *Type, offset Bytes) run {
	return run{of: t, count: n, offset: offset, stride: t.bounds.Len()}
}

// group joins runs into a derived type whose extent is not yet padded.
func (b *builder) group(runs ...run) *Type {
	t := &Type{id: Derived, alignment: 1}
	placed := false
	for _, r := range runs {
		if r.count == 0 {
			continue
		}
		t.alignment = max(t.alignment, r.of.alignment)

		// Explicit bounds, once there are any, displace the others.
		bounds := b.sweep(r, r.of.bounds)
		if !placed || r.of.explicit && !t.explicit {
			t.bounds, t.explicit, placed = bounds, r.of.explicit, true
		} else if r.of.explicit == t.explicit {
			t.bounds = t.bounds.union(bounds)
		}

		if r.of.size == 0 {
			continue
		}
		data := b.sweep(r, r.of.data)
		if len(t.runs) > 0 {
			data = data.union(t.data)
		}
		t.data = data
		t.size = b.add(t.size, b.times(r.count, r.of.size))
		t.elements += r.elements() // at most the size, which is checked
		t.hasTwoFloats, t.hasUntyped = t.hasTwoFloats || r.of.hasTwoFloats, t.hasUntyped || r.of.hasUntyped
		t.runs = append(t.runs, r)
	}
	b.checkLength(t.bounds)
	b.checkLength(t.data)
	return t
}

// sweep is the lowest start and highest end that a span of one copy takes over a whole run.
func (b *builder) sweep(r run, s Span) Span {
	last := b.add(r.offset, b.times(r.count-1, r.stride))
	return Span{b.add(min(r.offset, last), s.Start), b.add(max(r.offset, last), s.End)}
}

func (b *builder) checkLength(s Span) { b.subtract(s.End, s.Start) }

// padded rounds the extent of a new group up to its alignment, as a C compiler pads a struct.
func (b *builder) padded(t *Type) *Type {
	if excess := t.bounds.Len() % t.alignment; excess != 0 && !t.explicit {
		t.bounds.End = b.add(t.bounds.End, t.alignment-excess)
		b.checkLength(t.bounds)
	}
	return t
}

func (b *builder) hvector(count, blockLength int64, stride Bytes, t *Type) *Type {
	if count == 0 || blockLength == 0 {
		return b.group()
	}
	return b.padded(b.group(run{of: b.group(block(blockLength, t, 0)), count: count, stride: stride}))
}

// blocks builds a struct or one of the indexed types, whose displacements are in units of scale.
func (b *builder) blocks(lengths, displacements []int64, scale Bytes, types []*Type) *Type {
	runs := make([]run, 0, len(lengths))
	for i, length := range lengths {
		if length > 0 {
			runs = append(runs, block(length, types[i], b.times(displacements[i], scale)))
		}
	}
	return b.padded(b.group(runs...))
}

// subarray takes its dimensions from the one that varies fastest.
func (b *builder) subarray(sizes, subsizes, starts []int64, t *Type) *Type {
	stride := t.bounds.Len()
	for i, size := range sizes {
		t = b.group(run{of: t, count: subsizes[i], offset: b.times(starts[i], stride), stride: stride})
		stride = b.times(size, stride)
	}
	return b.resized(0, stride, t)
}

func (b *builder) resized(lowerBound, extent Bytes, t *Type) *Type {
	t = b.group(single(t, 0))
	t.bounds, t.explicit = Span{lowerBound, b.add(lowerBound, extent)}, true
	return t
}
