package diagnose

import (
	"fmt"
	"iter"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// requestCheck finds bad waits and leaks in dry runs of each rank. A trace does not tell whether a test
// succeeded, so each fault is judged by the outcome that is kindest to the program.
type requestCheck struct {
	x *examination
	// failing shows the bad waits and succeeding the leaks. In a trace without tests, failing shows both.
	failing, succeeding *replay.DryRun
	// tested has the first test of each key that has completed a request, and that no wait has repeated.
	tested map[trace.Key]trace.Index
	// overtaking has the first wait of each key that completes a request posted after that test.
	overtaking map[trace.Key]trace.Ref
}

func (x *examination) newRequestCheck() *requestCheck {
	c := &requestCheck{x: x, tested: map[trace.Key]trace.Index{}, overtaking: map[trace.Key]trace.Ref{}}
	c.failing = replay.NewDryRun(x.tr, replay.TestsFail, c.observeFailing)
	if slices.ContainsFunc([]trace.Kind{trace.Test, trace.Testany, trace.Testall, trace.Testsome}, x.tr.Has) {
		c.succeeding = replay.NewDryRun(x.tr, replay.TestsSucceed, c.observeSucceeding)
	}
	return c
}

func (c *requestCheck) run(ref trace.Ref, a *trace.Action) {
	c.failing.Run(ref, a)
	if c.succeeding != nil {
		c.succeeding.Run(ref, a)
	}
}

func (c *requestCheck) endRank() {
	c.failing.End()
	if c.succeeding != nil {
		c.succeeding.End()
	}
	clear(c.tested)
	clear(c.overtaking)
}

func (c *requestCheck) observeFailing(event replay.Event) {
	x := c.x
	switch {
	case event.Kind == replay.Missed:
		a := x.action(event.Action)
		if (a.Kind == trace.Wait || a.Kind == trace.Test) && a.Flags&trace.Untraced == 0 {
			x.badWait(event.Action, a)
		}
	case event.Kind != replay.Leaked:
	case c.succeeding == nil:
		c.observeSucceeding(event)
	case x.swallowed == nil:
		// No wait is left for this request, so its test succeeded, and SimGrid skips the next wait.
		if wait, ok := c.overtaking[x.action(event.Request).Key]; ok {
			x.swallowed = &wait
		}
	}
}

func (c *requestCheck) observeSucceeding(event replay.Event) {
	x := c.x
	if event.Kind == replay.Leaked {
		if needsWait(x.tr.Kind(event.Request)) {
			x.leaks = append(x.leaks, event.Request)
		}
		return
	}
	var a trace.Action
	x.tr.Decode(event.Action, &a)
	test, isTested := c.tested[a.Key]
	_, isOvertaken := c.overtaking[a.Key]
	switch completed := event.Kind == replay.Completed; {
	case a.Kind == trace.Test && completed && !isTested:
		c.tested[a.Key] = event.Action.Index
	case a.Kind == trace.Wait && !completed:
		delete(c.tested, a.Key)
	case a.Kind == trace.Wait && isTested && !isOvertaken && test < event.Request.Index:
		c.overtaking[a.Key] = event.Action
	}
}

func concernsRequests(k trace.Kind) bool { return k.PostsRequest() || k.IsCompletion() }

// candidates counts the requests that a waitall can take.
func (x *examination) candidates(waitall trace.Ref) (n int32) {
	dry := replay.NewDryRun(x.tr, replay.TestsFail, func(event replay.Event) {
		if event.Kind == replay.Leaked && x.action(event.Request).Flags&trace.Reserved == 0 {
			n++
		}
	})
	for ref, a := range x.requestsBefore(waitall) {
		dry.Run(ref, a)
	}
	dry.End()
	return n
}

// requestsBefore yields the earlier actions of a rank that post, wait for or test requests.
func (x *examination) requestsBefore(end trace.Ref) iter.Seq2[trace.Ref, *trace.Action] {
	return x.scan(trace.Ref{Rank: end.Rank}, end.Index, concernsRequests)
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

// lastUse finds the last request with a key before a wait, and the action that completes it.
// The index of post is -1 if there is none.
func (x *examination) lastUse(wait trace.Ref, key trace.Key) (post, taker trace.Ref) {
	post.Index = -1
	dry := replay.NewDryRun(x.tr, replay.TestsFail, func(event replay.Event) {
		if event.Kind == replay.Completed && event.Request == post {
			taker = event.Action
		}
	})
	for ref, a := range x.requestsBefore(wait) {
		if a.Kind.PostsRequest() && a.Key == key {
			post, taker = ref, ref
		}
		dry.Run(ref, a)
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
// A wait takes the oldest request of its key, so after a skipped wait each later one takes the request
// of the iteration before. The leak is in the first iteration that ends with a request pending.
func (x *examination) overdue(leftOver trace.Ref) trace.Ref {
	key := x.action(leftOver).Key
	var iteration []trace.Ref // the posts since none was pending
	usual, completed := 0, 0  // the posts of the iteration before, and how many of this one's are complete
	dry := replay.NewDryRun(x.tr, replay.TestsSucceed, func(event replay.Event) {
		if event.Kind != replay.Completed || x.action(event.Request).Key != key {
			return
		}
		completed++
		if completed == len(iteration) {
			usual, completed, iteration = completed, 0, iteration[:0]
		}
	})
	for ref, a := range x.requestsBefore(leftOver) {
		if a.Kind.PostsRequest() && a.Key == key {
			iteration = append(iteration, ref)
		}
		dry.Run(ref, a)
	}
	if usual == 0 || len(iteration) < usual {
		return leftOver
	}
	return iteration[usual-1]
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
