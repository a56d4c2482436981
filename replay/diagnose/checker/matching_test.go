package checker_test

import "testing"

func TestMatchingFaultsAreAtTheirCalls(t *testing.T) {
	for _, c := range []fullCase{
		{"a later receive takes a message that a pending wildcard could have", []string{
			"ranks 3",
			"!irecv any 0 1 int req=a;recv 1 0 1 int;wait req=a => from=2",
			"send 0 0 1 int",
			"compute 1e9;send 0 0 1 int",
		}, "risky wildcard-race", ""},
		{"a later receive takes a message that does not fit the wildcard", []string{
			"ranks 3",
			"irecv any 0 1 int req=a;recv 1 5 1 int;wait req=a => from=2",
			"send 0 5 1 int",
			"compute 1e9;send 0 0 1 int",
		}, "clean", ""},
		{"an earlier receive takes a message while a wildcard is pending", []string{
			"ranks 3",
			"irecv 1 0 1 int req=b;irecv any 0 1 int req=a;wait req=b;wait req=a => from=2",
			"compute 1e6;send 0 0 1 int",
			"compute 1e9;send 0 0 1 int",
		}, "clean", ""},
		{"the rival is sent only once the wildcard has matched", []string{
			"ranks 3",
			"irecv any 0 1 int req=a;recv 1 0 1 int;wait req=a => from=2",
			"recv 2 0 1 int;send 0 0 1 int",
			"Ssend 0 0 1 int;send 1 0 1 int",
		}, "clean", ""},
		{"non-blocking collectives on two communicators", []string{
			"comm twin 0,1",
			"!ibarrier comm=twin req=a;wait req=a => stuck",
			"!ibarrier req=a;wait req=a => stuck",
		}, "fault collective-mismatch", "on twin"},
		{"the same source number on a communicator with other numbers", []string{
			"comm reversed 1,0",
			"send 1 0 1 int",
			"!recv 1 0 1 int comm=reversed => stuck",
		}, "fault unmatched-recv", "rank 0 sends it on world"},
		{"MPI fails a receive for the type of its message", []string{
			"",
			"!send 1 0 1 float",
			"recv 0 0 1 int => error=type;end signal=6",
		}, "fault type-mismatch", "receives it as int"},
		{"MPI fails a receive for its type, though the message has it too", []string{
			"",
			"send 1 0 1 int",
			"!recv 0 0 1 int => error=type;end signal=6",
		}, "fault invalid-argument", "MPI_ERR_TYPE"},
		{"a persistent send of another type", []string{
			"",
			"!send_init 1 0 1 float req=a;send_init 1 1 1 int req=b;startall req=b,a;waitall req=a,b",
			"recv 0 1 1 int;recv 0 0 1 int",
		}, "fault type-mismatch", "starts it"},
		{"a persistent receive with another tag", []string{
			"",
			"send 1 0 1 int",
			"!recv_init 0 1 1 int req=a;start req=a;wait req=a => stuck",
		}, "fault unmatched-recv", "starts it"},
	} {
		t.Run(c.name, c.run)
	}
}
