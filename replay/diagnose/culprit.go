package diagnose

import (
	"rankstep/replay"
	"rankstep/trace"
)

// Culprit is the action to blame for the failure of a replay. Which end of a message is wrong may show only in other
// lines, so the finding on that message decides. The failure itself does if the report is nil, or blames neither end.
func (r *Report) Culprit(failure *replay.Failure) trace.Ref {
	if r == nil || failure.Reason != replay.Truncation && failure.Reason != replay.TypeMismatch {
		return failure.Culprit()
	}
	send, receive := failure.Message.Send().Action, failure.Message.Receive().Action
	isEnd := func(ref trace.Ref) bool { return ref == send || ref == receive }
	for _, f := range r.Findings {
		if f.Severity == Warning || !f.involves(isEnd) {
			continue
		}
		if blamed := f.Places[0].Ref; blamed.Rank == send.Rank || blamed.Rank == receive.Rank {
			return blamed
		}
	}
	return failure.Culprit()
}
