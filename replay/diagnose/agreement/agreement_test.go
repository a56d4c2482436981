package agreement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rankstep/replay/diagnose/agreement"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

func TestCulprits(t *testing.T) {
	same := func(n int, call string) []string { return slices.Repeat([]string{call}, n) }
	for _, c := range []struct {
		name  string
		calls []string
		want  []int
	}{
		{"two leaves of many", append(same(5, "bcast 8 0 0"), same(2, "bcast 6 0 0")...), []int{5, 6}},
		{"a root that is outvoted", append(same(2, "bcast 8 0 0"), same(3, "bcast 6 0 0")...), []int{0}},
		{"one against one", []string{"bcast 8 1 0", "bcast 6 1 0"}, []int{0}},
		{"a root's list", []string{"gatherv 1 1 1 1 2 2 0 0 0", "gatherv 1 0 0 0 0 0 0 0 0", "gatherv 1 0 0 0 0 0 0 0 0",
			"gatherv 1 0 0 0 0 0 0 0 0", "gatherv 1 0 0 0 0 0 0 0 0"}, []int{0}},
		{"a reduction", []string{"allreduce 5 0 0", "allreduce 4 0 0", "allreduce 4 0 1", "allreduce 4 0 0"}, []int{0, 2}},
		{"two of a kind among many", append(same(4000, "alltoall 1 1 0 0"), same(2, "alltoall 2 2 0 0")...), []int{4000, 4001}},
		{"a send that no list expects", same(3, "allgatherv 1 1 1 2 0 0"), []int{2}},
		{"one pair", []string{"alltoallv 3 1 2 2 1 1 0 0", "alltoallv 2 1 1 2 1 1 0 0"}, []int{1, 0}},
		{"none", same(3, "allgather 2 2 0 0"), nil},
	} {
		var text strings.Builder
		for r, call := range c.calls {
			fmt.Fprintln(&text, r, call)
		}
		tr := tracetest.Parse(t, text.String())
		var collective agreement.Collective
		for r := range c.calls {
			collective.Calls = append(collective.Calls, tr.Action(trace.Ref{Rank: trace.Rank(r)}))
			collective.Present = append(collective.Present, r)
		}
		var got []int
		for _, culprit := range collective.Culprits() {
			got = append(got, culprit.Member)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: members %v are blamed, want %v", c.name, got, c.want)
		}
	}
}
