package view

import (
	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// State is what a rank is doing, in one word.
type State string

const (
	Ready      State = "ready"      // it goes on at this same instant
	Running    State = "running"    // it computes or sleeps
	Waiting    State = "waiting"    // in a collective, or for data that is on its way
	Blocked    State = "blocked"    // for a send or receive that nobody has posted
	Stuck      State = "stuck"      // the replay is over, and it still waits
	Failed     State = "failed"     // it is to blame for what stopped the replay
	Unreadable State = "unreadable" // its next line could not be read
	Died       State = "died"       // in the recorded run, it crashed, aborted or exited here
	Stopped    State = "stopped"    // the recorded run was stopped before it got further
	Done       State = "done"
)

// RankRow is one rank, or several in the same state.
type RankRow struct {
	// Rank is the lowest of the row's Count ranks, which Label lists: "0,4-7".
	Rank  trace.Rank
	Label string
	Count int
	// Clock is when the action started or the rank ended, and Since is the time from then to now.
	Clock, Since unit.Seconds
	State        State
	Action       string
	Kind         trace.Kind
	// Places are those of the ranks' actions.
	Places          PlaceList
	Changed, Pinned bool
}

// LineRow is one action in a rank's trace.
type LineRow struct {
	Ref    trace.Ref
	Place  trace.Place
	Action string
	Kind   trace.Kind
	// Start is known if Started is set, which it never is for an action ahead of the cursor.
	Start   unit.Seconds
	Started bool
	// Current marks the action that the rank is in.
	Current              bool
	Breakpoint, Critical bool
}

// RequestRow is a pending request, or a buffered message whose send has completed.
type RequestRow struct {
	// Ref is the action that posted it.
	Ref trace.Ref
	// Ends is "0 → 2" for a send and "2 ← 0" for a receive.
	Ends string
	Kind trace.Kind
	// Action is the name of the action, and that of its request if it has one: "isend a".
	Action string
	// Tag is "tag 4" or "tag 4 on row2", or for a message of a collective "round 2".
	Tag string
	// Size is "16 × double (8 B) = 128 B".
	Size    string
	State   string
	Changed bool
}

// QueueRow is one entry of a rank's message queues.
type QueueRow struct {
	RequestRow
	// Queue is "send", "receive" or "unexpected", and Rank is whose queue it is.
	Queue string
	Rank  trace.Rank
	// Protocol, Moved and Limit are empty where they do not apply yet.
	Protocol string
	Age      unit.Seconds
	// Moved is how many of its bytes have crossed, and Limit is the link that sets its rate.
	Moved, Limit string
}

// TypeRow is a datatype that the trace uses or declares.
type TypeRow struct {
	ID   datatype.ID
	Name string
	// Size is that of one copy, or 0 if it is unknown.
	Size datatype.Bytes
	// Uses counts the actions that name it, of which First is the first by rank, and Bytes adds up their sizes.
	Uses  int
	Bytes datatype.Bytes
	First trace.Ref
}
