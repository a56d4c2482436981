package trace

// QuirkKind is something in a trace's text or files that rankstep reads and SimGrid 3.32 does not.
type QuirkKind uint8

// The kinds of quirk.
const (
	QuirkNoIndex QuirkKind = iota
	QuirkEncoding
	QuirkIndexSyntax
	QuirkIndexPath
	QuirkIndexOrder
	QuirkNoLastNewline
	QuirkRankSpelling
	QuirkTrailingComment
	QuirkUnknownAction
	QuirkSpelling
	QuirkUntagged
	QuirkBareTest
	QuirkUndefinedPeer
	QuirkAnySourceKey
	QuirkShiftedKey
	QuirkShiftedPeers
	QuirkPartialWaitall
	QuirkSendRecvTags
	QuirkMissingCount
	QuirkNegativeCount
	QuirkStrayField
	QuirkBlockZeros
	QuirkByteCounts
	QuirkMixedTypes
	QuirkDerivedType
	quirkKinds = iota
)

var quirkTexts = [quirkKinds]struct{ name, effect string }{
	QuirkNoIndex:         {"no-index", "SimGrid needs an index file that lists the trace, and aborts on the trace itself"},
	QuirkEncoding:        {"encoding", "SimGrid reads only plain text, without compression or a byte order mark, with LF or CRLF line ends"},
	QuirkIndexSyntax:     {"index-syntax", "SimGrid takes comments, blanks and carriage returns in an index for part of a path, and aborts"},
	QuirkIndexPath:       {"index-path", "SimGrid looks for this index entry from the working directory only, does not find it, and aborts"},
	QuirkIndexOrder:      {"index-order", "SimGrid gives the nth file of the index to rank n, and skips its lines if they belong to another rank"},
	QuirkNoLastNewline:   {"no-last-newline", "SimGrid drops a last line that has no newline"},
	QuirkRankSpelling:    {"rank-spelling", "SimGrid compares ranks as text, and skips this line"},
	QuirkTrailingComment: {"trailing-comment", "SimGrid takes a comment at the end of a line for fields, and aborts if an optional field is missing"},
	QuirkUnknownAction:   {"unknown-action", "SimGrid does not know this action, and aborts"},
	QuirkSpelling:        {"spelling", "SimGrid knows this action only in another letter case, and aborts"},
	QuirkUntagged:        {"untagged", "SimGrid expects the fields of the tagged dialect, and aborts or takes the count for a tag"},
	QuirkBareTest:        {"bare-test", "SimGrid aborts on a test without fields"},
	QuirkUndefinedPeer:   {"undefined-peer", "SimGrid takes peer -333 for a real rank: a send aborts, and a receive never matches"},
	QuirkAnySourceKey:    {"any-source-key", "SimGrid files a receive from any source under -556, so a wait that names -555 does not wait"},
	QuirkShiftedKey:      {"shifted-key", "SimGrid finds no request for a wait with shifted ranks, and skips it"},
	QuirkShiftedPeers:    {"shifted-peers", "SimGrid takes the shifted peers of a sendRecv for ranks"},
	QuirkPartialWaitall:  {"partial-waitall", "SimGrid's waitall waits for every pending request, whatever its count"},
	QuirkSendRecvTags:    {"sendrecv-tags", "SimGrid's sendRecv uses tag 0, and never meets a tagged send or receive"},
	QuirkMissingCount:    {"missing-count", "SimGrid does not notice that a count is missing, and takes a type id for the root or a count"},
	QuirkNegativeCount:   {"negative-count", "SimGrid aborts on a negative count, even where MPI ignores it"},
	QuirkStrayField:      {"stray-field", "SimGrid takes the unit field of this older recording for a count"},
	QuirkBlockZeros:      {"block-zeros", "SimGrid aborts on the zeros of a block reduce-scatter, or moves no data"},
	QuirkByteCounts:      {"byte-counts", "SimGrid multiplies these byte counts by the size of the type again"},
	QuirkMixedTypes:      {"mixed-types", "SimGrid uses one type for all peers of an MPI_Alltoallw"},
	QuirkDerivedType:     {"derived-type", "SimGrid gives type -1 no size: such a send is empty, and such a receive overflows"},
}

// String is a short, stable name such as "shifted-key".
func (k QuirkKind) String() string { return quirkTexts[k].name }

// Effect says what SimGrid 3.32 does, as a clause that starts with "SimGrid".
func (k QuirkKind) Effect() string { return quirkTexts[k].effect }

// A Quirk is the first place where a trace has one kind of quirk.
type Quirk struct {
	Kind QuirkKind
	// Ref is the action. Its Rank is NoRank for a quirk of a whole file or of an index.
	Ref   Ref
	Place Place
}

// quirkLog keeps the first quirk of each kind.
type quirkLog struct {
	seen  set[QuirkKind]
	first []Quirk
}

func (l *quirkLog) add(kind QuirkKind, ref Ref, place Place) {
	if !l.seen.has(kind) {
		l.seen.add(kind)
		l.first = append(l.first, Quirk{kind, ref, place})
	}
}

func (l *quirkLog) atAction(kind QuirkKind, ref Ref) { l.add(kind, ref, Place{}) }

func (l *quirkLog) inFile(kind QuirkKind, file string, line int, text string) {
	l.add(kind, Ref{Rank: NoRank}, Place{Rank: NoRank, File: file, Line: line, Text: text})
}

// Quirks lists where SimGrid 3.32 would abort on the trace or misread it, for reasons
// that show only in its text and files.
func (t *Trace) Quirks() []Quirk {
	quirks := append([]Quirk(nil), t.quirks.first...)
	for i, q := range quirks {
		if q.Ref.Rank != NoRank {
			quirks[i].Place = t.Place(q.Ref)
		}
	}
	return quirks
}
