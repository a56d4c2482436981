package report

import (
	"rankstep/replay/history"
	"rankstep/trace"
)

// ClosingName is what a rank's closing is called among its actions.
const ClosingName = "closing"

// Name is the name of an action, as the current dialect spells it. Only a full trace has an alltoallw.
func Name(h *history.History, ref trace.Ref) string {
	if h.IsClosing(ref) {
		return ClosingName
	}
	if h.Trace().IsAlltoallw(ref) {
		return h.Trace().CallName(ref)
	}
	return h.Trace().Kind(ref).String()
}
