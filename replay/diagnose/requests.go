package diagnose

import (
	"fmt"

	"rankstep/replay"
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
	return flat.Key{A: int32(key.Src), B: int32(key.Dst), C: int32(key.Tag), D: int32(s)}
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
		left := a.Requests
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

func (x *examination) closeLedger(l *ledger, r trace.Rank) {
	for e := range l.drain {
		// The recorder writes no wait for this one call.
		if post := (trace.Ref{Rank: r, Index: e.post}); e.state&tested == 0 && x.tr.Kind(post) != trace.RgetAccumulate {
			x.leaks = append(x.leaks, post)
		}
		if e.overtaken != 0 && x.swallowed == nil {
			x.swallowed = &trace.Ref{Rank: r, Index: e.overtaken}
		}
	}
}

func concernsRequests(k trace.Kind) bool { return k.PostsRequest() || k.IsCompletion() }

// candidates counts the requests that a waitall can take.
func (x *examination) candidates(waitall trace.Ref) (n int32) {
	var l ledger
	for ref, a := range x.scan(trace.Ref{Rank: waitall.Rank}, waitall.Index, concernsRequests) {
		l.note(ref.Index, a)
	}
	for e := range l.drain {
		if e.state&reserved == 0 {
			n++
		}
	}
	return n
}

func (x *examination) badWait(ref trace.Ref, a *trace.Action) {
	x.add(BadWait, Error, ref, func(f *Finding) {
		post, taker := x.lastUse(ref, a.Key)
		f.Message = fmt.Sprintf("rank %d has a %v for %s", ref.Rank, a.Kind, requestNamed(ref.Rank, a.Key))
		if post.Index < 0 {
			f.Message += ", but has posted no such request"
			f.Hint = "Post the request first, or skip the wait wherever the call that posts it is skipped."
			return
		}
		f.Message += fmt.Sprintf(", but the request of %s is already complete", x.line(post, ref))
		f.Hint = "Complete each request once. If a new one belongs here, the call that posts it is missing."
		f.also(post, "posts the request")
		f.also(taker, "completes it")
	})
}

// lastUse finds the last request with a key before a wait, and the first action after it that
// can have completed it. The index of post is -1 if there is none.
func (x *examination) lastUse(wait trace.Ref, key trace.Key) (post, taker trace.Ref) {
	post.Index = -1
	for ref, a := range x.scan(trace.Ref{Rank: wait.Rank}, wait.Index, concernsRequests) {
		switch {
		case a.Kind.PostsRequest():
			if a.Key == key {
				post, taker = ref, ref
			}
		case taker == post && (a.Kind == trace.Waitall || a.Kind == trace.WaitAny || a.Kind == trace.Wait && a.Key == key):
			taker = ref
		}
	}
	return post, taker
}

func requestNamed(owner trace.Rank, key trace.Key) string {
	c := channel{key.Src, key.Dst, key.Tag}
	switch {
	case key.Tag < 0 && key.Tag != trace.AnyTag || key.Src != owner && key.Dst != owner:
		return "a request"
	case key.Src == owner:
		return "a send " + c.towards(replay.Sender)
	}
	return "a receive " + c.towards(replay.Receiver)
}

// warnOfLeaks comes last, as a leak may follow from another finding.
func (x *examination) warnOfLeaks(t *trial) {
	accused, misnamed := map[trace.Ref]bool{}, map[trace.Rank]*Finding{}
	for _, e := range t.loose {
		accused[e.ref] = true
	}
	for _, f := range x.list {
		if f.Severity != Warning {
			accused[f.culprit()] = true
		}
		if f.Kind == BadWait {
			misnamed[f.culprit().Rank] = f
		}
	}
	for _, post := range x.leaks {
		kind := x.tr.Kind(post)
		switch f := misnamed[post.Rank]; {
		case accused[post]:
		case !x.byRank[post.Rank].finalizes && (x.endsEarly(post.Rank) || !t.sound()): // its wait may be past the end
		case f != nil && post.Index < f.culprit().Index:
			f.follows(fmt.Sprintf("nothing completes this %v, which may be the request meant", kind), post)
		default:
			x.add(RequestLeak, Warning, post, func(f *Finding) {
				f.Message = fmt.Sprintf("rank %d never waits for its %s", post.Rank, x.call(post))
				f.Hint = "Complete the request with a wait before reusing its buffer. " +
					"If the program uses MPI_Waitsome or MPI_Request_free, which are not recorded, all is well."
			})
		}
	}
}
