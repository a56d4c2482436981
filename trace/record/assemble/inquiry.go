package assemble

import "rankstep/trace"

// An inquiry is the calls of MPI_Request_get_status since a rank's last line. No action stands for them, and the
// journal does not say which request they name. One that finds its request complete orders what follows, as a wait
// does, so it may be left out only if the next line leaves the rank with no active request.
type inquiry struct {
	pending bool
	// complete is set if a call found its request complete.
	complete bool
	caller   uint64
}

const inquiryFunction = "Request_get_status"

// isInquiry reports whether the call is one that the next line may settle.
func (w *rankWriter) isInquiry() bool {
	return w.f.Name == inquiryFunction && w.c.Returned && w.c.Error == 0 && !w.c.Overlapped
}

// settleInquiry writes the pending inquiry as unsupported, if the trace would mislead without it. Before an end, it
// also shows where a rank was polling.
func (w *rankWriter) settleInquiry(next trace.Kind) {
	asked := w.inquiry
	w.inquiry = inquiry{}
	waited := next.IsCompletion() && w.requests.active == 0
	if next == trace.End || asked.complete && !waited {
		d := trace.Details{Function: "MPI_" + inquiryFunction}
		w.writeAction(w.location(asked.caller), &trace.Action{Kind: trace.Unsupported}, &d)
	}
}
