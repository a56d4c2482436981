package replay

import (
	"cmp"

	"rankstep/replay/internal/flat"
	"rankstep/trace"
)

// This file decides which request a wait or test completes. The trace has settled what does not depend
// on time: the key that pairs a wait with its request, and which requests are Reserved for such a wait.
// What is left is whether a test succeeds (poll.go), and which of several requests a line takes that
// names none (choice.go).

// wait is a task's wait for one request, or for some of a set. On each turn the task completes
// one finished request, or blocks until there is one.
type wait struct {
	left    int32     // requests still to complete
	request requestID // the one to complete, or 0 for those of set
	set     setName
	// single marks what SimGrid runs as a wait for one request. To block there touches the host
	// in the network model, which can change how its computations are rounded.
	single bool
	// since orders blocked tasks.
	since uint64
}

// namesRequests reports whether any action of a trace looks a request up by its name.
func namesRequests(tr *trace.Trace) bool { return tr.Has(trace.Wait) || tr.Has(trace.Test) }

// startCompletion starts a wait or a test of any kind.
func (e *Engine) startCompletion(t *task, a *trace.Action) turn {
	if len(a.Details().Requests) > 0 {
		return e.startNamed(t, a)
	}
	switch a.Kind {
	case trace.Wait:
		if id := e.findNamed(t, a); id != 0 {
			return e.waitForOne(t, id)
		}
		e.tell(Missed, t)
		return keep
	case trace.Waitall:
		for id := range e.members.All(e.set(t, markerSet).members) {
			e.discard(t, id)
		}
		return e.waitForUnnamed(t, a)
	case trace.WaitAny, trace.Waitsome:
		return e.waitForUnnamed(t, a)
	}
	return e.startTest(t, a)
}

// findNamed finds the request of a wait or test, or returns 0 if there is none.
//
// A test that succeeds leaves a marker, since in the recorded run it may have failed and been
// followed by more tests or a wait. The marker lets one such action return at once. In SimGrid it
// also ends the wait for a newer request of the same name; here that wait goes on to the request.
func (e *Engine) findNamed(t *task, a *trace.Action) requestID {
	queue := e.named.Get(requestName(t.action.Rank, a))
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
			break // one marker is this wait's, and the others are for later waits
		}
	}
	return id
}

// oldestPending is the first request of a queue that is reserved, or else the first that is no marker.
func (e *Engine) oldestPending(t *task, queue flat.List[requestID]) (oldest requestID) {
	for id := range e.named.All(queue) {
		set := e.requests.At(id).set
		switch {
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
// newest pending request of each key. Like MPI, it waits for none that has a handle.
func (e *Engine) waitForNewest(t *task) turn {
	pending := e.reportLeaks(t)
	for _, id := range pending {
		if s := e.stored.At(id); !s.indexed {
			e.index(id, s)
		}
	}
	for _, id := range pending {
		if s := e.stored.At(id); s.handle == trace.NullRequest && e.named.Get(s.name).Last == id {
			e.moveRequest(t, id, windowSet)
		}
	}
	return e.waitForAll(t, windowSet)
}

// reportLeaks reports and returns the requests that a rank has pending after its last action, oldest first.
func (e *Engine) reportLeaks(t *task) []requestID {
	e.undoChoice(t)
	pending := e.requestsIn(t, candidateSet, reservedSet)
	for _, id := range pending {
		e.tellRequest(Leaked, t, id)
	}
	return pending
}

// continueWait completes finished requests until the wait is over, blocks, or has to yield its turn.
func (e *Engine) continueWait(t *task) turn {
	for t.wait.left > 0 {
		id := t.wait.request
		if id == 0 {
			id = cmp.Or(e.dueFirst(t), e.set(t, t.wait.set).finished.First)
		}
		if id == 0 {
			return e.block(t)
		}
		r := e.requests.At(id)
		if !r.finished() {
			return e.block(t)
		}
		t.wait.left--
		immediate := r.immediate
		e.collect(t, id, r)
		if !immediate {
			return requeue
		}
	}
	return keep
}

// dueFirst is the request that a wait must complete next, or 0 if any will do. SimGrid's wait for all of a set takes
// non-blocking collectives first and in their order, which shows only in the overheads of their receives.
func (e *Engine) dueFirst(t *task) requestID {
	if len(e.config.Settings.RecvOverhead) == 0 || t.wait.request != 0 {
		return 0
	}
	if set := e.set(t, t.wait.set); t.wait.left == set.size && e.runnerOf(set.members.First) != 0 {
		return set.members.First
	}
	return 0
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
