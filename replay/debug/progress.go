package debug

import (
	"time"

	"rankstep/replay"
	"rankstep/replay/debug/future"
)

// Work is a kind of work that can take long.
type Work uint8

const (
	MovingCursor Work = iota
	LookingAhead
	FindingBreakpoint
	Searching
	Checking
	CountingTypes
	SummingUp
	FindingCriticalPath
	Explaining
	ReplayingBaseline
	Reloading
)

// Progress is what a session is busy with.
type Progress struct {
	Work Work
	// Actions is how far into the trace it has come, for the kinds of work up to Searching.
	Actions replay.Step
}

// SlowedByContention reports whether a kind of work would be much faster without contention.
func (s *Session) SlowedByContention(work Work) bool {
	if work == LookingAhead {
		return s.lookahead.SlowedByContention()
	}
	return work == MovingCursor && s.Engine().SlowedByContention()
}

const (
	// pollInterval is how long a method waits for the background before it yields again.
	pollInterval = 500 * time.Microsecond
	// actionsPerYield is how many actions of the history or the trace are read in about a millisecond.
	actionsPerYield = 4096
)

func (s *Session) yield(work Work, actions replay.Step) error {
	s.raiseLookaheadPanic()
	if s.Yield == nil {
		return nil
	}
	return s.Yield(Progress{work, actions})
}

func (s *Session) yieldAtCursor() error { return s.yield(MovingCursor, s.Position().Step) }

// await starts a future, and yields until it is ready.
func await[T any](s *Session, work Work, f *future.Future[T]) (value T, err error) {
	for done := f.Start(); !f.Ready() && err == nil; err = s.yield(work, 0) {
		select {
		case <-done:
		case <-time.After(pollInterval):
		}
	}
	return f.Peek(), err
}

// awaitCall calls a function in the background, and yields until it has returned.
func awaitCall[T any](s *Session, work Work, call func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	got, err := await(s, work, future.New(nil, func() (r result) {
		r.value, r.err = call()
		return r
	}))
	if err != nil {
		return got.value, err
	}
	return got.value, got.err
}
