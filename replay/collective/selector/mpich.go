package selector

import "rankstep/trace"

func always(name string) *Table { return &Table{Bands: []Band{{1, all, Steps{{0, name}}}}} }

// mpich leaves out what depends on hosts. Its tables for bcast, reduce and allreduce are those within one level.
var mpich = [trace.Kinds]*Table{
	trace.Allgather: {Measure: TotalBytes, Bands: []Band{
		{1, all, Steps{{0, "bruck"}, {80*kib + 1, "ring"}}},
		{1, powersOfTwo, Steps{{0, "rdb"}, {512 * kib, "ring"}}},
	}},
	trace.Allgatherv: {Measure: TotalItems, Bands: []Band{
		{1, all, Steps{{0, Nothing}, {1, "ompi_bruck"}, {81920 + 1, "mpich_ring"}}},
		{1, powersOfTwo, Steps{{0, Nothing}, {1, "mpich_rdb"}, {524288, "mpich_ring"}}},
	}},
	trace.Allreduce: {FewItems: "rdb", Bands: []Band{
		{1, all, Steps{{0, "rdb"}, {2*kib + 1, "rab_rdb"}}},
	}},
	trace.Alltoall: {Bands: []Band{
		{1, all, Steps{{0, scatterDest}, {32 * kib, "pair"}}},
		{2, even, Steps{{0, scatterDest}, {32 * kib, "ring"}}},
		{8, all, Steps{{0, "bruck"}, {256, scatterDest}, {32 * kib, "pair"}}},
		{8, even, Steps{{0, "bruck"}, {256, scatterDest}, {32 * kib, "ring"}}},
	}},
	trace.Alltoallv: always("bruck"),
	trace.Barrier:   always("ompi_bruck"),
	trace.Bcast: {Bands: []Band{
		{1, all, Steps{{0, "binomial_tree"}}},
		{9, all, Steps{{0, "binomial_tree"}, {12 * kib, "scatter_LR_allgather"}}},
		{9, even, Steps{{0, "binomial_tree"}, {12 * kib, "scatter_rdb_allgather"}, {512 * kib, "scatter_LR_allgather"}}},
	}},
	trace.Gather: always("ompi_binomial"),
	trace.Reduce: {FewItems: "binomial", Bands: []Band{
		{1, all, Steps{{0, "binomial"}, {2 * kib, "scatter_gather"}}},
	}},
	trace.ReduceScatter: {Measure: TotalItems, Bands: []Band{
		{1, all, Steps{{0, "mpich_rdb"}, {524288 + 1, "mpich_pair"}}},
	}},
	trace.Scatter: always("ompi_binomial"),
}
