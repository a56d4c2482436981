package diagnose

import (
	"fmt"

	"rankstep/replay"
	"rankstep/trace"
)

// requestCheck finds bad waits and leaks in dry runs of each rank. A trace does not tell whether a test
// succeeded, so each fault is judged by the outcome that is kindest to the program.
type requestCheck struct {
	x *staticResult
	// failing shows the bad waits and succeeding the leaks. In a trace without tests, failing shows both.
	failing, succeeding *replay.DryRun
	// tested has the first test of each key that has completed a request, and that no wait has repeated.
	tested map[trace.Key]trace.Index
	// overtaking has the first wait of each key that completes a request posted after that test.
	overtaking map[trace.Key]trace.Ref
}

// checkRequests reports the waits that name no pending request, and notes the requests that nothing completes.
func (x *staticResult) checkRequests() {
	x.badWaits = make([]map[trace.Envelope]*Cause, x.tr.Ranks())
	requests := x.newRequestCheck()
	for r := range x.ranks() {
		for ref, a := range x.actions(r, concernsRequests) {
			requests.run(ref, a)
		}
		requests.endRank()
	}
}

func (x *staticResult) newRequestCheck() *requestCheck {
	c := &requestCheck{x: x, tested: map[trace.Key]trace.Index{}, overtaking: map[trace.Key]trace.Ref{}}
	c.failing = replay.NewDryRun(x.tr, replay.TestsFail, c.observeFailing)
	if x.polls {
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
func (x *pass) candidates(waitall trace.Ref) (n int32) {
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
func (x *pass) requestsBefore(end trace.Ref) actionSeq {
	return x.scan(trace.Ref{Rank: end.Rank}, end.Index, concernsRequests)
}

func (x *staticResult) badWait(ref trace.Ref, a *trace.Action) {
	named := trace.Envelope{Source: a.Key.Src, Dest: a.Key.Dst, Tag: a.Key.Tag}
	if a.Flags&trace.Newest != 0 {
		named = anyChannel
	}
	if f := x.badWaits[ref.Rank][named]; f != nil {
		f.again(ref)
		return
	}
	if x.badWaits[ref.Rank] == nil {
		x.badWaits[ref.Rank] = map[trace.Envelope]*Cause{}
	}
	x.badWaits[ref.Rank][named] = x.add(BadWait, Error, ref, func(f *Finding) {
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
var anyChannel = trace.Envelope{Source: trace.NoRank, Dest: trace.NoRank, Tag: trace.AnyTag}

// unposted is the bad wait whose request, had it been posted, would be the partner of an end.
func (x *staticResult) unposted(e end) *Cause {
	if e.peer() == trace.AnySource {
		return nil
	}
	waits := x.badWaits[e.peer()]
	for _, c := range e.Receives() {
		if waits[c] != nil {
			return waits[c]
		}
	}
	return waits[anyChannel]
}

// lastUse finds the last request with a key before a wait, and the action that completes it.
// The index of post is -1 if there is none.
func (x *staticResult) lastUse(wait trace.Ref, key trace.Key) (post, taker trace.Ref) {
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
	c := trace.Envelope{Source: key.Src, Dest: key.Dst, Tag: key.Tag}
	switch {
	case key.Tag < 0 && key.Tag != trace.AnyTag || key.Src != owner && key.Dst != owner:
		return "a request"
	case key.Src == owner:
		return "a send " + end{side: replay.Sender, Envelope: c}.towards()
	}
	return "a receive " + end{side: replay.Receiver, Envelope: c}.towards()
}

// overdue is the request whose wait is missing, given the one that is left over at the end.
//
// A wait takes the oldest request of its key, so after a skipped wait each later one takes the request
// of the iteration before. The leak is in the first iteration that ends with a request pending.
func (x *pass) overdue(leftOver trace.Ref) trace.Ref {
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

// needsWait reports whether an action's request should have a wait. The recorder writes none for one call.
func needsWait(k trace.Kind) bool { return k.PostsRequest() && k != trace.RgetAccumulate }
