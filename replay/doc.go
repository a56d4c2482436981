// Package replay is the engine: it runs the ranks of a trace on a simulated platform, matches
// their messages as MPI does, and gives each action the time that SimGrid gives it.
//
// The engine is plain data with one way forward. It starts no goroutine and does no I/O, and
// pausing is not calling it. [Engine.Run] goes to the end and [Engine.RunTo] to any
// [Position], also inside a collective. To go backwards, take an [Engine.Snapshot] on the way
// and restore it later. Every route to a position gives the same state.
//
// What happens on the way is told to an [Observer]. What holds at a position is read from
// [Engine.Rank], [Engine.Requests] and [Engine.Messages]. A replay that cannot go on ends
// with a [Failure].
package replay
