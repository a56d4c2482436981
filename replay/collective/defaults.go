package collective

import (
	"math"
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
)

// defaults is the choice in which nothing is set.
var defaults Choice

// fixedDefaults are the defaults that depend on neither the data nor the number of members.
var fixedDefaults = [trace.Kinds]algorithm{
	trace.Barrier:    barrierLinear,
	trace.Bcast:      bcastBinomial,
	trace.Reduce:     gatherLinear,
	trace.Allreduce:  allreduceLinear,
	trace.Scan:       scanLinear,
	trace.Exscan:     scanLinear,
	trace.Gather:     gatherLinear,
	trace.Gatherv:    gatherLinear,
	trace.Scatter:    scatterLinear,
	trace.Scatterv:   scatterLinear,
	trace.Allgather:  allgatherLinear,
	trace.Allgatherv: allgatherLinear,
	trace.Alltoallv:  alltoallvLinear,

	// No setting changes these. Each posts all its messages at the call.
	trace.Ibarrier:       barrierUnsynchronised,
	trace.Ibcast:         bcastFlat,
	trace.Ireduce:        gatherLinear,
	trace.Iallreduce:     allgatherLinear,
	trace.Iscan:          scanLinear,
	trace.Iexscan:        scanLinear,
	trace.Igather:        gatherLinear,
	trace.Igatherv:       gatherLinear,
	trace.Iscatter:       scatterLinear,
	trace.Iscatterv:      scatterLinear,
	trace.Iallgather:     allgatherLinear,
	trace.Iallgatherv:    allgatherLinear,
	trace.Ialltoall:      alltoallLinear,
	trace.Ialltoallv:     alltoallvLinear,
	trace.IreduceScatter: reduceScatterLinear,
}

// defaultFor is the algorithm that SimGrid uses when none is set.
func defaultFor(kind trace.Kind, out, in *trace.Side, size int) algorithm {
	switch derived := out.Declared != nil; {
	case kind == trace.Reduce && derived:
		return reduceFlat
	case kind == trace.Allreduce && derived:
		return derivedAllreduce(out.Bytes(), size)
	case kind == trace.Alltoall:
		return defaultAlltoall(known(out, in).Bytes(), size)
	case kind == trace.ReduceScatter:
		return defaultReduceScatter(in)
	default:
		return fixedDefaults[kind]
	}
}

const unlimited = math.MaxInt32

// alltoallRanges are where the default all-to-all is not linear. Upper ends are excluded.
var alltoallRanges = []struct {
	fromSize, toSize   int
	fromBlock, toBlock datatype.Bytes
	use                algorithm
}{
	{2, 3, 0, 2, alltoallPairwise},
	{2, 3, 4, 16, alltoallPairwise},
	{2, 3, 64, 256, alltoallPairwise},
	{2, 3, 4 << 10, 32 << 10, alltoallPairwise},
	{2, 3, 1 << 20, math.MaxInt64, alltoallPairwise},
	{3, 8, 512 << 10, 1 << 20, alltoallPairwise},
	{16, 32, 4, 512, alltoallBruck},
	{32, 64, 0, 512, alltoallBruck},
	{64, 512, 0, 1 << 10, alltoallBruck},
	{64, 256, 256 << 10, math.MaxInt64, alltoallPairwise},
	{256, 512, 32 << 10, math.MaxInt64, alltoallPairwise},
	{512, 2048, 0, 512, alltoallBruck},
	{512, 1024, 256 << 10, math.MaxInt64, alltoallPairwise},
	{2048, 4096, 0, 1 << 10, alltoallBruck},
	{4096, unlimited, 0, 2 << 10, alltoallBruck},
}

func defaultAlltoall(block datatype.Bytes, size int) algorithm {
	for _, r := range alltoallRanges {
		if r.fromSize <= size && size < r.toSize && r.fromBlock <= block && block < r.toBlock {
			return r.use
		}
	}
	return alltoallLinear
}

// derivedAllreduces are the choices of SimGrid's ompi selector, to which its default leaves an allreduce of a
// derived type. Above a row's last range it takes Rabenseifner's algorithm. At these sizes,
// its segmented ring is the plain one.
var derivedAllreduces = []struct {
	belowSize int
	below     []byteRange
}{
	{4, []byteRange{{8, allreduceRing}, {4 << 10, allreduceDoubling}, {8 << 10, allreduceRing},
		{16 << 10, allreduceDoubling}, {256 << 10, allreduceRing}}},
	{8, []byteRange{{16, allreduceRing}, {8 << 10, allreduceDoubling}}},
	{16, []byteRange{{8 << 10, allreduceDoubling}}},
	{32, []byteRange{{64, allreduceRing}, {4 << 10, allreduceDoubling}}},
	{64, []byteRange{{128, allreduceRing}}},
	{128, []byteRange{{256 << 10, allreduceDoubling}}},
	{256, []byteRange{{128 << 10, allreduceComposed}, {256 << 10, allreduceDoubling}}},
	{512, []byteRange{{4 << 10, allreduceComposed}}},
	{2048, []byteRange{{2 << 10, allreduceComposed}, {16 << 10, allreduceDoubling}}},
	{4096, []byteRange{{2 << 10, allreduceComposed}, {4 << 10, allreduceRing}, {16 << 10, allreduceDoubling}}},
	{unlimited, []byteRange{{2 << 10, allreduceComposed}, {16 << 10, allreduceRing}, {32 << 10, allreduceDoubling}}},
}

type byteRange struct {
	end datatype.Bytes
	use algorithm
}

func derivedAllreduce(bytes datatype.Bytes, size int) algorithm {
	row := 0
	for size >= derivedAllreduces[row].belowSize {
		row++
	}
	for _, r := range derivedAllreduces[row].below {
		if bytes < r.end {
			return r.use
		}
	}
	return allreduceRabenseifner
}

// longReduceScatter is the total of items, not bytes, above which unequal parts go round a ring.
const longReduceScatter = 524288

func defaultReduceScatter(parts *trace.Side) algorithm {
	switch {
	case !slices.ContainsFunc(parts.Counts, func(count int64) bool { return count != parts.Counts[0] }):
		return reduceScatterComposed
	case parts.Count > longReduceScatter:
		return reduceScatterRing
	default:
		return reduceScatterDoubling
	}
}
