package trace

import (
	"iter"
	"slices"

	"rankstep/datatype"
)

// A Trace is the actions of every rank. It never changes, and is safe for concurrent use.
type Trace struct {
	name     string
	files    []File
	indexes  []string // the paths of the index files on disk
	ranks    []rankData
	actions  int
	codec    *codec
	comms    communicators
	origin   Origin
	kinds    [Kinds]bool
	sources  []SourcePosition
	problem  *LineError
	format   Format
	untagged bool

	types        *datatype.Table
	details      *detailStore // nil unless the trace is full
	requestNames NameList

	marks       [AssumptionKinds]marks
	assumptions []Assumption

	sourceTexts map[string]string
}

type rankData struct {
	entries column[entry]
	details idColumn
	sources idColumn // indexes into Trace.sources, plus one
	file    int32    // its index in Trace.files, plus one; 0 if the rank has no line
	// nextSource is, while the trace is built, what a location line has given for the next action.
	nextSource uint32
	cut        bool
	finalized  bool
}

// Name is what the trace is called: the path that was opened, or the example's name.
func (t *Trace) Name() string { return t.name }

// Origin is how much speaks for a recorder as the writer of a trace.
type Origin uint8

// The origins.
const (
	Typed    Origin = iota // or generated
	Presumed               // it has the recorder's form and layout, which a person may have followed too
	Recorded
	// Full is any full trace, recorded or typed.
	Full
)

// Origin tells what wrote the trace.
func (t *Trace) Origin() Origin { return t.origin }

// HasTags reports whether the trace's format has tags. If not, all its messages have tag 0.
func (t *Trace) HasTags() bool { return !t.untagged }

// Recorded reports whether SimGrid's recorder wrote the trace, by its file names, its layout
// or its lines. Any other trace is taken to be typed or generated.
func (t *Trace) Recorded() bool { return t.origin == Presumed || t.origin == Recorded }

// MayBeTyped reports whether nothing but its layout, at most, makes the trace a recording.
func (t *Trace) MayBeTyped() bool { return t.origin != Recorded }

// Ranks is the size of the world.
func (t *Trace) Ranks() int { return len(t.ranks) }

// Len is the number of actions of one rank.
func (t *Trace) Len(rank Rank) Index { return t.ranks[rank].entries.Len }

// Actions is the number of actions of all ranks.
func (t *Trace) Actions() int { return t.actions }

// Has reports whether any action is of this kind.
func (t *Trace) Has(kind Kind) bool { return t.kinds[kind] }

func (t *Trace) hasAny(wanted func(Kind) bool) bool {
	for kind, has := range t.kinds {
		if has && wanted(Kind(kind)) {
			return true
		}
	}
	return false
}

// Problem is the first line that could not be read, or nil.
func (t *Trace) Problem() *LineError { return t.problem }

// Cut reports whether the rank's actions end early because a line could not be read.
func (t *Trace) Cut(rank Rank) bool { return t.ranks[rank].cut }

// Finalizes reports whether a rank calls finalize, so that its trace is known to hold all its collectives.
func (t *Trace) Finalizes(rank Rank) bool { return t.ranks[rank].finalized }

func (t *Trace) entry(ref Ref) *entry { return t.ranks[ref.Rank].entries.At(ref.Index) }

// Decode sets every field of into to the action at ref. It allocates only for details that it has not met lately.
func (t *Trace) Decode(ref Ref, into *Action) {
	t.codec.unpack(t.entry(ref).word(), ref.Rank, into)
	if t.comms.byRank == nil { // as in most SimGrid traces, but in no full one
		return
	}
	if comm := t.CommOf(ref); comm != World {
		into.Comm = comm
		into.Self, _ = t.Comm(comm).RankOf(ref.Rank)
	}
	if id := t.detailsID(ref); id != 0 {
		into.details = t.details.unpack(id)
	}
}

func (t *Trace) detailsID(ref Ref) DetailsID {
	if t.details == nil {
		return 0
	}
	return DetailsID(t.ranks[ref.Rank].details.get(ref.Index))
}

// Action is the action at ref.
func (t *Trace) Action(ref Ref) (a Action) {
	t.Decode(ref, &a)
	return a
}

// Kind is the kind of the action at ref. It is cheaper than Decode.
func (t *Trace) Kind(ref Ref) Kind { return t.entry(ref).word().Kind() }

// A Fingerprint is equal for two actions only if they decode to the same on any one rank.
// Repeats of a line have equal fingerprints.
type Fingerprint struct {
	word    Word
	comm    CommID
	details DetailsID
}

// Fingerprint is that of the action at ref. It is cheaper than Decode.
func (t *Trace) Fingerprint(ref Ref) Fingerprint {
	return Fingerprint{t.entry(ref).word(), t.CommOf(ref), t.detailsID(ref)}
}

// Each yields the rank's actions whose kind is wanted. The action is reused from one to the next.
func (t *Trace) Each(rank Rank, wanted func(Kind) bool) iter.Seq2[Ref, *Action] {
	return func(yield func(Ref, *Action) bool) {
		var a Action
		entries := &t.ranks[rank].entries
		for ref := (Ref{rank, 0}); ref.Index < entries.Len; ref.Index++ {
			if !wanted(entries.At(ref.Index).word().Kind()) {
				continue
			}
			t.Decode(ref, &a)
			if !yield(ref, &a) {
				return
			}
		}
	}
}

// Messages yields every point-to-point action of every rank. The action is reused from one to the next.
func (t *Trace) Messages(yield func(Ref, *Action) bool) {
	for rank := range Rank(len(t.ranks)) {
		for ref, a := range t.Each(rank, Kind.IsPointToPoint) {
			if !yield(ref, a) {
				return
			}
		}
	}
}

// IsRank reports whether r is a rank of the world, and not a special peer or out of range.
func (t *Trace) IsRank(r Rank) bool { return r >= 0 && int(r) < len(t.ranks) }

// Framed reports whether the trace shows where ranks start and end.
func (t *Trace) Framed() bool { return t.Has(Init) || t.Has(Finalize) }

// A File is a file that holds lines of a trace.
type File struct {
	Name string // as shown to people
	Path string // absolute; "" for a stream or text in memory
}

// FileIndex is the place among the trace's files of the one that holds the rank's lines, or -1 if it has none.
func (t *Trace) FileIndex(rank Rank) int { return int(t.ranks[rank].file) - 1 }

// File is the name of the file that holds the rank's lines, or "" if it has none.
func (t *Trace) File(rank Rank) string {
	if i := t.FileIndex(rank); i >= 0 {
		return t.files[i].Name
	}
	return ""
}

// Inputs lists the paths of the files on disk that the trace was read from, its indexes included.
func (t *Trace) Inputs() []string {
	paths := slices.Clone(t.indexes)
	for _, f := range t.files {
		if f.Path != "" {
			paths = append(paths, f.Path)
		}
	}
	return paths
}
