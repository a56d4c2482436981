package dynamic

import (
	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/trace"
)

// outlineAbove is the most ranks of a collective for which a run sends a message for each pair.
// With a clock those can decide which sender a wildcard takes, so they are worth more, and most
// where the run has to meet the failure of a timed replay again.
func (rp *replayer) outlineAbove(mode network.Mode) int {
	switch {
	case mode == network.Instant:
		return 64
	case rp.stopped == nil:
		return 512
	}
	return 2048
}

// unsent is a message that does not fit its receive, in a collective whose outline leaves it out.
// The real replay stops at it once both its ranks have entered.
type unsent struct {
	message replay.Message
	entered int
}

// enter notes the start of an action, and reports whether that is the second of the two.
func (u *unsent) enter(action trace.Ref) bool {
	if action != u.message.Send().Action && action != u.message.Receive().Action {
		return false
	}
	u.entered++
	return u.entered == len(u.message.Ends)
}

func (u *unsent) failure(e *replay.Engine) *replay.Failure {
	return &replay.Failure{
		Reason: u.message.Mismatch(e.Trace()), Position: e.Position(), Time: e.Now(),
		Action: u.message.Receive().Action, Message: u.message, Trace: e.Trace(),
	}
}
