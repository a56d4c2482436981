package diagnose

import (
	"fmt"
	"strings"

	"rankstep/trace"
)

// Verdict is what a trace shows as a whole.
type Verdict string

const (
	Clean        Verdict = "clean"        // the whole run was seen, and nothing was found
	Risky        Verdict = "risky"        // it finishes, with warnings only
	Fault        Verdict = "fault"        // the trace shows an error in the program
	Unreadable   Verdict = "unreadable"   // the input cannot be read
	Inconclusive Verdict = "inconclusive" // the recording lost calls, or what can explain a failure
)

func (v Verdict) String() string { return string(v) }

// ExitStatus is the status with which a command reports the verdict. If strict, warnings fail.
func (v Verdict) ExitStatus(strict bool) int {
	switch {
	case v == Fault, v == Risky && strict:
		return 1
	case v == Unreadable:
		return 2
	case v == Inconclusive:
		return 3
	}
	return 0
}

// Kind is the cause that a finding names.
type Kind string

const (
	Deadlock           Kind = "deadlock"
	CollectiveMismatch Kind = "collective-mismatch"
	Truncation         Kind = "truncation"
	TypeMismatch       Kind = "type-mismatch"
	UnmatchedSend      Kind = "unmatched-send"
	UnmatchedRecv      Kind = "unmatched-recv"
	BufferConflict     Kind = "buffer-conflict"
	BadWait            Kind = "bad-wait"
	BadEpoch           Kind = "bad-epoch"
	Crash              Kind = "crash"
	InvalidArgument    Kind = "invalid-argument"
	BadLine            Kind = "bad-line"
	IncompleteTrace    Kind = "incomplete-trace"
	BadPlatform        Kind = "bad-platform"
	RequestLeak        Kind = "request-leak"
	ResourceLeak       Kind = "resource-leak"
	UnsafeBuffering    Kind = "unsafe-buffering"
	WildcardRace       Kind = "wildcard-race"
)

func (k Kind) String() string { return string(k) }

// Severity is how far a finding accuses the program.
type Severity string

const (
	Error   Severity = "error"
	Unsure  Severity = "unsure" // a gap in the recording, or an error that one can explain
	Warning Severity = "warning"
)

func (s Severity) String() string { return string(s) }

// Report is the outcome of a check. Its JSON is what `rankstep check --json` prints.
type Report struct {
	Verdict Verdict `json:"verdict"`
	Ranks   int     `json:"ranks"`
	Actions int     `json:"actions"`
	// Completed is set if the replay reaches its end.
	Completed bool `json:"completed"`
	// RunStopped is set if a full trace shows that its run did not.
	RunStopped bool `json:"-"`
	// Findings has the cause first.
	Findings []Finding `json:"findings"`
	// Assumptions are the readings chosen where the recording lost information.
	Assumptions []Remark `json:"assumptions"`
	// Notes say where smpirun goes wrong on this trace, or what a run never freed. They leave the verdict alone.
	Notes []Remark `json:"notes"`
	// Groups are the sub-communicators that the collectives point to, if any.
	Groups [][]trace.Rank `json:"groups,omitempty"`
	// Advice is RecordAdvice if a full trace would settle an unsure finding, or else empty.
	Advice string `json:"advice,omitempty"`
}

// RecordAdvice is for a result that suffers from what SimGrid's recorder loses.
const RecordAdvice = "For a trace without SimGrid's gaps: rankstep record -- smpirun ..."

// Finding is something wrong or unsafe in the traced program.
type Finding struct {
	Kind     Kind     `json:"kind"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Hint     string   `json:"hint"`
	// Count is how often it occurs. The message is about the first time.
	Count int `json:"count"`
	// AtLeast is set if the counting stopped early.
	AtLeast bool `json:"at_least,omitempty"`
	// Places has the culprit first.
	Places       []Place  `json:"places"`
	Consequences []Remark `json:"consequences,omitempty"`
	// Cycle lists ranks of which each waits for the next, and the last for the first.
	Cycle []Wait `json:"cycle,omitempty"`
	// Behind lists the other ranks that are stuck because of this finding, in rank order.
	Behind []Wait `json:"behind,omitempty"`
	// Stops is set if the replay ends on this finding, so that its last position shows it.
	// Any other finding shows where its first place starts.
	Stops bool `json:"stops"`
}

// Remark is a sentence about some places of the trace.
type Remark struct {
	// Kind is set in a note that would be a finding if it were graver.
	Kind    Kind   `json:"kind,omitempty"`
	Message string `json:"message"`
	// Hint says what to do about it, if anything.
	Hint string `json:"hint,omitempty"`
	// Count is the number of places that it holds for, of which Places has the first few.
	Count  int     `json:"count"`
	Places []Place `json:"places"`
	// Bears is set in an assumption on which a finding rests or, if there is none, the verdict.
	Bears bool `json:"-"`
}

// Wait is a rank that cannot go on.
type Wait struct {
	Place
	// What it waits in, such as "recv from rank 5 with tag 4".
	What string `json:"what"`
	// For lists the first few ranks that it waits for, and Others counts the rest.
	// In a cycle, the next rank comes first.
	For    []trace.Rank `json:"for"`
	Others int          `json:"others,omitempty"`
	// Any is set if one of those ranks would be enough.
	Any bool `json:"any,omitempty"`
}

// Place is a line of the trace.
type Place struct {
	// Ref has index -1 if the line is no action.
	Ref trace.Ref `json:"-"`
	trace.Place
	// Label says what part the line plays.
	Label string `json:"label,omitempty"`
	// Program is the line of source, with a path from the working directory if its file is found. It is the zero
	// value if the trace names no line.
	Program trace.SourcePosition `json:"-"`
	// Code is the text of the whole call there, from line CodeLine on, or "" if it is not found.
	Code     string `json:"-"`
	CodeLine int    `json:"-"`
	// OwnFile is set if the trace has a file for each rank.
	OwnFile bool `json:"-"`
}

// InProgram reports whether the place has a line of source.
func (p Place) InProgram() bool { return p.Program.Line > 0 }

// InTrace names the line of the trace. The rank says more than SimGrid's name for its file.
func (p Place) InTrace() string {
	if p.OwnFile {
		return fmt.Sprintf("line %d of rank %d", p.Line, p.Rank)
	}
	return p.Place.String()
}

// Estimate says whether a replay's time rests on something that its trace does not tell.
type Estimate struct {
	Is bool `json:"estimate"`
	// Reasons has a clause for each such thing.
	Reasons []string `json:"estimate_reasons,omitempty"`
	// Advice is RecordAdvice if a full trace would give the time of a replay that finishes, or else empty.
	Advice string `json:"-"`
}

// String is a sentence with the reasons, or "" if the time is no estimate.
func (e Estimate) String() string {
	if !e.Is {
		return ""
	}
	return "the time is an estimate: " + strings.Join(e.Reasons, "; ")
}
