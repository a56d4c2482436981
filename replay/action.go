package replay

import (
	"rankstep/trace"
	"rankstep/trace/unit"
)

// startAction ends a rank's action and takes the step that starts its next.
func (e *Engine) startAction(t *task) turn {
	if t.polls.end > 0 {
		return e.finishPolls(t)
	}
	r := t.action.Rank
	if t.action.Index+1 == e.trace.Len(r) {
		e.endAction(t)
		t.phase = closing
		return keep
	}
	e.position, e.moved = Position{Step: e.position.Step + 1}, true
	if e.position.Step == e.stopStep {
		e.stopWork = 0
	}
	e.endAction(t)
	t.action.Index++
	e.latest, e.ranks[r].clock = t.action, e.Now()
	e.tell(Started, t)

	s := e.current(t)
	e.decode(t, s)
	a := &s.action
	if a.Kind == trace.Compute {
		if e.config.Settings.SkipCompute {
			return keep
		}
		return e.compute(t, a.Amount)
	}
	if e.overLimit() {
		return e.fault(t, e.tooManyMessages())
	}
	if a.HasDetails() && Rejected(a) {
		t.counted = false
		return keep
	}
	if invalid := CheckArguments(e.trace, a); invalid != nil {
		t.counted = false
		return e.fault(t, &Failure{Reason: InvalidArgument, Err: invalid})
	}
	if e.config.PollSeconds(a) > 0 {
		e.setPollDeadline(t, a)
	}
	switch {
	case a.Kind.IsPointToPoint():
		return e.startPointToPoint(t, a)
	case a.Kind.IsCompletion():
		return e.startCompletion(t, a)
	case a.Kind.IsCollective():
		return e.startCollective(t, a)
	case a.Kind.IsOneSided():
		return e.startOneSided(t, a)
	case a.Kind.IsProbe():
		return e.startProbe(t, a)
	case UsesRequests(a.Kind):
		return e.manageRequests(t, a)
	case a.Kind == trace.Sleep:
		return e.sleep(t, unit.Seconds(a.Amount))
	default:
		return e.synchroniseWindow(t, a)
	}
}

func (e *Engine) endAction(t *task) {
	if t.action.Index >= 0 {
		e.tell(Ended, t)
	}
}

// close takes a rank from its last action to its end.
func (e *Engine) close(t *task) turn {
	r := t.action.Rank
	switch {
	case e.trace.Cut(r):
		t.phase = stopped
		return leave
	case t.phase == closing && !endsAbruptly(e.trace, r):
		t.phase = inFinalBarrier
		t.next, e.current(t).plan = 0, nil
		return e.waitForNewest(t)
	case t.phase == inFinalBarrier && e.config.Settings.FinalBarrier:
		return e.runSchedule(t)
	}
	t.phase = stopped
	e.ranks[r].clock = e.Now()
	e.unfinished--
	if e.unfinished == 0 {
		e.stopWork = 0
	}
	e.move()
	e.tell(Finished, t)
	return leave
}
