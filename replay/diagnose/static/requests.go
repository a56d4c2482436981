package static

import (
	"fmt"
	"math"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// checkRequests reports the waits that name no pending request, and notes the requests that nothing completes.
//
// A trace does not tell whether a test succeeded, so each fault is judged by the outcome that is kindest
// to the program: a wait is bad only if it is so when all tests fail, and a leak must outlast their success.
func (res *Result) checkRequests() {
	res.badWaits = make([]map[trace.Envelope]*diagnose.Cause, res.Trace.Ranks())
	var left []trace.Ref
	var overwrites, freed []replay.Event
	dry := replay.NewDryRun(res.Trace, replay.TestsFail, func(event replay.Event) {
		switch event.Kind {
		case replay.Leaked:
			if res.overwrites(event.Action, event.Request) {
				overwrites = append(overwrites, event)
			} else {
				left = append(left, event.Request)
			}
		case replay.Freed:
			freed = append(freed, event)
		case replay.Missed:
			a := res.Action(event.Action)
			if event.Handle != trace.NullRequest {
				res.unsetHandle(event.Action, event.Handle)
			} else if len(a.Details().Bad) == 0 && (a.Kind == trace.Wait || a.Kind == trace.Test) &&
				a.Flags&trace.Untraced == 0 {
				res.badWait(event.Action, a)
			}
		}
	})
	for r := range res.Ranks() {
		left, overwrites, freed = nil, nil, nil
		dry.Run(res.After(res.lastSettled(r), replay.UsesRequests))
		if len(left)+len(overwrites) > 0 && res.Polls {
			left, overwrites = res.leftAfterTests(r, left)
		}
		for _, event := range freed {
			if !res.mayHaveCompleted(event.Request, event.Action) {
				res.freedActive(event.Action, event.Request)
			}
		}
		for _, event := range overwrites {
			res.overwritten(event.Action, event.Request)
		}
		for _, post := range left {
			if res.Trace.Full() || NeedsWait(res.Trace.Kind(post)) {
				res.Leaks = append(res.Leaks, post)
			}
		}
	}
}

// lastSettled is an action up to which a rank has no bad wait and leaves no request, or has index -1.
// If no line names a request and every waitall completes all, that is the last waitall.
func (res *Result) lastSettled(r trace.Rank) trace.Ref {
	tr := res.Trace
	if tr.Full() || tr.Has(trace.Wait) || tr.Has(trace.Test) || tr.Assumes(trace.AssumedFirstToFinish) {
		return trace.Ref{Rank: r, Index: -1}
	}
	ref := trace.Ref{Rank: r, Index: tr.Len(r) - 1}
	for ref.Index >= 0 && tr.Kind(ref) != trace.Waitall {
		ref.Index--
	}
	return ref
}

// leftAfterTests lists the requests that a rank leaves if its tests succeed, given those that it leaves if they fail.
// It also notes the first wait that SimGrid would skip for such a test.
func (res *Result) leftAfterTests(r trace.Rank, unwaited []trace.Ref) (left []trace.Ref, overwrites []replay.Event) {
	// For each key with a request that no wait takes, its first successful test that no wait has repeated.
	const none = trace.Index(math.MaxInt32)
	tested := map[trace.Key]trace.Index{}
	for _, post := range unwaited {
		tested[res.Action(post).Key] = none
	}
	dry := replay.NewDryRun(res.Trace, replay.TestsSucceed, func(event replay.Event) {
		if event.Kind == replay.Leaked && res.overwrites(event.Action, event.Request) {
			overwrites = append(overwrites, event)
			return
		}
		if event.Kind == replay.Leaked {
			left = append(left, event.Request)
			return
		}
		a, completed := res.Action(event.Action), event.Kind == replay.Completed
		test, watched := tested[a.Key]
		switch {
		case !watched:
		case a.Kind == trace.Test && completed:
			tested[a.Key] = min(test, event.Action.Index)
		case a.Kind == trace.Wait && !completed:
			tested[a.Key] = none
		case a.Kind == trace.Wait && test < event.Request.Index && res.skippedWait == nil:
			res.skippedWait = new(event.Action)
		}
	})
	dry.Run(res.Actions(r, replay.UsesRequests))
	return left, overwrites
}

// Candidates counts the requests that a waitall can take.
func Candidates(p *pass.Pass, waitall trace.Ref) (n int32) {
	dry := replay.NewDryRun(p.Trace, replay.TestsFail, func(event replay.Event) {
		if event.Kind == replay.Leaked && p.Action(event.Request).Flags&trace.Reserved == 0 {
			n++
		}
	})
	dry.Run(requestsBefore(p, waitall))
	return n
}

// requestsBefore yields the earlier actions of a rank that post, wait for or test requests.
func requestsBefore(p *pass.Pass, end trace.Ref) pass.ActionSeq {
	return p.Scan(trace.Ref{Rank: end.Rank}, end.Index, replay.UsesRequests)
}

func (res *Result) badWait(ref trace.Ref, a *trace.Action) {
	named := trace.Envelope{Comm: a.Comm, Source: a.Key.Src, Dest: a.Key.Dst, Tag: a.Key.Tag}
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
		switch {
		case event.Kind == replay.Started && res.Action(event.Action).Key == key:
			post, taker = event.Action, event.Action
		case event.Kind == replay.Completed && event.Request == post:
			taker = event.Action
		}
	})
	dry.Run(requestsBefore(res.Pass, wait))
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
	if len(p.Action(leftOver).Details().Requests) > 0 {
		return leftOver // a name leaves no doubt
	}
	key := p.Action(leftOver).Key
	var iteration []trace.Ref // the posts since none was pending
	usual, completed := 0, 0  // the posts of the iteration before, and how many of this one's are complete
	dry := replay.NewDryRun(p.Trace, replay.TestsSucceed, func(event replay.Event) {
		switch {
		case event.Kind == replay.Started && p.Action(event.Action).Key == key:
			iteration = append(iteration, event.Action)
		case event.Kind == replay.Completed && p.Action(event.Request).Key == key:
			completed++
			if completed == len(iteration) {
				usual, completed, iteration = completed, 0, iteration[:0]
			}
		}
	})
	dry.Run(requestsBefore(p, leftOver))
	if usual == 0 || len(iteration) < usual {
		return leftOver
	}
	return iteration[usual-1]
}

// NeedsWait reports whether an action's request should have a wait. The recorder writes none for one call.
func NeedsWait(k trace.Kind) bool { return k.PostsRequest() && k != trace.RgetAccumulate }
