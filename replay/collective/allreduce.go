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
		{name: "lr", write: (*builder).allreduceRing, instead: (*builder).tooShortForRing},
		{name: equalPartsRing, write: (*builder).allreduceEqualParts, density: InRounds, unnamed: true},
		{name: "rab_rdb", write: (*builder).allreduceRabenseifner},
		{name: "redbcast", write: (*builder).allreduceComposed},
		{name: "ompi_ring_segmented", write: (*builder).allreduceSegmentedRing, density: InRounds,
			segments: (*builder).segmentsOfLaps, instead: (*builder).tooShortForSegments},
		{name: twoLevel, write: (*builder).allreduceByHosts, byHosts: true},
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

func (b *builder) allreduceDoubling() {
	c, whole := b.core(odd), b.out.Bytes()
	b.foldIn(c, whole)
	b.swapByBit(c, nearestFirst, func(int, int) datatype.Bytes { return whole })
	b.foldOut(c, whole)
}

// allreduceRabenseifner halves the data until each seat has reduced one part, then doubles it back.
func (b *builder) allreduceRabenseifner() {
	c := b.core(odd)
	kept := c.equalParts(max(b.out.Count, 0), b.out.Unit)
	b.foldIn(c, b.out.Bytes())
	b.halve(c, kept)
	b.redouble(c, kept)
	b.foldOut(c, b.out.Bytes())
}

const equalPartsRing = "ring of equal parts"

// allreduceEqualParts sends equal parts round the ring twice, to reduce them and to share them.
func (b *builder) allreduceEqualParts() {
	part := both(datatype.Bytes(max(b.out.Count, 0)/int64(b.size)) * b.out.Unit)
	for range 2 {
		b.ring(func(int) amount { return part })
	}
}

// allreduceRing leaves the items that are over to an allreduce of their own, whose algorithm is chosen anew.
func (b *builder) allreduceRing() {
	b.run(trace.Allreduce, equalPartsRing)
	over, members := b.sides, int64(b.size)
	over.out.Count %= members
	over.in.Count %= members
	over.agreedOut.Count %= members
	if over.agreedOut.Count > 0 {
		b.withData(over, func() { b.run(trace.Allreduce, chosen) })
	}
}

// ringSegmentSize is the size that the messages of a segmented ring aim for.
const ringSegmentSize datatype.Bytes = 1 << 20

// ringLaps is how many segments each member's part has, or 0 if it is smaller than one.
func (b *builder) ringLaps() int64 {
	segment := sizeNear(&b.agreedOut, ringSegmentSize)
	if segment == 0 {
		return 0
	}
	count, lap := b.agreedOut.Count, int64(b.size)*int64(segment/b.agreedOut.Unit)
	if count < lap {
		return 0
	}
	if count%lap < int64(b.size) {
		return count / lap
	}
	return divideNearest(count, lap)
}

func (b *builder) segmentsOfLaps() int64 {
	if laps := b.ringLaps(); laps > 1 {
		return laps * int64(b.size)
	}
	return 0
}

func (b *builder) tooShortForSegments() string {
	if b.ringLaps() == 0 {
		return "lr"
	}
	return ""
}

// allreduceSegmentedRing reduces the parts one segment at a time, in laps that count as the same rounds,
// and then shares them whole.
func (b *builder) allreduceSegmentedRing() {
	part := func(member, laps, lap int64) datatype.Bytes {
		items := evenShare(max(b.out.Count, 0), int64(b.size), member)
		return datatype.Bytes(evenShare(items, laps, lap)) * b.out.Unit
	}
	first, laps := b.round, b.ringLaps()
	if !b.admits(b.segmentsOfLaps()) {
		laps = 1
	}
	for lap := range laps {
		b.round = first
		b.ringReduce(0, func(member int) datatype.Bytes { return part(int64(member), laps, lap) })
	}
	whole := func(distance int) datatype.Bytes { return part(int64(b.shifted(distance)), 1, 0) }
	b.ring(func(step int) amount { return amount{whole(1 - step), whole(-step)} })
}
