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
	x       *examination
	entries flat.Pool[entryID, entry]
	// named queues the entries by key, apart for those that a test may have completed.
	named flat.Queues[entryID]
	links flat.Links[entryID]
	lists [2][2]flat.List[entryID] // by reserved, then by tested
}

type entryID int32

type entry struct {
	post             trace.Index
	key              trace.Key
	reserved, tested uint8
}

func newLedger(x *examination) *ledger { return &ledger{x: x} }

func queueOf(key trace.Key, tested uint8) flat.Key {
	return flat.Key{A: int32(key.Src), B: int32(key.Dst), C: int32(key.Tag), D: int32(tested)}
}

func (l *ledger) link(id entryID) {
	e := l.entries.At(id)
	l.named.Push(queueOf(e.key, e.tested), id)
	l.links.Append(&l.lists[e.reserved][e.tested], id)
}

func (l *ledger) unlink(id entryID) {
	e := l.entries.At(id)
	l.named.Delete(queueOf(e.key, e.tested), id)
	l.links.Remove(&l.lists[e.reserved][e.tested], id)
}

func (l *ledger) complete(id entryID) {
	l.unlink(id)
	l.entries.Free(id)
}

func (l *ledger) markTested(id entryID) {
	l.unlink(id)
	l.entries.At(id).tested = 1
	l.link(id)
}

func (l *ledger) note(ref trace.Ref, a *trace.Action) {
	candidates := &l.lists[0]
	switch {
	case a.Kind.PostsRequest():
		id, e := l.entries.New()
		if e.post, e.key = ref.Index, a.Key; a.Flags&trace.Reserved != 0 {
			e.reserved = 1
		}
		l.link(id)
	case a.Kind == trace.Wait || a.Kind == trace.Test:
		l.noteNamed(ref, a)
	case a.Kind == trace.Waitall || a.Kind == trace.WaitAny:
		left := a.Requests
		for tested := range candidates {
			for ; left != 0 && candidates[tested].First != 0; left-- {
				l.complete(candidates[tested].First)
			}
		}
	case a.Kind.IsCompletion():
		for candidates[0].First != 0 {
			if l.markTested(candidates[0].First); a.Kind == trace.Testany {
				break
			}
		}
	}
}

func (l *ledger) noteNamed(ref trace.Ref, a *trace.Action) {
	for tested := range uint8(2) {
		queue := l.named.Get(queueOf(a.Key, tested))
		if a.Flags&trace.Newest != 0 {
			queue.First = queue.Last
		}
		switch {
		case queue.First == 0:
			continue
		case a.Kind == trace.Wait:
			l.complete(queue.First)
		case tested == 0:
			l.markTested(queue.First)
		}
		return
	}
	if a.Flags&trace.Untraced == 0 {
		l.x.badWait(ref, a)
	}
}

// close ends a rank. What is pending has leaked, unless the record stops before the rank did.
func (l *ledger) close(r trace.Rank) {
	for reserved := range l.lists {
		for tested := range l.lists[reserved] {
			for list := &l.lists[reserved][tested]; list.First != 0; l.complete(list.First) {
				if tested == 0 && l.x.byRank[r].finalizes {
					l.x.leaks = append(l.x.leaks, trace.Ref{Rank: r, Index: l.entries.At(list.First).post})
				}
			}
		}
	}
}

func (x *examination) badWait(ref trace.Ref, a *trace.Action) {
	f := x.add(BadWait, Error, ref, func(f *Finding) {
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
	x.badWaits[channel{a.Key.Src, a.Key.Dst, a.Key.Tag}] = f
}

// lastUse finds the last request with a key before a wait, and the first action after it that
// can have completed it. The index of post is -1 if there is none.
func (x *examination) lastUse(wait trace.Ref, key trace.Key) (post, taker trace.Ref) {
	post.Index = -1
	wanted := func(k trace.Kind) bool { return k.PostsRequest() || k.IsCompletion() }
	for ref, a := range x.scan(trace.Ref{Rank: wait.Rank}, wait.Index, wanted) {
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
func (x *examination) warnOfLeaks() {
	accused, misnamed := map[trace.Ref]bool{}, map[trace.Rank]*Finding{}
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
