package replay

import (
	"fmt"
	"strings"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Reason is why a replay cannot go on.
type Reason uint8

const (
	NoReason        Reason = iota
	Deadlock               // ranks wait, and nothing is under way
	Truncation             // a message is larger than its receive
	TypeMismatch           // a message has another type than its receive
	InvalidArgument        // Err is an *ArgumentError
	BadLine                // the trace ends at a line that could not be read; Err is a *trace.LineError
	NoRoute                // the platform cannot carry a message
	Endless                // an action would end after the largest time that can be represented
	TooLarge               // the replay needs more messages than it may hold; Err says how many
)

func (r Reason) String() string {
	return [...]string{"no failure", "deadlock", "truncation", "type mismatch", "invalid argument",
		"bad line", "bad platform", "time overflow", "too many messages"}[r]
}

// Failure is what stopped a replay.
type Failure struct {
	Reason   Reason
	Position Position
	Time     unit.Seconds
	// Action is the one that met the error, or in a deadlock the first that is stuck.
	Action trace.Ref
	// Message is the one that does not fit, or has no route.
	Message Message
	// Stuck lists the ranks that wait for ever, in rank order.
	Stuck []Stuck
	Err   error
	// Trace is the one replayed. It is set if a message does not fit.
	Trace *trace.Trace
}

// Stuck is a rank that waits for ever.
type Stuck struct {
	// Action is where it waits. It may be the rank's last, which has ended: see Closing.
	Action trace.Ref
	// For lists the ranks whose sends or receives it lacks, in rising order. It may
	// start with trace.AnySource.
	For []trace.Rank
}

func (f *Failure) Error() string {
	send, receive := f.Message.Send(), f.Message.Receive()
	switch f.Reason {
	case Truncation:
		sent, room := f.Message.Data(f.Trace)
		size, capacity := datatype.Message{Sent: sent, Room: room, TrueSizes: f.Trace.Full()}.Sizes()
		return fmt.Sprintf("rank %d sends %d bytes, and rank %d has room for %d%s",
			send.Action.Rank, size, receive.Action.Rank, capacity, datatype.Where(sent, room))
	case TypeMismatch:
		sent, room := f.Message.Data(f.Trace)
		return fmt.Sprintf("rank %d sends %s, and rank %d expects %s%s",
			send.Action.Rank, sent.TypeName(), receive.Action.Rank, room.TypeName(), datatype.Where(sent, room))
	case Deadlock:
		const shown = 4
		var waits []string
		for _, s := range f.Stuck[:min(shown, len(f.Stuck))] {
			waits = append(waits, s.String())
		}
		if more := len(f.Stuck) - shown; more > 0 {
			waits = append(waits, fmt.Sprintf("and %d more", more))
		}
		return "deadlock: " + strings.Join(waits, ", ")
	case Endless:
		return fmt.Sprintf("the clock of rank %d overflows", f.Action.Rank)
	}
	return f.Err.Error()
}

// Mistyped reports whether a message that does not fit has other types than its receive, within the room of that.
// The types are then the cause, and the size follows from them.
func (f *Failure) Mistyped() bool {
	sent, room := f.Message.Data(f.Trace)
	d := datatype.Compare(sent, room)
	return d != nil && (datatype.Where(sent, room) == "" || d.Offset < room.TrueSize())
}

// Culprit is the action to blame. Of a message that does not fit, that is the receive, or the send if it is Mistyped
// outside a collective, whereas Action is the one that came last.
func (f *Failure) Culprit() trace.Ref {
	switch {
	case f.Reason != Truncation && f.Reason != TypeMismatch:
		return f.Action
	case f.Mistyped() && !f.Message.InCollective():
		return f.Message.Send().Action
	}
	return f.Message.Receive().Action
}

// Unwrap returns Err.
func (f *Failure) Unwrap() error { return f.Err }

func (s Stuck) String() string {
	switch {
	case len(s.For) > 0 && s.For[0] == trace.AnySource:
		return fmt.Sprintf("rank %d waits for any rank", s.Action.Rank)
	case len(s.For) == 1:
		return fmt.Sprintf("rank %d waits for rank %d", s.Action.Rank, s.For[0])
	}
	return fmt.Sprintf("rank %d waits for %d ranks", s.Action.Rank, len(s.For))
}

// fault reports an error in the traced program, which ends the replay unless it is lenient.
func (e *Engine) fault(t *task, f *Failure) turn {
	f.Position, f.Time, f.Action, f.Trace = e.position, e.Now(), t.action, e.trace
	if e.observer != nil {
		event := t.event(Faulted)
		event.Failure = f
		e.observer(event)
	}
	if !e.config.Lenient || f.Reason == NoRoute || f.Reason == TooLarge {
		e.failure, e.stopWork = f, 0
	}
	return keep
}

// whyUnfinished is the failure of a replay in which nothing more can happen, or nil.
func (e *Engine) whyUnfinished() *Failure {
	problem := e.trace.Problem()
	if e.unfinished == 0 && problem == nil {
		return nil
	}
	f := &Failure{Reason: Deadlock, Position: e.position, Time: e.Now()}
	for r := range e.ranks {
		switch state := e.Rank(trace.Rank(r)); state.Activity {
		case Waits:
			f.Stuck = append(f.Stuck, Stuck{Action: state.Action, For: e.Lacks(trace.Rank(r))})
		case Computes, Sleeps:
			f.Reason, f.Action = Endless, state.Action
		}
	}
	switch {
	case problem != nil:
		f.Reason, f.Err = BadLine, problem
	case f.Reason == Deadlock:
		f.Action = f.Stuck[0].Action
		if e.model.Pending() > 0 {
			f.Reason = Endless
		}
	}
	return f
}
