package debug

import (
	"rankstep/replay/debug/view"
	"rankstep/trace"
)

// SourceText is where an action is in the text of the traced program.
func (s *Session) SourceText(ref trace.Ref) view.Source {
	if !view.Exists(s.Trace(), ref) {
		return view.Source{}
	}
	return view.SourceOf(s.program, s.Trace().Site(ref))
}
