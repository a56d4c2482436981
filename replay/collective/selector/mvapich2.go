package selector

import "rankstep/trace"

const scatterDest = "mvapich2_scatter_dest"

// mvapich2 has the table for one rank on each host, which SimGrid uses wherever the ranks are.
var mvapich2 = [trace.Kinds]*Table{
	trace.Alltoall: {Bands: []Band{
		{1, all, Steps{{0, "pair"}}},
		{3, all, Steps{{0, scatterDest}, {256*kib + 1, "pair"}}},
		{5, all, Steps{{0, "rdb"}, {8 + 1, scatterDest}}},
		{9, all, Steps{{0, "rdb"}, {64 + 1, "bruck"}, {512 + 1, scatterDest}}},
		{17, all, Steps{{0, "rdb"}, {32 + 1, "bruck"}, {2*kib + 1, scatterDest}}},
		{33, all, Steps{{0, "rdb"}, {8 + 1, "bruck"}, {kib + 1, scatterDest}}},
	}},
}
