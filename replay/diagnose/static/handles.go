package static

import (
	"fmt"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// This file has the faults of requests that a full trace names.

// unsetHandle reports a call that uses a name under which its rank has made no request.
func (res *Result) unsetHandle(ref trace.Ref, handle trace.RequestID) {
	res.Add(diagnose.BadWait, diagnose.Error, ref, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("the %v of rank %d names request %s, which no earlier call has made",
			res.Trace.Kind(ref), ref.Rank, res.Trace.RequestName(handle))
		f.Hint = "Post the request first, or set it to MPI_REQUEST_NULL wherever the call that posts it is skipped."
	})
}

// overwritten reports a call that puts a request under a name whose last one is still pending.
func (res *Result) overwritten(ref, post trace.Ref) {
	name := res.Trace.RequestName(res.Action(post).Details().Requests[0])
	if res.Trace.Kind(ref) == trace.Start && res.Trace.Kind(post) == trace.Start {
		cause := res.Add(diagnose.InvalidArgument, diagnose.Error, ref, func(f *diagnose.Finding) {
			f.Message = fmt.Sprintf("rank %d starts request %s, which is still active", ref.Rank, name)
			f.Hint = "Complete a persistent request with a wait or test before it is started again."
			f.Also(post, "started it before")
		})
		for e := range pass.EndsOf(trace.Ref{Rank: ref.Rank}, res.Action(ref)) {
			res.restarts[e] = cause
		}
		return
	}
	res.Leaks, res.Overwrites[post] = append(res.Leaks, post), ref
}

// RestartOn is the finding for a start of an active request that adds a call like this end, or nil.
func (res *Result) RestartOn(e pass.End) *diagnose.Cause {
	e.Ref.Index = 0
	return res.restarts[e]
}

// overwrites reports whether an action makes a request under the name that an earlier one used.
func (res *Result) overwrites(ref, post trace.Ref) bool {
	if !res.Trace.Full() || ref.Index <= post.Index {
		return false
	}
	a, old := res.Action(ref), res.Action(post).Details().Requests
	makes := a.Kind.PostsRequest() || a.Kind == trace.SendInit || a.Kind == trace.RecvInit
	return makes && len(old) > 0 && len(a.Details().Requests) > 0 && a.Details().Requests[0] == old[0]
}

// findCancels notes the requests that the program cancels, unless the run saw that fail.
func (res *Result) findCancels() {
	if !res.Trace.Has(trace.Cancel) {
		return
	}
	res.Cancels = map[trace.Ref]bool{}
	for r := range res.Ranks() {
		posts := map[trace.RequestID]trace.Ref{}
		for ref, a := range res.Actions(r, func(k trace.Kind) bool { return k.PostsRequest() || k == trace.Cancel }) {
			for _, handle := range a.Details().Requests {
				if a.Kind != trace.Cancel {
					posts[handle] = ref
				} else if post, made := posts[handle]; made && len(res.Action(post).Details().Statuses) == 0 {
					res.Cancels[post] = true
				}
			}
		}
	}
}
