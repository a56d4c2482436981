// Package trace is the model of an MPI trace: the actions of each rank, its communicators, the place of each
// action in the files and in the program, and the assumptions that reading it took.
//
// An [Action] has one form, whatever format it was read from. A [Trace] never changes, and keeps twelve bytes
// for each action. A reader makes it with a [Builder], and leaves a [Format] on it, which reads the text of a
// line back on demand. Package tracefile opens a trace.
package trace
