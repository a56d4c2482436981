package debug

import (
	"slices"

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

// HasSource reports whether any source file of the traced program is found.
func (s *Session) HasSource() bool {
	return slices.ContainsFunc(s.Trace().Sources(), func(at trace.SourcePosition) bool {
		_, found := s.program.File(at)
		return found
	})
}
