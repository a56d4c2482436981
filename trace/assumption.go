package trace

// AssumptionKind is a kind of information that a recording loses.
type AssumptionKind uint8

// The kinds of assumption.
const (
	AssumedDialect        AssumptionKind = iota // messages are valid with and without a tag
	AssumedShiftedKeys                          // waits name ranks by process id
	AssumedShiftedPeers                         // so do sendRecv and Start lines
	AssumedByteCounts                           // counts are bytes, though the type is larger
	AssumedElementCounts                        // an old allToAllV counts elements, not bytes
	AssumedAnySource                            // -333 is any source
	AssumedNullPeer                             // -333 is MPI_PROC_NULL
	AssumedMissingSource                        // a receive without a source takes any
	AssumedAnySize                              // an old receive of 0 takes whatever arrives
	AssumedPartialWaitall                       // a waitall leaves the requests that later lines name
	AssumedFirstToFinish                        // the line does not say which requests it completes
	AssumedNewestRequest                        // a wait or test without fields takes the newest request
	AssumedUntraced                             // a wait's request is not in the trace
	AssumedSendRecvTags                         // a sendRecv takes the tags of its partner's lines
	AssumedLoneSendRecv                         // a sendRecv's partner was not recorded
	AssumedStartSource                          // a persistent receive's source is not recorded
	AssumedStartall                             // Startall does not say what it starts
	AssumedZeroCount                            // a count of 0 was left out
	AssumedBlock                                // a run of zeros is a block size
	AssumedMixedTypes                           // an alltoallv stands for MPI_Alltoallw
	AssumedUnknownSize                          // a derived type's size is not recorded
	AssumedDefaultType                          // an id that the untagged dialect lacks
	AssumedOneSided                             // windows and their groups are not recorded
	AssumedFree                                 // file access and migration cost nothing
	AssumedSkipped                              // custom actions are passed over
	AssumedExtraFields                          // fields past the last known one are ignored
	AssumedWholeLine                            // the last line of an aborted recording is complete
	AssumptionKinds       = iota
)

const recordAgain = "Record again with SimGrid 3.30 or later."

var assumptionTexts = [AssumptionKinds]struct{ name, message, advice string }{
	AssumedDialect: {"dialect",
		`The dialect is undecidable: a message with three fields is read as "peer tag count", ` +
			`but "peer count type" is as valid and gives other sizes.`,
		"If the trace comes from SimGrid 3.19 or earlier, use --dialect untagged; " +
			"--dialect current confirms this reading."},
	AssumedShiftedKeys: {"shifted-keys",
		"Both ranks in each wait are one too high, as SimGrid 3.20 to 3.28 recorded them; " +
			"they are read as shifted by one.", recordAgain},
	AssumedShiftedPeers: {"shifted-peers",
		"The peers of each sendRecv or Start are one too high, as SimGrid 3.19 to 3.29 recorded them; " +
			"they are read as shifted by one.", recordAgain},
	AssumedByteCounts: {"byte-counts",
		"These counts are read as bytes, not elements, as SimGrid recorded them before 3.29.",
		"If the trace is newer or was typed, use --dialect current."},
	AssumedElementCounts: {"element-counts",
		"The counts of allToAllV are read as elements; SimGrid 3.15 to 3.19 recorded bytes there, " +
			"which gives smaller messages.",
		"Keep the recording's own file names, whose date tells the release."},
	AssumedAnySource: {"any-source",
		"Peer -333 is read as any source. The sender that matched in the recorded run is not in the trace.",
		"Write -555 for any source and -666 for MPI_PROC_NULL; rankstep convert does so."},
	AssumedNullPeer: {"null-peer",
		"Peer -333 is read as MPI_PROC_NULL, so these calls do nothing.",
		"Write -555 for any source and -666 for MPI_PROC_NULL; rankstep convert does so."},
	AssumedMissingSource: {"missing-source",
		"A receive that lacks its source is read as one from any source, as SimGrid 3.18 to 3.21 recorded it.",
		recordAgain},
	AssumedAnySize: {"any-size",
		"A receive count of 0 or less takes a message of any size, as it did before SimGrid 3.29.", ""},
	AssumedPartialWaitall: {"partial-waitall",
		"A waitall does not name its requests; it is read as leaving those that a later wait or test names.",
		"Call MPI_Wait on each request to record which one is meant."},
	AssumedFirstToFinish: {"first-to-finish",
		"The line does not name the requests that it completes; of those that no later wait or test names, " +
			"a wait is read as taking the receives first, and a test as taking what has finished.",
		"Call MPI_Wait or MPI_Test on each request to record which one is meant."},
	AssumedNewestRequest: {"newest-request",
		"A wait or test without fields, with several requests pending, is read as taking the newest.",
		"Record again with SimGrid 3.31 or later."},
	AssumedUntraced: {"untraced-request",
		"The request of a wait or test is not in the trace; it is read as one that the recorder leaves out, " +
			"and costs nothing.",
		"Start persistent requests one by one with MPI_Start, and wait only for active ones."},
	AssumedSendRecvTags: {"sendrecv-tags",
		"A sendRecv has no tags; it is given those of the partner's sends and receives that nothing else matches.",
		"Use MPI_Isend, MPI_Irecv and MPI_Wait to record the tags."},
	AssumedLoneSendRecv: {"lone-sendrecv",
		"A sendRecv has no partner. The recorder writes no line for an MPI_Sendrecv with MPI_PROC_NULL on " +
			"either side, which is the likely reason.", ""},
	AssumedStartSource: {"start-source",
		"A persistent receive's source is not recorded; it is taken from the wait that follows, or else is any source.",
		"Complete persistent receives with MPI_Wait, or use MPI_Irecv."},
	AssumedStartall: {"startall",
		"Startall does not say which requests it starts, so their messages are missing and cost nothing.", ""},
	AssumedZeroCount: {"zero-count",
		"A count is missing; it is read as 0, which the recorder leaves out.",
		"If these lines were typed, write every field: both counts, the root and both types."},
	AssumedBlock: {"block-zeros",
		"A reducescatter of zeros is read as MPI_Reduce_scatter_block, with one zero for each element of a block.", ""},
	AssumedMixedTypes: {"mixed-types",
		"An alltoallv whose totals fit none of its types is read as MPI_Alltoallw; " +
			"the bytes are shared among the peers by their counts.", ""},
	AssumedUnknownSize: {"derived-size",
		"The size of a derived datatype (-1) is not recorded; " +
			"its messages are timed as empty and their sizes are not checked.",
		"Give the type's definition with --derived."},
	AssumedDefaultType: {"default-type",
		"The untagged dialect has only the type ids 0 to 6; any other is read as the default type, " +
			"as its replayer did.",
		"If the trace has tags, use --dialect current."},
	AssumedOneSided: {"one-sided",
		"One-sided calls record no window, group or lock target; every window is taken to span all ranks.", ""},
	AssumedFree: {"no-cost",
		"The trace cannot give the cost of file access or migration, so they take no time.", ""},
	AssumedSkipped: {"skipped",
		"Custom actions are skipped, and take no time.", ""},
	AssumedExtraFields: {"extra-fields",
		"The line has more fields than its action takes; the extra ones are ignored, as in SimGrid.", ""},
	AssumedWholeLine: {"whole-line",
		"The recording stops in this line, without a newline; it is read as it stands, " +
			"but may have lost its last digits or fields.", ""},
}

// String is a short, stable name such as "any-source".
func (k AssumptionKind) String() string { return assumptionTexts[k].name }

// MarshalText gives the kind's name.
func (k AssumptionKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// An Assumption is a reading that had to be chosen because the recording lost information.
type Assumption struct {
	Kind    AssumptionKind
	Message string
	Advice  string // how to record or read the trace better; may be empty
	Count   int    // the actions that it touches
	Refs    []Ref  // the first few of them, in the order of the files
}

// shownRefs is how many of its actions an assumption lists.
const shownRefs = 8

// Assumptions lists every reading that had to be chosen. The list must not be changed.
func (t *Trace) Assumptions() []Assumption { return t.assumptions }

// Assumes reports whether the trace has an assumption of this kind.
func (t *Trace) Assumes(kind AssumptionKind) bool { return t.marks[kind].count > 0 }

// AssumptionsAt lists the assumptions that touch one action.
func (t *Trace) AssumptionsAt(ref Ref) []Assumption {
	var touching []Assumption
	for _, a := range t.assumptions {
		if t.marks[a.Kind].has(ref) {
			touching = append(touching, a)
		}
	}
	return touching
}

// AssumedAt reports whether an assumption of this kind touches the action at ref.
func (t *Trace) AssumedAt(kind AssumptionKind, ref Ref) bool { return t.marks[kind].has(ref) }
