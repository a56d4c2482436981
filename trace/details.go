package trace

import "rankstep/datatype"

// Details are what a full trace says about an action beyond the fields that every trace has: further
// arguments, and what the run observed. They are shared, and must not be changed.
type Details struct {
	// Requests has the request that the action makes, or those that it names. It is empty if the
	// action finds its requests by Key. A Start has one, and the sides of the call that made it.
	Requests []RequestID
	// Mode is Isend, Issend or Ibsend, in a SendInit and in the Start of its request.
	Mode Kind
	// Message links an Mprobe or Improbe to the Recv or Irecv that takes its message. That receive
	// has the communicator, source and tag of the probe.
	Message RequestID

	Op      string // of a reduction, or "" if the line leaves it out
	InPlace bool
	// The displacements of a collective with lists are nil if its blocks are packed in order.
	SendDispls, RecvDispls []int64
	// An MPI_Alltoallw has one type for each peer. Its sides then count bytes, as do its displacements.
	SendTypes, RecvTypes []datatype.ID
	// SendAddress and RecvAddress are the buffers that the call reads and writes, or 0 if the line does not say.
	// A one-sided call has its origin and result buffers here.
	SendAddress, RecvAddress datatype.Address
	// Sources and Dests are the neighbours in a neighbourhood collective, as world ranks or NullPeer.
	Sources, Dests []Rank
	// Split holds the arguments of a split, if the line has them.
	Split Split
	// Window is the name of the window of a one-sided call.
	Window string
	RMA    RMA
	// Thread is not 0 if the call overlapped with one of another thread.
	Thread int32
	// Function is the name of an Unsupported call.
	Function string
	// Leak is what an Unfreed tells.
	Leak Leak
	// Bad lists the arguments that MPI rejects and that the other fields cannot hold.
	Bad []BadArgument

	Outcome Outcome
	// Polls is the number of calls that a line with the outcome NotDone stands for.
	Polls int64
	// Seconds is how long those calls, or the one that succeeded, took in a simulated run.
	Seconds float64
	// Statuses has, in a wait or test that is Done, one entry for each request that it completed. In a
	// receive or a probe it has what the run observed of the message, if anything, wherever the trace says so.
	Statuses []Status
	// Cancelled is set in an action whose request was cancelled before it matched.
	Cancelled bool
	// Modified has the SendAddress of each pending operation whose buffer the call found changed.
	Modified []datatype.Address
	// New is the communicator that a constructor gave this rank, or World if it gave none.
	New CommID
	// Error is the error class with which MPI rejected the call.
	Error string
	// Exit is how the process ended, in an Abort or an End.
	Exit Exit
}

// RequestID stands for the name of a request. Like a variable, it may hold one request after another,
// and each rank has its own. Ids count from 1, and Trace.RequestName gives the name.
type RequestID int32

// NullRequest is MPI_REQUEST_NULL.
const NullRequest RequestID = 0

// Outcome is what the recorded run observed of a call.
type Outcome uint8

// The outcomes.
const (
	Unobserved Outcome = iota // the line has no results, so the replay decides
	Done                      // it returned, and a poll succeeded
	NotDone                   // a poll failed
	Stuck                     // it never returned
)

// Status is what the run observed of one request or message. What it did not observe is AnySource,
// AnyTag or -1 bytes.
type Status struct {
	Request   RequestID
	Source    Rank
	Tag       Tag
	Bytes     datatype.Bytes
	Cancelled bool
}

// Split is the colour and key of a split. The colour is NoColor for MPI_UNDEFINED.
type Split struct {
	Known      bool
	Color, Key int32
}

// NoColor is MPI_UNDEFINED as the colour of a split.
const NoColor = -1

// A BadArgument is an argument as the program gave it, such as {"comm", "freed:row"} or {"raw", "7"}.
type BadArgument struct{ Key, Value string }

// Exit is how a process ended without MPI_Finalize.
type Exit struct {
	Signal int32 // 0 if it was not killed by one
	Status int32 // its exit status, or the code of MPI_Abort
	// Stopped is set if it was ended from outside, as after a timeout.
	Stopped bool
	// First is set if several ranks died, and a clock shows that this one was the first.
	First bool
}

var noDetails Details

// Details are the action's details. They are all zero in a SimGrid trace.
func (a *Action) Details() *Details {
	if a.details == nil {
		return &noDetails
	}
	return a.details
}

// HasDetails reports whether Details holds anything.
func (a *Action) HasDetails() bool { return a.details != nil }

// Observed is what the run observed of the message of a receive or a probe.
func (d *Details) Observed() Status {
	if len(d.Statuses) == 0 {
		return Status{Source: AnySource, Tag: AnyTag, Bytes: -1}
	}
	return d.Statuses[0]
}

// Full reports whether this is a full trace, which has lost nothing and needs no assumption.
func (t *Trace) Full() bool { return t.origin == Full }

// Types has the derived types that the trace declares.
func (t *Trace) Types() *datatype.Table { return t.types }

// RequestName is what the trace calls a request.
func (t *Trace) RequestName(id RequestID) string {
	if id == NullRequest {
		return "null"
	}
	return t.requestNames.Name(id)
}
