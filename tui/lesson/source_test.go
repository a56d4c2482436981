package lesson

import (
	"regexp"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose/checker"
	"rankstep/trace"
)

// program ends on line 17, with the text of a first page.
const program = `# Pair
## Source pair.c
#include <mpi.h>

	MPI_Send(g, 1, col, 0, 0, back);
## Trace
# rankstep trace 1
comm back 1,0
type col vector(3,1,4,int)
     0 location /elsewhere/pair.c 3
out: 0 send 1 0 1 col comm=back
     0 send 1 1 6 int
     1 recv 0 0 3 int comm=back
two: 1 recv 0 1 4 col

## Source code
Text.
`

// The type has 3 ints, of which the last begins at 2 × 4 × 4 B.
func TestFiguresOfAFullTraceAndItsSource(t *testing.T) {
	fenced := strings.NewReplacer("#include", "\n```c\n#include", "## Trace", "```\n\n## Trace").Replace(program)
	for _, text := range []string{program, fenced, strings.ReplaceAll(program, "\n", "\r\n")} {
		l := read(t, text+"{site out} {code out} {comm-size out} {comm-rank out} "+
			"{bytes out} {extent out} {get-count two}")
		const want = "Text. pair.c:3 MPI_Send(g, 1, col, 0, 0, back); 2 1 12 B 36 B 2"
		if got := spaced(l.Pages[0].Text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFindingQuotesTheLessonAndNoFileOnDisk(t *testing.T) {
	l := read(t, "# T\n## Source source.go\ncarried\n## Trace\n0 location source.go 1\n0 recv 0 0 1\n## P\nx")
	report, err := checker.Check(t.Context(), l.trace, replay.DefaultConfig(1))
	if err != nil {
		t.Fatal(err)
	}
	if got := report.Findings[0].Places[0].Code; got != "carried" {
		t.Errorf("the finding quotes %q", got)
	}
}

func expectMistake(t *testing.T, text, want string) {
	t.Helper()
	if _, err := Read(t.Context(), "pair.txt", strings.NewReader(text)); err == nil ||
		!strings.Contains(err.Error(), "pair.txt"+want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestMistakesInAProgramAreReportedByLine(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"/elsewhere/pair.c", "source.go", ":10: source file: a lesson shows no other file"},
		{"pair.c 3", "pair.c 4", ":10: source line: pair.c has no line 4"},
		{"# rankstep trace 1", "", ":8: only a full trace has declarations"},
		{"## Source code", "## Source pair.c", ":16: the source of pair.c already began on line 2"},
		{"comm back 1,0", "comm back 0-64", ":6: a lesson has at most 64 ranks"},
		{"4 col", "4 cool", ":14: "},
		{"Text.", "{code two}", ":17: {code two}: the action has no location"},
	} {
		expectMistake(t, strings.Replace(program, c.old, c.new, 1), c.want)
	}
	expectMistake(t, "# T\n## Trace\n0 location source.go 1\n0 init\n## P\nx", ":3: source file: ")
	expectMistake(t, head+"view: source", ":10: view: the trace has no location lines")
}

func TestEachCallOfTheCourseStandsOnItsSourceLine(t *testing.T) {
	calls := 0
	for _, b := range Course() {
		l, err := b.Load(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if len(l.trace.SourceTexts()) == 0 {
			continue
		}
		for rank := range trace.Rank(l.trace.Ranks()) {
			for ref := range l.trace.Each(rank, func(k trace.Kind) bool { return k != trace.Compute }) {
				at, action := l.trace.Source(ref), strings.Fields(l.trace.Text(ref))[1]
				code := strings.Split(l.trace.SourceTexts()[at.File], "\n")[at.Line-1]
				if !regexp.MustCompile(`(?i)\bMPI_` + action + `\(`).MatchString(code) {
					t.Errorf("%s: rank %d has %s at %v, which reads %q", b.Name, rank, action, at, code)
				}
				calls++
			}
		}
	}
	if calls == 0 {
		t.Error("no lesson has a source")
	}
}

func TestSourceHeadsAPageIfTheTraceHasNoLocation(t *testing.T) {
	l := read(t, "# T\n## Trace\n0 init\n## First\nx\n## Source ring.c\nIt has {ranks} rank.")
	if len(l.Pages) != 2 || spaced(l.Pages[1].Text) != "It has 1 rank." {
		t.Errorf("got %+v", l.Pages)
	}
}
