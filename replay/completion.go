package replay

import (
	"rankstep/replay/internal/flat"
	"rankstep/trace"
)

// wait is a task's wait for one request, or for some of a set. It goes by turns: each takes
// one finished request, or blocks until there is one.
type wait struct {
	left    int32     // requests still to take
	request requestID // the one to take, or 0 for those of set
	set     setName
	// single marks what SimGrid runs as a wait for one request. Blocking there touches the host.
	single bool
	// since orders blocked tasks.
	since uint64
}

func (e *Engine) startCompletion(t *task, a *trace.Action) turn {
	switch a.Kind {
	case trace.Wait, trace.Test:
		t.request = e.takeNamed(t, a)
		if t.request == 0 {
			break
		}
		if a.Kind == trace.Wait || e.config.Succeeding[t.action] {
			return e.waitForOne(t, t.request)
		}
		return e.startTest(t)
	case trace.Waitall, trace.WaitAny:
		if a.Kind == trace.Waitall {
			for id := range e.members.All(e.set(t, markerSet).members) {
				e.discard(t, id)
			}
		}
		return e.waitForUnnamed(t, a)
	default:
		t.request = 0
		candidates, _ := e.candidates(t)
		if candidates == 0 {
			break
		}
		if !e.config.Succeeding[t.action] {
			return e.startTest(t)
		}
		if a.Kind == trace.Testall {
			return e.waitForCandidates(t, candidates)
		}
		return e.waitForCandidates(t, 1)
	}
	e.tell(Missed, t)
	return keep
}

// takeNamed finds the request of a wait or test, or returns 0 if there is none.
//
// A test that succeeds leaves a marker, since in the recorded run it may have failed and been
// followed by more tests or a wait. The marker makes one such action free. SimGrid also lets it
// swallow the wait for a newer request; here that wait goes on to the request.
func (e *Engine) takeNamed(t *task, a *trace.Action) requestID {
	queue := e.named.Get(nameOf(t.action.Rank, a.Key))
	if a.Flags&trace.Newest != 0 {
		if queue.Last == 0 || e.requests.At(queue.Last).set != markerSet {
			return queue.Last
		}
		if a.Kind == trace.Wait { // a bare test leaves the marker for the wait that must follow
			e.discard(t, queue.Last)
		}
		return 0
	}
	if queue.First == 0 {
		return 0
	}
	if a.Kind == trace.Test && e.requests.At(queue.First).set == markerSet {
		e.discard(t, queue.First)
		return 0
	}
	id := e.oldestPending(t, queue)
	for marker := range e.named.All(queue) {
		if e.requests.At(marker).set != markerSet {
			break
		}
		e.discard(t, marker)
		if id == 0 {
			break // it stands for this wait's request, and the others for later ones
		}
	}
	return id
}

// oldestPending is the first request of a queue that is reserved, or else the first that is no marker.
func (e *Engine) oldestPending(t *task, queue flat.List[requestID]) (oldest requestID) {
	for id := range e.named.All(queue) {
		switch set := e.requests.At(id).set; {
		case set == reservedSet || set != markerSet && e.set(t, reservedSet).size == 0:
			return id
		case set != markerSet && oldest == 0:
			oldest = id
		}
	}
	return oldest
}

func (e *Engine) waitForOne(t *task, id requestID) turn {
	t.wait = wait{left: 1, request: id, single: true}
	return e.continueWait(t)
}

func (e *Engine) waitForAll(t *task, set setName) turn {
	t.wait = wait{left: e.set(t, set).size, set: set}
	return e.continueWait(t)
}

// waitForNewest is what a rank does after its last action: like SimGrid, it waits for the
// newest pending request of each key.
func (e *Engine) waitForNewest(t *task) turn {
	e.undoChoice(t)
	pending := e.requestsIn(t, candidateSet, reservedSet)
	for _, id := range pending {
		if r := e.requests.At(id); !r.indexed {
			e.index(id, r)
		}
	}
	for _, id := range pending {
		if e.named.Get(nameOf(t.action.Rank, e.requests.At(id).key)).Last == id {
			e.moveRequest(t, id, windowSet)
		}
	}
	return e.waitForAll(t, windowSet)
}

func (e *Engine) continueWait(t *task) turn {
	for t.wait.left > 0 {
		id := t.wait.request
		if id == 0 {
			id = e.set(t, t.wait.set).finished.First
		}
		if id == 0 {
			return e.block(t)
		}
		r := e.requests.At(id)
		if !r.finished {
			return e.block(t)
		}
		t.wait.left--
		e.collect(t, id, r)
		if !r.free {
			return requeue
		}
	}
	return keep
}

func (e *Engine) block(t *task) turn {
	t.doing, t.wait.since = blocked, e.tick()
	if t.wait.single {
		e.model.Touch(e.config.Hosts[t.action.Rank])
	}
	e.tell(Blocked, t)
	return leave
}

// covers reports whether the wait can take a request of its task.
func (w *wait) covers(id requestID, r *request) bool {
	return w.left > 0 && (w.request == id || w.request == 0 && w.set == r.set)
}
