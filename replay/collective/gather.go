package collective

import (
	"math/bits"

	"rankstep/trace"
)

var gathers = family{
	setting: "gather", kind: trace.Gather, byDefault: always("linear"),
	algorithms: []algorithm{
		{name: "linear", write: (*builder).gatherLinear, unnamed: true},
		{name: "ompi_binomial", write: (*builder).gatherBinomial},
	},
}

var scatters = family{
	setting: "scatter", kind: trace.Scatter, byDefault: always("linear"),
	algorithms: []algorithm{
		{name: "linear", write: (*builder).scatterLinear, unnamed: true},
		{name: "ompi_binomial", write: (*builder).scatterBinomial},
	},
}

func (b *builder) gatherLinear() { b.fanIn(Isend) }

func (b *builder) scatterLinear() { b.fanOut(Irecv) }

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
