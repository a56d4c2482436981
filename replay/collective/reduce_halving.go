package collective

import "rankstep/datatype"

// reduceScatterGather halves the data among the seats and collects the parts. Fewer items than members are padded.
func (b *builder) reduceScatterGather() {
	if b.agreedOut.Count <= 0 {
		return
	}
	c, count := b.core(even), max(b.out.Count, int64(b.size))
	kept := c.equalParts(count, b.out.Unit)
	b.foldIn(c, datatype.Bytes(count)*b.out.Unit)
	b.halve(c, kept)
	b.collect(c, kept, false)
}

// reduceRabenseifner is like reduceScatterGather, but the two members of a pair each reduce half of their data.
func (b *builder) reduceRabenseifner() {
	c, kept := b.core(even), halves(max(b.out.Count, 0), b.out.Unit)
	b.inPairs(c, func(neighbour int) {
		b.exchange(neighbour, neighbour, amount{kept(neighbour, 1), kept(b.rank, 1)})
	})
	b.foldIn(c, kept(int(odd), 1))
	b.halve(c, kept)
	b.collect(c, kept, true)
}
