package debug

import (
	"path/filepath"

	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// SourceText is n lines of the traced program around the selected action's call.
func (s *Session) SourceText(n int) view.Source {
	if !view.Exists(s.Trace(), s.selected) {
		return view.Source{}
	}
	at := s.Trace().Source(s.selected)
	if at.Line == 0 {
		return view.Source{}
	}
	file, _ := s.program.File(at)
	return view.Source{
		Place: trace.SourcePosition{File: wording.Printable(filepath.Base(at.File)), Line: at.Line},
		Lines: view.Cut(file.Len(), at.Line-1, view.Follow, n, func(i int) string { return file.Line(i + 1) }),
	}
}
