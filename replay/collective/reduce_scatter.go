package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

var reduceScatters = family{
	setting: "reduce_scatter", kind: trace.ReduceScatter, byDefault: (*builder).defaultReduceScatter,
	algorithms: []algorithm{
		{name: "linear reduce, linear scatter", write: (*builder).reduceThenScatter, unnamed: true},
		{name: "mpich_rdb", write: (*builder).reduceScatterDoubling},
		{name: "mpich_pair", write: (*builder).reduceScatterPairwise, density: InRounds},
		{name: "ompi_basic_recursivehalving", write: (*builder).reduceScatterHalving},
		{name: "ompi_butterfly", write: (*builder).reduceScatterButterfly},
		{name: "ompi_ring", write: (*builder).reduceScatterRing, density: InRounds},
	},
}

func (b *builder) reduceScatterLinear() {
	b.swapWithAll(func(peer int) amount { return amount{b.out.BytesFor(peer), b.in.BytesFor(b.rank)} })
}

func (b *builder) reduceThenScatter() {
	parts, whole := b.in, b.in
	if parts.Counts == nil {
		whole.Count *= int64(b.size)
	}
	whole.Counts = nil
	b.stage, b.out, b.in = trace.Reduce, whole, whole
	b.run(trace.Reduce, Default)
	b.stage, b.out, b.in = trace.Scatterv, parts, parts
	b.fanOut(Irecv)
}

// partItems counts the items in the parts of the members from first up to end.
func partItems(parts *trace.Side, first, end int) (items int64) {
	if parts.Counts == nil {
		return max(parts.Count, 0) * int64(end-first)
	}
	for _, count := range parts.Counts[first:end] {
		items += max(count, 0)
	}
	return items
}

// partBytes is the size of those parts, as the caller gives them.
func (b *builder) partBytes(first, end int) datatype.Bytes {
	return datatype.Bytes(partItems(&b.in, first, end)) * b.in.Unit
}

// reduceScatterDoubling has each group offer all parts but its own.
func (b *builder) reduceScatterDoubling() {
	whole := b.partBytes(0, b.size)
	b.doubling(func(first, end int) datatype.Bytes { return whole - b.partBytes(first, end) })
}

func (b *builder) reduceScatterPairwise() {
	b.shifts(func(to int) amount { return amount{b.out.BytesFor(to), b.in.BytesFor(b.rank)} })
}

func (b *builder) reduceScatterRing() { b.ringReduce(1, b.in.BytesFor) }

// group gives the members of the aligned run of width seats that includes a seat.
func (c core) group(seat, width int) (first, end int) {
	seat &^= width - 1
	return c.first(seat), c.first(seat + width)
}

// reduceScatterHalving has each seat keep the half with its own part. As in SimGrid, two seats
// swap nothing if either half is empty, although the other half then misses data.
func (b *builder) reduceScatterHalving() {
	empty := func(first, end int) bool { return partItems(&b.agreedIn, first, end) == 0 }
	if empty(0, b.size) {
		return
	}
	c := b.core(odd)
	b.foldIn(c, b.partBytes(0, b.size))
	b.eachBit(c, farthestFirst, func(bit int) {
		if other := c.seat ^ bit; !empty(c.group(c.seat, bit)) && !empty(c.group(other, bit)) {
			b.post(Irecv, c.member(other), b.partBytes(c.group(c.seat, bit)), 0)
			b.post(Send, c.member(other), b.partBytes(c.group(other, bit)), 0)
			b.wait(WaitOldest)
		}
	})
	b.inPairs(c, func(neighbour int) {
		if out := c.first(c.seat); !empty(out, out+1) {
			b.pass(c.seated, neighbour, b.in.BytesFor(out))
		}
	})
}

// reduceScatterButterfly halves nearest first, which leaves each seat with the parts of its mirror to hand over.
func (b *builder) reduceScatterButterfly() {
	c := b.core(odd)
	b.foldIn(c, b.partBytes(0, b.size))
	b.halve(c, func(seat, bit int) datatype.Bytes { return b.partBytes(c.group(c.mirror(seat), c.size/(2*bit))) })
	mirror, next := c.mirror(c.seat), b.round+1
	partner, own := c.member(mirror), b.in.BytesFor(b.rank)
	if !c.seated {
		b.post(Recv, partner, own, 0)
	} else {
		if c.shared(mirror) {
			b.post(Send, c.first(mirror), b.in.BytesFor(c.first(mirror)), 0)
		}
		if mirror != c.seat {
			b.exchange(partner, partner, amount{b.in.BytesFor(partner), own})
		}
	}
	b.round = next
}
