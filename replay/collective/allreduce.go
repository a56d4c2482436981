package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

var allreduces = family{
	setting: "allreduce", kind: trace.Allreduce, byDefault: (*builder).defaultAllreduce,
	algorithms: []algorithm{
		{name: "linear reduce, binomial bcast", write: (*builder).allreduceLinear, unnamed: true},
		{name: "rdb", write: (*builder).allreduceDoubling},
		{name: "lr", write: (*builder).allreduceRing, density: InRounds, instead: (*builder).tooShortForRing},
		{name: "rab_rdb", write: (*builder).allreduceRabenseifner},
		{name: "redbcast", write: (*builder).allreduceComposed},
	},
}

func (b *builder) allreduceLinear()   { b.reduceThenBcast(Default) }
func (b *builder) allreduceComposed() { b.reduceThenBcast(chosen) }

// reduceThenBcast is an allreduce by way of member 0.
func (b *builder) reduceThenBcast(name string) {
	b.runStage(trace.Reduce, name)
	b.runStage(trace.Bcast, name)
}

// tooShortForRing stands in for a ring where there is not an item for each member.
func (b *builder) tooShortForRing() string {
	if b.agreedOut.Count < int64(b.size) {
		return "redbcast"
	}
	return ""
}

// core is the members of an allreduce that remain when their number is cut to a power of
// two. Of the first spare pairs of members, the even one leaves its data with the odd one.
type core struct{ size, spare int }

func (b *builder) core() core {
	size := floorPower(b.size)
	return core{size, b.size - size}
}

// member is the rank that holds a seat of the core.
func (c core) member(seat int) int { return seat + min(seat+1, c.spare) }

// inCore folds the members into the core, has those with a seat do some rounds of work,
// and hands the result back to the others.
func (b *builder) inCore(c core, rounds int, work func(seat int)) {
	bytes := b.out.Bytes()
	folding := min(c.spare, 1)
	last := b.round + folding + rounds
	switch {
	case b.rank >= 2*c.spare:
		b.round += folding
		work(b.rank - c.spare)
	case b.rank%2 == 0:
		b.post(Send, b.rank+1, bytes, 0)
		b.post(Recv, b.rank+1, bytes, folding+rounds)
	default:
		b.post(Recv, b.rank-1, bytes, 0)
		b.round += folding
		work(b.rank / 2)
		b.post(Send, b.rank-1, bytes, 0)
	}
	b.round = last + folding
}

func (b *builder) allreduceDoubling() {
	c := b.core()
	b.inCore(c, levels(c.size), func(seat int) {
		for bit := 1; bit < c.size; bit *= 2 {
			partner := c.member(seat ^ bit)
			b.exchange(partner, partner, both(b.out.Bytes()))
		}
	})
}

// allreduceRabenseifner halves the data until each seat has reduced one part, then doubles it back.
func (b *builder) allreduceRabenseifner() {
	c := b.core()
	count, parts := max(b.out.Count, 0), int64(c.size)
	// kept is what a seat is left with after the halving at a bit. The last part has the odd items.
	kept := func(seat, bit int) datatype.Bytes {
		items := count / parts * (parts / int64(2*bit))
		if mask := 2*bit - 1; seat&mask == mask {
			items += count % parts
		}
		return datatype.Bytes(items) * b.out.Unit
	}
	b.inCore(c, 2*levels(c.size), func(seat int) {
		for bit := 1; bit < c.size; bit *= 2 {
			partner := c.member(seat ^ bit)
			b.exchange(partner, partner, amount{kept(seat^bit, bit), kept(seat, bit)})
		}
		for bit := c.size / 2; bit > 0; bit /= 2 {
			partner := c.member(seat ^ bit)
			b.exchange(partner, partner, amount{kept(seat, bit), kept(seat^bit, bit)})
		}
	})
}

// allreduceRing sends equal parts round the ring twice, to reduce them and to share them.
// The items that are left over are an allreduce of their own, whose algorithm is chosen anew.
func (b *builder) allreduceRing() {
	members := int64(b.size)
	part := both(datatype.Bytes(max(b.out.Count, 0)/members) * b.out.Unit)
	for range 2 {
		b.ring(func(int) amount { return part })
	}
	b.out.Count %= members
	b.in.Count %= members
	b.agreedOut.Count %= members
	if b.agreedOut.Count > 0 {
		b.run(trace.Allreduce, chosen)
	}
}
