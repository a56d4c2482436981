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
		{name: "mpich_pair", write: (*builder).reduceScatterRing, density: InRounds},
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

// reduceScatterDoubling has each group offer all parts but its own.
func (b *builder) reduceScatterDoubling() {
	parts := func(first, end int) (bytes datatype.Bytes) {
		for member := first; member < end; member++ {
			bytes += b.in.BytesFor(member)
		}
		return bytes
	}
	whole := parts(0, b.size)
	b.doubling(func(first, end int) datatype.Bytes { return whole - parts(first, end) })
}

func (b *builder) reduceScatterRing() {
	b.shifts(func(to int) amount { return amount{b.out.BytesFor(to), b.in.BytesFor(b.rank)} })
}
