package diagnose

import (
	"fmt"

	"rankstep/replay"
	"rankstep/trace"
)

func (x *examination) closeLedger(l *ledger, r trace.Rank) {
	for e := range l.drain {
		if post := (trace.Ref{Rank: r, Index: e.post}); e.state&tested == 0 && needsWait(x.tr.Kind(post)) {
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
	rank, named := &x.byRank[ref.Rank], channel{a.Key.Src, a.Key.Dst, a.Key.Tag}
	if a.Flags&trace.Newest != 0 {
		named = anyChannel
	}
	if f := rank.unposted[named]; f != nil {
		f.again(ref)
		return
	}
	if rank.unposted == nil {
		rank.unposted = map[channel]*Finding{}
	}
	rank.unposted[named] = x.add(BadWait, Error, ref, func(f *Finding) {
		verb := "waits for"
		if a.Kind == trace.Test {
			verb = "tests"
		}
		f.Message = fmt.Sprintf("rank %d %s %s, but has none pending", ref.Rank, verb, requestNamed(ref.Rank, a.Key))
		post, taker := x.lastUse(ref, a.Key)
		if post.Index < 0 {
			f.Hint = "Post the request first, or skip the wait wherever the call that posts it is skipped."
			return
		}
		f.Message += fmt.Sprintf(": that of %s is already complete", x.line(post, ref))
		f.Hint = "Complete each request once. If a new one belongs here, the call that posts it is missing."
		f.also(post, "posts the request")
		f.also(taker, "completes it")
	})
}

// anyChannel stands for the request of a wait that has no fields.
var anyChannel = channel{trace.NoRank, trace.NoRank, trace.AnyTag}

// unposted is the bad wait whose request, had it been posted, would be the partner of an end.
func (x *examination) unposted(e end) *Finding {
	if e.peer() == trace.AnySource {
		return nil
	}
	waits := x.byRank[e.peer()].unposted
	for _, c := range e.takers() {
		if waits[c] != nil {
			return waits[c]
		}
	}
	return waits[anyChannel]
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

// overdue is the request whose wait is missing, given the one that is left over at the end.
//
// A wait takes the oldest request of its key, so after a skipped wait a loop runs one behind
// for good. The leak is in the first turn that does not come back to no request pending.
func (x *examination) overdue(leftOver trace.Ref) trace.Ref {
	var l ledger
	key := x.action(leftOver).Key
	var turn []trace.Ref // the posts since none was pending
	usual := 0           // how many the turn before had
	for ref, a := range x.scan(trace.Ref{Rank: leftOver.Rank}, leftOver.Index, concernsRequests) {
		l.note(ref.Index, a)
		if a.Kind.PostsRequest() && a.Key == key {
			turn = append(turn, ref)
		} else if len(turn) > 0 && !l.owes(key) {
			usual, turn = len(turn), turn[:0]
		}
	}
	if usual == 0 || len(turn) < usual {
		return leftOver
	}
	return turn[usual-1]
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
	for _, post := range x.certainLeaks() {
		kind := x.tr.Kind(post)
		switch f := misnamed[post.Rank]; {
		case accused[post]:
		case !x.finalizes(post.Rank) && (x.endsEarly(post.Rank) || !t.sound()): // its wait may be past the end
		case f != nil && post.Index < f.culprit().Index:
			f.follows(fmt.Sprintf("nothing completes this %v, which may be the request meant", kind), post)
		default:
			x.add(RequestLeak, Warning, post, func(f *Finding) {
				f.Places[0] = at(x.overdue(post), "")
				f.also(post, "left over, since each later wait takes the request before its own")
				f.Message = fmt.Sprintf("rank %d never waits for its %s", post.Rank, x.call(post))
				f.Hint = "Complete the request with a wait before reusing its buffer. " +
					"If the program uses MPI_Waitsome or MPI_Request_free, which are not recorded, all is well."
			})
		}
	}
}
