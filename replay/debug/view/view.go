// Package view is what the debugger shows, as plain values that the screen draws and that scripts
// print, and the Builder that makes them from the state of an engine. Lists come in windows, so that
// their cost depends on the size of the screen and not of the trace. Text from a trace is printable
// by the time it is in a value.
package view

import (
	"fmt"

	"rankstep/replay"
	"rankstep/trace/unit"
)

// Window is a run of rows from a list of any length.
type Window[Row any] struct {
	Rows []Row
	// First is the index of Rows[0] in the list, which has Total rows.
	First, Total int
	// Selected is the index in the list of the row that holds the selection, or -1.
	Selected int
}

// Follow, as the first row of a window, centres the window on the selection.
const Follow = -1

// Cut makes the window of at most n rows that starts at first, or as near to it as the list
// allows. It calls row for each index of the window, in rising order.
func Cut[Row any](total, selected, first, n int, row func(index int) Row) Window[Row] {
	n = max(0, min(n, total))
	if first == Follow {
		first = selected - n/2
	}
	w := Window[Row]{Rows: make([]Row, n), First: max(0, min(first, total-n)), Total: total, Selected: selected}
	for i := range w.Rows {
		w.Rows[i] = row(w.First + i)
	}
	return w
}

// Screen is what a command asks the front end to show.
type Screen uint8

const (
	NoScreen Screen = iota
	ReplayScreen
	CollectiveScreen
	FindingsScreen
	TimelineScreen
	TrafficScreen
	TypesScreen
	HelpScreen
	InspectScreen
	// TextScreen shows the command's text in place of the panes.
	TextScreen
)

// Unknown is the Total of a replay whose end has not been seen yet.
const Unknown replay.Step = -1

// Header is the top line of the screen.
type Header struct {
	Name     string
	Ranks    int
	Position replay.Position
	// Total is the last step that can be reached, or Unknown.
	Total replay.Step
	Now   unit.Seconds
	// Estimate is set once the times are known to rest on something that the trace does not tell.
	Estimate bool
	// Verdict is empty until it is known. Summary then says it in a few words, such as "deadlock".
	Verdict, Summary string
	// FailsAt is where the fault in Summary stops the replay, if it does and that is known.
	FailsAt *replay.Position
	// Motion says what a long command is doing and how far it has come. It is empty at rest.
	Motion string
	// WhatIf lists the changes under which the replay runs, and Outcome says what they did
	// to its verdict and time, once that is known.
	WhatIf, Outcome string
}

// Details is a page of named values.
type Details struct {
	Title    string
	Sections []Section
}

// Section is a part of Details.
type Section struct {
	Title  string
	Fields []Field
}

// Field is one named value.
type Field struct{ Name, Value string }

// Add appends a field.
func (s *Section) Add(name, format string, args ...any) {
	s.Fields = append(s.Fields, Field{name, fmt.Sprintf(format, args...)})
}
