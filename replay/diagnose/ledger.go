package diagnose

import (
	"rankstep/replay/internal/flat"
	"rankstep/trace"
)

// ledger follows one rank's requests from line to line. Where the trace does not tell whether
// a test succeeded, it takes whichever outcome leaves no fault.
type ledger struct {
	entries flat.Pool[entryID, entry]
	// named queues the entries by key and state, and lists holds them by state alone.
	named flat.Queues[entryID]
	links flat.Links[entryID]
	lists [states]flat.List[entryID]
}

type entryID int32

type entry struct {
	post  trace.Index
	key   trace.Key
	state state
	// testedAt is its first test. overtaken is the first wait after that to take a newer
	// request with its key, or 0.
	testedAt, overtaken trace.Index
}

type state uint8

const (
	tested   state = 1 << iota // a test may have completed it
	reserved                   // a later line names it
	states
)

func queueOf(key trace.Key, s state) flat.Key {
	return flat.KeyOf(int32(key.Src), int32(key.Dst), int32(key.Tag), int32(s))
}

func (l *ledger) link(id entryID) {
	e := l.entries.At(id)
	l.named.Push(queueOf(e.key, e.state), id)
	l.links.Append(&l.lists[e.state], id)
}

func (l *ledger) unlink(id entryID) {
	e := l.entries.At(id)
	l.named.Delete(queueOf(e.key, e.state), id)
	l.links.Remove(&l.lists[e.state], id)
}

func (l *ledger) complete(id entryID) {
	l.unlink(id)
	l.entries.Free(id)
}

func (l *ledger) test(id entryID, at trace.Index) {
	if e := l.entries.At(id); e.state&tested == 0 {
		l.unlink(id)
		e.state, e.testedAt = e.state|tested, at
		l.link(id)
	}
}

// note takes in an action. It returns false for a wait or test that names no pending request.
func (l *ledger) note(index trace.Index, a *trace.Action) bool {
	switch {
	case a.Kind.PostsRequest():
		id, e := l.entries.New()
		if e.post, e.key = index, a.Key; a.Flags&trace.Reserved != 0 {
			e.state = reserved
		}
		l.link(id)
	case a.Kind == trace.Wait || a.Kind == trace.Test:
		return l.noteNamed(index, a)
	case a.Kind == trace.Waitall || a.Kind == trace.WaitAny:
		left := a.Completes()
		for _, s := range [...]state{0, tested} {
			for ; left != 0 && l.lists[s].First != 0; left-- {
				l.complete(l.lists[s].First)
			}
		}
	case a.Kind.IsCompletion():
		for l.lists[0].First != 0 {
			if l.test(l.lists[0].First, index); a.Kind == trace.Testany {
				break
			}
		}
	}
	return true
}

func (l *ledger) noteNamed(index trace.Index, a *trace.Action) bool {
	id := l.find(a, 0)
	if id == 0 {
		id = l.find(a, tested)
	} else if a.Kind == trace.Wait && l.lists[tested].First != 0 {
		if older := l.find(a, tested); older != 0 {
			if e := l.entries.At(older); e.overtaken == 0 && e.testedAt < l.entries.At(id).post {
				e.overtaken = index
			}
		}
	}
	switch {
	case id == 0:
		return a.Flags&trace.Untraced != 0
	case a.Kind == trace.Wait:
		l.complete(id)
	default:
		l.test(id, index)
	}
	return true
}

// find prefers a reserved request, as the engine does.
func (l *ledger) find(a *trace.Action, s state) entryID {
	var queue flat.List[entryID]
	if l.lists[s|reserved].First != 0 {
		queue = l.named.Get(queueOf(a.Key, s|reserved))
	}
	if queue.First == 0 {
		queue = l.named.Get(queueOf(a.Key, s))
	}
	if a.Flags&trace.Newest != 0 {
		return queue.Last
	}
	return queue.First
}

// owes reports whether a request with a key is pending that no test can have completed.
func (l *ledger) owes(key trace.Key) bool {
	return l.named.Get(queueOf(key, 0)).First != 0 || l.named.Get(queueOf(key, reserved)).First != 0
}

// drain yields what is pending after a rank's last action, and leaves the ledger empty.
func (l *ledger) drain(yield func(*entry) bool) {
	for s := range l.lists {
		for list := &l.lists[s]; list.First != 0; l.complete(list.First) {
			if !yield(l.entries.At(list.First)) {
				return
			}
		}
	}
}
