package replay

import (
	"cmp"
	"slices"

	"rankstep/replay/internal/flat"
	"rankstep/trace"
	"rankstep/trace/unit"
)

type requestID int32

// request is a send, a receive, one of each, or a non-blocking collective, from when it is
// posted until its task sees it complete.
type request struct {
	task     taskID
	action   trace.Index  // of the task's rank
	messages [2]MessageID // by Side
	set      setName
	// open counts the messages that it still waits for, until it is allDone.
	open int8
	// immediate marks a request that involves no waiting, so that completing it costs no turn.
	immediate bool
	// stored marks one that has a name, and so an item in Engine.stored.
	stored bool
}

const allDone = -1

func (r *request) finished() bool { return r.open == allDone }

// storedRequest is what only a request needs that its action leaves for a later wait.
type storedRequest struct {
	name   flat.Key // by which a wait or test finds it
	handle trace.RequestID
	runner taskID // of a non-blocking collective
	// recvOverhead is what the receives of that have cost.
	recvOverhead unit.Seconds
	// indexed marks a request that is listed under its name in Engine.named.
	indexed bool
	// receives marks one that is, or includes, a receive.
	receives bool
	// delivered marks one that the recorded run saw complete with a message, so that a cancel fails.
	delivered bool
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
	// abandoned is no set either: nobody can wait for the request any more. It is dropped when it finishes.
	abandoned = noSet + 1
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
	r.action, r.task, r.set, r.open, r.immediate = t.action.Index, t.id, name, messages, true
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
	s := e.giveName(id, requestName(t.action.Rank, a))
	s.receives = a.PostsReceive()
	if a.HasDetails() {
		s.delivered = !e.config.IgnoreResults && len(a.Details().Statuses) > 0
		e.setHandle(t, a, id)
	}
	return id
}

// giveName makes a request the newest of those with a name.
func (e *Engine) giveName(id requestID, name flat.Key) *storedRequest {
	e.stored.Admit(id)
	r, s := e.requests.At(id), e.stored.At(id)
	if !r.stored {
		r.stored, *s = true, storedRequest{}
	} else if s.indexed {
		e.named.Delete(s.name, id)
	}
	s.name = name
	if e.indexed {
		e.index(id, s)
	}
	return s
}

func (e *Engine) index(id requestID, s *storedRequest) {
	e.named.Push(s.name, id)
	s.indexed = true
}

// runnerOf is the task that runs a non-blocking collective, or 0 for any other request.
func (e *Engine) runnerOf(id requestID) taskID {
	if !e.requests.At(id).stored {
		return 0
	}
	return e.stored.At(id).runner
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
func (e *Engine) finishPart(id requestID, r *request) {
	r.open--
	if r.open == 0 {
		e.finishRequest(id, r)
	}
}

// finishRequest hands a request to its task if that is blocked on it, and otherwise lists it for a later wait.
func (e *Engine) finishRequest(id requestID, r *request) {
	if r.set == abandoned {
		e.dispose(id, r)
		return
	}
	t := e.tasks.At(r.task)
	if t.doing == blocked && t.wait.covers(id, r) && cmp.Or(e.dueFirst(t), id) == id {
		e.release(t, id, r)
		return
	}
	r.open = allDone
	if r.set != noSet {
		set := e.set(t, r.set)
		set.running--
		e.listFinished(set, id, r)
	}
}

// release lets a blocked task go on with a request.
func (e *Engine) release(t *task, id requestID, r *request) {
	e.tellRequest(Released, t, id)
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
	if r.finished() {
		e.listFinished(set, id, r)
	} else {
		set.running++
	}
}

func (e *Engine) delist(set *requestSet, id requestID, r *request) {
	e.members.Remove(&set.members, id)
	set.size--
	if r.finished() {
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
	e.tellRequest(Completed, t, id)
	if len(e.config.Settings.RecvOverhead) > 0 {
		e.chargeReceive(t, id, r)
	}
	if r.set != noSet {
		e.forget(t, id, r)
	}
	e.dispose(id, r)
}

// chargeReceive has a task sleep for the overhead of an eager message. A non-blocking collective does so in the
// background, while SimGrid charges the rank that waits for it. So the rank pays what its idle time has not covered.
func (e *Engine) chargeReceive(t *task, id requestID, r *request) {
	owner, overhead := &e.ranks[t.action.Rank], unit.Seconds(0)
	if e.runnerOf(id) != 0 {
		idle := e.Now() - max(owner.clock, owner.charged)
		overhead = max(0, e.stored.At(id).recvOverhead-max(0, idle))
	} else if received := r.messages[Receiver]; received != 0 && e.messages.At(received).eager() {
		overhead = e.config.Settings.RecvOverhead.At(e.messages.At(received).bytes[Sender])
	} else {
		return
	}
	t.pendingSleep += overhead
	if t.background != 0 {
		e.stored.At(t.background).recvOverhead += overhead
	} else {
		owner.charged = e.Now() + t.pendingSleep
	}
}

// dispose frees a request that has finished and is in no set, and lets go of its messages.
func (e *Engine) dispose(id requestID, r *request) {
	for side := range r.messages {
		if message := r.messages[side]; message != 0 {
			m := e.messages.At(message)
			m.requests[side] = 0
			e.dropIfUnused(message, m)
		}
	}
	e.requests.Free(id)
	e.requests.Shrink()
}

// forget takes a request out of its set and of the indexes.
func (e *Engine) forget(t *task, id requestID, r *request) {
	e.delist(e.set(t, r.set), id, r)
	if !r.stored {
		return
	}
	s := e.stored.At(id)
	if s.indexed {
		e.named.Delete(s.name, id)
	}
	if s.handle != trace.NullRequest {
		e.handles.Delete(handleKey(t.action.Rank, s.handle), id)
	}
}

// discard drops a request that has no messages, such as a marker, without completing it.
func (e *Engine) discard(t *task, id requestID) {
	e.forget(t, id, e.requests.At(id))
	e.requests.Free(id)
}

func (e *Engine) tellRequest(kind EventKind, t *task, id requestID) {
	if e.observer != nil {
		e.reportRequest(kind, t, id)
	}
}

func (e *Engine) reportRequest(kind EventKind, t *task, id requestID) {
	event, r := t.event(kind), e.requests.At(id)
	event.Request = trace.Ref{Rank: t.action.Rank, Index: r.action}
	if r.stored {
		event.Handle = e.stored.At(id).handle
	}
	// Of two messages, the later one decided when the request finished.
	switch sent, received := r.messages[Sender], r.messages[Receiver]; {
	case received != 0 && (sent == 0 || e.messages.At(received).arrived >= e.messages.At(sent).arrived):
		event.Side, event.Message = Receiver, e.show(received)
	case sent != 0:
		event.Side, event.Message = Sender, e.show(sent)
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
	// The requests of one action stay together, in order.
	byAction := func(a, b requestID) int { return cmp.Compare(e.requests.At(a).action, e.requests.At(b).action) }
	if !slices.IsSortedFunc(ids, byAction) {
		slices.SortStableFunc(ids, byAction)
	}
	return ids
}
