package replay

import "rankstep/trace"

// EventKind is what happened.
type EventKind uint8

const (
	// Started: the action starts, and with it a step. The rank's previous action has ended.
	Started EventKind = iota
	// Ended: the action ends. It comes at the same instant as the rank's next start.
	Ended
	// Posted: the action posted one end of Message, the one that Side names.
	Posted
	// Matched: Message has both its ends. The action posted the second.
	Matched
	// Arrived: the last byte of Message has crossed. The action is its send.
	Arrived
	// Blocked: the action has to wait for a request.
	Blocked
	// Released: the action was blocked, and the request that lets it go on has finished.
	// Message did that; it is nil for a non-blocking collective.
	Released
	// Completed: the action saw the request complete that the action Request posted.
	// Message is as for Released; it is also nil if the request had a null peer.
	Completed
	// Resumed: a computation or a sleep of the action has ended.
	Resumed
	// Missed: the action is a wait or test that found no pending request, so it returns at once.
	// A call that names its requests misses once for each Handle that no earlier action has set.
	Missed
	// Leaked: the request that the action Request posted is still pending, and the rank's last action has
	// ended, or the action puts another request under its name.
	Leaked
	// Faulted: the action is in error, as Failure says. That ends the replay unless it is lenient.
	Faulted
	// Finished: the rank has ended. The action is its last, or has index -1 if it has none.
	Finished
	// Freed: the action gave up the request that the action Request posted. Its operation goes on.
	Freed
	// Withdrawn: the action cancelled the only end of Message, which is then gone.
	Withdrawn
	// Probed: the action is a probe, and has found Message, which has only its send.
	Probed
)

// Event is something that happened at the engine's present time and position.
// Its pointers are good only while the observer runs.
type Event struct {
	Kind EventKind
	Side Side
	// Background is set for what a non-blocking collective does after its action has ended.
	Background bool
	Action     trace.Ref
	Request    trace.Ref
	Handle     trace.RequestID
	Message    *Message
	Failure    *Failure
}

// Observer is told of events as they happen. The engine is then in the middle of a move, so
// it may call only Now, Position and Pause.
type Observer func(Event)

// Observe sets the observer, which may be nil. It is no part of a snapshot.
func (e *Engine) Observe(o Observer) { e.observer = o }

// Pause makes the running Run or RunTo return once the present move is over.
func (e *Engine) Pause() { e.paused, e.stopWork = true, 0 }

// tell reports an event of a task's current action.
func (e *Engine) tell(kind EventKind, t *task) {
	if e.observer != nil {
		e.report(kind, t)
	}
}

// report is a function of its own so that tell is small enough to be inlined.
//
//go:noinline
func (e *Engine) report(kind EventKind, t *task) { e.observer(t.event(kind)) }

func (t *task) event(kind EventKind) Event {
	return Event{Kind: kind, Action: t.action, Background: t.background != 0}
}

// move advances the position, at most once in each unit of work.
func (e *Engine) move() {
	if !e.moved {
		e.moved = true
		e.position.Move++
	}
}
