package collective

import (
	"math/bits"

	"rankstep/datatype"
)

func (b *builder) bcastBinomial() {
	b.descend(b.size, func(branch) amount { return both(b.out.Bytes()) })
}

// pieces is a buffer cut into one piece per place. The last pieces may be short or empty.
type pieces struct{ total, each datatype.Bytes }

func cut(total datatype.Bytes, places int) pieces {
	n := datatype.Bytes(places)
	return pieces{total, (total + n - 1) / n}
}

// between is the size of the pieces from first up to end.
func (p pieces) between(first, end int) datatype.Bytes {
	return min(datatype.Bytes(end)*p.each, p.total) - min(datatype.Bytes(first)*p.each, p.total)
}

// filled counts the pieces that are not empty.
func (p pieces) filled() int {
	if p.total == 0 {
		return 0
	}
	return int((p.total + p.each - 1) / p.each)
}

// scatterPieces gives each place its piece of a broadcast, and returns the cut.
func (b *builder) scatterPieces() pieces {
	own := cut(known(&b.out, &b.agreedOut).Bytes(), b.size)
	b.descend(cut(b.agreedOut.Bytes(), b.size).filled(), func(t branch) amount {
		return both(own.between(t.place, t.place+t.members()))
	})
	return own
}

func (b *builder) bcastScatterRing() {
	data := b.scatterPieces()
	piece := func(behind int) datatype.Bytes {
		place := (b.place() - behind + b.size) % b.size
		return data.between(place, place+1)
	}
	b.ring(func(step int) amount { return amount{piece(step), piece(step + 1)} })
}

func (b *builder) bcastScatterDoubling() {
	if b.agreedOut.Bytes() > 0 {
		b.doubling(b.scatterPieces().between)
	}
}

func (b *builder) reduceBinomial() {
	if b.agreedOut.Count > 0 {
		b.climb(func(branch) amount { return both(b.out.Bytes()) })
	}
}

// reduceFlat has the root receive from one member at a time, the highest first.
func (b *builder) reduceFlat() {
	if b.rank != b.root {
		b.post(Send, b.root, b.out.Bytes(), 0)
	} else {
		for peer := b.size - 1; peer >= 0; peer-- {
			if peer != b.root {
				b.post(Recv, peer, b.in.Bytes(), 0)
			}
		}
	}
	b.round++
}

func (b *builder) gatherBinomial() {
	if b.rank != b.root {
		b.in = b.out // MPI ignores the receive side here
	}
	b.climb(func(t branch) amount { return both(times(&b.in, t.members())) })
}

// scatterBinomial serves the nearest children first, so its rounds are the depths of the tree.
func (b *builder) scatterBinomial() {
	own := b.branch()
	depth := bits.OnesCount(uint(own.place))
	if !own.isRoot() {
		b.out = b.in // MPI ignores the send side here
		b.post(Recv, b.member(own.parent()), times(&b.in, own.members()), depth-1)
	}
	for i := range own.children() {
		child := own.child(i)
		b.post(Send, b.member(child.place), times(&b.out, child.members()), depth)
	}
	b.round += levels(b.size)
}
