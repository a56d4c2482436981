package replaytest

import (
	"math/bits"
	"slices"
	"strings"

	"rankstep/datatype"
	"rankstep/replay/collective"
	"rankstep/trace"
)

func (g *generator) collective() {
	kind := trace.Barrier + trace.Kind(g.IntN(int(trace.ReduceScatter-trace.Barrier)+1))
	if g.Collectives != nil {
		kind = pick(g.Rand, g.Collectives...)
	}
	name, root, p := kind.String(), g.IntN(g.ranks), g.payload()
	flops := pick(g.Rand, 0, 0, g.upTo(1_000_000))
	if kind == trace.Bcast || kind == trace.Reduce {
		var handled bool
		p, handled = g.forTree(kind, p)
		if !handled {
			return
		}
	}
	switch kind {
	case trace.Barrier:
		if g.simGridHandles(kind, p) {
			g.sayAll(name)
		}
	case trace.Bcast:
		for rank := range g.ranks {
			if rank == root {
				g.say(rank, name, p.count, root, p.sendType)
			} else {
				g.say(rank, name, p.room, root, p.recvType)
			}
		}
	case trace.Reduce:
		if g.simGridReduces(kind, p) {
			if g.algorithm(kind, p) == "rab" { // it writes to a buffer that another rank's other collective may free
				g.sayAll("barrier")
				defer g.sayAll("barrier")
			}
			g.sayAll(name, p.count, flops, root, p.sendType)
		}
	case trace.Allreduce, trace.Scan, trace.Exscan:
		if g.simGridReduces(kind, p) {
			g.sayAll(name, p.count, flops, p.sendType)
		}
	case trace.Gather, trace.Scatter:
		if p, ok := g.handled(kind); ok {
			g.sayAll(name, p.count, p.room, root, p.sendType, p.recvType)
		}
	case trace.Allgather, trace.Alltoall:
		if p, ok := g.handled(kind); ok {
			// SimGrid's Bruck copies from a buffer that another rank's other collective may
			// free, which crashes it once the buffer is large. Barriers keep those away.
			fenced := kind == trace.Alltoall && g.algorithm(kind, p) == "bruck" && p.count*sizeOf(p.sendType) >= 1024
			if fenced {
				g.sayAll("barrier")
			}
			g.sayAll(name, p.count, p.room, p.sendType, p.recvType)
			if fenced {
				g.sayAll("barrier")
			}
		}
	case trace.ReduceScatter:
		g.sayAll(name, g.reducedParts(p.sendType), flops, p.sendType)
	case trace.Alltoallv:
		if g.simGridHandles(kind, p) {
			g.alltoallv(p)
		}
	default:
		if kind != trace.Allgatherv || g.simGridHandles(kind, p) {
			g.listed(kind, root, p)
		}
	}
}

func (g *generator) algorithm(kind trace.Kind, p payload) string {
	action := trace.Action{Kind: kind, Send: trace.Side{Count: int64(p.count), Unit: p.sendType.Size()}}
	action.Recv = action.Send
	return g.Algorithms.Algorithm(collective.Call{Action: &action, Size: g.ranks})
}

// handled draws a payload with which SimGrid gets through a collective correctly, if there is one.
func (g *generator) handled(kind trace.Kind) (payload, bool) {
	for range 100 {
		if p := g.payload(); g.simGridHandles(kind, p) {
			return p, true
		}
	}
	return payload{}, false
}

func (g *generator) simGridHandles(kind trace.Kind, p payload) bool {
	switch algorithm := g.algorithm(kind, p); {
	case kind == trace.Alltoall && g.lacksMesh(algorithm):
		return false
	case kind == trace.Allgather && algorithm != "pair":
		return algorithm != "rdb" || p.sendType == p.recvType
	case algorithm == "ompi_two_procs":
		return g.ranks == 2
	case algorithm == "ompi_binomial":
		return p.count > 0
	case strings.HasSuffix(algorithm, "mesh"):
		return sizeOf(p.recvType) >= sizeOf(p.sendType)
	case kind == trace.Alltoall && algorithm == "rdb":
		return p.sendType == p.recvType
	case kind == trace.Alltoall && algorithm == "bruck":
		return p.count > 0 && sizeOf(p.recvType) <= sizeOf(p.sendType)
	case strings.HasPrefix(algorithm, "pair"):
		return bits.OnesCount(uint(g.ranks)) == 1
	}
	return true
}

// lacksMesh reports whether a mesh all-to-all was asked for but another runs. SimGrid then skips the call.
func (g *generator) lacksMesh(algorithm string) bool {
	return slices.ContainsFunc(g.Algorithms.Settings(), func(s collective.Setting) bool {
		return s.Kind == trace.Alltoall && strings.HasSuffix(s.Chosen, "mesh") && s.Chosen != algorithm
	})
}

// simGridReduces reports whether SimGrid gets through a reduction.
func (g *generator) simGridReduces(kind trace.Kind, p payload) bool {
	if kind == trace.Reduce && g.algorithm(kind, p) == "rab" {
		known := p.sendType == datatype.Int || p.sendType == datatype.Double
		return known && p.count > 0 && g.ranks > 1
	}
	if kind == trace.Reduce && g.algorithm(kind, p) == "scatter_gather" {
		return p.count == 0 || p.count >= g.ranks || bits.OnesCount(uint(g.ranks)) == 1
	}
	// A segmented ring divides by zero on an empty buffer. One that is long enough shows whether it is chosen.
	long := payload{count: g.ranks << 20, sendType: p.sendType}
	return p.count > 0 || g.algorithm(kind, long) != "ompi_ring_segmented"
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

// forTree adapts the payload of a broadcast or a reduction to the algorithms that cut it into segments,
// and reports whether SimGrid gets through the call correctly.
func (g *generator) forTree(kind trace.Kind, p payload) (payload, bool) {
	switch g.algorithm(kind, p) {
	case "ompi_pipeline", "ompi_chain", "ompi_binary", "ompi_binomial", "ompi_in_order_binary":
		if p.count == 0 {
			return p, false
		}
	case "NTSL", "NTSB", "ompi_split_bintree":
		split := func(s collective.Setting) bool { return s.Kind == kind && s.Chosen == "ompi_split_bintree" }
		if slices.ContainsFunc(g.Algorithms.Settings(), split) && p.count/2*sizeOf(p.sendType) < 1024 {
			return p, false
		}
	default:
		return p, true
	}
	p.room, p.recvType = p.count, p.sendType // each rank cuts by its own items
	return p, g.ranks > 1
}
