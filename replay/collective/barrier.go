package collective

import "rankstep/trace"

var barriers = family{
	setting: "barrier", kind: trace.Barrier, byDefault: always("ompi_basic_linear"),
	algorithms: []algorithm{
		{name: "ompi_basic_linear", write: (*builder).barrierLinear},
		{name: "ompi_recursivedoubling", write: (*builder).barrierDoubling},
		{name: "ompi_bruck", write: (*builder).barrierBruck},
		{name: "ompi_tree", write: (*builder).barrierTree},
		{name: "ompi_two_procs", write: (*builder).barrierDoubling}, // which for two is one exchange
	},
}

// barrierLinear has member 0 hear from everyone and then release them.
func (b *builder) barrierLinear() {
	b.fanIn(Send)
	b.fanOut(Recv)
}

// barrierDoubling runs a butterfly on a power of two of the members. Each of the others
// reports to one of them, and is released by it.
func (b *builder) barrierDoubling() {
	size := floorPower(b.size)
	guestRounds := min(b.size-size, 1)
	if b.rank >= size {
		b.post(Isend, b.rank-size, 0, 0)
		b.round += guestRounds + levels(size)
		b.post(Irecv, b.rank-size, 0, 0)
		b.finishRound()
		return
	}
	guest := b.rank + size
	if guest < b.size {
		b.post(Recv, guest, 0, 0)
	}
	b.round += guestRounds
	for bit := 1; bit < size; bit *= 2 {
		b.exchange(b.rank^bit, b.rank^bit, amount{})
	}
	if guest < b.size {
		b.post(Send, guest, 0, 0)
	}
	b.round += guestRounds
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

func (b *builder) barrierBruck() { b.dissemination(func(int) amount { return amount{} }) }

func (b *builder) barrierTree() {
	empty := func(branch) amount { return amount{} }
	b.climb(empty)
	b.descend(b.size, empty)
}
