package trace

import (
	"iter"
	"slices"
)

// A Trace is the actions of every rank. It never changes, and is safe for concurrent use.
type Trace struct {
	name    string
	files   []*file
	indexes []string // the paths of the index files on disk
	ranks   []rankData
	actions int
	codec   *codec
	comms   communicators
	reading reading
	origin  origin
	kinds   [Kinds]bool
	sources []SourcePosition
	problem *LineError
	text    *textCache

	marks       [assumptionKinds]marks
	assumptions []Assumption
	quirks      quirkLog
}

type rankData struct {
	entries    column[entry]
	sources    idColumn // indexes into Trace.sources, plus one
	file       *file    // nil if the rank has no line
	cut        bool
	finalized  bool
	nextSource uint32 // from the last location line, while loading
}

// Name is what the trace is called: the path that was opened, or the example's name.
func (t *Trace) Name() string { return t.name }

// Dialect is the dialect in which the trace was read.
func (t *Trace) Dialect() Dialect { return t.reading.dialect }

// Recorded reports whether SimGrid's recorder wrote the trace, by its file names, its layout
// or its lines. Any other trace is taken to be typed or generated.
func (t *Trace) Recorded() bool { return t.reading.recorded }

// MayBeTyped reports whether nothing but its layout, at most, makes the trace a recording.
func (t *Trace) MayBeTyped() bool { return t.origin != recorded }

// Ranks is the size of the world.
func (t *Trace) Ranks() int { return len(t.ranks) }

// Len is the number of actions of one rank.
func (t *Trace) Len(rank Rank) Index { return t.ranks[rank].entries.len }

// Actions is the number of actions of all ranks.
func (t *Trace) Actions() int { return t.actions }

// Has reports whether any action is of this kind.
func (t *Trace) Has(kind Kind) bool { return t.kinds[kind] }

// Problem is the first line that could not be read, or nil.
func (t *Trace) Problem() *LineError { return t.problem }

// Cut reports whether the rank's actions end early because a line could not be read.
func (t *Trace) Cut(rank Rank) bool { return t.ranks[rank].cut }

func (t *Trace) entry(ref Ref) *entry { return t.ranks[ref.Rank].entries.at(ref.Index) }

// Decode sets every field of into to the action at ref. It does not allocate.
func (t *Trace) Decode(ref Ref, into *Action) {
	t.codec.unpack(t.entry(ref).word(), ref.Rank, into)
	if comm := t.CommOf(ref); comm != World {
		into.Comm = comm
		into.Self, _ = t.Comm(comm).RankOf(ref.Rank)
	}
}

// Action is the action at ref.
func (t *Trace) Action(ref Ref) (a Action) {
	t.Decode(ref, &a)
	return a
}

// Kind is the kind of the action at ref. It is cheaper than Decode.
func (t *Trace) Kind(ref Ref) Kind { return t.entry(ref).word().kind() }

// A Fingerprint is equal for two actions only if they decode to the same on any one rank.
// Repeats of a line have equal fingerprints.
type Fingerprint struct {
	word word
	comm CommID
}

// Fingerprint is that of the action at ref. It is cheaper than Decode.
func (t *Trace) Fingerprint(ref Ref) Fingerprint {
	return Fingerprint{t.entry(ref).word(), t.CommOf(ref)}
}

// each yields the rank's actions whose kind is wanted. The action is reused from one to the next.
func (t *Trace) each(rank Rank, wanted func(Kind) bool) iter.Seq2[Ref, *Action] {
	return func(yield func(Ref, *Action) bool) {
		var a Action
		for ref := (Ref{rank, 0}); ref.Index < t.Len(rank); ref.Index++ {
			if !wanted(t.Kind(ref)) {
				continue
			}
			t.Decode(ref, &a)
			if !yield(ref, &a) {
				return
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

// File is the name of the file that holds the rank's lines, or "" if it has none.
func (t *Trace) File(rank Rank) string {
	if f := t.ranks[rank].file; f != nil {
		return f.name
	}
	return ""
}

// Inputs lists the paths of the files on disk that the trace was read from, its indexes included.
func (t *Trace) Inputs() []string {
	paths := slices.Clone(t.indexes)
	for _, f := range t.files {
		if f.path != "" {
			paths = append(paths, f.path)
		}
	}
	return paths
}
