package replaytest

import (
	"rankstep/datatype"
	"rankstep/trace"
	"slices"
)

func (g *generator) collective() {
	kind := trace.Barrier + trace.Kind(g.IntN(int(trace.ReduceScatter-trace.Barrier)+1))
	if g.Collectives != nil {
		kind = pick(g.Rand, g.Collectives...)
	}
	name, root, p := kind.String(), g.IntN(g.ranks), g.payload()
	flops := pick(g.Rand, 0, 0, g.upTo(1_000_000))
	if slices.Contains([]trace.Kind{trace.Gather, trace.Scatter, trace.Allgather, trace.Alltoall}, kind) {
		p = g.payload() // the benchmark's programs depend on the order of the draws
	}
	for tries := 1; !g.simGridReplays(kind, p); tries++ {
		if tries == 100 {
			return
		}
		p = g.payload()
	}
	defer g.fence(kind, p)()
	switch kind {
	case trace.Barrier:
		g.sayAll(name)
	case trace.Bcast:
		for rank := range g.ranks {
			if rank == root {
				g.say(rank, name, p.count, root, p.sendType)
			} else {
				g.say(rank, name, p.room, root, p.recvType)
			}
		}
	case trace.Reduce:
		g.sayAll(name, p.count, flops, root, p.sendType)
	case trace.Allreduce, trace.Scan, trace.Exscan:
		g.sayAll(name, p.count, flops, p.sendType)
	case trace.Gather, trace.Scatter:
		g.sayAll(name, p.count, p.room, root, p.sendType, p.recvType)
	case trace.Allgather, trace.Alltoall:
		g.sayAll(name, p.count, p.room, p.sendType, p.recvType)
	case trace.ReduceScatter:
		g.sayAll(name, g.reducedParts(p.sendType), flops, p.sendType)
	case trace.Alltoallv:
		g.alltoallv(p)
	default:
		g.listed(kind, root, p)
	}
}

// parts draws one size per rank with the types of a payload, as counted by senders and by receivers.
func (g *generator) parts(p payload) (sent, received []int) {
	wide := p.sendType
	if wide == datatype.Byte {
		wide = p.recvType
	}
	for range g.ranks {
		bytes := g.count(wide) * sizeOf(wide)
		sent, received = append(sent, bytes/sizeOf(p.sendType)), append(received, bytes/sizeOf(p.recvType))
	}
	return sent, received
}

// listed writes a gatherv, scatterv or allgatherv. Off the root the list is zeros, as in a recording.
func (g *generator) listed(kind trace.Kind, root int, p payload) {
	sent, received := g.parts(p)
	zeros := make([]int, g.ranks)
	for rank := range g.ranks {
		allSent, allReceived := zeros, zeros
		if rank == root {
			allSent, allReceived = sent, received
		}
		switch kind {
		case trace.Gatherv:
			g.say(rank, "gatherv", sent[rank], allReceived, root, p.sendType, p.recvType)
		case trace.Scatterv:
			g.say(rank, "scatterv", allSent, received[rank], root, p.sendType, p.recvType)
		default:
			g.say(rank, "allgatherv", sent[rank], received, p.sendType, p.recvType)
		}
	}
}

func (g *generator) alltoallv(p payload) {
	sent, received := make([][]int, g.ranks), make([][]int, g.ranks)
	for from := range g.ranks {
		var arriving []int
		sent[from], arriving = g.parts(p)
		for to, count := range arriving {
			received[to] = append(received[to], count)
		}
	}
	for rank := range g.ranks {
		g.say(rank, "alltoallv", sum(sent[rank]), sent[rank], sum(received[rank]), received[rank],
			p.sendType, p.recvType)
	}
}

// reducedParts are equal, or unequal with a total that is small or close to where SimGrid changes algorithm.
// They are never all zero, which is how a recording spells the block form.
func (g *generator) reducedParts(id datatype.ID) []int {
	const long = 524288
	counts, equal := make([]int, g.ranks), 1+g.count(id)/g.ranks
	shape := g.IntN(3)
	for i := range counts {
		counts[i] = equal
		if shape > 0 {
			counts[i] = g.upTo(long/g.ranks) - 1
		}
	}
	if shape == 1 {
		counts[g.IntN(g.ranks)]++
	} else if shape == 2 {
		counts[g.IntN(g.ranks)] += long + g.IntN(2) - sum(counts)
	}
	return counts
}

func sum(counts []int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}
