package static

import (
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// An unstarted is a persistent request that its rank waits for or frees, and never starts. That is legal, so it is a
// fault only if a partner lacks its message.
type unstarted struct{ made, used trace.Ref }

// UnstartedFor is the finding for a persistent request that, had it been started, would be the partner of an end.
func (res *Result) UnstartedFor(e pass.End) *diagnose.Cause {
	if !res.Trace.Has(trace.SendInit) && !res.Trace.Has(trace.RecvInit) {
		return nil
	}
	if res.unstarted == nil {
		res.unstarted = map[pass.End]unstarted{}
		for r := range res.Ranks() {
			res.findUnstarted(r)
		}
	}
	envelopes := []trace.Envelope{e.Envelope}
	if e.Side == replay.Sender {
		receives := e.Receives()
		envelopes = receives[:]
	}
	for _, envelope := range envelopes {
		if u, found := res.unstarted[pass.End{Side: 1 - e.Side, Envelope: envelope}]; found {
			return res.Add(diagnose.BadWait, diagnose.Error, u.made, func(f *diagnose.Finding) {
				f.Message = fmt.Sprintf("rank %d never starts the request of its %s", u.made.Rank, res.Call(u.made))
				f.Hint = "Call MPI_Start before each wait. A wait for a request that is not started returns at once."
				f.Also(u.used, "finds it inactive")
			})
		}
	}
	return nil
}

// findUnstarted lists a send under every receive that could take it, and a receive under its own envelope.
func (res *Result) findUnstarted(r trace.Rank) {
	type made struct {
		unstarted
		started bool
	}
	var all []*made
	held := map[trace.RequestID]*made{}
	for ref, a := range res.Actions(r, replay.UsesRequests) {
		for _, handle := range a.Details().Requests {
			switch m := held[handle]; {
			case a.Kind == trace.SendInit || a.Kind == trace.RecvInit:
				held[handle] = &made{unstarted: unstarted{ref, trace.Ref{Index: -1}}}
				all = append(all, held[handle])
			case m == nil:
			case a.Kind.PostsRequest():
				m.started = a.Kind == trace.Start
				delete(held, handle)
			case m.used.Index < 0:
				m.used = ref
			}
		}
	}
	for _, m := range all {
		if m.started || m.used.Index < 0 && res.EndsEarly(r) { // its start may be past the end
			continue
		}
		a := res.Action(m.made)
		if a.Kind == trace.RecvInit {
			res.unstarted[pass.End{Side: replay.Receiver, Envelope: a.RecvEnvelope(r)}] = m.unstarted
			continue
		}
		for _, envelope := range a.SendEnvelope(r).Receives() {
			res.unstarted[pass.End{Side: replay.Sender, Envelope: envelope}] = m.unstarted
		}
	}
}

// freedActive reports a request that is freed while it is active, where MPI forbids that or the data cannot be used.
func (res *Result) freedActive(free, post trace.Ref) {
	a := res.Action(post)
	_, recv := a.Sides()
	severity, hint := diagnose.Warning, "Nothing then tells when the data has come. Wait for the receive instead."
	switch {
	case a.Kind.IsCollective():
		severity, hint = diagnose.Error, "The request of a collective must be completed by a wait or a test."
	case !a.Kind.IsPointToPoint() || recv == nil || recv.Count == 0 || res.Cancels[post] || a.Details().Cancelled:
		return
	}
	cause := res.Add(diagnose.RequestLeak, severity, free, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("rank %d frees the request of its %s, which is active", free.Rank, res.Describe(post))
		f.Hint = hint
		f.Also(post, "posts the request")
	})
	if severity == diagnose.Error {
		res.rejected[free] = cause
	}
}

// mayHaveCompleted reports whether a request may have been complete when it was freed, by a call between the two
// whose outcome the trace leaves open. If they lie far apart, it is taken to be so.
func (res *Result) mayHaveCompleted(post, free trace.Ref) bool {
	const mostActions = 1024
	if free.Index-post.Index > mostActions {
		return true
	}
	handle := res.Action(free).Details().Requests[0]
	for _, a := range res.Scan(post, free.Index, trace.Kind.IsCompletion) {
		if d := a.Details(); d.Outcome == trace.Unobserved && slices.Contains(d.Requests, handle) {
			return true
		}
	}
	return false
}
