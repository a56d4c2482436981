package trace

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"rankstep/trace/wording"
)

// A Place is where an action stands in the trace and in the program.
type Place struct {
	Rank   Rank   `json:"rank"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Text   string `json:"text"`
	Source string `json:"source,omitempty"`
}

// String is the place as FILE:LINE, or "" for the zero value.
func (p Place) String() string { return SourcePosition{p.File, p.Line}.String() }

// Place tells all about where the action at ref comes from. It reads the text from the file.
func (t *Trace) Place(ref Ref) Place {
	file, line := t.Line(ref)
	return Place{ref.Rank, file, line, t.Text(ref), t.Source(ref).String()}
}

// Line is the file and line of the action at ref. It does not read the file.
func (t *Trace) Line(ref Ref) (file string, line int) {
	return t.File(ref.Rank), int(t.LineNumber(ref))
}

// LineNumber is the line of the action at ref in its file.
func (t *Trace) LineNumber(ref Ref) uint32 { return t.entry(ref).line }

// A SourcePosition is a line of the traced program. The zero value means that it is unknown. Where the program has no
// debug information, Line is 0 and File names the function.
type SourcePosition struct {
	File string
	Line int
}

// String is the position as FILE:LINE, or "" if it is unknown. With no line it is the name alone.
func (s SourcePosition) String() string {
	if s.File == "" || s.Line == 0 {
		return s.File
	}
	return wording.Place(s.File, s.Line)
}

// Source is the line of the program that made the action at ref, if the trace has location lines.
func (t *Trace) Source(ref Ref) SourcePosition {
	i := t.ranks[ref.Rank].sources.get(ref.Index)
	if i == 0 {
		return SourcePosition{}
	}
	return t.sources[i-1]
}

// Sources lists the distinct source positions of the trace, by file and line.
func (t *Trace) Sources() []SourcePosition {
	return slices.SortedFunc(slices.Values(t.sources), func(a, b SourcePosition) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}

// WithSourceTexts returns the same trace, carrying the text of its source files by the names that it gives them.
func (t *Trace) WithSourceTexts(texts map[string]string) *Trace {
	changed := *t
	changed.sourceTexts = texts
	return &changed
}

// SourceTexts are the source files that the trace carries, which are not sought on disk. They must not be changed.
func (t *Trace) SourceTexts() map[string]string { return t.sourceTexts }

// HasPathEnding reports whether ending is the path, or its last components.
func HasPathEnding(path, ending string) bool {
	path, ending = filepath.ToSlash(filepath.Clean(path)), filepath.ToSlash(filepath.Clean(ending))
	return path == ending || strings.HasSuffix(path, "/"+ending)
}

// Find is the action at a line of the trace. The file may be any ending of a path that
// fits one file, or "" if the trace has only one. A line that holds no action stands for
// the next that does.
func (t *Trace) Find(fileEnding string, line int) (Ref, error) {
	f, err := t.findFile(fileEnding)
	if err != nil {
		return Ref{}, err
	}
	best := Ref{Rank: NoRank}
	for rank := range Rank(len(t.ranks)) {
		if t.FileIndex(rank) != f {
			continue
		}
		i := sort.Search(int(t.Len(rank)), func(i int) bool { return int(t.LineNumber(Ref{rank, Index(i)})) >= line })
		ref := Ref{rank, Index(i)}
		if ref.Index < t.Len(rank) && (best.Rank == NoRank || t.compareLines(ref, best) < 0) {
			best = ref
		}
	}
	if best.Rank == NoRank || line < 1 {
		return Ref{}, fmt.Errorf("%s has no action at line %d", t.files[f].Name, line)
	}
	return best, nil
}

// findFile gives the index of a file. It prefers a whole name to an ending of whole components, and that to any ending.
func (t *Trace) findFile(ending string) (int, error) {
	for _, fits := range []func(File) bool{
		func(f File) bool { return f.Name == ending },
		func(f File) bool { return HasPathEnding(f.Name, ending) || HasPathEnding(f.Path, ending) },
		func(f File) bool { return strings.HasSuffix(f.Name, ending) },
	} {
		var found []int
		for i, f := range t.files {
			if fits(f) {
				found = append(found, i)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return 0, fmt.Errorf("%q fits %d files of the trace, such as %s and %s",
				ending, len(found), t.files[found[0]].Name, t.files[found[1]].Name)
		}
	}
	return 0, &NoFileError{ending}
}

// A NoFileError says that no file of the trace has this path ending. It may be a source file's.
type NoFileError struct{ Ending string }

func (e *NoFileError) Error() string { return fmt.Sprintf("the trace has no file %q", e.Ending) }
