package checker_test

import "testing"

func TestArgumentsThatMPINeedNotReject(t *testing.T) {
	const (
		invalid = "fault invalid-argument"
		pair    = "comm d 0,1"
		dup     = "comm_dup => new=d;"
		free    = "comm_free comm=d;"
		offRoot = "gatherv 2 3 2 0 int int displs=0,0"
	)
	for _, c := range []fullCase{
		{"send after free", []string{pair, dup + free + "!send 1 0 1 int comm=d", dup + "recv 0 0 1 int comm=d"},
			invalid, "send on d, which it has freed"},
		{"freed twice", []string{pair, dup + free + "!" + free, dup + free}, invalid, "freed it"},
		{"made again", []string{pair, dup + free + dup + free, dup + free + dup + free}, "clean", ""},
		{"requests and messages outlive it", []string{pair,
			dup + "send_init 1 0 1 int comm=d req=s;" + free + "start req=s;wait req=s;request_free req=s",
			dup + "mprobe 0 0 comm=d msg=m;" + free + "mrecv 1 int msg=m"}, "clean", ""},
		{"blocks overlap", []string{"", "!gatherv 3 3 2 0 int int displs=0,2", offRoot},
			invalid, "rank 0 (3 at 0) overlaps that from rank 1 (2 at 2)"},
		{"blocks touch", []string{"", "gatherv 3 3 2 0 int int displs=2,0", offRoot}, "clean", ""},
		{"an empty block", []string{"", "gatherv 0 0 2 0 int int displs=1,0", offRoot}, "clean", ""},
		{"sent blocks may overlap", []string{"", "alltoallv 2 1 1 2 1 1 int int sdispls=0,0 rdispls=1,0",
			"!alltoallv 2 1 1 2 1 1 int int sdispls=0,0 rdispls=1,1"}, invalid, "alltoallv of rank 1"},
		{"a null neighbour", []string{"", "neighbor_allgatherv 1 1 1 int int sources=null,1 dests=1 displs=0,0",
			"neighbor_allgatherv 1 1 int int sources=0 dests=0"}, "clean", ""},
	} {
		t.Run(c.name, c.run)
	}
}
