package replay

import (
	"rankstep/replay/network"
	"rankstep/trace"
)

// Preference is which requests a waitall or waitAny is for, where its line leaves a choice.
type Preference uint8

const (
	// ReceivesFirst is the oldest receives, and then the oldest of the rest, as most programs have it.
	ReceivesFirst Preference = iota
	// SendsFirst is the opposite: the newest sends, and then the rest.
	SendsFirst
	// FirstToFinish is whichever requests let the rank go on soonest.
	FirstToFinish
)

// candidateSets hold between them the requests that no later wait or test names.
var candidateSets = [...]setName{chosenSet, deferredSet, candidateSet}

// Chose reports whether a waitall or waitAny has so far had to guess which requests it is for.
func (e *Engine) Chose() bool { return e.chose }

// candidates counts the requests that a line which names none may take, and those of them that have not finished.
func (e *Engine) candidates(t *task) (all, running int32) {
	for _, name := range candidateSets {
		set := e.set(t, name)
		all, running = all+set.size, running+set.running
	}
	return all, running
}

// finishedCandidate is a candidate that has finished, or 0.
func (e *Engine) finishedCandidate(t *task) requestID {
	for _, name := range candidateSets {
		if id := e.set(t, name).finished.First; id != 0 {
			return id
		}
	}
	return 0
}

// waitForUnnamed starts a waitall or a waitAny.
func (e *Engine) waitForUnnamed(t *task, a *trace.Action) turn {
	all, _ := e.candidates(t)
	wanted := a.Completes()
	if wanted == trace.AllRequests || wanted >= all {
		return e.waitForCandidates(t, all)
	}
	switch {
	case a.Kind == trace.WaitAny && (a.Requests == 0 || a.Requests == all && e.set(t, deferredSet).size == 0):
		e.moveAll(t, deferredSet, chosenSet) // the waitAny's array holds all candidates
		e.moveAll(t, candidateSet, chosenSet)
	case wanted > 0 && e.prefers(t):
		e.choose(t, a.Requests, wanted)
	default:
		e.chose = e.chose || wanted > 0
		return e.waitForCandidates(t, wanted)
	}
	e.chose = e.chose || e.set(t, chosenSet).size < all
	t.wait = wait{left: wanted, set: chosenSet}
	return e.continueWait(t)
}

// choose fills the chosen set with preferred requests up to the length of the program's array.
// It adds others only if fewer than wanted are there.
func (e *Engine) choose(t *task, length, wanted int32) {
	chosen, fresh, deferred := e.set(t, chosenSet), e.set(t, candidateSet), e.set(t, deferredSet)
	for fresh.size > 0 {
		id, preferred := e.nextToChoose(fresh)
		if !preferred {
			e.moveRequest(t, id, deferredSet)
		} else if chosen.size < length {
			e.moveRequest(t, id, chosenSet)
		} else {
			break
		}
	}
	if chosen.size < wanted {
		for chosen.size < length && deferred.size > 0 {
			e.moveRequest(t, deferred.members.First, chosenSet)
		}
	}
}

func (e *Engine) nextToChoose(set *requestSet) (id requestID, preferred bool) {
	if e.config.Preference == SendsFirst {
		return set.members.Last, !e.stored.At(set.members.Last).receives
	}
	return set.members.First, e.stored.At(set.members.First).receives
}

// waitForCandidates waits for the first n of all candidates to finish.
func (e *Engine) waitForCandidates(t *task, n int32) turn {
	e.undoChoice(t)
	t.wait = wait{left: n, set: candidateSet}
	return e.continueWait(t)
}

// undoChoice makes all candidates equal again.
func (e *Engine) undoChoice(t *task) {
	e.moveAll(t, chosenSet, candidateSet)
	e.moveAll(t, deferredSet, candidateSet)
}

func (e *Engine) moveAll(t *task, from, to setName) {
	for set := e.set(t, from); set.size > 0; {
		e.moveRequest(t, set.members.First, to)
	}
}

// dropPreference is for a replay that can go no further. If a rank waits for requests that the preference
// chose while others have finished, the choice was wrong: the rank goes on with one of those, and all
// later lines take the first to finish. It reports whether any rank goes on.
func (e *Engine) dropPreference() bool {
	if !e.chose || e.droppedPreference {
		return false
	}
	for r := range e.ranks {
		t := e.tasks.At(taskOf(trace.Rank(r)))
		if t.doing != blocked || t.wait.set != chosenSet || e.endsRecording(t) {
			continue
		}
		e.undoChoice(t)
		t.wait.set = candidateSet
		if id := e.finishedCandidate(t); id != 0 {
			e.release(t, id, e.requests.At(id))
			e.droppedPreference = true
		}
	}
	return e.droppedPreference
}

// endsRecording reports whether a recording ends in the task's action, so that nothing shows that it returned.
func (e *Engine) endsRecording(t *task) bool {
	return e.trace.Recorded() && t.action.Index+1 == e.trace.Len(t.action.Rank)
}

// stallsSoon reports whether the config's preference is dropped early in an untimed replay, within
// enough work for the first iterations of a program's loop. The timed replay then never follows it:
// to drop it only at the stall would charge the ranks for a wait that the program did not have.
func stallsSoon(tr *trace.Trace, config Config) bool {
	const budget Work = 1 << 19
	if config.Network == network.Instant {
		return false
	}
	config.Network = network.Instant
	untimed := MustNew(tr, config)
	untimed.RunTo(Last, budget)
	return untimed.droppedPreference
}

// prefers reports whether the task's action follows the config's preference.
func (e *Engine) prefers(t *task) bool {
	return e.config.Preference != FirstToFinish && (e.endsRecording(t) || !e.droppedPreference && !e.stallsSoon())
}
