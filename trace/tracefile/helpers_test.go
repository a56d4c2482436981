package tracefile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

// lines turns "0 init|0 finalize" into the text of a file.
func lines(text string) string { return strings.ReplaceAll(text, "|", "\n") + "\n" }

func load(t testing.TB, opts tracefile.Options, paths ...string) *trace.Trace {
	t.Helper()
	tr, err := tracefile.Load(paths, opts)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

// folder writes files, given as names and texts in turn, to a temporary folder.
func folder(t testing.TB, namesAndTexts ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(namesAndTexts); i += 2 {
		path := filepath.Join(dir, namesAndTexts[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(namesAndTexts[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func refs(tr *trace.Trace) (all []trace.Ref) {
	for rank := range trace.Rank(tr.Ranks()) {
		for i := range tr.Len(rank) {
			all = append(all, trace.Ref{Rank: rank, Index: i})
		}
	}
	return all
}

// show spells out what the engine sees of an action. A side is PEER#TAG:COUNT*UNIT/TYPE,
// after > for what is sent and < for what is received.
func show(a trace.Action) string {
	words := []string{a.Kind.String()}
	for i, s := range []trace.Side{a.Send, a.Recv} {
		if s.Peer == trace.NullPeer && s.Unit == 0 && s.Count == 0 && s.Type == 0 {
			continue
		}
		side := "><"[i : i+1]
		if !a.Kind.IsCollective() {
			side += fmt.Sprintf("%s#%d:", trace.PeerName(s.Peer), s.Tag)
		}
		count := fmt.Sprint(s.Count)
		if s.Counts != nil {
			count = fmt.Sprint(s.Counts)
		}
		words = append(words, fmt.Sprintf("%s%s*%d/%d", side, count, s.Unit, s.Type))
	}
	if a.Kind.IsRooted() {
		words = append(words, fmt.Sprint("root=", a.Root))
	}
	if a.Amount != 0 {
		words = append(words, fmt.Sprint(a.Amount))
	}
	if a.Kind == trace.Wait || a.Kind == trace.Test {
		words = append(words, trace.PeerName(a.Key.Src), trace.PeerName(a.Key.Dst), fmt.Sprint(a.Key.Tag))
	}
	if a.Kind == trace.Waitall {
		words = append(words, fmt.Sprint(a.Requests))
	}
	for i, name := range []string{"reserved", "newest", "untraced"} {
		if a.Flags>>i&1 != 0 {
			words = append(words, name)
		}
	}
	return strings.Join(words, " ")
}

func showRank(tr *trace.Trace, rank trace.Rank) string {
	var shown []string
	for i := range tr.Len(rank) {
		shown = append(shown, show(tr.Action(trace.Ref{Rank: rank, Index: i})))
	}
	return strings.Join(shown, "|")
}

func showAll(tr *trace.Trace) string {
	var text strings.Builder
	for rank := range trace.Rank(tr.Ranks()) {
		fmt.Fprintln(&text, rank, showRank(tr, rank))
	}
	return text.String()
}

func assumptions(tr *trace.Trace) string {
	var names []string
	for _, a := range tr.Assumptions() {
		names = append(names, a.Kind.String())
	}
	return strings.Join(names, " ")
}

// A readingCase is a trace, what rank 0 must be read as, and the assumptions that it takes.
type readingCase struct{ name, text, want, assumed string }

func checkReadings(t *testing.T, dialect syntax.Dialect, cases []readingCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			tr := tracetest.Parse(t, lines(c.text))
			if tr.Problem() != nil {
				t.Fatal(tr.Problem())
			}
			if got := showRank(tr, 0); got != c.want {
				t.Errorf("rank 0 is\n%s\nwant\n%s", got, c.want)
			}
			if tr.Format().Name() != dialect.String() || assumptions(tr) != c.assumed {
				t.Errorf("read as %s assuming %q, want %s assuming %q", tr.Format().Name(), assumptions(tr), dialect, c.assumed)
			}
		})
	}
}
