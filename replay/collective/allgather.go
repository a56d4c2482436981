package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

var allgathers = family{
	setting: "allgather", kind: trace.Allgather, byDefault: always("linear"),
	algorithms: []algorithm{
		{name: "linear", write: (*builder).allgatherLinear, density: AtOnce, unnamed: true},
		{name: "ring", write: (*builder).shiftedExchanges, density: InRounds},
		{name: "bruck", write: (*builder).allgatherBruck},
		{name: "rdb", write: (*builder).allgatherDoubling},
	},
}

var allgathervs = family{
	setting: "allgatherv", kind: trace.Allgatherv, byDefault: always("linear"),
	algorithms: []algorithm{
		{name: "linear", write: (*builder).allgatherLinear, density: AtOnce, unnamed: true},
	},
}

func (b *builder) allgatherLinear() {
	b.swapWithAll(func(peer int) amount { return amount{b.out.BytesFor(b.rank), b.in.BytesFor(peer)} })
}

// shiftedExchanges is what SimGrid calls a ring, though no block is passed on.
func (b *builder) shiftedExchanges() {
	b.shifts(func(int) amount { return amount{b.out.Bytes(), b.in.Bytes()} })
}

// allgatherBruck passes all blocks held so far to the member 1, 2, 4, … behind.
func (b *builder) allgatherBruck() {
	b.out = b.in // blocks travel from the receive buffer
	for distance := 1; distance < b.size; distance *= 2 {
		b.exchange(b.shifted(-distance), b.shifted(distance), both(times(&b.in, min(distance, b.size-distance))))
	}
}

func (b *builder) allgatherDoubling() {
	b.out = b.in // blocks travel from the receive buffer
	b.doubling(func(first, end int) datatype.Bytes { return times(&b.in, end-first) })
}
