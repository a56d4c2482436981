package collective

import (
	"math"
	"slices"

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
		{name: "pair", write: stepwise(byXor, unpaced), density: InRounds},
		{name: "ompi_neighborexchange", write: (*builder).allgatherNeighbors, density: InRounds, instead: ringIfOdd},
	},
}

var allgathervs = family{
	setting: "allgatherv", kind: trace.Allgatherv, byDefault: always("linear"),
	algorithms: []algorithm{
		{name: "linear", write: (*builder).allgatherLinear, density: AtOnce, unnamed: true},
		{name: "GB", write: (*builder).allgatherThroughRoot},
		{name: "ring", write: (*builder).shiftedExchanges, density: InRounds},
		{name: "pair", write: stepwise(byXor, unpaced), density: InRounds},
		{name: "mpich_rdb", write: (*builder).allgatherDoublingUnlessEmpty},
		{name: "mpich_ring", write: (*builder).allgatherPipeline, density: InRounds,
			segments: (*builder).segmentsOfBlocks},
		{name: "ompi_bruck", write: (*builder).allgatherBruck},
		{name: "ompi_neighborexchange", write: (*builder).allgatherNeighbors, density: InRounds, instead: ringIfOdd},
	},
}

func ringIfOdd(b *builder) string {
	if b.size%2 == 1 {
		return "ring"
	}
	return ""
}

// blocks is the size, in the receive buffer, of the blocks of n members from first on, going round.
func (b *builder) blocks(first, n int) (bytes datatype.Bytes) {
	if b.in.Counts == nil {
		return times(&b.in, n)
	}
	for i := range n {
		bytes += b.in.BytesFor((first + i) % b.size)
	}
	return bytes
}

func (b *builder) allgatherLinear() {
	b.swapWithAll(func(peer int) amount { return amount{b.out.BytesFor(b.rank), b.in.BytesFor(peer)} })
}

// shiftedExchanges is what SimGrid calls a ring, though no block is passed on.
func (b *builder) shiftedExchanges() {
	b.shifts(func(to int) amount { return amount{b.out.BytesFor(to), b.in.BytesFor(b.shifted(b.rank - to))} })
}

// allgatherBruck passes all blocks held so far to the member 1, 2, 4, … behind.
func (b *builder) allgatherBruck() {
	b.out = b.in // blocks travel from the receive buffer
	for distance := 1; distance < b.size; distance *= 2 {
		from, n := b.shifted(distance), min(distance, b.size-distance)
		b.exchange(b.shifted(-distance), from, amount{b.blocks(b.rank, n), b.blocks(from, n)})
	}
}

func (b *builder) allgatherDoubling() {
	b.out = b.in // blocks travel from the receive buffer
	b.doubling(func(first, end int) datatype.Bytes { return b.blocks(first, end-first) })
}

func (b *builder) allgatherDoublingUnlessEmpty() {
	if b.agreedIn.Count != 0 {
		b.allgatherDoubling()
	}
}

// allgatherNeighbors has an even number of members swap blocks in couples. Each then turns to its
// two neighbours by turns, and passes on the blocks of the couple that it got last.
func (b *builder) allgatherNeighbors() {
	b.out = b.in // blocks travel from the receive buffer
	mate := b.rank ^ 1
	b.exchange(mate, mate, amount{b.blocks(b.rank, 1), b.blocks(mate, 1)})
	side, latest := mate-b.rank, b.blocks(b.rank&^1, 2)
	for step := 1; step < b.size/2; step++ {
		side = -side
		couplesAway := (step + 1) / 2
		arriving := b.blocks(b.shifted(2*side*couplesAway)&^1, 2)
		b.exchange(b.shifted(side), b.shifted(side), amount{latest, arriving})
		latest = arriving
	}
}

// allgatherThroughRoot gathers the blocks at member 0, which broadcasts the buffer.
func (b *builder) allgatherThroughRoot() {
	b.runStage(trace.Gatherv, chosen)
	own, agreed := b.gathered(b.in), b.gathered(b.agreedIn)
	b.withData(sides{agreed, agreed, own, own}, func() { b.runStage(trace.Bcast, chosen) })
}

// gathered is a buffer up to the end of its last block, with any gaps before that.
func (b *builder) gathered(side trace.Side) trace.Side {
	switch {
	case len(side.Counts) == 0:
	case b.placement.replayedBySimGrid(b.choice): // which lays all blocks at the start
		side.Count = slices.Max(side.Counts)
	case len(b.agreedDispls) == len(side.Counts):
		side.Count = 0
		for i, count := range side.Counts {
			side.Count = max(side.Count, b.agreedDispls[i]+count)
		}
	}
	side.Counts = nil
	return side
}

// allgatherPipeline passes the blocks round a ring in segments. A member sends its n-th segment
// while it receives its n-th, whichever blocks they belong to. An empty block is a turn with no message.
func (b *builder) allgatherPipeline() {
	b.out = b.in // blocks travel from the receive buffer
	length := b.blockSegment()
	if !b.admits(b.segmentsOfBlocks()) {
		length = math.MaxInt64
	}
	sends, receives := b.ringSegments(b.rank, length), b.ringSegments(b.shifted(-1), length)
	for turn := range max(len(sends), len(receives)) {
		var out, in ringSegment
		if turn < len(sends) {
			out = sends[turn]
		}
		if turn < len(receives) {
			in = receives[turn]
		}
		switch {
		case out.travels && in.travels:
			b.post(Isend, b.shifted(1), out.bytes, out.hop)
			b.post(Irecv, b.shifted(-1), in.bytes, in.hop)
			b.wait(WaitAll)
		case out.travels:
			b.post(Send, b.shifted(1), out.bytes, out.hop)
		case in.travels:
			b.post(Recv, b.shifted(-1), in.bytes, in.hop)
		}
	}
	b.round += b.size - 1
}

// A ringSegment is a part of a block that is hop members away from its owner.
type ringSegment struct {
	bytes   datatype.Bytes
	hop     int
	travels bool
}

// blockSegment is as long as the shortest block, but at least 256 KiB.
func (b *builder) blockSegment() datatype.Bytes {
	agreed := &b.agreedIn
	length := sizeSpanning(agreed, 256<<10)
	if len(agreed.Counts) > 0 {
		length = max(length, datatype.Bytes(slices.Min(agreed.Counts))*agreed.Unit)
	}
	return length
}

func (b *builder) segmentsOfBlocks() int64 {
	var count, longest datatype.Bytes
	length := b.blockSegment()
	for owner := range b.size {
		segments := divideUp(b.agreedIn.BytesFor(owner), length)
		count, longest = count+segments, max(longest, segments)
	}
	if longest <= 1 {
		return 0
	}
	return int64(count)
}

// ringSegments lists what a member passes to the next.
func (b *builder) ringSegments(sender int, length datatype.Bytes) []ringSegment {
	agreed, list := &b.agreedIn, make([]ringSegment, 0, b.size-1)
	for hop := range b.size - 1 {
		owner := (sender - hop + b.size) % b.size
		left := b.in.BytesFor(owner)
		for end := length; end < agreed.BytesFor(owner); end += length {
			bytes := min(left, length)
			list, left = append(list, ringSegment{bytes, hop, true}), left-bytes
		}
		list = append(list, ringSegment{left, hop, agreed.CountFor(owner) != 0})
	}
	return list
}
