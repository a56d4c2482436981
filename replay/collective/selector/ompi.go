package selector

import "rankstep/trace"

// Short names keep the tables narrow.
const (
	binomial        = "ompi_binomial"
	butterfly       = "ompi_butterfly"
	halving         = "ompi_basic_recursivehalving"
	inOrder         = "ompi_in_order_binary"
	knomial         = "mvapich2_knomial_intra_node"
	linear          = "ompi_basic_linear"
	linearAtOnce    = "ompi_linear_nb"
	neighbors       = "ompi_neighborexchange"
	pipeline        = "ompi_pipeline"
	scatterDoubling = "scatter_rdb_allgather"
	segmentedRing   = "ompi_ring_segmented"
)

var openMPI = [trace.Kinds]*Table{
	trace.Allgather: {Bands: []Band{
		{1, all, Steps{{0, "rdb"}}},
		{2, two, Steps{{0, "pair"}}},
		{32, all, Steps{{0, "rdb"}, {kib, neighbors}, {64 * kib, "ring"}}},
		{64, all, Steps{{0, "rdb"}, {512, neighbors}, {64 * kib, "ring"}}},
		{128, all, Steps{{0, "rdb"}, {512, neighbors}, {128 * kib, "ring"}, {512 * kib, neighbors}, {mib, "ring"}}},
		{256, all, Steps{{0, "rdb"}, {32, "bruck"}, {128, "rdb"}, {kib, neighbors}, {128 * kib, "ring"},
			{512 * kib, neighbors}, {mib, "ring"}}},
		{512, all, Steps{{0, "rdb"}, {64, "bruck"}, {256, "rdb"}, {2 * kib, neighbors}}},
		{1024, all, Steps{{0, "rdb"}, {4, "bruck"}, {8, "rdb"}, {16, "bruck"}, {32, "rdb"}, {256, "bruck"},
			{512, "rdb"}, {4 * kib, neighbors}}},
		{2048, all, Steps{{0, "bruck"}, {32, "rdb"}, {128, "bruck"}, {512, "rdb"}, {4 * kib, neighbors}}},
		{4096, all, Steps{{0, "rdb"}, {2, "bruck"}, {8, "rdb"}, {16, "bruck"}, {512, "rdb"}, {4 * kib, neighbors}}},
	}},
	trace.Allgatherv: {Bands: []Band{
		{1, all, Steps{{0, "GB"}, {256, neighbors}, {4 * kib, "mpich_ring"}, {8 * kib, neighbors},
			{16 * kib, "ompi_bruck"}, {256 * kib, neighbors}}},
		{2, two, Steps{{0, "mpich_ring"}, {2 * kib, "pair"}, {4 * kib, "mpich_ring"}, {8 * kib, "pair"}}},
		{8, all, Steps{{0, "GB"}, {kib, "ompi_bruck"}}},
		{16, all, Steps{{0, "GB"}, {128, "ompi_bruck"}, {256 * kib, "mpich_ring"}}},
		{32, all, Steps{{0, "GB"}, {256, "ompi_bruck"}, {8 * kib, "mpich_ring"}}},
		{64, all, Steps{{0, "GB"}, {256, "ompi_bruck"}, {4 * kib, "mpich_ring"}}},
		{128, all, Steps{{0, "ompi_bruck"}, {kib, neighbors}, {64 * kib, "mpich_ring"}}},
		{256, all, Steps{{0, "ompi_bruck"}, {kib, "mpich_ring"}}},
		{512, all, Steps{{0, "ompi_bruck"}, {512, "GB"}, {kib, "ompi_bruck"}, {4 * kib, neighbors},
			{mib, "mpich_ring"}}},
		{1024, all, Steps{{0, "ompi_bruck"}, {4 * kib, neighbors}}},
	}},
	trace.Allreduce: {Bands: []Band{
		{1, all, Steps{{0, "lr"}, {8, "rdb"}, {4 * kib, "lr"}, {8 * kib, "rdb"}, {16 * kib, "lr"},
			{64 * kib, segmentedRing}, {256 * kib, "rab_rdb"}}},
		{4, all, Steps{{0, "lr"}, {16, "rdb"}, {8 * kib, "rab_rdb"}}},
		{8, all, Steps{{0, "rdb"}, {8 * kib, "rab_rdb"}}},
		{16, all, Steps{{0, segmentedRing}, {64, "rdb"}, {4 * kib, "rab_rdb"}}},
		{32, all, Steps{{0, segmentedRing}, {128, "rab_rdb"}}},
		{64, all, Steps{{0, "rdb"}, {256 * kib, "rab_rdb"}}},
		{128, all, Steps{{0, "redbcast"}, {128 * kib, "rdb"}, {256 * kib, "rab_rdb"}}},
		{256, all, Steps{{0, "redbcast"}, {4 * kib, "rab_rdb"}}},
		{512, all, Steps{{0, "redbcast"}, {2 * kib, "rdb"}, {16 * kib, "rab_rdb"}}},
		{2048, all, Steps{{0, "redbcast"}, {2 * kib, segmentedRing}, {4 * kib, "rdb"}, {16 * kib, "rab_rdb"}}},
		{4096, all, Steps{{0, "redbcast"}, {2 * kib, segmentedRing}, {16 * kib, "rdb"}, {32 * kib, "rab_rdb"}}},
	}},
	trace.Alltoall: {Bands: []Band{
		{1, all, Steps{{0, "basic_linear"}, {512 * kib, "pair"}, {mib, "basic_linear"}}},
		{2, two, Steps{{0, "pair"}, {2, "basic_linear"}, {4, "pair"}, {16, "basic_linear"}, {64, "pair"},
			{256, "basic_linear"}, {4 * kib, "pair"}, {32 * kib, "basic_linear"}, {mib, "pair"}}},
		{8, all, Steps{{0, "basic_linear"}}},
		{16, all, Steps{{0, "basic_linear"}, {4, "bruck"}, {512, "basic_linear"}}},
		{32, all, Steps{{0, "bruck"}, {512, "basic_linear"}}},
		{64, all, Steps{{0, "bruck"}, {kib, "basic_linear"}, {256 * kib, "pair"}}},
		{256, all, Steps{{0, "bruck"}, {kib, "basic_linear"}, {32 * kib, "pair"}}},
		{512, all, Steps{{0, "bruck"}, {512, "basic_linear"}, {256 * kib, "pair"}}},
		{1024, all, Steps{{0, "bruck"}, {512, "basic_linear"}}},
		{2048, all, Steps{{0, "bruck"}, {kib, "basic_linear"}}},
		{4096, all, Steps{{0, "bruck"}, {2 * kib, "basic_linear"}}},
	}},
	trace.Alltoallv: {Bands: []Band{
		{1, all, Steps{{0, "pair"}}},
		{4, all, Steps{{0, linear}}},
		{64, all, Steps{{0, "pair"}}},
		{128, all, Steps{{0, linear}}},
		{256, all, Steps{{0, "pair"}}},
		{1024, all, Steps{{0, linear}}},
	}},
	trace.Barrier: {Bands: []Band{
		{1, all, Steps{{0, "ompi_recursivedoubling"}}},
		{4, all, Steps{{0, linear}}},
		{8, all, Steps{{0, "ompi_recursivedoubling"}}},
		{64, all, Steps{{0, "ompi_bruck"}}},
		{256, all, Steps{{0, "ompi_tree"}}},
		{512, all, Steps{{0, "ompi_bruck"}}},
		{1024, all, Steps{{0, "ompi_tree"}}},
		{4096, all, Steps{{0, "ompi_bruck"}}},
	}},
	trace.Bcast: {Bands: []Band{
		{1, all, Steps{{0, pipeline}, {32, "NTSB"}, {256, pipeline}, {512, knomial}, {kib, "NTSL"},
			{32 * kib, "NTSB"}, {128 * kib, pipeline}, {256 * kib, "NTSL"}, {512 * kib, "binomial_tree"},
			{mib, "NTSB"}}},
		{4, all, Steps{{0, "NTSB"}, {64, "binomial_tree"}, {128, "NTSB"}, {2 * kib, "binomial_tree"},
			{8 * kib, "NTSL"}, {mib, pipeline}}},
		{8, all, Steps{{0, knomial}, {8, "NTSB"}, {64, knomial}, {4 * kib, "NTSB"}, {16 * kib, "binomial_tree"},
			{32 * kib, "NTSL"}}},
		{16, all, Steps{{0, knomial}, {4 * kib, "binomial_tree"}, {mib, scatterDoubling}}},
		{32, all, Steps{{0, "binomial_tree"}, {2 * kib, knomial}}},
		{64, all, Steps{{0, knomial}}},
		{128, all, Steps{{0, "binomial_tree"}, {2, "NTSB"}, {16 * kib, "NTSL"}, {32 * kib, "NTSB"},
			{64 * kib, knomial}}},
		{256, all, Steps{{0, knomial}, {16 * kib, "ompi_split_bintree"}, {32 * kib, knomial}}},
		{1024, all, Steps{{0, knomial}, {512 * kib, scatterDoubling}}},
		{2048, all, Steps{{0, knomial}, {256 * kib, scatterDoubling}}},
		{4096, all, Steps{{0, knomial}, {8 * kib, "NTSB"}, {16 * kib, knomial}, {256 * kib, scatterDoubling}}},
	}},
	trace.Gather: {Bands: []Band{
		{1, all, Steps{{0, "ompi_linear_sync"}, {2, linear}, {4, binomial}, {32 * kib, linear}, {64 * kib, binomial},
			{128 * kib, "ompi_linear_sync"}}},
		{4, all, Steps{{0, binomial}, {kib, linear}, {8 * kib, binomial}, {32 * kib, linear},
			{256 * kib, "ompi_linear_sync"}}},
		{8, all, Steps{{0, binomial}}},
		{256, all, Steps{{0, binomial}, {2 * kib, linear}, {8 * kib, binomial}}},
		{512, all, Steps{{0, binomial}}},
	}},
	trace.Reduce: {Bands: []Band{
		{1, all, Steps{{0, linear}, {8, "ompi_binary"}, {16, pipeline}, {32, linear}, {256 * kib, pipeline},
			{512 * kib, "ompi_chain"}, {mib, pipeline}}},
		{4, all, Steps{{0, "ompi_binary"}, {4 * kib, "ompi_chain"}, {64 * kib, binomial}, {256 * kib, linear},
			{512 * kib, binomial}, {mib, linear}}},
		{8, all, Steps{{0, "ompi_binary"}, {8 * kib, binomial}}},
		{16, all, Steps{{0, "ompi_binary"}, {4 * kib, binomial}}},
		{32, all, Steps{{0, binomial}}},
		{256, all, Steps{{0, binomial}, {8 * kib, inOrder}, {16 * kib, binomial}}},
		{512, all, Steps{{0, binomial}}},
		{2048, all, Steps{{0, binomial}, {512, inOrder}, {kib, binomial}, {8 * kib, inOrder}, {16 * kib, binomial}}},
		{4096, all, Steps{{0, binomial}, {16, inOrder}, {32, binomial}, {kib, inOrder}, {2 * kib, binomial},
			{8 * kib, inOrder}, {16 * kib, binomial}}},
	}},
	trace.ReduceScatter: {Measure: TotalBytes, Bands: []Band{
		{1, all, Steps{{0, "ompi_ring"}, {64 * kib, butterfly}, {128 * kib, "ompi_ring"}}},
		{4, all, Steps{{0, "default"}, {8, halving}, {256 * kib, "ompi_ring"}}},
		{8, all, Steps{{0, halving}, {256 * kib, "ompi_ring"}}},
		{32, all, Steps{{0, "default"}, {64, halving}, {2 * kib, butterfly}, {512 * kib, "ompi_ring"}}},
		{64, all, Steps{{0, "default"}, {256, halving}, {512, butterfly}, {2 * kib, halving}, {4 * kib, butterfly}}},
		{128, all, Steps{{0, "default"}, {256, halving}, {512, butterfly}}},
		{256, all, Steps{{0, "default"}, {256, halving}, {kib, butterfly}}},
		{512, all, Steps{{0, "default"}, {512, halving}, {2 * kib, butterfly}, {8 * kib, halving},
			{16 * kib, butterfly}}},
		{1024, all, Steps{{0, "default"}, {512, halving}, {4 * kib, butterfly}, {16 * kib, halving},
			{32 * kib, butterfly}}},
		{2048, all, Steps{{0, "default"}, {512, halving}, {4 * kib, butterfly}}},
		{4096, all, Steps{{0, "default"}, {kib, halving}, {8 * kib, butterfly}}},
	}},
	trace.Scatter: {Bands: []Band{
		{1, all, Steps{{0, linearAtOnce}, {2, linear}, {128 * kib, linearAtOnce}, {256 * kib, linear}}},
		{4, all, Steps{{0, binomial}, {2 * kib, linear}, {4 * kib, binomial}, {8 * kib, linear},
			{32 * kib, linearAtOnce}, {mib, linear}}},
		{8, all, Steps{{0, binomial}, {16 * kib, linearAtOnce}, {mib, linear}}},
		{16, all, Steps{{0, binomial}, {16 * kib, linear}, {32 * kib, linearAtOnce}}},
		{32, all, Steps{{0, binomial}, {512, linearAtOnce}, {8 * kib, binomial}, {16 * kib, linearAtOnce}}},
		{64, all, Steps{{0, binomial}, {512, linearAtOnce}}},
	}},
}
