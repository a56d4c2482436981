package static

import (
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// LastPolls finds the tests that must have succeeded, since no line can complete their requests
// before the rank posts them anew or ends.
func LastPolls(p *pass.Pass) map[trace.Ref]bool {
	last := map[trace.Ref]bool{}
	for r := range p.Ranks() {
		named := map[trace.Key]trace.Ref{} // the latest test of each request
		blind := trace.Ref{Index: -1}      // and the latest that names none
		for ref, a := range p.Actions(r, concernsRequests) {
			switch {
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
