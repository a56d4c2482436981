package collective

import (
	"rankstep/datatype"
	"rankstep/replay/collective/selector"
	"rankstep/trace"
)

// This file holds the algorithms that have one level within each host and another among hosts.

const (
	hostBinomial = "SMP_binomial"
	hostChain    = "SMP_linear"
	twoLevel     = "mvapich2_two_level"
)

// looksAtHosts reports whether a selector goes by hosts before it goes by its table.
func (b *builder) looksAtHosts(kind trace.Kind, name string) bool {
	if name != selector.MPICH || b.oneLevel || kind != trace.Bcast && kind != trace.Reduce && kind != trace.Allreduce {
		return false
	}
	constructor, _ := b.placement.constructor(b.scope.comm)
	return constructor != trace.CommSplitType
}

// byHosts is what such a selector picks and why, or nothing if it leaves the call to its table.
func (b *builder) byHosts(kind trace.Kind) (name, rule string) {
	switch {
	case kind != trace.Bcast:
		return twoLevel, "within and among hosts"
	case b.layout().even():
		return hostBinomial, "equally many ranks on each host"
	}
	return "", ""
}

// unevenHosts stands in for an algorithm that needs equally many members on each host.
func (b *builder) unevenHosts() string {
	if b.layout().even() {
		return ""
	}
	return selector.MPICH
}

// bcastByHosts starts from member 0. It takes each host to have consecutive ranks, whether or not it does.
func (b *builder) bcastByHosts() {
	width := b.layout().sizes[0]
	local := b.rank % width
	base := b.rank - local
	firsts := subset{b.size / width, outside, 0, func(block int) int { return block * width }}
	if local == 0 {
		firsts.rank = b.rank / width
	}
	if firsts.size > 1 && width != floorPower(width) { // SMPI's trees then reach into the next host
		b.survey.StrayMessages = hostBinomial
	}
	b.handOver(b.root, 0)
	b.among(firsts, b.bcastBinomial)
	b.among(subset{width, local, 0, func(i int) int { return base + i }}, b.bcastBinomial)
}

func (b *builder) noChainOfHosts() string {
	if len(b.layout().hosts) == 1 {
		return Default
	}
	return b.unevenHosts()
}

// bcastAlongHosts is like bcastByHosts, with chains for trees. It serves only buffers too short to cut.
func (b *builder) bcastAlongHosts() {
	width := b.layout().sizes[0]
	host, local := b.rank/width, b.rank%width
	var from, to []link
	switch {
	case local > 0:
		from = []link{{b.rank - 1, host + local - 1}}
	case host > 0:
		from = []link{{b.rank - width, host - 1}}
	}
	if local == 0 && b.rank+width < b.size {
		to = append(to, link{b.rank + width, host})
	}
	if local+1 < width {
		to = append(to, link{b.rank + 1, host + local})
	}
	if width == 1 { // SMPI sends to the next rank twice
		b.survey.StrayMessages = hostChain
	}
	b.handOver(b.root, 0)
	b.relay(from, to, whole(b.ownBytes()))
	b.round += b.size/width + width - 2
}

func (b *builder) allreduceByHosts() {
	if b.agreedOut.Count == 0 {
		return
	}
	l := b.layout()
	b.onEachHost(l, func() { b.run(trace.Allreduce, selector.MPICH) })
	b.amongLeaders(l, 0, func() { b.run(trace.Allreduce, "rdb") })
	b.onEachHost(l, func() { b.runStage(trace.Bcast, chosen) })
}

// shortOnOneHost is the most memory that a buffer may span for a single host to reduce it at its leader.
const shortOnOneHost = 2048

func (b *builder) reduceByHosts() {
	l, level := b.layout(), func() { b.run(trace.Reduce, selector.MPICH) }
	rootHost := l.seats[b.root].host
	switch {
	case len(l.hosts) > 1:
		b.onEachHost(l, level)
		b.amongLeaders(l, rootHost, level)
	case datatype.Bytes(b.agreedOut.Count)*itemExtent(&b.agreedOut) <= shortOnOneHost:
		b.onEachHost(l, func() { b.run(trace.Reduce, "ompi_basic_linear") })
	default:
		b.run(trace.Reduce, "mvapich2_knomial")
		return
	}
	b.handOver(l.leaders[rootHost], b.root)
}
