package collective

import (
	"math"
	"slices"

	"rankstep/datatype"
)

// always is the default of a collective that has only one.
func always(name string) func(*builder) string { return func(*builder) string { return name } }

func (b *builder) defaultReduce() string {
	if b.agreedOut.Declared != nil {
		return "flat_tree"
	}
	return "linear"
}

func (b *builder) defaultAllreduce() string {
	if b.agreedOut.Declared != nil {
		return derivedAllreduce(b.agreedOut.Bytes(), b.size)
	}
	return "linear reduce, binomial bcast"
}

const unlimited = math.MaxInt32

// alltoallRanges are where the default all-to-all is not linear. Upper ends are excluded.
var alltoallRanges = []struct {
	fromSize, toSize   int
	fromBlock, toBlock datatype.Bytes
	use                string
}{
	{2, 3, 0, 2, "pair"},
	{2, 3, 4, 16, "pair"},
	{2, 3, 64, 256, "pair"},
	{2, 3, 4 << 10, 32 << 10, "pair"},
	{2, 3, 1 << 20, math.MaxInt64, "pair"},
	{3, 8, 512 << 10, 1 << 20, "pair"},
	{16, 32, 4, 512, "bruck"},
	{32, 64, 0, 512, "bruck"},
	{64, 512, 0, 1 << 10, "bruck"},
	{64, 256, 256 << 10, math.MaxInt64, "pair"},
	{256, 512, 32 << 10, math.MaxInt64, "pair"},
	{512, 2048, 0, 512, "bruck"},
	{512, 1024, 256 << 10, math.MaxInt64, "pair"},
	{2048, 4096, 0, 1 << 10, "bruck"},
	{4096, unlimited, 0, 2 << 10, "bruck"},
}

func (b *builder) defaultAlltoall() string {
	block, size := known(&b.agreedOut, &b.agreedIn).Bytes(), b.size
	for _, r := range alltoallRanges {
		if r.fromSize <= size && size < r.toSize && r.fromBlock <= block && block < r.toBlock {
			return r.use
		}
	}
	return "basic_linear"
}

// derivedAllreduces are the choices of SimGrid's ompi selector, to which its default leaves an allreduce of a
// derived type. Above a row's last range it takes Rabenseifner's algorithm. At these sizes,
// its segmented ring is the plain one.
var derivedAllreduces = []struct {
	belowSize int
	below     []byteRange
}{
	{4, []byteRange{{8, "lr"}, {4 << 10, "rdb"}, {8 << 10, "lr"},
		{16 << 10, "rdb"}, {256 << 10, "lr"}}},
	{8, []byteRange{{16, "lr"}, {8 << 10, "rdb"}}},
	{16, []byteRange{{8 << 10, "rdb"}}},
	{32, []byteRange{{64, "lr"}, {4 << 10, "rdb"}}},
	{64, []byteRange{{128, "lr"}}},
	{128, []byteRange{{256 << 10, "rdb"}}},
	{256, []byteRange{{128 << 10, "redbcast"}, {256 << 10, "rdb"}}},
	{512, []byteRange{{4 << 10, "redbcast"}}},
	{2048, []byteRange{{2 << 10, "redbcast"}, {16 << 10, "rdb"}}},
	{4096, []byteRange{{2 << 10, "redbcast"}, {4 << 10, "lr"}, {16 << 10, "rdb"}}},
	{unlimited, []byteRange{{2 << 10, "redbcast"}, {16 << 10, "lr"}, {32 << 10, "rdb"}}},
}

type byteRange struct {
	end datatype.Bytes
	use string
}

func derivedAllreduce(bytes datatype.Bytes, size int) string {
	row := 0
	for size >= derivedAllreduces[row].belowSize {
		row++
	}
	for _, r := range derivedAllreduces[row].below {
		if bytes < r.end {
			return r.use
		}
	}
	return "rab_rdb"
}

// longReduceScatter is the total of items, not bytes, above which unequal parts go round a ring.
const longReduceScatter = 524288

func (b *builder) defaultReduceScatter() string {
	parts := &b.agreedIn
	switch {
	case !slices.ContainsFunc(parts.Counts, func(count int64) bool { return count != parts.Counts[0] }):
		return "linear reduce, linear scatter"
	case parts.Count > longReduceScatter:
		return "mpich_pair"
	default:
		return "mpich_rdb"
	}
}
