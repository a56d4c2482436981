package replay

import (
	"iter"
	"slices"
	"sort"

	"rankstep/datatype"
	"rankstep/replay/network"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Activity is what a rank is doing.
type Activity uint8

const (
	// Ready: it goes on at this same instant, when its turn comes.
	Ready Activity = iota
	Computes
	// Sleeps: in a sleep action, or for the cost of a test or of an overhead.
	Sleeps
	// Waits: for a request that has not finished.
	Waits
	// Unreadable: it has come to a line that could not be read.
	Unreadable
	Done
)

// RankState is where a rank stands.
type RankState struct {
	// Action is the last that it has started. The index is -1 before the first.
	Action trace.Ref
	// Clock is when it started that action, or when it ended.
	Clock    unit.Seconds
	Activity Activity
	// Closing is set once its last action has ended. It may still wait for pending requests.
	Closing bool
	// InCollective is set while it runs the messages of its current action, and Round
	// is then the round of the algorithm that it has come to.
	InCollective bool
	Round        int32
	// Pending is the number of its requests, not counting those of background collectives.
	Pending int
}

// Rank tells where a rank stands, in constant time.
func (e *Engine) Rank(r trace.Rank) RankState {
	t := e.tasks.At(taskOf(r))
	s := RankState{Action: t.action, Clock: e.ranks[r].clock, Closing: t.phase >= closing,
		InCollective: t.phase == scheduled}
	for _, name := range pendingSets {
		s.Pending += int(e.set(t, name).size)
	}
	if e.waitsAtOnce(t) {
		s.Pending++
	}
	if s.InCollective && t.next > 0 {
		s.Round = t.round
	}
	switch {
	case t.phase == stopped && e.trace.Cut(r):
		s.Activity = Unreadable
	case t.phase == stopped:
		s.Activity = Done
	case t.doing == computing:
		s.Activity = Computes
	case t.doing == sleeping:
		s.Activity = Sleeps
	case t.doing == blocked || e.aboutToBlock(t):
		s.Activity = Waits
	}
	return s
}

// intent is the wait that a task is in, or will begin with its next turn. An exchange,
// for example, posts in one turn and waits in the next, which a reader need not know.
func (e *Engine) intent(t *task) wait {
	if t.wait.left > 0 {
		return t.wait
	}
	if t.phase == awaiting || t.phase == scheduled {
		return wait{left: t.own.size, set: ownSet}
	}
	return wait{}
}

func (e *Engine) aboutToBlock(t *task) bool {
	w := e.intent(t)
	if w.left > 0 && w.request != 0 {
		return !e.requests.At(w.request).finished()
	}
	set := e.set(t, w.set)
	return w.left > 0 && set.running > 0 && (w.left == set.size || set.finished.First == 0)
}

var pendingSets = []setName{candidateSet, chosenSet, deferredSet, reservedSet, windowSet, ownSet}

// Request is a posted send, receive or non-blocking collective that its rank has not yet
// seen complete.
type Request struct {
	// Action posted it.
	Action trace.Ref
	// Messages has, by Side, the message that it sends and the one that it receives. Both are
	// nil for a non-blocking collective and for a null peer.
	Messages [2]*Message
	// Stored marks a request that outlives its action, until a wait or test takes it.
	Stored bool
	// Finished is set if waiting for it would not block.
	Finished bool
	// Awaited is set if the rank's current action waits for it, or for any of a set that holds it.
	Awaited bool
}

// RequestList is a rank's requests, oldest first. Those that its non-blocking collectives have posted in the
// background come last. It describes only those that are asked for, and is good until the engine moves.
type RequestList struct {
	engine *Engine
	rank   trace.Rank
	ids    []requestID
	own    int // how many are not of the background
	wait   wait
}

// Requests lists a rank's requests.
func (e *Engine) Requests(r trace.Rank) *RequestList {
	t := e.tasks.At(taskOf(r))
	l := &RequestList{engine: e, rank: r, ids: e.requestsIn(t, append(pendingSets, noSet)...), wait: e.intent(t)}
	l.own = len(l.ids)
	if e.tasks.Len() == len(e.ranks) {
		return l // nothing runs in the background
	}
	for _, id := range l.ids {
		if runner := e.runnerOf(id); runner != 0 && !e.requests.At(id).finished() {
			l.ids = append(l.ids, e.requestsIn(e.tasks.At(runner), ownSet, noSet)...)
		}
	}
	return l
}

// Len is the number of requests.
func (l *RequestList) Len() int { return len(l.ids) }

// At describes a request.
func (l *RequestList) At(i int) Request {
	id := l.ids[i]
	request := l.engine.requests.At(id)
	return Request{
		Action: trace.Ref{Rank: l.rank, Index: request.action},
		Stored: request.stored, Finished: request.finished(),
		Messages: [2]*Message{l.engine.Message(request.messages[Sender]), l.engine.Message(request.messages[Receiver])},
		Awaited:  i < l.own && l.wait.covers(id, request),
	}
}

// Side is the side at which a request has its message, or the one that is less far along if it has two.
// It is Sender for a request with none.
func (l *RequestList) Side(i int) Side {
	ids := l.engine.requests.At(l.ids[i]).messages
	progress := func(id MessageID) traits { return l.engine.messages.At(id).traits & (departed | delivered) }
	if ids[Receiver] != 0 && (ids[Sender] == 0 || progress(ids[Receiver]) <= progress(ids[Sender])) {
		return Receiver
	}
	return Sender
}

// UnmatchedSource is the source that a request names, if it is one of the trace's own receives and has no send yet.
func (l *RequestList) UnmatchedSource(i int) (trace.Rank, bool) {
	id := l.engine.requests.At(l.ids[i]).messages[Receiver]
	if id == 0 {
		return 0, false
	}
	m := l.engine.messages.At(id)
	return m.peer(Receiver), !m.has(Sender) && !m.is(inCollective)
}

// All yields the requests in order.
func (l *RequestList) All() iter.Seq[Request] {
	return func(yield func(Request) bool) {
		for i := 0; i < l.Len() && yield(l.At(i)); i++ {
		}
	}
}

// PostedBy lists the requests of one action.
func (l *RequestList) PostedBy(action trace.Ref) (requests []Request) {
	index := func(i int) trace.Index { return l.engine.requests.At(l.ids[i]).action }
	first := sort.Search(l.own, func(i int) bool { return index(i) >= action.Index })
	for i := first; i < l.own && index(i) == action.Index; i++ {
		requests = append(requests, l.At(i))
	}
	for i := l.own; i < l.Len(); i++ {
		if index(i) == action.Index {
			requests = append(requests, l.At(i))
		}
	}
	return requests
}

// Lacks lists the ranks whose sends or receives a rank's current wait has not met, or that hold the lock
// for which it waits, in rising order. It may start with trace.AnySource.
func (e *Engine) Lacks(r trace.Rank) []trace.Rank {
	t := e.tasks.At(taskOf(r))
	peers := e.lockHolders(t)
	e.visitAwaited(t, func(peer trace.Rank) bool {
		if len(peers) == 0 || peers[len(peers)-1] != peer {
			peers = append(peers, peer)
		}
		return true
	})
	slices.Sort(peers)
	return slices.Compact(peers)
}

// LacksAny reports whether Lacks would list a rank. It looks no further than the first.
func (e *Engine) LacksAny(r trace.Rank) bool {
	t := e.tasks.At(taskOf(r))
	return !e.visitAwaited(t, func(trace.Rank) bool { return false }) || len(e.lockHolders(t)) > 0
}

// visitAwaited visits the peer of each unmatched end that a task waits for. It reports whether every visit
// returned true, and stops at the first that does not.
func (e *Engine) visitAwaited(t *task, visit func(trace.Rank) bool) bool {
	switch w := e.intent(t); {
	case w.left == 0:
		return true
	case w.request != 0:
		return e.visitUnmatched(w.request, visit)
	default:
		return e.visitSet(e.set(t, w.set), visit)
	}
}

func (e *Engine) visitSet(set *requestSet, visit func(trace.Rank) bool) bool {
	for id := range e.members.All(set.members) {
		if !e.visitUnmatched(id, visit) {
			return false
		}
	}
	return true
}

func (e *Engine) visitUnmatched(id requestID, visit func(trace.Rank) bool) bool {
	request := e.requests.At(id)
	if request.finished() {
		return true
	}
	if id := e.runnerOf(id); id != 0 {
		runner := e.tasks.At(id)
		return e.visitSet(&runner.own, visit) &&
			(!e.waitsAtOnce(runner) || e.visitUnmatched(runner.wait.request, visit))
	}
	for _, side := range [...]Side{Sender, Receiver} {
		if request.messages[side] == 0 {
			continue
		}
		m := e.messages.At(request.messages[side])
		if !m.is(matched) && (side == Receiver || !m.eager()) && !visit(m.peer(side)) {
			return false
		}
	}
	return true
}

// Unexpected yields, oldest first, the messages of the trace's own sends to a rank that no
// receive has taken yet.
func (e *Engine) Unexpected(r trace.Rank) iter.Seq[*Message] {
	return func(yield func(*Message) bool) {
		for id := range e.inboxes.All(e.ranks[r].inbox) {
			if !yield(e.Message(id)) {
				return
			}
		}
	}
}

// UnexpectedSend is the little that can be told of an unexpected message without copying it.
type UnexpectedSend struct {
	ID     MessageID
	Action trace.Ref
	// Pending is set until its rank has seen it complete.
	Pending bool
}

// AppendUnexpected appends an entry for each message that Unexpected yields.
func (e *Engine) AppendUnexpected(sends []UnexpectedSend, r trace.Rank) []UnexpectedSend {
	for id := range e.inboxes.All(e.ranks[r].inbox) {
		m := e.messages.At(id)
		sends = append(sends, UnexpectedSend{id, m.action(Sender), m.requests[Sender] != 0})
	}
	return sends
}

// Messages yields all pending messages, in no useful order. That includes buffered ones whose
// send has completed.
func (e *Engine) Messages() iter.Seq[*Message] {
	return func(yield func(*Message) bool) {
		for id := range e.messages.Last() {
			if e.messages.At(id+1).traits != 0 && !yield(e.Message(id+1)) {
				return
			}
		}
	}
}

// Progress is how far a message in flight has come, and which link limits it.
func (e *Engine) Progress(m *Message) network.Progress {
	if m.State != InFlight {
		return network.Progress{Limit: network.NoLink}
	}
	send, hosts := m.Send(), e.config.Hosts
	return e.model.Progress(network.Token(m.ID), hosts[send.Action.Rank], hosts[send.Peer], send.Bytes, m.Departed)
}

// Cost tells what a message between two ranks costs with its route to itself.
func (e *Engine) Cost(src, dst trace.Rank, payload datatype.Bytes) (network.Cost, error) {
	return e.model.Cost(e.config.Hosts[src], e.config.Hosts[dst], payload)
}
