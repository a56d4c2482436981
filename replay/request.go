package replay

import (
	"cmp"
	"slices"

	"rankstep/replay/internal/flat"
	"rankstep/trace"
)

type requestID int32

// request is a send, a receive, one of each, or a non-blocking collective, from when it is
// posted until its task sees it complete.
type request struct {
	posted   uint64 // orders requests
	action   trace.Ref
	name     flat.Key // by which a wait or test finds it
	handle   trace.RequestID
	messages [2]MessageID // by Side
	task     taskID
	runner   taskID // of a non-blocking collective
	set      setName
	// open counts the messages that it still waits for.
	open int8
	// stored marks a request that has a name, and indexed one that is listed under it in Engine.named.
	stored, indexed bool
	finished        bool
	// immediate marks a request that involves no waiting, so that completing it costs no turn.
	immediate bool
	// receives marks a stored request that is, or includes, a receive.
	receives bool
	// delivered marks one that the recorded run saw complete with a message, so that a cancel fails.
	delivered bool
	// abandoned marks one that nobody can wait for any more. It is dropped when it finishes.
	abandoned bool
}

// setName picks one of the sets that hold a task's requests.
type setName uint8

const (
	candidateSet setName = iota // those that a waitall or waitAny may take
	chosenSet                   // candidates that are taken to be in the array of such a line
	deferredSet                 // candidates that are taken not to be in it
	reservedSet                 // those that a later wait or test names
	markerSet                   // the markers that successful tests leave
	windowSet                   // one-sided transfers, and at the end all that the rank waits for
	rankSets
	ownSet = rankSets   // those of the current action, which only its task sees
	noSet  = ownSet + 1 // for a request that its task waits for at once, and alone
)

// requestSet lets a wait for any of many requests take one in constant time.
type requestSet struct {
	members, finished flat.List[requestID]
	size, running     int32
}

func (e *Engine) set(t *task, name setName) *requestSet {
	if name == ownSet {
		return &t.own
	}
	return &e.ranks[t.action.Rank].sets[name]
}

// requestName is what an action that posts a request shares with the waits and tests that name it.
// Nothing else in the engine knows what a name is made of.
func requestName(owner trace.Rank, a *trace.Action) flat.Key {
	return flat.KeyOf(int32(owner), int32(a.Key.Src), int32(a.Key.Dst), int32(a.Key.Tag))
}

// newRequest makes a request that finishes when the given number of messages have.
func (e *Engine) newRequest(t *task, name setName, messages int8) requestID {
	id, r := e.requests.New()
	r.posted, r.action, r.task, r.set, r.open, r.immediate = e.tick(), t.action, t.id, name, messages, true
	if name == noSet {
		t.wait = wait{left: 1, request: id, single: true}
	} else {
		e.enlist(e.set(t, name), id, r)
	}
	return id
}

// store makes the request that an action leaves for a later wait.
func (e *Engine) store(t *task, a *trace.Action) requestID {
	name := candidateSet
	if a.Flags&trace.Reserved != 0 {
		name = reservedSet
	}
	id := e.newRequest(t, name, sides(a))
	e.requests.At(id).receives = a.PostsReceive()
	e.giveName(id, requestName(t.action.Rank, a))
	if a.HasDetails() {
		e.requests.At(id).delivered = !e.config.IgnoreResults && len(a.Details().Statuses) > 0
		e.setHandle(t, a, id)
	}
	return id
}

// giveName makes a request the newest of those with a name.
func (e *Engine) giveName(id requestID, name flat.Key) {
	r := e.requests.At(id)
	if r.indexed {
		e.unindex(id, r)
	}
	r.name, r.stored = name, true
	if e.indexed {
		e.index(id, r)
	}
}

func (e *Engine) index(id requestID, r *request) {
	e.named.Push(r.name, id)
	r.indexed = true
}

func (e *Engine) unindex(id requestID, r *request) {
	e.named.Delete(r.name, id)
}

// sides is the number of messages of a point-to-point or one-sided action.
func sides(a *trace.Action) (n int8) {
	if a.Send.Peer != trace.NullPeer {
		n++
	}
	if a.Recv.Peer != trace.NullPeer {
		n++
	}
	return n
}

// finishPart notes that a request has one message fewer to wait for.
func (e *Engine) finishPart(id requestID) {
	r := e.requests.At(id)
	r.open--
	if r.open == 0 {
		e.finishRequest(id, r)
	}
}

// finishRequest hands a request to its task if that is blocked on it, and otherwise lists it for a later wait.
func (e *Engine) finishRequest(id requestID, r *request) {
	if r.abandoned {
		e.dispose(id, r)
		return
	}
	t := e.tasks.At(r.task)
	if t.doing == blocked && t.wait.covers(id, r) {
		e.release(t, id, r)
		return
	}
	r.finished = true
	if r.set != noSet {
		set := e.set(t, r.set)
		set.running--
		e.listFinished(set, id, r)
	}
}

// release lets a blocked task go on with a request.
func (e *Engine) release(t *task, id requestID, r *request) {
	e.tellRequest(Released, t, r)
	t.wait.left--
	e.collect(t, id, r)
	e.makeReady(t)
}

// listFinished puts immediate requests first, as a wait completes them before it yields its turn.
func (e *Engine) listFinished(set *requestSet, id requestID, r *request) {
	if r.immediate {
		e.finished.Prepend(&set.finished, id)
	} else {
		e.finished.Append(&set.finished, id)
	}
}

func (e *Engine) enlist(set *requestSet, id requestID, r *request) {
	e.members.Append(&set.members, id)
	set.size++
	if r.finished {
		e.listFinished(set, id, r)
	} else {
		set.running++
	}
}

func (e *Engine) delist(set *requestSet, id requestID, r *request) {
	e.members.Remove(&set.members, id)
	set.size--
	if r.finished {
		e.finished.Remove(&set.finished, id)
	} else {
		set.running--
	}
}

func (e *Engine) moveRequest(t *task, id requestID, to setName) {
	r := e.requests.At(id)
	e.delist(e.set(t, r.set), id, r)
	r.set = to
	e.enlist(e.set(t, to), id, r)
}

// collect completes a request that has finished.
func (e *Engine) collect(t *task, id requestID, r *request) {
	e.tellRequest(Completed, t, r)
	if overhead := e.config.Settings.RecvOverhead; len(overhead) > 0 && r.messages[Receiver] != 0 {
		if m := e.messages.At(r.messages[Receiver]); m.Protocol == Eager {
			t.pendingSleep += overhead.At(m.Bytes())
		}
	}
	if r.set != noSet {
		e.forget(t, id, r)
	}
	e.dispose(id, r)
}

// dispose frees a request that has finished and is in no set, and lets go of its messages.
func (e *Engine) dispose(id requestID, r *request) {
	if sent := r.messages[Sender]; sent != 0 {
		m := e.messages.At(sent)
		m.Send().request = 0
		e.dropIfUnused(m)
	}
	if received := r.messages[Receiver]; received != 0 {
		m := e.messages.At(received)
		m.Receive().request = 0
		e.dropIfUnused(m)
	}
	e.requests.Free(id)
	e.requests.Shrink()
}

// forget takes a request out of its set and of the indexes.
func (e *Engine) forget(t *task, id requestID, r *request) {
	e.delist(e.set(t, r.set), id, r)
	if r.indexed {
		e.unindex(id, r)
	}
	if r.handle != trace.NullRequest {
		e.handles.Delete(handleKey(t.action.Rank, r.handle), id)
	}
}

// discard drops a request that has no messages, such as a marker, without completing it.
func (e *Engine) discard(t *task, id requestID) {
	e.forget(t, id, e.requests.At(id))
	e.requests.Free(id)
}

func (e *Engine) tellRequest(kind EventKind, t *task, r *request) {
	if e.observer != nil {
		e.reportRequest(kind, t, r)
	}
}

func (e *Engine) reportRequest(kind EventKind, t *task, r *request) {
	event := t.event(kind)
	event.Request, event.Handle = r.action, r.handle
	for side, id := range r.messages {
		// Of two messages, the later one decided when the request finished.
		if id != 0 && (event.Message == nil || e.messages.At(id).Arrived >= event.Message.Arrived) {
			event.Side, event.Message = Side(side), e.messages.At(id)
		}
	}
	e.observer(event)
}

// waitsAtOnce reports whether a task has a request that is in no set.
func (e *Engine) waitsAtOnce(t *task) bool {
	return t.wait.left > 0 && t.wait.request != 0 && e.requests.At(t.wait.request).set == noSet
}

// requestsIn lists the requests of some of a task's sets, oldest first.
func (e *Engine) requestsIn(t *task, names ...setName) []requestID {
	size := 1
	for _, name := range names {
		if name != noSet {
			size += int(e.set(t, name).size)
		}
	}
	ids := make([]requestID, 0, size)
	for _, name := range names {
		if name != noSet {
			ids = slices.AppendSeq(ids, e.members.All(e.set(t, name).members))
		} else if e.waitsAtOnce(t) {
			ids = append(ids, t.wait.request)
		}
	}
	slices.SortFunc(ids, func(a, b requestID) int {
		return cmp.Compare(e.requests.At(a).posted, e.requests.At(b).posted)
	})
	return ids
}
