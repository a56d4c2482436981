package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

var bcasts = family{
	setting: "bcast", kind: trace.Bcast, byDefault: always("binomial_tree"),
	algorithms: []algorithm{
		{name: "binomial_tree", write: (*builder).bcastBinomial},
		{name: "flattree", write: (*builder).bcastFlat},
		{name: "scatter_LR_allgather", write: (*builder).bcastScatterRing, density: InRounds,
			instead: (*builder).unsizedBcast},
		{name: "scatter_rdb_allgather", write: (*builder).bcastScatterDoubling, instead: (*builder).unsizedBcast},
		{name: "NTSL", write: (*builder).bcastStreamedChain},
		{name: "NTSB", write: (*builder).bcastStreamedBinary},
		{name: "ompi_pipeline", write: (*builder).bcastPipeline},
		{name: "ompi_split_bintree", write: (*builder).bcastSplit, instead: (*builder).unsplitBcast},
		{name: "mvapich2_knomial_intra_node", write: (*builder).bcastKnomial, byHosts: true},
		{name: hostBinomial, write: (*builder).bcastByHosts, byHosts: true, instead: (*builder).unevenHosts},
		{name: hostChain, write: (*builder).bcastAlongHosts, byHosts: true, instead: (*builder).noChainOfHosts,
			unnamed: true},
	},
}

// unsizedBcast stands in for an algorithm that cuts data whose size is unknown.
func (b *builder) unsizedBcast() string {
	if b.agreedOut.Sized() {
		return ""
	}
	return "binomial_tree"
}

func (b *builder) bcastFlat() { b.fanOut(Recv) }

func (b *builder) bcastBinomial() {
	b.descend(b.size, func(branch) amount { return both(b.out.Bytes()) })
}

// pieces is a buffer cut into one piece per place. The last pieces may be short or empty.
type pieces struct{ total, each datatype.Bytes }

func cut(total datatype.Bytes, places int) pieces {
	return pieces{total, divideUp(total, datatype.Bytes(places))}
}

// between is the size of the pieces from first up to end.
func (p pieces) between(first, end int) datatype.Bytes {
	return min(datatype.Bytes(end)*p.each, p.total) - min(datatype.Bytes(first)*p.each, p.total)
}

// filled counts the pieces that are not empty.
func (p pieces) filled() int {
	if p.total == 0 {
		return 0
	}
	return int(divideUp(p.total, p.each))
}

// scatterPieces gives each place its piece of a buffer, and returns the cut.
func (b *builder) scatterPieces(agreed, own datatype.Bytes) pieces {
	data := cut(own, b.size)
	b.descend(cut(agreed, b.size).filled(), func(t branch) amount {
		return both(data.between(t.place, t.place+t.members()))
	})
	return data
}

// bcastScatterRing sends the gaps of a type too.
func (b *builder) bcastScatterRing() {
	gaps := datatype.Bytes(b.agreedOut.Count) * (itemExtent(&b.agreedOut) - b.agreedOut.Unit)
	data := b.scatterPieces(b.agreedOut.Bytes()+gaps, b.ownBytes()+gaps)
	piece := func(behind int) datatype.Bytes {
		place := (b.place() - behind + b.size) % b.size
		return data.between(place, place+1)
	}
	b.ring(func(step int) amount { return amount{piece(step), piece(step + 1)} })
}

func (b *builder) bcastScatterDoubling() {
	if b.agreedOut.Bytes() > 0 {
		b.doubling(b.scatterPieces(b.agreedOut.Bytes(), b.ownBytes()).between)
	}
}

// bcastStreamed streams the buffer down a tree from rank 0, to which the root first hands it.
func (b *builder) bcastStreamed(tree func() node) {
	var n node
	b.rootedAt(0, func() { n = tree() })
	b.handOver(b.root, 0)
	b.streamBuffer(n.parent, n.children, n.height, WaitAll, func() { b.run(trace.Bcast, chosen) })
}

func (b *builder) bcastStreamedChain()  { b.bcastStreamed(b.chain) }
func (b *builder) bcastStreamedBinary() { b.bcastStreamed(b.heapTree) }

// fewerThan reports whether the members are fewer than a linear function of the buffer's size.
// Open MPI's rules for the size of a segment have that form.
func (b *builder) fewerThan(perByte, base float64) bool {
	return float64(b.size) < float64(perByte*float64(b.agreedOut.Bytes()))+base
}

func (b *builder) bcastPipeline() {
	var each datatype.Bytes = 128 << 10
	switch {
	case b.fewerThan(1.6134e-6, 2.1102):
	case b.fewerThan(2.3679e-6, 1.1787):
		each = 64 << 10
	case b.fewerThan(3.2118e-6, 8.7936):
		each = 16 << 10
	}
	n := b.chain()
	b.receiveAhead(n.parent, b.segmentsNear(each), WaitOldest, func(bytes datatype.Bytes) {
		for _, child := range n.children {
			b.post(Isend, child.peer, bytes, child.level)
			b.wait(WaitallNewest)
		}
	})
	b.round += n.height
}

// splitSegment is the size that bcastSplit aims at for a segment.
func (b *builder) splitSegment() datatype.Bytes {
	if b.agreedOut.Bytes() < 370_728 {
		return 1 << 10
	}
	return 8 << 10
}

// smallerHalf is the size of half the items, rounded down.
func (b *builder) smallerHalf() datatype.Bytes {
	return datatype.Bytes(max(b.agreedOut.Count, 0)/2) * b.agreedOut.Unit
}

// unsplitBcast stands in for bcastSplit where a half would not fill a segment.
func (b *builder) unsplitBcast() string {
	if b.smallerHalf() < b.splitSegment() {
		return hostChain
	}
	return ""
}

// bcastSplit sends one half down each subtree of the root. Then each odd place swaps halves with the next.
func (b *builder) bcastSplit() {
	second := b.smallerHalf()
	first := b.agreedOut.Bytes() - second
	ownFirst := min(first, b.ownBytes())
	sizes, each := [2]datatype.Bytes{ownFirst, b.ownBytes() - ownFirst}, sizeWithin(&b.agreedOut, b.splitSegment())
	halves := [2]segments{b.segment(first, sizes[0], each), b.segment(second, sizes[1], each)}
	n, place := b.binaryTree(), b.place()
	side := 1 - place%2
	switch {
	case place == 0:
		for i := range halves[0].count {
			for half, child := range n.children {
				if i < halves[half].count {
					b.post(Send, child.peer, halves[half].size(i), child.level)
				}
			}
		}
	case len(n.children) == 0:
		b.relay(n.parent, nil, halves[side])
	default:
		b.receiveAhead(n.parent, halves[side], WaitallOldest, func(bytes datatype.Bytes) {
			b.postLinks(Send, n.children, bytes)
		})
	}
	b.round += n.height

	switch partner := b.shifted(1 - 2*side); {
	case place > 0 && partner != b.root:
		b.exchange(partner, partner, amount{sizes[side], sizes[1-side]})
		return
	case place > 0:
		b.post(Recv, b.root, sizes[1], 0)
	case b.size%2 == 0:
		b.post(Send, partner, sizes[1], 0)
	}
	b.round++
}

// knomialRadix is MVAPICH2's default.
const knomialRadix = 4

// bcastKnomial sends to the children of one level at a time.
func (b *builder) bcastKnomial() {
	n := b.knomialTree(knomialRadix)
	b.postLinks(Recv, n.parent, b.out.Bytes())
	for i, child := range n.children {
		b.post(Isend, child.peer, b.out.Bytes(), child.level)
		if i+1 == len(n.children) || n.children[i+1].level != child.level {
			b.wait(WaitAll)
		}
	}
	b.round += n.height
}
