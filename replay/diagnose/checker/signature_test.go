package checker_test

import (
	"strings"
	"testing"

	"rankstep/replay/diagnose"
	"rankstep/trace/tracetest"
)

const declaredTypes = `# rankstep trace 1
type col vector(3,2,4,int)
type particle struct([3,1],[0,16],[int,double])
type two contiguous(2,particle)
type pair struct([1,1],[0,8],[double,int])
type triple struct([1,2],[0,8],[double,int])
type none contiguous(0,double)
`

func checkDeclared(t *testing.T, lines string) *diagnose.Report {
	t.Helper()
	return check(t, tracetest.Parse(t, declaredTypes+strings.ReplaceAll(lines, ";", "\n")+"\n"))
}

func TestEqualSignaturesFit(t *testing.T) {
	for _, lines := range []string{
		"0 send 1 0 7 int;1 recv 0 0 2 col",
		"0 send 1 0 3 int;1 recv 0 0 1 particle",
		"0 send 1 0 3 double_int;1 recv 0 0 3 pair",
		"0 send 1 0 3 pair;1 recv 0 0 3 double_int",
		"0 send 1 0 1 double_int;1 recv 0 0 12 packed",
		"0 send 1 0 20 byte;1 recv 0 0 1 particle",
		"0 send 1 0 5 none;1 recv 0 0 0 int",
		"0 bcast 2000002 0 particle;1 bcast 1000001 0 two;2 bcast 1000001 0 two",
		"0 bcast 100001 0 double_int;1 bcast 100001 0 pair;2 bcast 100001 0 pair",
		"0 alltoall 1 6 col int;1 alltoall 6 1 int col",
		"0 alltoallv 2 1 1 2 1 1 stypes=col,pair rtypes=col,two;" +
			"1 alltoallv 2 2 1 2 1 1 stypes=particle,col rtypes=double_int,col",
	} {
		for _, f := range checkDeclared(t, lines).Findings {
			if f.Severity == diagnose.Error {
				t.Errorf("%s: %s", lines, f.Message)
			}
		}
	}
}

func TestFindingsTellWhereSignaturesPart(t *testing.T) {
	const fourth = "element 4 is a double, and the receiver expects an int"
	for _, c := range []struct {
		lines string
		kind  diagnose.Kind
		want  string
	}{
		{"0 send 1 0 1 particle;1 recv 0 0 1 col", diagnose.TypeMismatch, "receives it as col: " + fourth},
		{"0 send 1 0 1 two;1 recv 0 0 4 int", diagnose.TypeMismatch, fourth},
		{"0 send 1 0 1 particle;1 recv 0 0 3 int", diagnose.Truncation, "has 4 elements, and the room ends after 3"},
		{"0 send 1 0 1 triple;1 recv 0 0 1 double_int", diagnose.Truncation,
			"has 3 elements, and the room ends after 2"},
		{"0 send 1 0 1 int;1 recv 0 0 9 none", diagnose.Truncation, "the room ends after 0"},
		{"0 bcast 6 0 particle;1 bcast 5 0 col", diagnose.CollectiveMismatch, "6 × particle (120 B): " + fourth},
		{"0 allreduce 1 0 particle op=mine;1 allreduce 5 0 int op=mine", diagnose.CollectiveMismatch,
			"element 4 is an int in one and a double in the other"},
		{"0 alltoallv 2 1 1 2 1 1 stypes=col,particle rtypes=col,col;" +
			"1 alltoallv 2 1 1 6 5 1 stypes=col,col rtypes=int,col",
			diagnose.CollectiveMismatch, fourth},
	} {
		findings := checkDeclared(t, c.lines).Findings
		if len(findings) == 0 || findings[0].Kind != c.kind || !strings.HasSuffix(findings[0].Message, c.want) {
			t.Errorf("%s: got %+v, want a %s that ends in %q", c.lines, findings, c.kind, c.want)
		}
	}
}
