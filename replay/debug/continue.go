package debug

import (
	"rankstep/replay"
	"rankstep/replay/debug/breakpoint"
	"rankstep/replay/debug/checkpoint"
	"rankstep/replay/debug/condition"
)

// Continue runs to a breakpoint, which it returns, or else to a failure, the end or the start.
func (s *Session) Continue(d Direction) (stop Stop, hit *breakpoint.Breakpoint, err error) {
	origin := s.Position()
	hit, err = s.findBreakpoint(d)
	switch {
	case err != nil:
		return NoMotion, nil, err
	case hit != nil:
		s.FollowCursor()
		return AtBreakpoint, hit, nil
	case d == Backwards:
		err = s.cursor.Seek(replay.Position{})
	default:
		err = s.seekFailureOrEnd(func(f *replay.Failure) bool { return origin.Before(f.Position) })
	}
	stop, err = s.finishMotion(err)
	return stop, nil, err
}

// seekFailureOrEnd goes to the first position that shows the replay's failure, if it has one that
// is wanted, and else to the end.
func (s *Session) seekFailureOrEnd(wanted func(*replay.Failure) bool) error {
	if err := s.cursor.Seek(replay.Last); err != nil || s.Failure() == nil || !wanted(s.Failure()) {
		return err
	}
	if err := s.cursor.Seek(s.Failure().Position); err != nil || s.Failure() != nil {
		return err
	}
	return s.cursor.Seek(replay.Last)
}

// findBreakpoint moves the cursor to the next start at which a breakpoint stops, if there is one.
func (s *Session) findBreakpoint(d Direction) (hit *breakpoint.Breakpoint, err error) {
	if !s.Breakpoints.AnyEnabled() {
		return nil, nil
	}
	tr, e, here := s.Trace(), s.Engine(), s.Position()
	step := here.Step + replay.Step(d)
	if d == Backwards {
		if _, err := s.AwaitPast(); err != nil {
			return nil, err
		}
		if here.Move > 0 {
			step = here.Step
		}
	}
	// Reading the history, as far as it goes, is many times faster than a replay.
	if h := s.History(); h != nil {
		for _, ref := range h.Walk(step, int(d)) {
			start, _ := h.Start(ref)
			if hit := s.Breakpoints.Hit(tr, condition.Start{Ref: ref, Step: step, Time: start}); hit != nil {
				return hit, s.cursor.Seek(replay.Position{Step: step})
			}
			step += replay.Step(d)
			if step%actionsPerYield != 0 {
				continue
			}
			if err := s.yield(FindingBreakpoint, step); err != nil {
				return nil, err
			}
		}
	}
	if d == Backwards {
		return nil, nil
	}
	if step-1 > here.Step {
		if err := s.cursor.Seek(replay.Position{Step: step - 1}); err != nil {
			return nil, err
		}
	}
	err = s.cursor.Scan(checkpoint.BySteps, func() bool {
		hit = s.Breakpoints.Hit(tr, condition.Start{Ref: e.Latest(), Step: e.Position().Step, Time: e.Now()})
		return hit != nil
	})
	return hit, err
}
