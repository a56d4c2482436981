package collective

import (
	"math/bits"

	"rankstep/datatype"
)

// This file holds the patterns that cut the members to a power of two and halve the data among those.

// core is the members that remain when their number is cut to a power of two, each on a seat.
// The first spare seats are shared by pairs of neighbours, and one of each pair sits out.
type core struct {
	size, spare int
	sitter      parity
	// seat is the caller's own or, if it is not seated, that of its neighbour.
	seat   int
	seated bool
}

// parity tells which member of a pair is meant.
type parity int

const (
	even parity = iota
	odd
)

func (b *builder) core(sitter parity) core {
	size := floorPower(b.size)
	c := core{size: size, spare: b.size - size, sitter: sitter}
	c.seat = c.seatOf(b.rank)
	c.seated = c.member(c.seat) == b.rank
	return c
}

func (c core) seatOf(rank int) int  { return rank - min((rank+1)/2, c.spare) }
func (c core) shared(seat int) bool { return seat < c.spare }

// first is the lowest rank that belongs to a seat.
func (c core) first(seat int) int { return seat + min(seat, c.spare) }

// member is the rank that holds a seat.
func (c core) member(seat int) int { return seat + min(seat+int(c.sitter), c.spare) }

// mirror is the seat whose number has the same bits in reverse order.
func (c core) mirror(seat int) int {
	return int(bits.Reverse(uint(seat)) >> (bits.UintSize - levels(c.size)))
}

// inPairs is a round for the members that share a seat, if there are any.
func (b *builder) inPairs(c core, round func(neighbour int)) {
	next := b.round + min(c.spare, 1)
	if c.shared(c.seat) {
		round(b.rank ^ 1)
	}
	b.round = next
}

// pass is one end of a blocking message.
func (b *builder) pass(sending bool, peer int, bytes datatype.Bytes) {
	if sending {
		b.post(Send, peer, bytes, 0)
	} else {
		b.post(Recv, peer, bytes, 0)
	}
}

// foldIn has those who sit out leave data with their neighbours.
func (b *builder) foldIn(c core, bytes datatype.Bytes) {
	b.inPairs(c, func(neighbour int) { b.pass(!c.seated, neighbour, bytes) })
}

// foldOut hands a result back to them.
func (b *builder) foldOut(c core, bytes datatype.Bytes) {
	b.inPairs(c, func(neighbour int) { b.pass(c.seated, neighbour, bytes) })
}

// order is that in which a seat meets those at distances 1, 2, 4, ….
type order bool

const nearestFirst, farthestFirst order = true, false

// eachBit has a round for each bit of a seat's number, in which the seats that differ in just that bit can meet.
func (b *builder) eachBit(c core, o order, round func(bit int)) {
	for level := range levels(c.size) {
		bit, next := 1<<level, b.round+1
		if o == farthestFirst {
			bit = c.size >> (level + 1)
		}
		if c.seated {
			round(bit)
		}
		b.round = next
	}
}

// A split gives what a seat keeps when it halves its data with the seat that differs in a bit.
type split func(seat, bit int) datatype.Bytes

// equalParts splits items into a part for each seat, nearest first. The last part has those left over.
func (c core) equalParts(count int64, unit datatype.Bytes) split {
	parts := int64(c.size)
	return func(seat, bit int) datatype.Bytes {
		items := count / parts * (parts / int64(2*bit))
		if mask := 2*bit - 1; seat&mask == mask {
			items += count % parts
		}
		return datatype.Bytes(items) * unit
	}
}

// halves splits items in two again and again, nearest first. The higher seat gets an odd one.
func halves(count int64, unit datatype.Bytes) split {
	return func(seat, bit int) datatype.Bytes {
		items := count
		for level := range levels(2 * bit) {
			items = (items + int64(seat>>level&1)) / 2
		}
		return datatype.Bytes(items) * unit
	}
}

// swapByBit has each seat exchange with the others, and receive from each what the split gives it.
func (b *builder) swapByBit(c core, o order, gets split) {
	b.eachBit(c, o, func(bit int) {
		partner := c.member(c.seat ^ bit)
		b.exchange(partner, partner, amount{gets(c.seat^bit, bit), gets(c.seat, bit)})
	})
}

// halve leaves each seat with one part of the data, reduced.
func (b *builder) halve(c core, kept split) { b.swapByBit(c, nearestFirst, kept) }

// redouble retraces halve, so that each seat has all the parts.
func (b *builder) redouble(c core, kept split) {
	b.swapByBit(c, farthestFirst, func(seat, bit int) datatype.Bytes { return kept(seat^bit, bit) })
}

// collect retraces halve towards the root, which takes over seat 0 if it sat out.
// A seat that has passed its parts on leaves, unless all are to stay for every round.
func (b *builder) collect(c core, kept split, stay bool) {
	goal := c.seatOf(b.root)
	if c.member(goal) != b.root {
		goal = 0
		switch part := kept(goal, c.size/2); b.rank {
		case c.member(goal):
			b.post(Send, b.root, part, 0)
			c.seated = false
		case b.root:
			b.post(Recv, c.member(goal), part, 0)
			c.seat, c.seated = goal, true
		}
		b.round++
	}
	b.eachBit(c, farthestFirst, func(bit int) {
		partner, away := c.member(c.seat^bit), c.seat^goal
		if away == bit {
			partner = b.root
		}
		switch {
		case away >= 2*bit && !stay:
		case away&bit != 0:
			b.post(Send, partner, kept(c.seat, bit), 0)
		default:
			b.post(Recv, partner, kept(c.seat^bit, bit), 0)
		}
	})
}

// ringReduce passes a part for each member round the ring, starting with that of the member lag behind
// the caller. Each receive is posted before the one ahead of it is waited for.
func (b *builder) ringReduce(lag int, part func(member int) datatype.Bytes) {
	for step := range b.size - 1 {
		b.post(Irecv, b.shifted(-1), part(b.shifted(-lag-step-1)), 0)
		if step > 0 {
			b.wait(WaitOldest)
		}
		b.post(Send, b.shifted(1), part(b.shifted(-lag-step)), 0)
		b.round++
	}
	b.wait(WaitOldest)
}
