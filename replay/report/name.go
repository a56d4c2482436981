package report

import (
	"rankstep/replay/history"
	"rankstep/trace"
)

// ClosingName is what a rank's closing is called among its actions.
const ClosingName = "closing"

// Name is the name of an action, as the current dialect spells it.
func Name(h *history.History, ref trace.Ref) string {
	if h.IsClosing(ref) {
		return ClosingName
	}
	return h.Trace().Kind(ref).String()
}
