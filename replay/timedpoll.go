package replay

import (
	"math"
	"slices"

	"rankstep/replay/network"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// This file has the polls of a simulated run, whose lines say how many seconds they took. A loop of them is some lines
// that failed, and perhaps one that succeeded. Its last line waits for the message, as any wait does, and then sleeps
// for what is left of the loop's seconds. That gives the run's clocks on the run's platform.

// pollDeadline is when the last line of a loop may end.
type pollDeadline struct {
	// end is when the loop's seconds are over, or 0.
	end unit.Seconds
	// failedUntil is a time at which the run still lacked the message. If the replay has it sooner, as on a faster
	// platform, the loop ends at once.
	failedUntil unit.Seconds
}

// setPollDeadline follows the start of a line with seconds.
func (e *Engine) setPollDeadline(t *task, a *trace.Action) {
	if e.config.Network == network.Instant || e.config.Network == network.Perfect {
		return
	}
	if a.Details().Outcome == trace.NotDone {
		if next, _ := e.nearestCall(t.action, +1); e.isTimed(next) {
			return
		}
	}
	deadline := pollDeadline{e.Now() + unit.Seconds(a.Details().Seconds), e.Now()}
	// The lines of a loop took turns in the run, so only the time of the same poll is sure to precede its message.
	// SimGrid sleeps and then looks, but does that for each request of a list. So the last failure of such a poll may
	// have looked at any time, and the recorder gives it a line of its own.
	lookedLate := len(a.Details().Requests) <= 1
	ref, pause := e.nearestCall(t.action, -1)
	for deadline.failedUntil -= pause; e.isTimed(ref); {
		poll := e.trace.Action(ref)
		if poll.Details().Outcome != trace.NotDone {
			break
		}
		deadline.end += unit.Seconds(poll.Details().Seconds)
		switch ref, pause = e.nearestCall(ref, -1); {
		case !SamePoll(&poll, a):
			deadline.failedUntil -= pause
		case lookedLate:
			deadline.failedUntil += unit.Seconds(poll.Details().Seconds)
		default:
			lookedLate = true
		}
	}
	if !e.mayEndEarly(t, a) {
		deadline.failedUntil = 0
	}
	t.polls = deadline
}

// mayEndEarly reports whether an early message proves that the replay is ahead of the run. It does not on shared cores,
// which the run's loops used in another order, nor for a collective, on which SimGrid's test fails even after its end.
func (e *Engine) mayEndEarly(t *task, a *trace.Action) bool {
	isCollective := func(handle trace.RequestID) bool {
		id := e.heldBy(t, handle)
		return id != 0 && e.runnerOf(id) != 0
	}
	return a.Details().Outcome != trace.NotDone && !e.sharesCores && !slices.ContainsFunc(a.Details().Requests, isCollective)
}

// countTimedProbes is afterPoll for the polls of a line, since they change what those of a blocking probe cost.
func (e *Engine) countTimedProbes(d *trace.Details) {
	if d.Outcome != trace.NotDone {
		e.probePolls = 1
	} else if e.config.Settings.GrowPolls {
		e.probePolls += int(min(d.Polls, math.MaxInt32))
	}
}

// finishPolls sleeps until the deadline, unless the replay is ahead of the run.
func (e *Engine) finishPolls(t *task) turn {
	deadline := t.polls
	t.polls = pollDeadline{}
	if e.Now() < deadline.failedUntil {
		return keep
	}
	return e.sleep(t, deadline.end-e.Now())
}

// nearestCall is the call before or after a poll, and the time that the rank computes or sleeps between the two.
// It passes over tests of null requests. The index is out of range if there is no such call.
func (e *Engine) nearestCall(ref trace.Ref, direction trace.Index) (_ trace.Ref, pause unit.Seconds) {
	for ref.Index += direction; 0 <= ref.Index && ref.Index < e.trace.Len(ref.Rank); ref.Index += direction {
		switch a := e.trace.Action(ref); {
		case a.Kind == trace.Compute:
			pause += unit.Seconds(a.Amount / e.speedOf(e.tasks.At(taskOf(ref.Rank))))
		case a.Kind == trace.Sleep:
			pause += unit.Seconds(a.Amount)
		case !a.Kind.IsTest() || a.Details().Seconds > 0 || len(a.Details().Statuses) > 0:
			return ref, pause
		}
	}
	return ref, pause
}

func (e *Engine) isTimed(ref trace.Ref) bool {
	return 0 <= ref.Index && ref.Index < e.trace.Len(ref.Rank) && new(e.trace.Action(ref)).Details().Seconds > 0
}

// SamePoll reports whether two polls look for the same.
func SamePoll(a, b *trace.Action) bool {
	return a.Kind == b.Kind && a.Comm == b.Comm && a.Recv.Peer == b.Recv.Peer && a.Recv.Tag == b.Recv.Tag &&
		slices.Equal(a.Details().Requests, b.Details().Requests)
}
