package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

var alltoalls = family{
	setting: "alltoall", kind: trace.Alltoall, byDefault: (*builder).defaultAlltoall,
	algorithms: []algorithm{
		{name: "basic_linear", write: (*builder).alltoallLinear, density: AtOnce},
		{name: "bruck", write: (*builder).alltoallBruck},
		{name: "pair", write: (*builder).alltoallPairwise, density: InRounds},
		{name: "ring", write: (*builder).shiftedExchanges, density: InRounds},
	},
}

var alltoallvs = family{
	setting: "alltoallv", kind: trace.Alltoallv, byDefault: always("linear"),
	algorithms: []algorithm{
		{name: "linear", write: (*builder).alltoallvLinear, density: AtOnce, unnamed: true},
	},
}

func (b *builder) alltoallLinear() {
	for distance := 1; distance < b.size; distance++ {
		b.post(Irecv, b.shifted(distance), b.in.Bytes(), 0)
	}
	for distance := 1; distance < b.size; distance++ {
		b.post(Isend, b.shifted(-distance), b.out.Bytes(), 0)
	}
	b.finishRound()
}

func (b *builder) alltoallvLinear() {
	b.postOthers(Irecv)
	b.postOthers(Isend)
	b.finishRound()
}

// alltoallPairwise pairs members by exclusive or. Unless their number is a power of two,
// which SimGrid demands, some sit out each round.
func (b *builder) alltoallPairwise() {
	for mask := 1; mask < 1<<levels(b.size); mask++ {
		if partner := b.rank ^ mask; partner < b.size {
			b.exchange(partner, partner, amount{b.out.Bytes(), b.in.Bytes()})
		} else {
			b.round++
		}
	}
}

// alltoallBruck moves, at each distance, the blocks whose way to go has that bit set.
func (b *builder) alltoallBruck() {
	packed, sent := b.bruckScale()
	b.dissemination(func(bit int) amount {
		blocks := b.size/(2*bit)*bit + max(b.size%(2*bit)-bit, 0)
		return amount{times(&b.out, blocks) * packed / sent, times(&b.in, blocks) * packed / sent}
	})
}

// bruckScale is a quirk of SimGrid, which packs the send count of items of the receive type:
// messages are packed/sent times their true size. Where that would overflow its buffer, it
// aborts, and the true size is used. Rooms scale alike, so truncation is judged on true sizes.
func (b *builder) bruckScale() (packed, sent datatype.Bytes) {
	packed, sent = b.agreedIn.Unit, b.agreedOut.Unit
	if packed == 0 || packed*datatype.Bytes(b.size/2) > sent*datatype.Bytes(b.size) || sent == 0 {
		return 1, 1
	}
	return packed, sent
}
