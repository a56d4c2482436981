package replay

import (
	"rankstep/replay/network"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// This file has the polls of a simulated run, whose lines say how many seconds they took. To spend those keeps the
// run's clocks on the run's platform. On a faster one, a loop of polls stops once its message is there.

// timedPoll is how far a task has come with such a line. It looks for its message between two pieces of the time.
type timedPoll struct {
	spent, pieces int16
	// ahead is set once the loop has found its message sooner than in the run. Its further polls take no time.
	ahead bool
}

const mostPollPieces = 256

func (e *Engine) spendsSeconds(a *trace.Action) bool {
	return a.Details().Seconds > 0 && !e.config.IgnoreResults &&
		e.config.Network != network.Instant && e.config.Network != network.Perfect
}

func (e *Engine) startTimedPoll(t *task, a *trace.Action) turn {
	first := !e.followsFailedPoll(t.action)
	t.phase, t.timedPoll = spending, timedPoll{pieces: 1, ahead: t.timedPoll.ahead && !first}
	// The lines of a loop took turns in the run, so only the first is sure to have failed during all its time here.
	if d := a.Details(); first && d.Outcome == trace.NotDone {
		t.timedPoll.pieces = int16(min(d.Polls, mostPollPieces))
	}
	return e.spendSeconds(t, a)
}

// spendSeconds sleeps for the next piece, or else carries the call out. The pieces grow as SimGrid's polls do.
func (e *Engine) spendSeconds(t *task, a *trace.Action) turn {
	p := &t.timedPoll
	if 0 < p.spent && p.spent < p.pieces && e.wouldSucceed(t, a) {
		p.ahead = true
	}
	if p.spent < p.pieces && !p.ahead {
		p.spent++
		share := float64(2*p.spent-1) / float64(p.pieces) / float64(p.pieces)
		return e.sleep(t, unit.Seconds(a.Details().Seconds*share))
	}
	t.phase = starting
	if a.Kind.IsProbe() {
		return e.startProbe(t, a)
	}
	return e.startCompletion(t, a)
}

// followsFailedPoll reports whether a poll is not the first of its loop. It passes over tests that took no time,
// which are those of null requests.
func (e *Engine) followsFailedPoll(poll trace.Ref) bool {
	for poll.Index--; poll.Index >= 0; poll.Index-- {
		a := e.trace.Action(poll)
		if d := a.Details(); a.Kind != trace.Compute && a.Kind != trace.Sleep && (!a.Kind.IsTest() || d.Seconds > 0) {
			return d.Outcome == trace.NotDone
		}
	}
	return false
}

// wouldSucceed reports whether a poll that failed in the run would succeed now.
func (e *Engine) wouldSucceed(t *task, a *trace.Action) bool {
	if a.Kind.IsProbe() {
		return a.Recv.Peer != trace.NullPeer && e.awaitedSend(t) != 0
	}
	finished, running := false, false
	for _, handle := range a.Details().Requests {
		id := e.heldBy(t, handle)
		if id == 0 {
			continue
		}
		// A request that was cancelled later is finished from the start here, but was pending in the run.
		r := e.requests.At(id)
		done := r.finished() && !new(e.trace.Action(trace.Ref{Rank: t.action.Rank, Index: r.action})).Details().Cancelled
		finished, running = finished || done, running || !done
	}
	return finished && !(running && takesAll(a.Kind))
}
