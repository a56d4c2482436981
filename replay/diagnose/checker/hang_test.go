package checker_test

import (
	"slices"
	"strings"
	"testing"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

func TestFindHang(t *testing.T) {
	const ends = "; 0 end stopped; 1 end stopped"
	type ranks = []trace.Rank
	for name, c := range map[string]struct {
		lines          string
		ended, working ranks
		hung           ranks
		doubt          bool
	}{
		"two receives":    {lines: "0 recv 1 0 1 => stuck; 1 recv 0 0 1 => stuck" + ends, hung: ranks{0, 1}},
		"two sends":       {lines: "0 send 1 0 1 => stuck; 1 send 0 0 1 => stuck" + ends, hung: ranks{0, 1}},
		"a long transfer": {lines: "0 send 1 0 2000000000 => stuck; 1 recv 0 0 2000000000 => stuck" + ends},
		"a large send that was buffered": {hung: ranks{0, 1},
			lines: "0 send 1 0 9999999; 0 recv 1 0 1 => stuck; 1 recv 0 5 1 => stuck" + ends},
		"a buffered send":   {lines: "0 bsend 1 0 2000000000 => stuck; 1 recv 0 5 1 => stuck" + ends},
		"a long collective": {lines: "0 bcast 2000000000 => stuck; 1 bcast 2000000000 => stuck" + ends},
		"two collectives":   {lines: "0 barrier => stuck; 1 bcast 1 => stuck" + ends, hung: ranks{0, 1}},
		"a missing member":  {lines: "0 bcast 1 => stuck; 1 recv 0 0 1 => stuck" + ends, hung: ranks{0, 1}},
		"a long finalize":   {lines: "0 finalize => stuck; 1 finalize => stuck" + ends},
		"a long init":       {lines: "0 init => stuck; 1 init => stuck" + ends},
		"one in finalize":   {lines: "0 finalize => stuck; 1 recv 0 0 1 => stuck" + ends, hung: ranks{0, 1}},
		"a send from before finalize": {
			lines: "0 send 1 0 2000000000; 0 finalize => stuck; 1 recv 0 0 2000000000 => stuck" + ends},
		"a rank left": {lines: "0 init; 0 end status=0; 1 init; 1 finalize => stuck; 1 end stopped",
			ended: ranks{0}, hung: ranks{1}},
		"a probe with its message": {lines: "0 ssend 1 0 1 => stuck; 1 probe 0 0 => stuck" + ends},
		"any of two, and one has come": {lines: "0 isend 1 7 1 req=a; 0 irecv 1 0 2000000000 req=b; " +
			"0 waitAny req=a,b => stuck; 1 isend 0 0 2000000000 req=a; 1 recv 0 9 1 => stuck" + ends},
		"a wait behind a long transfer": {
			lines: "0 send 1 0 2000000000 => stuck; 1 recv 0 0 2000000000 => stuck; 2 recv 0 0 1 => stuck" + ends},
		"a sender that computes": {lines: "0 recv 1 0 1 => stuck; 1 init" + ends, working: ranks{1}},
		"a cycle beside work": {lines: "0 recv 1 0 1 => stuck; 1 recv 0 0 1 => stuck; 2 init" + ends,
			working: ranks{2}, hung: ranks{0, 1}},
		"a wildcard beside work": {lines: "0 recv any 0 1 => stuck; 1 recv 0 0 1 => stuck; 2 init" + ends,
			working: ranks{2}},
		"an unsupported call": {hung: ranks{0, 1}, doubt: true,
			lines: "0 unsupported MPI_Psend_init; 0 recv 1 0 1 => stuck; 1 recv 0 0 1 => stuck" + ends},
	} {
		t.Run(name, func(t *testing.T) {
			tr := tracetest.Parse(t, "# rankstep trace 1\n"+strings.ReplaceAll(c.lines, "; ", "\n")+"\n")
			var blocked ranks
			for r := range trace.Rank(tr.Ranks()) {
				if !slices.Contains(c.ended, r) && !slices.Contains(c.working, r) {
					blocked = append(blocked, r)
				}
			}
			hang, err := checker.FindHang(t.Context(), tr, blocked, c.ended)
			if err != nil {
				t.Fatal(err)
			}
			total := len(c.hung) > 0 && len(c.working) == 0
			if !slices.Equal(diagnose.RanksOf(hang.Waits), c.hung) || hang.Total != total || (hang.Doubt != "") != c.doubt {
				t.Errorf("got %+v, want the ranks %v, total %t and doubt %t", hang, c.hung, total, c.doubt)
			}
		})
	}
}
