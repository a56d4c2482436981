package debug

import (
	"fmt"

	"rankstep/replay"
	"rankstep/replay/debug/breakpoint"
	"rankstep/replay/debug/checkpoint"
	"rankstep/replay/debug/condition"
)

// proceed runs to a breakpoint, or else to a failure or an end.
func (s *Session) proceed(d direction, _ string) (Result, error) {
	origin := s.position()
	hit, err := s.findBreakpoint(d)
	switch {
	case err != nil:
		return Result{}, err
	case hit != nil:
		s.followCursor()
		return Result{Stop: AtBreakpoint, Text: fmt.Sprintf("Breakpoint %d, hit %d: %s", hit.ID, hit.Hits, hit.Spec(s.stage.Places))}, nil
	case d == backwards:
		return s.seek(replay.Position{})
	}
	if err = s.cursor.Seek(replay.Last); err == nil && s.Failure() != nil && origin.Before(s.Failure().Position) {
		err = s.seekFailure()
	}
	return s.land(err)
}

// seekFailure goes from the end of a replay that failed to the first position that shows the failure.
func (s *Session) seekFailure() error {
	if err := s.cursor.Seek(s.Failure().Position); err != nil || s.Failure() != nil {
		return err
	}
	return s.cursor.Seek(replay.Last)
}

// stepsPerBreath is how many steps of the history are read in about a millisecond.
const stepsPerBreath = 4096

// findBreakpoint moves the cursor to the next start at which a breakpoint stops, if there is one.
func (s *Session) findBreakpoint(d direction) (hit *breakpoint.Breakpoint, err error) {
	if !s.breakpoints.Armed() {
		return nil, nil
	}
	tr, e, here := s.Trace(), s.Engine(), s.position()
	step := here.Step + replay.Step(d)
	h := s.History()
	if d == backwards {
		if h, err = s.past(); err != nil {
			return nil, err
		}
		if here.Move > 0 {
			step = here.Step
		}
	}
	// What the history holds is read from it, which is many times faster than a replay.
	undo := s.doing(func() string { return "looking for a breakpoint: " + s.progress(step) })
	if h != nil {
		for _, ref := range h.Walk(step, int(d)) {
			start, _ := h.Start(ref)
			if hit = s.breakpoints.Meet(tr, condition.Start{Ref: ref, Step: step, Time: start}); hit != nil {
				break
			}
			if step += replay.Step(d); step%stepsPerBreath == 0 {
				if err = s.breathe(); err != nil {
					break
				}
			}
		}
	}
	switch undo(); {
	case hit != nil:
		return hit, s.cursor.Seek(replay.Position{Step: step})
	case err != nil || d == backwards:
		return nil, err
	case step-1 > here.Step:
		if err = s.cursor.Seek(replay.Position{Step: step - 1}); err != nil {
			return nil, err
		}
	}
	_, err = s.cursor.Scan(replay.Last, checkpoint.BySteps, func() bool {
		hit = s.breakpoints.Meet(tr, condition.Start{Ref: e.Latest(), Step: e.Position().Step, Time: e.Now()})
		return hit != nil
	})
	return hit, err
}
