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

// blamed lists the members that are to blame for the first collective of a trace.
func blamed(tr *trace.Trace) []int {
	differences, _ := agreement.Read(tr, trace.CollectiveID{}).Compare()
	if differences == nil {
		return nil
	}
	return differences[0].Odd
}

func TestWhoIsBlamed(t *testing.T) {
	const (
		kind, validity  = agreement.InKind, agreement.InValidity
		root, signature = agreement.InRoot, agreement.InSignature
	)
	for lines, want := range map[string][]any{
		"0 barrier / 1 bcast 4 1 1":                                 {kind, 1},
		"0 barrier / 1 bcast 4 1 1 / 1 barrier":                     {kind, 0},
		"0 barrier / 1 finalize / 2 finalize":                       {kind, 0},
		"0 finalize / 1 barrier":                                    {kind, 0},
		"0 barrier / 1 compute 1 / 2 compute 1":                     nil,
		"0 bcast 4 7 1 / 1 bcast 4 7 1 / 2 bcast 4 0 1":             {validity, 0, 1},
		"0 compute 1 / 1 bcast 4 1 1 / 2 bcast 4 2 1":               {root, 2},
		"0 bcast 4 0 1 / 1 barrier / 2 bcast 5 0 1":                 {kind, 1, signature, 2},
		"0 bcast 4 2 1 / 1 bcast 4 1 1 / 2 bcast 4 1 1 / 3 barrier": {kind, 3, root, 0},
	} {
		tr := tracetest.Parse(t, strings.ReplaceAll(lines, " / ", "\n")+"\n")
		differences, _ := agreement.Read(tr, trace.CollectiveID{}).Compare()
		var got []any
		for _, d := range differences {
			got = append(got, d.Respect)
			for _, member := range d.Odd {
				got = append(got, member)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: the respects and their members are %v, want %v", lines, got, want)
		}
	}
}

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
		{"a root's list", []string{"gatherv 1 1 1 1 2 2 0 0 0", "gatherv 1 0 0 0 0 0 0 0 0",
			"gatherv 1 0 0 0 0 0 0 0 0", "gatherv 1 0 0 0 0 0 0 0 0", "gatherv 1 0 0 0 0 0 0 0 0"}, []int{0}},
		{"a reduction", []string{"allreduce 5 0 0", "allreduce 4 0 0", "allreduce 4 0 1", "allreduce 4 0 0"},
			[]int{0, 2}},
		{"two of a kind among many", append(same(4000, "alltoall 1 1 0 0"), same(2, "alltoall 2 2 0 0")...),
			[]int{4000, 4001}},
		{"a send that no list expects", same(3, "allgatherv 1 1 1 2 0 0"), []int{2}},
		{"one pair", []string{"alltoallv 3 1 2 2 1 1 0 0", "alltoallv 2 1 1 2 1 1 0 0"}, []int{1, 0}},
		{"a gatherv's own block", []string{"gatherv 9 5 5 0 0 0", "gatherv 5 0 0 0 0 0"}, []int{0}},
		{"a gather's own block", []string{"gather 5 0 1 0 0", "gather 4 5 1 0 0"}, []int{1}},
		{"the type of a gather's own block", []string{"igather 5 5 0 5 1", "igather 5 0 0 1 1"}, []int{0}},
		{"a scatter's own block", []string{"scatter 5 0 0 0 0", "scatter 0 5 0 0 0"}, []int{0}},
		{"a scatterv's own block", []string{"scatterv 5 5 4 0 0 0", "scatterv 0 0 5 0 0 0"}, []int{0}},
		{"an allgatherv's own block", []string{"allgatherv 1 1 2 0 0", "allgatherv 2 1 3 0 0"}, []int{1}},
		{"an alltoallv's own block", []string{"alltoallv 2 1 1 2 1 1 0 0", "alltoallv 3 1 2 2 1 1 0 0"}, []int{1}},
		{"a lone rank", []string{"alltoall 2 1 0 0"}, []int{0}},
		{"a gather in place", []string{"gather 0 5 0 0 0", "gather 5 0 0 0 0"}, nil},
		{"a gatherv in place", []string{"gatherv 0 5 5 0 0 0", "gatherv 5 0 0 0 0 0"}, nil},
		{"pairs and their elements", []string{"allgather 3 6 34 1", "allgather 6 3 1 34"}, nil},
		{"half a pair", []string{"bcast 3 0 34", "bcast 5 0 1", "bcast 6 0 1"}, []int{1}},
		{"none", same(3, "allgather 2 2 0 0"), nil},
	} {
		var text strings.Builder
		for r, call := range c.calls {
			fmt.Fprintln(&text, r, call)
		}
		tr := tracetest.Parse(t, text.String())
		if got := blamed(tr); !slices.Equal(got, c.want) {
			t.Errorf("%s: members %v are blamed, want %v", c.name, got, c.want)
		}
	}
}

// SimGrid 3.32 wrote the first root for MPI_Gatherv(MPI_IN_PLACE, 7, MPI_DOUBLE, …, MPI_INT, …).
func TestARecordedRootMayBeInPlace(t *testing.T) {
	for lines, agreed := range map[string]bool{
		"0 gatherv 7 2 3 0 1 1\n1 gatherv 3 0 0 0 1 1\n": true,
		"0 gatherv 7 2 3 0 0 1\n1 gatherv 3 0 0 0 1 1\n": false,
		"0 gather 7 2 0 1 1\n1 gather 2 2 0 1 1\n":       false,
	} {
		culprits := blamed(tracetest.Parse(t, "# recorded by SimGrid\n"+lines))
		if (culprits == nil) != agreed {
			t.Errorf("%sthe culprits are %v, want agreement to be %v", lines, culprits, agreed)
		}
	}
}
