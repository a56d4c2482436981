// Package debug is a debugger for the replay of one trace, with a typed interface. It parses and prints nothing:
// package command does that.
//
// A [Session] holds a cursor in the replay, which its motions move in both directions. It also holds a selected
// action, breakpoints, bookmarks and what-if changes. What there is to see comes as the plain values of package view.
//
// A method that can take long calls [Session.Yield] about once a millisecond, and so can be paused or interrupted.
package debug

import (
	"context"

	"rankstep/replay"
	"rankstep/replay/debug/breakpoint"
	"rankstep/replay/debug/view"
	"rankstep/replay/debug/whatif"
	"rankstep/trace"
	"rankstep/trace/program"
)

// Input is what a session debugs.
type Input struct {
	Name  string
	Trace *trace.Trace
	// Config is how the trace is replayed before the changes of WhatIf.
	Config replay.Config
	WhatIf whatif.Changes
	// Reload reads the trace again. It is nil if that cannot be done.
	Reload func() (*trace.Trace, replay.Config, error)
}

// Session debugs one trace. One goroutine uses it.
type Session struct {
	// Yield, if set, is called between slices of long work. Its error ends that work, and is returned by it.
	Yield       func(Progress) error
	Breakpoints breakpoint.Set
	// HideCompute leaves compute actions out of Lines and Search.
	HideCompute bool

	input Input
	*run
	// baseline is nil until the first what-if.
	baseline *baseline

	selected  trace.Ref
	bookmarks []Bookmark
	jumps     []savedPosition // to undo, the latest last
	// beforeRerun is where the cursor was before the last what-if or reload, until the next motion.
	// The present run may lack that position, but the next one may have it again.
	beforeRerun *savedPosition
	layout      view.Layout
	program     *program.Text

	interactive bool
	ctx         context.Context
	close       context.CancelFunc
	changed     chan struct{}
}

// New opens a session at step 0. It fails if the configuration or the changes of WhatIf do not fit the trace.
func New(in Input) (s *Session, err error) {
	s = &Session{input: in, changed: make(chan struct{}, 1), program: program.Of(in.Trace)}
	s.ctx, s.close = context.WithCancel(context.Background())
	s.run, err = s.newRun(in)
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// Start makes the session interactive: from now on it runs ahead in the background, to learn the
// total, the verdict and the history. Without it, work is done only when a method needs it.
func (s *Session) Start() {
	if !s.interactive {
		s.interactive = true
		s.startLookahead()
	}
}

// Interactive reports whether Start has been called.
func (s *Session) Interactive() bool { return s.interactive }

// Changed fires when work in the background has something new to show.
func (s *Session) Changed() <-chan struct{} { return s.changed }

// Close ends all work in the background.
func (s *Session) Close() { s.close() }

// Input is what the session debugs now, after any what-if or reload.
func (s *Session) Input() Input { return s.input }

// Trace is the trace being debugged. A reload replaces it.
func (s *Session) Trace() *trace.Trace { return s.Engine().Trace() }

// Engine holds the state at the cursor. It is for reading only.
func (s *Session) Engine() *replay.Engine { return s.cursor.Engine() }

// Position is where the cursor is.
func (s *Session) Position() replay.Position { return s.Engine().Position() }

// Failure is what has stopped the replay at the cursor, or nil.
func (s *Session) Failure() *replay.Failure { return s.Engine().Failure() }

// Selected is the action that commands work on by default. It follows each motion. If its rank
// has no action, it names none.
func (s *Session) Selected() trace.Ref { return s.selected }

// Select selects an action, or the nearest that exists.
func (s *Session) Select(ref trace.Ref) {
	r := max(0, min(ref.Rank, trace.Rank(s.Trace().Ranks()-1)))
	s.selected = trace.Ref{Rank: r, Index: max(0, min(ref.Index, s.Trace().Len(r)-1))}
}

// SelectRank selects the action that a rank is in.
func (s *Session) SelectRank(r trace.Rank) {
	s.Select(trace.Ref{Rank: r})
	s.Select(s.Engine().Rank(s.selected.Rank).Action)
}
