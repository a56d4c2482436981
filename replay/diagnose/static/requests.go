package static

import (
	"fmt"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// requestCheck finds bad waits and leaks in dry runs of each rank. A trace does not tell whether a test
// succeeded, so each fault is judged by the outcome that is kindest to the program.
type requestCheck struct {
	result *Result
	// failing shows the bad waits and succeeding the leaks. In a trace without tests, failing shows both.
	failing, succeeding *replay.DryRun
	// tested has the first test of each key that has completed a request, and that no wait has repeated.
	tested map[trace.Key]trace.Index
	// overtaking has the first wait of each key that completes a request posted after that test.
	overtaking map[trace.Key]trace.Ref
}

// checkRequests reports the waits that name no pending request, and notes the requests that nothing completes.
func (res *Result) checkRequests() {
	res.badWaits = make([]map[trace.Envelope]*diagnose.Cause, res.Trace.Ranks())
	requests := res.newRequestCheck()
	for r := range res.Ranks() {
		for ref, a := range res.Actions(r, concernsRequests) {
			requests.run(ref, a)
		}
		requests.endRank()
	}
}

func (res *Result) newRequestCheck() *requestCheck {
	c := &requestCheck{result: res, tested: map[trace.Key]trace.Index{}, overtaking: map[trace.Key]trace.Ref{}}
	c.failing = replay.NewDryRun(res.Trace, replay.TestsFail, c.observeFailing)
	if res.Polls {
		c.succeeding = replay.NewDryRun(res.Trace, replay.TestsSucceed, c.observeSucceeding)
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
	res := c.result
	switch {
	case event.Kind == replay.Missed:
		a := res.Action(event.Action)
		if (a.Kind == trace.Wait || a.Kind == trace.Test) && a.Flags&trace.Untraced == 0 {
			res.badWait(event.Action, a)
		}
	case event.Kind != replay.Leaked:
	case c.succeeding == nil:
		c.observeSucceeding(event)
	case res.skippedWait == nil:
		// No wait is left for this request, so its test succeeded, and SimGrid skips the next wait.
		if wait, ok := c.overtaking[res.Action(event.Request).Key]; ok {
			res.skippedWait = &wait
		}
	}
}

func (c *requestCheck) observeSucceeding(event replay.Event) {
	res := c.result
	if event.Kind == replay.Leaked {
		if NeedsWait(res.Trace.Kind(event.Request)) {
			res.Leaks = append(res.Leaks, event.Request)
		}
		return
	}
	var a trace.Action
	res.Trace.Decode(event.Action, &a)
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

// Candidates counts the requests that a waitall can take.
func Candidates(p *pass.Pass, waitall trace.Ref) (n int32) {
	dry := replay.NewDryRun(p.Trace, replay.TestsFail, func(event replay.Event) {
		if event.Kind == replay.Leaked && p.Action(event.Request).Flags&trace.Reserved == 0 {
			n++
		}
	})
	for ref, a := range requestsBefore(p, waitall) {
		dry.Run(ref, a)
	}
	dry.End()
	return n
}

// requestsBefore yields the earlier actions of a rank that post, wait for or test requests.
func requestsBefore(p *pass.Pass, end trace.Ref) pass.ActionSeq {
	return p.Scan(trace.Ref{Rank: end.Rank}, end.Index, concernsRequests)
}

func (res *Result) badWait(ref trace.Ref, a *trace.Action) {
	named := trace.Envelope{Source: a.Key.Src, Dest: a.Key.Dst, Tag: a.Key.Tag}
	if a.Flags&trace.Newest != 0 {
		named = anyChannel
	}
	if cause := res.badWaits[ref.Rank][named]; cause != nil {
		cause.Again(ref)
		return
	}
	if res.badWaits[ref.Rank] == nil {
		res.badWaits[ref.Rank] = map[trace.Envelope]*diagnose.Cause{}
	}
	res.badWaits[ref.Rank][named] = res.Add(diagnose.BadWait, diagnose.Error, ref, func(f *diagnose.Finding) {
		verb := "waits for"
		if a.Kind == trace.Test {
			verb = "tests"
		}
		f.Message = fmt.Sprintf("rank %d %s %s, but has none pending", ref.Rank, verb, requestNamed(ref.Rank, a.Key))
		post, taker := res.lastUse(ref, a.Key)
		if post.Index < 0 {
			f.Hint = "Post the request first, or skip the wait wherever the call that posts it is skipped."
			return
		}
		f.Message += fmt.Sprintf(": that of %s is already complete", res.DescribeLine(post, ref))
		f.Hint = "Complete each request once. If a new one belongs here, the call that posts it is missing."
		f.Also(post, "posts the request")
		f.Also(taker, "completes it")
	})
}

// anyChannel stands for the request of a wait that has no fields.
var anyChannel = trace.Envelope{Source: trace.NoRank, Dest: trace.NoRank, Tag: trace.AnyTag}

// BadWaitFor is the bad wait whose request, had it been posted, would be the partner of an end.
func (res *Result) BadWaitFor(e pass.End) *diagnose.Cause {
	if e.Peer() == trace.AnySource {
		return nil
	}
	waits := res.badWaits[e.Peer()]
	for _, c := range e.Receives() {
		if waits[c] != nil {
			return waits[c]
		}
	}
	return waits[anyChannel]
}

// lastUse finds the last request with a key before a wait, and the action that completes it.
// The index of post is -1 if there is none.
func (res *Result) lastUse(wait trace.Ref, key trace.Key) (post, taker trace.Ref) {
	post.Index = -1
	dry := replay.NewDryRun(res.Trace, replay.TestsFail, func(event replay.Event) {
		if event.Kind == replay.Completed && event.Request == post {
			taker = event.Action
		}
	})
	for ref, a := range requestsBefore(res.Pass, wait) {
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
		return "a send " + pass.End{Side: replay.Sender, Envelope: c}.Towards()
	}
	return "a receive " + pass.End{Side: replay.Receiver, Envelope: c}.Towards()
}

// Overdue is the request whose wait is missing, given the one that is left over at the end.
//
// A wait takes the oldest request of its key, so after a skipped wait each later one takes the request
// of the iteration before. The leak is in the first iteration that ends with a request pending.
func Overdue(p *pass.Pass, leftOver trace.Ref) trace.Ref {
	key := p.Action(leftOver).Key
	var iteration []trace.Ref // the posts since none was pending
	usual, completed := 0, 0  // the posts of the iteration before, and how many of this one's are complete
	dry := replay.NewDryRun(p.Trace, replay.TestsSucceed, func(event replay.Event) {
		if event.Kind != replay.Completed || p.Action(event.Request).Key != key {
			return
		}
		completed++
		if completed == len(iteration) {
			usual, completed, iteration = completed, 0, iteration[:0]
		}
	})
	for ref, a := range requestsBefore(p, leftOver) {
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

// NeedsWait reports whether an action's request should have a wait. The recorder writes none for one call.
func NeedsWait(k trace.Kind) bool { return k.PostsRequest() && k != trace.RgetAccumulate }
