package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

var reduces = family{
	setting: "reduce", kind: trace.Reduce, byDefault: (*builder).defaultReduce,
	algorithms: []algorithm{
		{name: "linear", write: (*builder).gatherLinear, unnamed: true},
		{name: "binomial", write: (*builder).reduceBinomial},
		{name: "flat_tree", write: (*builder).reduceFlat},
		{name: "scatter_gather", write: (*builder).reduceScatterGather},
		{name: "rab", write: (*builder).reduceRabenseifner},
		{name: "ompi_basic_linear", write: (*builder).reduceFlat},
		{name: "ompi_chain", write: (*builder).reduceChains},
		{name: "ompi_pipeline", write: (*builder).reducePipeline},
		{name: "ompi_binary", write: (*builder).reduceBinary},
		{name: "ompi_binomial", write: (*builder).reduceSegmentedBinomial},
		{name: "ompi_in_order_binary", write: (*builder).reduceInOrder},
		{name: "NTSL", write: (*builder).reduceStreamedChain},
		{name: "mvapich2_knomial", write: (*builder).reduceKnomial},
		{name: twoLevel, write: (*builder).reduceByHosts, byHosts: true},
	},
}

func (b *builder) reduceBinomial() {
	if b.agreedOut.Count > 0 {
		b.climb(func(branch) amount { return both(b.out.Bytes()) })
	}
}

// reduceFlat has the root receive from one member at a time, the highest first.
func (b *builder) reduceFlat() {
	if b.rank != b.root {
		b.post(Send, b.root, b.out.Bytes(), 0)
	} else {
		for peer := b.size - 1; peer >= 0; peer-- {
			if peer != b.root {
				b.post(Recv, peer, b.in.Bytes(), 0)
			}
		}
	}
	b.round++
}

// reduceSegments passes segments up a tree. Each goes on once it has come from all children.
func (b *builder) reduceSegments(n node, data segments) {
	n = n.upwards()
	b.receiveAhead(n.children, data, WaitallOldest, func(bytes datatype.Bytes) { b.postLinks(Send, n.parent, bytes) })
	b.round += n.height
}

func (b *builder) reduceChains() {
	const mostChains = 32
	b.reduceSegments(b.chains(min(b.size/2, mostChains)), b.segmentsNear(64<<10))
}

func (b *builder) reducePipeline() {
	var each datatype.Bytes = 64 << 10
	switch {
	case !b.fewerThan(0.0410/1024, 9.7128):
		each = 1 << 10
	case !b.fewerThan(0.0033/1024, 1.6761):
		each = 32 << 10
	}
	b.reduceSegments(b.chain(), b.segmentsNear(each))
}

func (b *builder) reduceBinary() { b.reduceSegments(b.binaryTree(), b.segmentsNear(32<<10)) }

func (b *builder) reduceSegmentedBinomial() {
	bytes, data := b.agreedOut.Bytes(), whole(b.ownBytes())
	small := bytes < 2<<10 || b.size < 8 && bytes < 20<<10
	if !small && !b.fewerThan(0.6016/1024, 1.3496) {
		data = b.segmentsNear(1 << 10)
	}
	b.reduceSegments(b.knomialTree(2).nearestFirst(), data)
}

// reduceInOrder reduces to the highest rank, which hands the result to the root.
func (b *builder) reduceInOrder() {
	b.rootedAt(0, func() { b.reduceSegments(b.inOrderTree(), whole(b.ownBytes())) })
	b.handOver(b.size-1, b.root)
}

func (b *builder) reduceStreamedChain() {
	n := b.chain().upwards()
	b.streamBuffer(n.children, n.parent, n.height, WaitOldest, func() { b.run(trace.Reduce, Default) })
}

// reduceKnomial receives from all children at once.
func (b *builder) reduceKnomial() {
	if b.agreedOut.Count == 0 {
		return
	}
	n := b.knomialTree(knomialRadix).nearestFirst().upwards()
	if len(n.children) > 0 {
		b.postLinks(Irecv, n.children, b.in.Bytes())
		b.wait(WaitAll)
	}
	for _, parent := range n.parent {
		b.post(Isend, parent.peer, b.out.Bytes(), parent.level)
		b.wait(WaitAll)
	}
	b.round += n.height
}
