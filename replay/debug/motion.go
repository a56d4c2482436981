package debug

import (
	"math"
	"slices"

	"rankstep/replay"
	"rankstep/replay/debug/checkpoint"
	"rankstep/replay/debug/view"
	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Direction is the way that a motion or a search goes.
type Direction int

const (
	Forwards  Direction = 1
	Backwards Direction = -1
)

// Stop is why a motion ended.
type Stop uint8

const (
	NoMotion Stop = iota // the cursor was not asked to move
	Arrived              // where it was asked to go
	AtBreakpoint
	AtFailure
	AtEnd
	AtStart
	Interrupted
)

// FollowCursor selects the action that the last step or move belongs to. Every motion ends with
// it, but for one that Yield has interrupted.
func (s *Session) FollowCursor() {
	s.beforeRerun = nil
	if actor := s.Views().Actor(); actor.Index >= 0 {
		s.Select(actor)
	} else {
		s.SelectRank(s.selected.Rank)
	}
}

// finishMotion takes the error of moving the cursor, and tells where that has stopped.
func (s *Session) finishMotion(err error) (Stop, error) {
	if err != nil {
		return NoMotion, err
	}
	s.FollowCursor()
	switch e := s.Engine(); {
	case e.Failure() != nil:
		return AtFailure, nil
	case e.Done():
		return AtEnd, nil
	case e.Position() == replay.Position{}:
		return AtStart, nil
	}
	return Arrived, nil
}

// Seek goes to a position. If there is none such, it goes to the first after it, or to the end.
func (s *Session) Seek(p replay.Position) (Stop, error) { return s.finishMotion(s.cursor.Seek(p)) }

// Step goes by n starts of actions.
func (s *Session) Step(d Direction, n int64) (Stop, error) {
	if n == 0 {
		return s.finishMotion(nil)
	}
	here := s.Position()
	if d == Backwards && here.Move > 0 {
		n-- // the start of this step is the first stop
	}
	return s.Seek(replay.Position{Step: max(0, here.Step+replay.Step(n)*replay.Step(d))})
}

// NextAction is a rank's first fitting action to start after the cursor, or its last to start before it.
func (s *Session) NextAction(d Direction, r trace.Rank, fits func(trace.Kind) bool) (trace.Ref, bool) {
	e := s.Engine()
	ref := e.Rank(r).Action
	if d == Forwards || ref == e.Latest() && e.Position().Move == 0 && !e.Done() {
		ref.Index += trace.Index(d)
	}
	for ; view.Exists(s.Trace(), ref); ref.Index += trace.Index(d) {
		if fits(s.Trace().Kind(ref)) {
			return ref, true
		}
	}
	return ref, false
}

// SeekAction goes to the start of an action and selects it. If it never starts, the cursor goes to the end.
func (s *Session) SeekAction(ref trace.Ref) (Stop, error) {
	stop, err := s.finishMotion(s.moveToAction(ref))
	s.Select(ref)
	return stop, err
}

func (s *Session) moveToAction(ref trace.Ref) error {
	e := s.Engine()
	if s.lookahead == nil && e.Rank(ref.Rank).Action.Index < ref.Index {
		return s.cursor.Scan(checkpoint.BySteps, func() bool { return e.Latest() == ref })
	}
	h, err := s.awaitHistory(func(h *history.History) bool { return h.Started(ref.Rank) > ref.Index })
	if err != nil {
		return err
	}
	if step, started := h.Step(ref); started {
		return s.cursor.Seek(replay.Position{Step: step})
	}
	return s.cursor.Seek(replay.Last)
}

// SeekTime goes to the last position at or before a time.
func (s *Session) SeekTime(t unit.Seconds) (Stop, error) {
	// Clocks are shown in whole microseconds, so such a time stands for all that round to it.
	if microseconds := float64(t) * 1e6; math.Abs(microseconds-math.Round(microseconds)) < 1e-6 && t > 0 {
		t += 0.5e-6
	}
	h, err := s.awaitHistory(func(h *history.History) bool { return h.Now() > t })
	if err != nil {
		return NoMotion, err
	}
	last := replay.Position{Step: h.StepAt(t)}
	if err := s.cursor.Seek(last); err != nil {
		return NoMotion, err
	}
	err = s.cursor.Scan(checkpoint.ByMoves, func() bool {
		if s.Engine().Now() <= t {
			last = s.Position()
		}
		return s.Engine().Now() > t
	})
	if err != nil {
		return NoMotion, err
	}
	return s.Seek(last)
}

// Move goes by n moves. A move is the least that the engine can do.
func (s *Session) Move(d Direction, n int64) (Stop, error) {
	return s.moveBy(d, n, func() bool { return true })
}

// MoveByMessages goes to the nth position at which a message is sent or arrives, or an action starts.
func (s *Session) MoveByMessages(d Direction, n int64) (Stop, error) {
	return s.moveBy(d, n, func() bool {
		return s.Position().Move == 0 || slices.ContainsFunc(s.cursor.Events(), func(e replay.Event) bool {
			return e.Kind == replay.Arrived || e.Kind == replay.Posted && e.Side == replay.Sender
		})
	})
}

// moveBy goes to the nth position that counts. Every start of a step must count.
func (s *Session) moveBy(d Direction, n int64, counts func() bool) (Stop, error) {
	if d == Backwards {
		return s.finishMotion(s.moveBack(n, counts))
	}
	var err error
	for n > 0 && err == nil && !s.Engine().Done() {
		s.cursor.Move()
		if counts() {
			n--
		}
		err = s.yieldAtCursor()
	}
	return s.finishMotion(err)
}

// widestSegment bounds, in steps or moves, what moveBack replays at once and so the positions that it holds.
const widestSegment = 1 << 16

// moveBack replays ever longer segments before the cursor, since only a replay tells what positions they have.
func (s *Session) moveBack(n int64, counts func() bool) error {
	end := s.Position()
	for width := min(n, widestSegment); n > 0 && end != (replay.Position{}); width = min(2*width, widestSegment) {
		from := replay.Position{Step: end.Step, Move: max(end.Move-width, 0)}
		if end.Move == 0 {
			from.Step = max(end.Step-replay.Step(width), 0)
		}
		counted, err := s.countBetween(from, end, counts)
		if err != nil {
			return err
		}
		n -= int64(len(counted))
		if n <= 0 {
			return s.cursor.Seek(counted[-n])
		}
		end = from
	}
	return s.cursor.Seek(end)
}

// countBetween lists the positions that count, from one up to but not including another.
func (s *Session) countBetween(from, end replay.Position, counts func() bool) (counted []replay.Position, err error) {
	for err = s.cursor.Seek(from); err == nil && s.Position().Before(end); err = s.yieldAtCursor() {
		here := s.Position()
		if counts() {
			counted = append(counted, here)
		}
		if here.Step == end.Step && here.Move+1 == end.Move {
			break // this is often the caller's target, and moving on would cost a restore
		}
		s.cursor.Move()
	}
	return counted, err
}
