package replay

import (
	"slices"

	"rankstep/replay/internal/flat"
	"rankstep/trace"
)

// This file has the requests that a full trace names. Such a name is a handle: a variable of its rank
// that holds at most one pending request. A request that has a handle keeps its key as well.

func handleKey(owner trace.Rank, handle trace.RequestID) flat.Key {
	return flat.KeyOf(int32(owner), int32(handle), 0, 0)
}

// UsesRequests reports whether an action of this kind makes, completes or frees a request.
func UsesRequests(k trace.Kind) bool {
	return setsHandle(k) || k.IsCompletion() || k == trace.Cancel || k == trace.RequestFree
}

func setsHandle(k trace.Kind) bool {
	return k.PostsRequest() || k == trace.SendInit || k == trace.RecvInit
}

// heldBy is the pending request that a handle holds, or 0.
func (e *Engine) heldBy(t *task, handle trace.RequestID) requestID {
	return e.handles.Get(handleKey(t.action.Rank, handle)).First
}

// findHeld is heldBy for a call that uses the handle, which misses if nothing has ever set it.
func (e *Engine) findHeld(t *task, handle trace.RequestID) requestID {
	id := e.heldBy(t, handle)
	if id == 0 && handle != trace.NullRequest && e.observer != nil && !e.wasSet(e.inTrace(t), handle) {
		event := t.event(Missed)
		event.Handle = handle
		e.observer(event)
	}
	return id
}

// inTrace is the task's action. In a DryRun, that is not of the task's own rank.
func (e *Engine) inTrace(t *task) trace.Ref {
	return trace.Ref{Rank: e.firstRank + t.action.Rank, Index: t.action.Index}
}

// firstSettings has the first action that sets each handle of a rank, among those before next.
type firstSettings struct {
	next trace.Index
	at   map[trace.RequestID]trace.Index
}

// wasSet reports whether an action before ref sets a handle. It reads no action twice.
func (e *Engine) wasSet(ref trace.Ref, handle trace.RequestID) bool {
	if e.settings == nil {
		e.settings = make([]firstSettings, e.trace.Ranks())
	}
	s := &e.settings[ref.Rank]
	if s.at == nil {
		s.at = map[trace.RequestID]trace.Index{}
	}
	for ; ; s.next++ {
		if first, set := s.at[handle]; set || s.next >= ref.Index {
			return set && first < ref.Index
		}
		if at := (trace.Ref{Rank: ref.Rank, Index: s.next}); setsHandle(e.trace.Kind(at)) {
			a := e.trace.Action(at)
			for _, h := range a.Details().Requests {
				if _, set := s.at[h]; !set {
					s.at[h] = s.next
				}
			}
		}
	}
}

// setHandle puts a request, or 0 for an inactive one, into the action's handle. What that held is lost.
func (e *Engine) setHandle(t *task, a *trace.Action, id requestID) {
	handles := a.Details().Requests
	if len(handles) == 0 || handles[0] == trace.NullRequest {
		return
	}
	if old := e.heldBy(t, handles[0]); old != 0 {
		e.abandon(t, old, Leaked)
	}
	if id != 0 {
		e.stored.At(id).handle = handles[0]
		e.handles.Push(handleKey(t.action.Rank, handles[0]), id)
	}
}

// abandon lets a request go on with nobody to wait for it.
func (e *Engine) abandon(t *task, id requestID, why EventKind) {
	r := e.requests.At(id)
	e.tellRequest(why, t, id)
	e.forget(t, id, r)
	r.set = abandoned
	if r.finished() {
		e.dispose(id, r)
	}
}

// manageRequests runs the calls that prepare, cancel or free requests. They take no time.
func (e *Engine) manageRequests(t *task, a *trace.Action) turn {
	if setsHandle(a.Kind) {
		e.setHandle(t, a, 0)
		return keep
	}
	for _, handle := range a.Details().Requests {
		switch id := e.findHeld(t, handle); {
		case id == 0:
		case a.Kind == trace.RequestFree:
			e.abandon(t, id, Freed)
		default:
			e.cancel(t, id)
		}
	}
	return keep
}

// cancel withdraws what a request has posted and nothing has matched, unless the run saw it go through.
// A request that the run saw cancelled has posted nothing.
func (e *Engine) cancel(t *task, id requestID) {
	r := e.requests.At(id)
	if e.stored.At(id).delivered {
		return
	}
	for side, message := range r.messages {
		if message == 0 {
			continue
		}
		m := e.messages.At(message)
		if m.traits&(departed|setAside) != 0 {
			continue
		}
		e.tellMessage(Withdrawn, t, Side(side), message)
		e.unqueue(message, Side(side))
		awaited := Side(side) == Receiver || !m.eager()
		r.messages[side] = 0
		e.drop(message, m)
		if awaited {
			e.finishPart(id, r)
		}
	}
}

// startNamed starts a wait or test that names its requests. It moves those that it may complete to the
// task's own set.
func (e *Engine) startNamed(t *task, a *trace.Action) turn {
	outcome := e.config.outcome(a)
	for _, handle := range a.Details().Requests {
		if id := e.findHeld(t, handle); id != 0 && (outcome == trace.Unobserved || outcome == trace.Stuck) {
			e.moveRequest(t, id, ownSet)
		}
	}
	if outcome == trace.Done {
		for _, status := range a.Details().Statuses {
			if id := e.heldBy(t, status.Request); id != 0 {
				e.moveRequest(t, id, ownSet)
			}
		}
	}
	switch {
	case t.own.size == 0:
		return keep
	case e.config.PollsOnce(t.action, a):
		return e.sleepForTest(t)
	case a.Kind == trace.Wait && t.own.size == 1:
		return e.waitForOne(t, t.own.members.First)
	case outcome == trace.Done || takesAll(a.Kind):
		e.putCollectivesFirst(t)
		return e.waitForAll(t, ownSet)
	}
	t.phase, t.wait = takingRest, wait{left: 1, set: ownSet}
	return e.continueWait(t)
}

// putCollectivesFirst orders a task's own requests for dueFirst.
func (e *Engine) putCollectivesFirst(t *task) {
	if len(e.config.Settings.RecvOverhead) == 0 {
		return
	}
	for _, id := range slices.Collect(e.members.All(t.own.members)) {
		if e.runnerOf(id) == 0 {
			e.members.Remove(&t.own.members, id)
			e.members.Append(&t.own.members, id)
		}
	}
}

// takesAll reports whether a wait or test completes all its requests or none.
func takesAll(k trace.Kind) bool {
	return k == trace.Wait || k == trace.Waitall || k == trace.Test || k == trace.Testall
}

// takeRest ends a wait or test for any or some of its requests, which has completed one.
func (e *Engine) takeRest(t *task, a *trace.Action) turn {
	if a.Kind == trace.Waitsome || a.Kind == trace.Testsome {
		e.collectFinished(t)
	}
	t.phase = starting
	e.endNamed(t, a)
	return keep
}

// completeNamed ends a test that names its requests, and has succeeded or not.
func (e *Engine) completeNamed(t *task, a *trace.Action, found bool) {
	if id := t.own.finished.First; found && a.Kind == trace.Testany {
		e.collect(t, id, e.requests.At(id))
	} else if found {
		e.collectFinished(t)
	}
	e.endNamed(t, a)
}

func (e *Engine) collectFinished(t *task) {
	for id := range e.finished.All(t.own.finished) {
		e.collect(t, id, e.requests.At(id))
	}
}

// endNamed gives back the requests that a wait or test has not completed.
func (e *Engine) endNamed(t *task, a *trace.Action) {
	for _, status := range a.Details().Statuses {
		if e.heldBy(t, status.Request) != 0 {
			e.noteDeparture(t.action)
		}
	}
	e.moveAll(t, ownSet, candidateSet)
}
