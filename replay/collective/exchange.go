package collective

import "rankstep/datatype"

// This file holds the collectives in which all members hear from all others, without reducing.

// barrierLinear has member 0 hear from everyone and then release them.
func (b *builder) barrierLinear() {
	b.fanIn(Send)
	b.fanOut(Recv)
}

// barrierDoubling runs a butterfly on a power of two of the members. Each of the others
// reports to one of them, and is released by it.
func (b *builder) barrierDoubling() {
	size := floorPower(b.size)
	if b.rank >= size {
		b.post(Isend, b.rank-size, 0, 0)
		b.post(Irecv, b.rank-size, 0, 1+levels(size))
		b.wait(WaitAll)
		return
	}
	guest := b.rank + size
	if guest < b.size {
		b.post(Recv, guest, 0, 0)
	}
	b.round += min(b.size-size, 1)
	for bit := 1; bit < size; bit *= 2 {
		b.exchange(b.rank^bit, b.rank^bit, amount{})
	}
	if guest < b.size {
		b.post(Send, guest, 0, 0)
	}
}

// barrierUnsynchronised is SimGrid's ibarrier. Member 0 releases the others as it enters, before
// it has heard from any, so they wait for it alone.
func (b *builder) barrierUnsynchronised() {
	report := func(verb Verb, peer int) {
		b.post(verb, peer, 0, 0)
		b.ops[len(b.ops)-1].AnySource = true
	}
	if b.rank == 0 {
		for peer := 1; peer < b.size; peer++ {
			report(Irecv, peer)
			b.post(Isend, peer, 0, 0)
		}
	} else {
		report(Isend, 0)
		b.post(Irecv, 0, 0, 0)
	}
	b.finishRound()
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
