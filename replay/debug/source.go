package debug

import (
	"path/filepath"
	"strings"

	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/trace/textfile"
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
	lines := s.sourceLines(at.File)
	if at.Line > len(lines) {
		lines = nil // it is another file of that name, or another version
	}
	return view.Source{
		Place: trace.SourcePosition{File: wording.Printable(filepath.Base(at.File)), Line: at.Line},
		Lines: view.Cut(len(lines), at.Line-1, view.Follow, n, func(i int) string {
			return wording.Printable(strings.ReplaceAll(lines[i], "\t", "    "))
		}),
	}
}

// sourceLines looks for a source file where the trace says, and then beside the trace.
func (s *Session) sourceLines(name string) []string {
	lines, known := s.sources[name]
	if known {
		return lines
	}
	folder := filepath.Dir(s.Trace().File(s.selected.Rank))
	for _, path := range []string{
		name,
		filepath.Join(folder, name),
		filepath.Join(folder, "..", name),
		filepath.Join(folder, filepath.Base(name)),
	} {
		if found, err := textfile.ReadLines(path); err == nil {
			lines = found
			break
		}
	}
	s.sources[name] = lines
	return lines
}
