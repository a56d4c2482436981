package collective

import "rankstep/trace"

var reduces = family{
	setting: "reduce", kind: trace.Reduce, byDefault: (*builder).defaultReduce,
	algorithms: []algorithm{
		{name: "linear", write: (*builder).gatherLinear, unnamed: true},
		{name: "binomial", write: (*builder).reduceBinomial},
		{name: "flat_tree", write: (*builder).reduceFlat},
		{name: "scatter_gather", write: (*builder).reduceScatterGather},
		{name: "rab", write: (*builder).reduceRabenseifner},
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
