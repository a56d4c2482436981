// Package debug is the debugger without its terminal.
//
// A [Session] holds a cursor in the replay of one trace. [Session.Exec] runs one line of the
// table of [Commands], which also feeds the keys, completion, help and the reference page. Long
// commands go on in slices of time, by [Session.Advance], and can be interrupted. What there is
// to see comes as the plain values of package view. [Session.Script] prints the same values.
package debug

import (
	"context"
	"fmt"
	runtimedebug "runtime/debug"
	"sync/atomic"

	"rankstep/replay"
	"rankstep/replay/debug/breakpoint"
	"rankstep/replay/debug/view"
	"rankstep/replay/debug/whatif"
	"rankstep/trace"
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
	// WriteFile gives a file a new text, unless it is one of the inputs. Without it, the session cannot be saved.
	WriteFile func(inputs []string, path, text string) error
}

// Session is one sitting with a trace. One goroutine uses it.
type Session struct {
	input Input
	*run
	// baseline is how the trace replays with no what-if. It is nil until one is asked.
	baseline     *future[outcome]
	dropBaseline context.CancelFunc

	selected    trace.Ref
	breakpoints breakpoint.Set
	bookmarks   []bookmark
	jumps       []spot // to undo, the latest last
	layout      view.Layout
	hideCompute bool
	finding     int // the last one visited, from 1
	pattern     string
	repeat      string // what an empty line runs
	sourcing    int    // the depth of source commands
	sources     map[string][]string

	// wanted is where the last what-if or reload was to come back to, until the next motion. That
	// run may not have the spot, but the next one may again.
	wanted *spot

	task *task
	// live is set once work goes on in the background, for a screen.
	live    bool
	ctx     context.Context
	close   context.CancelFunc
	changed chan struct{}
	crash   atomic.Pointer[string]
}

// New opens a session at step 0. It fails only if the changes of WhatIf do not fit the trace.
func New(in Input) (*Session, error) {
	tr, config, err := in.WhatIf.Apply(in.Trace, in.Config)
	if err != nil {
		return nil, err
	}
	s := &Session{input: in, changed: make(chan struct{}, 1), sources: map[string][]string{}}
	s.ctx, s.close = context.WithCancel(context.Background())
	s.run = s.newRun(tr, config)
	return s, nil
}

// Start makes the session one for a screen: from now on it runs ahead in the background, to
// learn the total, the verdict and the history. Without it, only commands cause work.
func (s *Session) Start() {
	if !s.live {
		s.live = true
		s.explore(s.run)
	}
}

// Changed fires when work in the background has something new to show.
func (s *Session) Changed() <-chan struct{} { return s.changed }

// Close ends the running command and all work in the background.
func (s *Session) Close() {
	s.close()
	if s.task != nil {
		s.task.stop()
		s.task = nil
	}
}

func (s *Session) notify() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// spawn works in the background. A panic there is raised again on the session's goroutine,
// whose caller can restore the terminal.
func (s *Session) spawn(work func()) {
	go func() {
		defer s.notify()
		defer func() {
			if cause := recover(); cause != nil {
				s.crash.Store(new(fmt.Sprintf("%v\n\n%s", cause, runtimedebug.Stack())))
			}
		}()
		work()
	}()
}

func (s *Session) raiseCrash() {
	if cause := s.crash.Load(); cause != nil {
		panic(*cause)
	}
}

// Trace is the trace being debugged. A reload replaces it.
func (s *Session) Trace() *trace.Trace { return s.Engine().Trace() }

// Engine holds the state at the cursor. It is for reading only.
func (s *Session) Engine() *replay.Engine { return s.cursor.Engine() }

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
