// Package quirk lists what rankstep reads in a trace's text or files and SimGrid 3.32 does not.
package quirk

import (
	"slices"

	"rankstep/trace"
)

// Kind is something in a trace's text or files that rankstep reads and SimGrid 3.32 does not.
type Kind uint8

// The kinds of quirk.
const (
	Encoding Kind = iota
	IndexSyntax
	IndexPath
	IndexOrder
	NoLastNewline
	RankSpelling
	TrailingComment
	UnknownAction
	Spelling
	Untagged
	BareTest
	UndefinedPeer
	AnySourceKey
	ShiftedKey
	ShiftedPeers
	PartialWaitall
	SendRecvTags
	MissingCount
	NegativeCount
	StrayField
	BlockZeros
	ByteCounts
	MixedTypes
	DerivedType
	kinds = iota
)

var texts = [kinds]struct{ name, effect string }{
	Encoding: {"encoding",
		"SimGrid reads only plain text, without compression or a byte order mark, with LF or CRLF line ends"},
	IndexSyntax: {"index-syntax",
		"SimGrid takes comments, blanks and carriage returns in an index for part of a path, and aborts"},
	IndexPath: {"index-path",
		"SimGrid looks for this index entry from the working directory only, does not find it, and aborts"},
	IndexOrder: {"index-order",
		"SimGrid gives the nth file of the index to rank n, and skips its lines if they belong to another rank"},
	NoLastNewline: {"no-last-newline", "SimGrid drops a last line that has no newline"},
	RankSpelling:  {"rank-spelling", "SimGrid compares ranks as text, and skips this line"},
	TrailingComment: {"trailing-comment",
		"SimGrid takes a comment at the end of a line for fields, and aborts if an optional field is missing"},
	UnknownAction: {"unknown-action", "SimGrid does not know this action, and aborts"},
	Spelling:      {"spelling", "SimGrid knows this action only in another letter case, and aborts"},
	Untagged: {"untagged",
		"SimGrid expects the fields of the tagged dialect, and aborts or takes the count for a tag"},
	BareTest: {"bare-test", "SimGrid aborts on a test without fields"},
	UndefinedPeer: {"undefined-peer",
		"SimGrid takes peer -333 for a real rank: a send aborts, and a receive never matches"},
	AnySourceKey: {"any-source-key",
		"SimGrid files a receive from any source under -556, so a wait that names -555 does not wait"},
	ShiftedKey:     {"shifted-key", "SimGrid finds no request for a wait with shifted ranks, and skips it"},
	ShiftedPeers:   {"shifted-peers", "SimGrid takes the shifted peers of a sendRecv for ranks"},
	PartialWaitall: {"partial-waitall", "SimGrid's waitall waits for every pending request, whatever its count"},
	SendRecvTags:   {"sendrecv-tags", "SimGrid's sendRecv uses tag 0, and never meets a tagged send or receive"},
	MissingCount: {"missing-count",
		"SimGrid does not notice that a count is missing, and takes a type id for the root or a count"},
	NegativeCount: {"negative-count", "SimGrid aborts on a negative count, even where MPI ignores it"},
	StrayField:    {"stray-field", "SimGrid takes the unit field of this older recording for a count"},
	BlockZeros:    {"block-zeros", "SimGrid aborts on the zeros of a block reduce-scatter, or moves no data"},
	ByteCounts:    {"byte-counts", "SimGrid multiplies these byte counts by the size of the type again"},
	MixedTypes:    {"mixed-types", "SimGrid uses one type for all peers of an MPI_Alltoallw"},
	DerivedType: {"derived-type",
		"SimGrid gives type -1 no size: such a send is empty, and such a receive overflows"},
}

// A Log keeps the first place of each kind of quirk.
type Log struct {
	seen  [kinds]bool
	first []entry
}

type entry struct {
	kind  Kind
	ref   trace.Ref
	place trace.Place // if there is no action
}

func (l *Log) add(e entry) {
	if !l.seen[e.kind] {
		l.seen[e.kind] = true
		l.first = append(l.first, e)
	}
}

// AtAction logs a quirk of an action's line.
func (l *Log) AtAction(kind Kind, ref trace.Ref) { l.add(entry{kind: kind, ref: ref}) }

// InFile logs a quirk of a whole file, or of a line of an index.
func (l *Log) InFile(kind Kind, place trace.Place) {
	l.add(entry{kind, trace.Ref{Rank: trace.NoRank}, place})
}

// Notes puts the log of a trace into words.
func (l *Log) Notes(t *trace.Trace) (notes []trace.Note) {
	for _, e := range l.first {
		if e.ref.Rank != trace.NoRank {
			e.place = t.Place(e.ref)
		}
		text := texts[e.kind]
		notes = append(notes, trace.Note{Name: text.name, Ref: e.ref, Place: e.place, Effect: text.effect,
			Hint: e.hint(t)})
	}
	return notes
}

// hint says whether the converted trace is free of the quirk.
func (e entry) hint(t *trace.Trace) string {
	switch {
	case e.kind == IndexSyntax, e.kind == IndexPath, e.kind == IndexOrder:
		return "rankstep convert --to current --split repairs this for smpirun."
	case e.kind == DerivedType:
		return "rankstep convert --to current repairs this for smpirun if --derived gives the type."
	case e.kind == UnknownAction &&
		!slices.Contains([]trace.Kind{trace.Start, trace.IsendRecv, trace.Skipped}, t.Kind(e.ref)),
		e.kind == PartialWaitall && t.AssumedAt(trace.AssumedFirstToFinish, e.ref):
		return trace.ConvertCannot
	}
	return trace.ConvertRepairs
}
