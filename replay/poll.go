package replay

import (
	"rankstep/trace"
	"rankstep/trace/unit"
)

// afterPoll updates the factor on the cost of a poll. It grows after each failure, and a success resets it.
func (e *Engine) afterPoll(polls *int, found bool) {
	if found {
		*polls = 1
	} else if e.config.Settings.GrowPolls {
		*polls++
	}
}

// findTested sets t.request to the request that a test names, or to 0 if the test is of all candidates.
// It reports whether there is anything to test.
func (e *Engine) findTested(t *task, a *trace.Action) bool {
	t.request = 0
	var found bool
	if a.Kind == trace.Test {
		t.request = e.findNamed(t, a)
		found = t.request != 0
	} else {
		all, _ := e.candidates(t)
		found = all > 0
	}
	if !found {
		e.tell(Missed, t)
	}
	return found
}

// startTest sleeps for the cost of one poll. A test that is known to succeed is a wait.
func (e *Engine) startTest(t *task, a *trace.Action) turn {
	switch {
	case e.config.outcome(a) == trace.NotDone || !e.findTested(t, a):
		return keep
	case e.config.PollsOnce(t.action, a):
		return e.sleepForTest(t)
	case a.Kind == trace.Test:
		return e.waitForOne(t, t.request)
	case a.Kind == trace.Testall:
		all, _ := e.candidates(t)
		return e.waitForCandidates(t, all)
	}
	return e.waitForCandidates(t, 1)
}

func (e *Engine) sleepForTest(t *task) turn {
	t.phase = checking
	return e.sleep(t, unit.Seconds(e.testPolls)*e.config.Settings.TestTime)
}

// check sets t.found to whether the test succeeds.
func (e *Engine) check(t *task) turn {
	t.phase = checked
	if named := t.own.size > 0; named || t.request == 0 {
		all, running := t.own.size, t.own.running
		if !named {
			all, running = e.candidates(t)
		}
		t.found = running < all
		if takesAll(e.current(t).action.Kind) {
			t.found = running == 0
		}
		return requeue
	}
	r := e.requests.At(t.request)
	t.found = r.finished()
	if r.finished() && r.immediate {
		return keep
	}
	return requeue
}

// settleTest acts on the result of check. As in SimGrid, a named request that has not finished becomes
// the newest of its name, and one that has finished leaves a marker in that place.
func (e *Engine) settleTest(t *task) turn {
	a, id := &e.current(t).action, t.request
	named := t.own.size > 0
	if named {
		e.completeNamed(t, a, t.found)
	} else if t.found {
		e.completeTested(t, a.Kind)
	}
	if a.Kind == trace.Test && !named {
		if t.found {
			id = e.newRequest(t, markerSet, 0)
		}
		e.giveName(id, requestName(t.action.Rank, a))
	}
	if t.pendingSleep > 0 {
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

// completeTested completes the requests of a test that has succeeded.
func (e *Engine) completeTested(t *task, kind trace.Kind) {
	if kind == trace.Test {
		e.collect(t, t.request, e.requests.At(t.request))
		return
	}
	for id := e.finishedCandidate(t); id != 0; id = e.finishedCandidate(t) {
		e.collect(t, id, e.requests.At(id))
		if kind == trace.Testany {
			return
		}
	}
}
