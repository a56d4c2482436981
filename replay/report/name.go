package report

import (
	"path/filepath"

	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// ClosingName is what a rank's closing is called among its actions.
const ClosingName = "closing"

// ShortPlace is FILE:LINE for a reader, with the file's base name.
func ShortPlace(path string, line int) string {
	return wording.Printable(trace.Place{File: filepath.Base(path), Line: line}.String())
}

// Name is that of an action, as the current dialect spells it.
func Name(h *history.History, ref trace.Ref) string {
	if h.IsClosing(ref) {
		return ClosingName
	}
	return h.Trace().Kind(ref).String()
}
