package checker_test

import (
	"strings"
	"testing"

	"rankstep/replay/diagnose"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracetest"
)

func TestArgumentsAndRequests(t *testing.T) {
	const (
		pair    = "type pair contiguous(2,int)"
		invalid = "fault invalid-argument"
	)
	both := func(declarations, calls string) []string { return []string{declarations, calls, calls} }
	for _, c := range []fullCase{
		{"no commit in the whole trace", both(pair, "bcast 1 0 pair"), "clean", ""},
		{"commit on one rank", []string{pair, "type_commit pair;bcast 1 0 pair", "!bcast 1 0 pair"},
			invalid, "has not committed it"},
		{"rejected for its type", []string{pair, "!send 1 0 1 pair => error=type", "recv 0 0 2 int => stuck"},
			invalid, "has not committed it"},
		{"freed type", both(pair, "type_commit pair;type_free pair;!bcast 1 0 pair"), invalid, "has freed it"},
		{"two types of one name",
			both(pair, "type_commit pair;type_commit pair;type_free pair;bcast 1 0 pair;type_free pair"), "clean", ""},
		{"a request outlives its type", []string{pair,
			"type_commit pair;send_init 1 0 1 pair req=a;type_free pair;start req=a;wait req=a;request_free req=a",
			"recv 0 0 2 int"}, "clean", ""},

		{"bitwise on reals", both("", "!allreduce 1 0 double op=band"), invalid, "MPI_BAND to double"},
		{"maximum of complex", both("", "!allreduce 1 0 c_double_complex op=max"), invalid, "MPI_MAX"},
		{"location without pairs", both("", "!allreduce 1 0 int op=maxloc"), invalid, "MPI_DOUBLE_INT"},
		{"sum of characters", both("", "!allreduce 1 0 char op=sum"), "risky invalid-argument", "MPI_SIGNED_CHAR"},
		{"sum of a derived type", both(pair, "!allreduce 1 0 pair op=sum => error=op"), invalid, "MPI_Op_create"},
		{"replace", both("", "!allreduce 1 0 int op=replace"), invalid, "one-sided"},
		{"defined operations", both(pair, "allreduce 1 0 double_int op=minloc;allreduce 1 0 byte op=bor;"+
			"allreduce 1 0 c_bool op=land;allreduce 1 0 double_complex op=sum;allreduce 1 0 pair op=mine"), "clean", ""},

		{"null buffer", []string{"", "!send 1 0 1 int sbuf=null", "recv 0 0 1 int"}, invalid, "send buffer is null"},
		{"harmless null buffers", []string{pair,
			"send 1 0 0 int sbuf=null;send null 0 1 int sbuf=null;send 1 0 1 pair sbuf=null;reduce 1 0 1 int rbuf=null",
			"recv 0 0 0 int rbuf=null;recv 0 0 2 int;reduce 1 0 1 int"}, "clean", ""},
		{"null request", []string{"", "!isend 1 0 1 int req=a invalid=request:null => error=arg", "recv 0 0 1 int"},
			invalid, "request is null"},
		{"negative room", []string{"", "send 1 0 1 int", "!recv 0 0 -1 int => error=count"}, invalid, "count -1"},
		{"one negative count", both("", "!allgather 1 -1 int int"), invalid, "count -1"},
		{"any tag in a send", []string{"", "!send 1 any 1 int", "recv 0 0 1 int"}, invalid, "MPI_ANY_TAG"},
		{"type constructor", both("", "!unsupported MPI_Type_vector invalid=count:-2 => error=count"),
			invalid, "MPI_Type_vector of rank 0, count -2"},

		{"second init", []string{"", "!init", ""}, invalid, "a second time"},
		{"after finalize", both("", "finalize;!barrier;end status=1"), invalid, "after MPI_Finalize"},
		{"no finalize", both("", "!barrier;end status=0"), "fault crash", "no rank calls MPI_Finalize"},

		{"send never started", []string{"", "!send_init 1 0 1 int req=a;wait req=a;request_free req=a",
			"recv 0 any 1 int => stuck"}, "fault bad-wait", "never starts"},
		{"receive never started", []string{"", "send 1 0 1 int",
			"!recv_init 0 0 1 int req=a;wait req=a;request_free req=a"}, "fault bad-wait", "never starts"},
		{"never started and never missed", []string{"", "send_init 1 0 1 int req=a;wait req=a;request_free req=a", ""},
			"clean", ""},
		{"active receive freed", []string{"", "send 1 0 1 int", "irecv 0 0 1 int req=a;!request_free req=a"},
			"risky request-leak", "which is active"},
		{"cancelled receive freed", []string{"", "", "irecv 0 0 1 int req=a;cancel req=a;request_free req=a"},
			"clean", ""},
		{"collective freed", both("", "ibarrier req=a;!request_free req=a"), "fault request-leak", "collective"},
	} {
		t.Run(c.name, c.run)
	}
}

func TestPlantedMisuseIsFound(t *testing.T) {
	const header = "# rankstep trace 1\ntype pair contiguous(2,int)\ntype other contiguous(3,int)\n"
	for name, lines := range map[string][]string{
		"uncommitted type": {"type_commit other", "bcast 1 0 pair comm=self" + planted},
		"freed type":       {"type_commit pair", "type_free pair", "bcast 1 0 pair comm=self" + planted},
		"operation":        {"allreduce 1 0 float op=bxor comm=self" + planted},
		"null buffer":      {"allreduce 1 0 int rbuf=null comm=self" + planted},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(max(1, *mutants/8)) {
				s := newSubject(t, correct(seed), seed)
				s.insert(s.cut(1)[0], lines...)
				r := check(t, tracetest.Parse(t, header+replaytest.FromRanks(s.lines...).String()))
				if len(r.Findings) != 1 || r.Findings[0].Kind != diagnose.InvalidArgument ||
					!strings.HasSuffix(r.Findings[0].Places[0].Text, planted) {
					t.Errorf("seed %d:\n%s", seed, r.Text(""))
				}
			}
		})
	}
}
