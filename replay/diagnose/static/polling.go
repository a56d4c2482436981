package static

import (
	"rankstep/replay"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// LastPolls finds the tests that must have succeeded, since no line can complete their requests
// before the rank posts them anew or ends.
func LastPolls(p *pass.Pass) map[trace.Ref]bool {
	last := map[trace.Ref]bool{}
	for r := range p.Ranks() {
		held := map[trace.RequestID]trace.Ref{} // the latest test of each name in a full trace
		named := map[trace.Key]trace.Ref{}      // the latest test of each request
		blind := trace.Ref{Index: -1}           // and the latest that names none
		for ref, a := range p.Actions(r, replay.UsesRequests) {
			switch d := a.Details(); {
			case len(d.Requests) > 0:
				for _, handle := range d.Requests {
					if earlier, ok := held[handle]; ok && !a.Kind.PostsRequest() {
						delete(last, earlier)
					}
					delete(held, handle)
					if a.Kind.IsTest() && d.Outcome == trace.Unobserved {
						held[handle], last[ref] = ref, true
					}
				}
			case !a.Kind.PostsRequest() && d.Outcome == trace.NotDone:
			case a.Kind.PostsRequest():
				delete(named, a.Key)
				blind.Index = -1
			case a.Kind == trace.Wait || a.Kind == trace.Test:
				if earlier, ok := named[a.Key]; ok {
					delete(last, earlier)
				}
				if a.Kind == trace.Test {
					named[a.Key], last[ref] = ref, true
				}
			case a.Kind == trace.Waitall || a.Kind == trace.WaitAny:
				for _, earlier := range named {
					delete(last, earlier)
				}
				clear(named)
				delete(last, blind)
			default:
				blind, last[ref] = ref, true
			}
		}
	}
	return last
}
