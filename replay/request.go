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
	key      trace.Key
	messages [2]MessageID // by Side
	task     taskID
	runner   taskID // of a non-blocking collective
	set      setName
	// open counts the messages that it still waits for.
	open     int8
	named    bool
	finished bool
	// free marks a request that involves no waiting, so that taking it costs no turn.
	free bool
}

// setName picks one of the sets that hold a task's requests.
type setName uint8

const (
	candidateSet setName = iota // those that a waitall or waitAny may take
	reservedSet                 // those that a later wait or test names
	markerSet                   // the markers that successful tests leave
	windowSet                   // one-sided transfers, and at the end all that the rank waits for
	rankSets
	ownSet = rankSets // those of the current action, which only its task sees
)

// requestSet lets a wait for any of many requests take one in constant time.
type requestSet struct {
	running, finished flat.List[requestID]
	size              int32
}

func (s *requestSet) listOf(r *request) *flat.List[requestID] {
	if r.finished {
		return &s.finished
	}
	return &s.running
}

func (e *Engine) set(t *task, name setName) *requestSet {
	if name == ownSet {
		return &t.own
	}
	return &e.ranks[t.action.Rank].sets[name]
}

func nameOf(owner trace.Rank, key trace.Key) flat.Key {
	return flat.Key{A: int32(owner), B: int32(key.Src), C: int32(key.Dst), D: int32(key.Tag)}
}

func (e *Engine) newRequest(t *task, name setName) requestID {
	id, r := e.requests.New()
	r.posted, r.action, r.task, r.set, r.free = e.tick(), t.action, t.id, name, true
	set := e.set(t, name)
	e.members.Append(&set.running, id)
	set.size++
	return id
}

func (e *Engine) newOwnRequest(t *task) requestID {
	id := e.newRequest(t, ownSet)
	e.requests.At(id).open = 1
	e.named.Append(&t.posted, id)
	return id
}

// store makes the request that an action leaves for a later wait.
func (e *Engine) store(t *task, a *trace.Action) requestID {
	name := candidateSet
	if a.Flags&trace.Reserved != 0 {
		name = reservedSet
	}
	id := e.newRequest(t, name)
	e.requests.At(id).open = sides(a)
	e.name(id, a.Key)
	return id
}

// name makes a request the newest of a key.
func (e *Engine) name(id requestID, key trace.Key) {
	r := e.requests.At(id)
	if r.named {
		e.named.Delete(nameOf(r.action.Rank, r.key), id)
	}
	r.key, r.named = key, true
	e.named.Push(nameOf(r.action.Rank, key), id)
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

// finishPart notes that a request has one message fewer to wait for, and reports whether
// that finished it.
func (e *Engine) finishPart(id requestID) bool {
	r := e.requests.At(id)
	r.open--
	if r.open > 0 {
		return false
	}
	e.finishRequest(id)
	return true
}

func (e *Engine) finishRequest(id requestID) {
	r := e.requests.At(id)
	set := e.set(e.tasks.At(r.task), r.set)
	e.members.Remove(&set.running, id)
	r.finished = true
	e.enlist(set, id, r)
}

// enlist puts free requests first, as a wait takes them before it spends a turn.
func (e *Engine) enlist(set *requestSet, id requestID, r *request) {
	if r.finished && r.free {
		e.members.Prepend(&set.finished, id)
	} else {
		e.members.Append(set.listOf(r), id)
	}
}

func (e *Engine) delist(t *task, id requestID, r *request) {
	set := e.set(t, r.set)
	e.members.Remove(set.listOf(r), id)
	set.size--
}

func (e *Engine) moveRequest(t *task, id requestID, to setName) {
	r := e.requests.At(id)
	e.delist(t, id, r)
	r.set = to
	set := e.set(t, to)
	e.enlist(set, id, r)
	set.size++
}

// collect completes a finished request.
func (e *Engine) collect(t *task, id requestID) {
	r := e.requests.At(id)
	e.tellRequest(Completed, t, r)
	for side, messageID := range r.messages {
		if messageID == 0 {
			continue
		}
		m := e.messages.At(messageID)
		if Side(side) == Receiver && m.Protocol == Eager {
			t.owed += e.config.Settings.RecvOverhead.At(m.Bytes())
		}
		m.Ends[side].request = 0
		e.dropIfUnused(m)
	}
	e.discard(t, id)
}

func (e *Engine) discard(t *task, id requestID) {
	r := e.requests.At(id)
	e.delist(t, id, r)
	if r.set == ownSet {
		e.named.Remove(&t.posted, id)
	} else if r.named {
		e.named.Delete(nameOf(t.action.Rank, r.key), id)
	}
	e.requests.Free(id)
	e.requests.Shrink()
}

func (e *Engine) tellRequest(kind EventKind, t *task, r *request) {
	if e.observer == nil {
		return
	}
	event := t.event(kind)
	event.Request = r.action
	for side, id := range r.messages {
		// Of two messages, the later one decided when the request finished.
		if id != 0 && (event.Message == nil || e.messages.At(id).Arrived >= event.Message.Arrived) {
			event.Side, event.Message = Side(side), e.messages.At(id)
		}
	}
	e.observer(event)
}

// requestsIn lists the requests of some of a task's sets, oldest first.
func (e *Engine) requestsIn(t *task, names ...setName) []requestID {
	var ids []requestID
	for _, name := range names {
		set := e.set(t, name)
		ids = slices.AppendSeq(ids, e.members.All(set.running))
		ids = slices.AppendSeq(ids, e.members.All(set.finished))
	}
	slices.SortFunc(ids, func(a, b requestID) int {
		return cmp.Compare(e.requests.At(a).posted, e.requests.At(b).posted)
	})
	return ids
}
