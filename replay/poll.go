package replay

import (
	"rankstep/trace"
	"rankstep/trace/unit"
)

// A poll costs more after each one that fails, and the cost drops again when one succeeds.
func (e *Engine) afterPoll(polls *int, found bool) {
	if found {
		*polls = 1
	} else if e.config.Settings.GrowPolls {
		*polls++
	}
}

// startTest sleeps for one poll of t.request, or of all candidates if that is 0.
func (e *Engine) startTest(t *task) turn {
	t.phase = checking
	return e.sleep(t, unit.Seconds(e.testPolls)*e.config.Settings.TestTime)
}

func (e *Engine) check(t *task) turn {
	t.phase = checked
	if t.request == 0 {
		all, running := e.candidates(t)
		t.found = running < all
		if e.script(t).action.Kind == trace.Testall {
			t.found = running == 0
		}
		return requeue
	}
	r := e.requests.At(t.request)
	t.found = r.finished
	if r.finished && r.free {
		return keep
	}
	return requeue
}

func (e *Engine) settleTest(t *task) turn {
	switch {
	case t.request != 0:
		e.settleNamedTest(t, &e.script(t).action)
	case !t.found:
	case e.script(t).action.Kind == trace.Testany:
		id := e.finishedCandidate(t)
		e.collect(t, id, e.requests.At(id))
	default:
		for id := e.finishedCandidate(t); id != 0; id = e.finishedCandidate(t) {
			e.collect(t, id, e.requests.At(id))
		}
	}
	if t.owed > 0 {
		t.phase = tested // the cost of polls drops only after the overhead of the receive
		return keep
	}
	return e.endTest(t)
}

func (e *Engine) endTest(t *task) turn {
	t.phase = starting
	e.afterPoll(&e.testPolls, t.found)
	return keep
}

// settleNamedTest stores the request again as the newest of its key, or a marker in its place.
func (e *Engine) settleNamedTest(t *task, a *trace.Action) {
	id := t.request
	if t.found {
		e.collect(t, id, e.requests.At(id))
		id = e.newRequest(t, markerSet, 0)
	}
	e.name(id, a.Key)
}
