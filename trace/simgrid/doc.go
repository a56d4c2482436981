// Package simgrid reads SimGrid's time-independent traces, in every dialect that its releases have recorded.
//
// [Read] works in four stages.
//
//  1. lex*.go: each line becomes a rank and a word. Common and repeated lines take a short cut past the parser.
//  2. parse*.go: the parser lays the fields of an action, from package syntax, over the line. It allows for the
//     fields that old releases add or drop.
//  3. options*.go: parsing needs choices that only the whole trace can settle, such as the dialect and the number
//     of ranks. They start as a guess; if the hints in the lines call for others, the files are read again.
//  4. Package infer restores what only other lines can tell.
//
// Where the recording lost information, the trace gets an assumption. Where SimGrid itself would misread the text,
// it gets a note, from package quirk. Package convert writes a trace as text again.
package simgrid
