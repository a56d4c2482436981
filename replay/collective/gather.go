package collective

import (
	"math/bits"

	"rankstep/datatype"
	"rankstep/trace"
)

var gathers = family{
	setting: "gather", kind: trace.Gather, byDefault: always("linear"),
	algorithms: []algorithm{
		{name: "linear", write: (*builder).gatherLinear, unnamed: true},
		{name: "ompi_binomial", write: (*builder).gatherBinomial},
		{name: "ompi_basic_linear", write: (*builder).gatherInTurn},
		{name: "ompi_linear_sync", write: (*builder).gatherOnRequest},
	},
}

var scatters = family{
	setting: "scatter", kind: trace.Scatter, byDefault: always("linear"),
	algorithms: []algorithm{
		{name: "linear", write: (*builder).scatterLinear, unnamed: true},
		{name: "ompi_binomial", write: (*builder).scatterBinomial},
		{name: "ompi_basic_linear", write: (*builder).scatterInTurn},
		{name: "ompi_linear_nb", write: (*builder).scatterAtOnce},
	},
}

func (b *builder) gatherLinear() { b.fanIn(Isend) }

func (b *builder) scatterLinear() { b.fanOut(Irecv) }

func (b *builder) gatherInTurn() { b.star(Recv, Send, b.out.Bytes()) }

func (b *builder) scatterInTurn() { b.star(Send, Recv, b.in.Bytes()) }

// scatterAtOnce differs from scatterLinear in that the members' receives block.
func (b *builder) scatterAtOnce() { b.fanOut(Recv) }

// gatherOnRequest has the root ask each member for its block, which comes as a head and a rest.
// The root turns to the next member as soon as it has the head.
func (b *builder) gatherOnRequest() {
	if b.rank == b.root {
		b.out = b.in // the root's own block does not travel
		head := b.gatherHead(&b.in)
		for peer := range b.size {
			if peer != b.root {
				b.post(Irecv, peer, head, 1)
				b.post(Send, peer, 0, 0)
				b.post(Irecv, peer, b.in.Bytes()-head, 1)
				b.wait(WaitBeforeNewest)
			}
		}
		b.wait(WaitAll)
	} else {
		b.in = b.out // MPI ignores the receive side here
		head := b.gatherHead(&b.out)
		b.post(Recv, b.root, 0, 0)
		b.post(Send, b.root, head, 1)
		b.post(Send, b.root, b.out.Bytes()-head, 1)
	}
	b.round += 2
}

// gatherHead is the size of a block's head: 1 KiB, or 32 KiB of a block above 90 KiB, to the nearest
// item. All members take that from the agreed block, so that they cut at the same byte.
func (b *builder) gatherHead(own *trace.Side) datatype.Bytes {
	agreed, head := known(&b.agreedOut, &b.agreedIn), datatype.Bytes(1<<10)
	if agreed.Bytes() > 90<<10 {
		head = 32 << 10
	}
	if head = sizeNear(agreed, head); head == 0 {
		return own.Bytes()
	}
	return min(own.Bytes(), head)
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
