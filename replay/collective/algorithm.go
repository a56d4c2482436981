package collective

import "rankstep/trace"

// algorithm is one way to run a collective.
type algorithm uint8

const (
	automatic algorithm = iota
	allgatherLinear
	allgatherRing
	allgatherBruck
	allgatherDoubling
	allreduceLinear
	allreduceComposed
	allreduceDoubling
	allreduceRabenseifner
	allreduceRing
	alltoallLinear
	alltoallBruck
	alltoallPairwise
	alltoallRing
	alltoallvLinear
	barrierLinear
	barrierUnsynchronised
	barrierBruck
	barrierDoubling
	bcastBinomial
	bcastFlat
	bcastScatterRing
	bcastScatterDoubling
	constructByBcast
	constructBySplit
	constructLocally
	gatherLinear
	gatherBinomial
	partnersLinear
	reduceBinomial
	reduceFlat
	reduceScatterComposed
	reduceScatterLinear
	reduceScatterDoubling
	reduceScatterRing
	scanLinear
	scatterLinear
	scatterBinomial
)

// algorithmNames are SimGrid's, except for the defaults to which it gives no name.
var algorithmNames = [...]string{
	automatic:             Default,
	allgatherLinear:       "linear",
	allgatherRing:         "ring",
	allgatherBruck:        "bruck",
	allgatherDoubling:     "rdb",
	allreduceLinear:       "linear reduce, binomial bcast",
	allreduceComposed:     "redbcast",
	allreduceDoubling:     "rdb",
	allreduceRabenseifner: "rab_rdb",
	allreduceRing:         "lr",
	alltoallLinear:        "basic_linear",
	alltoallBruck:         "bruck",
	alltoallPairwise:      "pair",
	alltoallRing:          "ring",
	alltoallvLinear:       "linear",
	barrierLinear:         "ompi_basic_linear",
	barrierUnsynchronised: "linear, released at once",
	barrierBruck:          "ompi_bruck",
	barrierDoubling:       "ompi_recursivedoubling",
	bcastBinomial:         "binomial_tree",
	bcastFlat:             "flattree",
	bcastScatterRing:      "scatter_LR_allgather",
	bcastScatterDoubling:  "scatter_rdb_allgather",
	constructByBcast:      "bcast",
	constructBySplit:      "linear gather, linear scatter, bcast",
	constructLocally:      "no messages",
	partnersLinear:        "linear",
	gatherLinear:          "linear",
	gatherBinomial:        "ompi_binomial",
	reduceBinomial:        "binomial",
	reduceFlat:            "flat_tree",
	reduceScatterComposed: "linear reduce, linear scatter",
	reduceScatterLinear:   "linear",
	reduceScatterDoubling: "mpich_rdb",
	reduceScatterRing:     "mpich_pair",
	scanLinear:            "linear",
	scatterLinear:         "linear",
	scatterBinomial:       "ompi_binomial",
}

// runCall appends the operations of a whole call.
func (b *builder) runCall(call *Call) {
	if call.Action.Kind == trace.WinCreate { // the members gather each other's handles
		b.out, b.in, b.agreedOut, b.agreedIn = groupHandle, groupHandle, groupHandle, groupHandle
	}
	switch a := b.choice.algorithmOf(call); a {
	case constructLocally:
	case constructBySplit:
		b.split(call)
		b.shareContext(call)
	case constructByBcast:
		b.shareContext(call)
	case partnersLinear:
		if density, _ := b.choice.Density(*call); b.outlined && density != Sparse {
			b.outline(a)
		} else {
			b.withPartners(call)
		}
	default:
		b.run(a)
		if call.Action.Kind == trace.WinFree { // SMPI has two barriers
			b.run(a)
		}
	}
}

// run appends an algorithm's operations. It is a switch, not a table of functions,
// so that the builder stays on the stack.
func (b *builder) run(a algorithm) {
	if b.outlined && a.density() != Sparse {
		b.outline(a)
		return
	}
	switch a {
	case allgatherLinear:
		b.swapWithAll(func(peer int) amount { return amount{b.out.BytesFor(b.rank), b.in.BytesFor(peer)} })
	case allgatherRing, alltoallRing:
		b.shiftedExchanges()
	case allgatherBruck:
		b.allgatherBruck()
	case allgatherDoubling:
		b.allgatherDoubling()
	case allreduceLinear:
		b.reduceThenBcast(&defaults)
	case allreduceComposed:
		b.reduceThenBcast(b.choice)
	case allreduceDoubling:
		b.allreduceDoubling()
	case allreduceRabenseifner:
		b.allreduceRabenseifner()
	case allreduceRing:
		b.allreduceRing()
	case alltoallLinear:
		b.alltoallLinear()
	case alltoallBruck:
		b.alltoallBruck()
	case alltoallPairwise:
		b.alltoallPairwise()
	case alltoallvLinear:
		b.alltoallvLinear()
	case barrierLinear:
		b.barrierLinear()
	case barrierUnsynchronised:
		b.barrierUnsynchronised()
	case barrierBruck:
		b.dissemination(func(int) amount { return amount{} })
	case barrierDoubling:
		b.barrierDoubling()
	case bcastBinomial:
		b.bcastBinomial()
	case bcastFlat:
		b.fanOut(Recv)
	case bcastScatterRing:
		b.bcastScatterRing()
	case bcastScatterDoubling:
		b.bcastScatterDoubling()
	case gatherLinear:
		b.fanIn(Isend)
	case gatherBinomial:
		b.gatherBinomial()
	case reduceBinomial:
		b.reduceBinomial()
	case reduceFlat:
		b.reduceFlat()
	case reduceScatterComposed:
		b.reduceThenScatter()
	case reduceScatterLinear:
		b.swapWithAll(func(peer int) amount { return amount{b.out.BytesFor(peer), b.in.BytesFor(b.rank)} })
	case reduceScatterDoubling:
		b.reduceScatterDoubling()
	case reduceScatterRing:
		b.reduceScatterRing()
	case scanLinear:
		b.scanLinear()
	case scatterLinear:
		b.fanOut(Irecv)
	case scatterBinomial:
		b.scatterBinomial()
	}
}
