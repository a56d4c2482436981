package replay

import (
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// This file decides how far the replay follows what the run of a full trace observed.

// outcome is what the replay takes the run to have observed of a call.
func (c *Config) outcome(a *trace.Action) trace.Outcome {
	if c.IgnoreResults {
		return trace.Unobserved
	}
	return a.Details().Outcome
}

// PollSeconds is the time that a replay gives the polls of a line, since they took it in a simulated run.
func (c *Config) PollSeconds(a *trace.Action) unit.Seconds {
	if c.IgnoreResults || !a.HasDetails() {
		return 0
	}
	return unit.Seconds(a.Details().Seconds)
}

// PollsOnce reports whether an action is a test or a non-blocking probe whose outcome is left to the replay.
// It takes the time of one poll, and never waits.
func (c *Config) PollsOnce(ref trace.Ref, a *trace.Action) bool {
	return (a.Kind.IsTest() || !blocksToProbe(a.Kind)) && c.outcome(a) == trace.Unobserved && !c.Succeeding[ref]
}

// Rejected reports whether MPI returned an error for a call without carrying it out. A call that failed on its
// message, as by truncation, was carried out.
func Rejected(a *trace.Action) bool {
	d := a.Details()
	switch {
	case d.Error == "" || d.Error == "truncate" || len(d.Statuses) > 0 && !a.Kind.IsCompletion():
		return false
	case d.Error == "type" && (a.Kind == trace.Recv || a.Kind.IsSendRecv()):
		// Nothing is wrong with a predefined type, so it is the message that has another.
		derived := a.Recv.Type == datatype.Derived || a.Kind.IsSendRecv() && a.Send.Type == datatype.Derived
		return derived || len(d.Bad) > 0
	case a.Kind.IsCompletion():
		return d.Error == "request" || d.Error == "arg" || d.Error == "count"
	}
	return true
}

// Departure is the first action so far that took another message, or left another request pending, than in the
// recorded run. Only IgnoreResults and Senders can bring that about.
func (e *Engine) Departure() (_ trace.Ref, departed bool) { return e.departure, e.departed }

func (e *Engine) noteDeparture(at trace.Ref) {
	if !e.departed {
		e.departure, e.departed = at, true
	}
}

// narrow replaces the wildcards of a receive or probe by the sender that the config chose, or by what the run
// observed. Once the replay has departed from the run, that may be a message which is gone, so it no longer counts.
func (e *Engine) narrow(end *End, a *trace.Action) {
	seen := a.Details().Observed()
	if sender, chosen := e.config.Senders[end.Action]; chosen && end.Peer == trace.AnySource {
		end.Peer = sender
		if seen.Source != trace.AnySource && seen.Source != sender {
			e.noteDeparture(end.Action)
		}
	}
	if e.config.IgnoreResults || e.departed {
		return
	}
	if end.Peer == trace.AnySource && isRank(seen.Source, len(e.ranks)) {
		end.Peer = seen.Source
	}
	if end.Peer == trace.AnySource && e.trace.Full() && a.Kind.PostsRequest() {
		if sender, implied := e.impliedSenders()[end.Action]; implied {
			end.Peer = sender
		}
	}
	if end.Tag == trace.AnyTag {
		end.Tag = seen.Tag
	}
}

// compareWithRun notes a departure if a receive or probe has found another message than it did in the run.
func (e *Engine) compareWithRun(receive trace.Ref, send trace.Envelope) {
	a := e.trace.Action(receive)
	seen := a.Details().Observed()
	envelope := trace.Envelope{Comm: send.Comm, Source: seen.Source, Dest: receive.Rank, Tag: seen.Tag}
	if a.Details().Cancelled || !envelope.Matches(send) {
		e.noteDeparture(receive)
	}
}

// endsAbruptly reports whether a rank never came to the end of its program, so that it waits for nothing after
// its last action and leaks nothing.
func endsAbruptly(tr *trace.Trace, r trace.Rank) bool {
	if !tr.Full() || tr.Len(r) == 0 {
		return false
	}
	last := tr.Action(trace.Ref{Rank: r, Index: tr.Len(r) - 1})
	return last.Kind == trace.Abort || last.Kind == trace.End || last.Details().Outcome == trace.Stuck
}

// stuckCalls has the calls that never returned, and those that posted the requests for which they waited.
// These get no help that MPI does not promise.
func stuckCalls(tr *trace.Trace) map[trace.Ref]bool {
	stuck := map[trace.Ref]bool{}
	for r := range trace.Rank(tr.Ranks()) {
		last := trace.Ref{Rank: r, Index: tr.Len(r) - 1}
		for last.Index >= 0 && tr.Kind(last) == trace.End {
			last.Index--
		}
		if last.Index < 0 {
			continue
		}
		if a := tr.Action(last); a.Details().Outcome == trace.Stuck {
			stuck[last] = true
			if a.Kind.IsCompletion() {
				for _, post := range PostsOf(tr, last) {
					stuck[post] = true
				}
			}
		}
	}
	return stuck
}

// PostsOf lists the actions that posted what a wait's handles are sure to hold when it starts, the latest first.
func PostsOf(tr *trace.Trace, wait trace.Ref) (posts []trace.Ref) {
	sought, call := map[trace.RequestID]bool{}, tr.Action(wait)
	for _, handle := range call.Details().Requests {
		sought[handle] = true
	}
	delete(sought, trace.NullRequest)
	for ref := wait; ref.Index > 0 && len(sought) > 0; {
		ref.Index--
		if kind := tr.Kind(ref); !UsesRequests(kind) || kind == trace.Cancel {
			continue
		}
		a := tr.Action(ref)
		switch d := a.Details(); {
		case a.Kind.IsCompletion() && d.Outcome != trace.Unobserved:
			for _, status := range d.Statuses {
				delete(sought, status.Request)
			}
		case a.Kind.PostsRequest() && slices.ContainsFunc(d.Requests, func(h trace.RequestID) bool { return sought[h] }):
			posts = append(posts, ref)
			fallthrough
		default:
			for _, handle := range d.Requests {
				delete(sought, handle)
			}
		}
	}
	return posts
}
