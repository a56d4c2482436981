// Package trace reads and writes SimGrid's time-independent MPI traces.
//
// [Load] finds a trace's files, works out its dialect, and decodes every line into an
// [Action], which has one form whatever the dialect. Where the recording lost
// information, the reader infers it and lists an [Assumption]. A [Trace] keeps twelve
// bytes for each action, and reads the original text back from the files on demand.
package trace

import (
	"cmp"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// A Trace is the actions of every rank. It never changes, and is safe for concurrent use.
type Trace struct {
	name    string
	files   []*file
	index   string // the path of the index file, if there is one
	ranks   []rankData
	actions int
	codec   codec
	reading reading
	kinds   [Kinds]bool
	sources []SourcePosition
	problem *LineError
	text    textCache

	marks       [assumptionKinds]marks
	assumptions []Assumption
	quirks      quirkLog
}

type rankData struct {
	entries column[entry]
	// The source position of each action, as an index into Trace.sources plus one.
	// It is split because the high half is nearly always empty.
	sourceLow, sourceHigh column[uint16]
	file                  *file // nil if the rank has no line
	cut                   bool
	finalized             bool
	nextSource            uint32 // from the last location line, while loading
}

// Name is what the trace is called: the path that was opened, or the example's name.
func (t *Trace) Name() string { return t.name }

// Dialect is the dialect in which the trace was read.
func (t *Trace) Dialect() Dialect { return t.reading.dialect }

// Recorded reports whether the trace shows signs of SimGrid's recorder, such as its file
// names. A trace without them may have been typed or generated.
func (t *Trace) Recorded() bool { return t.reading.recorded }

// Ranks is the size of the world.
func (t *Trace) Ranks() int { return len(t.ranks) }

// Len is the number of actions of one rank.
func (t *Trace) Len(rank Rank) Index { return t.ranks[rank].entries.len }

// Actions is the number of actions of all ranks.
func (t *Trace) Actions() int { return t.actions }

// Has reports whether any action is of this kind.
func (t *Trace) Has(kind Kind) bool { return t.kinds[kind] }

// Finalized reports whether the rank has a finalize line.
func (t *Trace) Finalized(rank Rank) bool { return t.ranks[rank].finalized }

// Problem is the first line that could not be read, or nil.
func (t *Trace) Problem() *LineError { return t.problem }

// Cut reports whether the rank's actions end early because a line could not be read.
func (t *Trace) Cut(rank Rank) bool { return t.ranks[rank].cut }

func (t *Trace) entry(ref Ref) *entry { return t.ranks[ref.Rank].entries.at(ref.Index) }

// Decode sets every field of into to the action at ref. It does not allocate.
func (t *Trace) Decode(ref Ref, into *Action) { t.codec.unpack(t.entry(ref).word(), ref.Rank, into) }

// Action is the action at ref.
func (t *Trace) Action(ref Ref) (a Action) {
	t.Decode(ref, &a)
	return a
}

// Kind is the kind of the action at ref. It is cheaper than Decode.
func (t *Trace) Kind(ref Ref) Kind { return t.entry(ref).word().kind() }

// each yields the rank's actions whose kind is wanted. The action is reused from one to the next.
func (t *Trace) each(rank Rank, wanted func(Kind) bool) iter.Seq2[Ref, *Action] {
	return func(yield func(Ref, *Action) bool) {
		var a Action
		for ref := (Ref{rank, 0}); ref.Index < t.Len(rank); ref.Index++ {
			if w := t.entry(ref).word(); wanted(w.kind()) {
				if t.codec.unpack(w, rank, &a); !yield(ref, &a) {
					return
				}
			}
		}
	}
}

// replace changes an action while the trace is being read.
func (t *Trace) replace(ref Ref, a *Action) {
	e := t.entry(ref)
	*e = newEntry(t.codec.pack(a), e.line)
}

// flag adds to an action's flags while the trace is being read.
func (t *Trace) flag(ref Ref, flags Flags) {
	if e := t.entry(ref); !e.word().isCompute() {
		*e = newEntry(e.word()|word(flags)<<flagsShift, e.line)
	}
}

// A Place is where an action stands in the trace and in the program.
type Place struct {
	Rank   Rank   `json:"rank"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Text   string `json:"text"`
	Source string `json:"source,omitempty"`
}

// String is the place as FILE:LINE.
func (p Place) String() string { return p.File + ":" + strconv.Itoa(p.Line) }

// Place tells all about where the action at ref comes from. It reads the text from the file.
func (t *Trace) Place(ref Ref) Place {
	file, line := t.Line(ref)
	return Place{ref.Rank, file, line, t.Text(ref), t.Source(ref).String()}
}

// Line is the file and line of the action at ref. It does not read the file.
func (t *Trace) Line(ref Ref) (file string, line int) {
	return t.ranks[ref.Rank].file.name, int(t.entry(ref).line)
}

// File is the name of the file that holds the rank's lines, or "" if it has none.
func (t *Trace) File(rank Rank) string {
	if f := t.ranks[rank].file; f != nil {
		return f.name
	}
	return ""
}

// Inputs lists the paths of the files on disk that the trace was read from, its index included.
func (t *Trace) Inputs() []string {
	var paths []string
	if t.index != "" {
		paths = append(paths, t.index)
	}
	for _, f := range t.files {
		if f.path != "" {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// A SourcePosition is a line of the traced program. The zero value means that it is unknown.
type SourcePosition struct {
	File string
	Line int
}

// String is the position as FILE:LINE, or "" if it is unknown.
func (s SourcePosition) String() string {
	if s.File == "" {
		return ""
	}
	return s.File + ":" + strconv.Itoa(s.Line)
}

// Source is the line of the program that made the action at ref, if the trace has location lines.
func (t *Trace) Source(ref Ref) SourcePosition {
	r := &t.ranks[ref.Rank]
	i := int(r.sourceHigh.get(ref.Index))<<16 | int(r.sourceLow.get(ref.Index))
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
		if t.ranks[rank].file != f {
			continue
		}
		i := sort.Search(int(t.Len(rank)), func(i int) bool { return int(t.entry(Ref{rank, Index(i)}).line) >= line })
		if ref := (Ref{rank, Index(i)}); ref.Index < t.Len(rank) && (best.Rank == NoRank || t.compareLines(ref, best) < 0) {
			best = ref
		}
	}
	if best.Rank == NoRank || line < 1 {
		return Ref{}, fmt.Errorf("%s has no action at line %d", f.name, line)
	}
	return best, nil
}

// findFile prefers a whole name to an ending of whole components, and that to any ending.
func (t *Trace) findFile(ending string) (*file, error) {
	for _, fits := range []func(*file) bool{
		func(f *file) bool { return f.name == ending },
		func(f *file) bool { return HasPathEnding(f.name, ending) || HasPathEnding(f.path, ending) },
		func(f *file) bool { return strings.HasSuffix(f.name, ending) },
	} {
		var found []*file
		for _, f := range t.files {
			if fits(f) {
				found = append(found, f)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("%q fits %d files of the trace, such as %s and %s", ending, len(found), found[0].name, found[1].name)
		}
	}
	return nil, &NoFileError{ending}
}

// A NoFileError says that no file of the trace has this path ending. It may be a source file's.
type NoFileError struct{ Ending string }

func (e *NoFileError) Error() string { return fmt.Sprintf("the trace has no file %q", e.Ending) }
