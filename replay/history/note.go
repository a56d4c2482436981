package history

import (
	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// note is a copy of what the recorder needs of an event. It has no pointer into the engine, so
// another goroutine may read it later.
type note struct {
	kind       replay.EventKind
	side       replay.Side
	background bool
	message    messageTraits
	id         replay.MessageID
	action     trace.Ref
	// other is the request that is released or completed, or the send of a match, whose action
	// is the receive.
	other trace.Ref
	pair  Pair
	now   unit.Seconds // or, for a probe, when its message was posted
	at    replay.Position
	bytes datatype.Bytes
}

// messageTraits is 0 for an event that has no message.
type messageTraits uint8

const (
	exists messageTraits = 1 << iota
	inCollective
	eager
	oneSided
	unsized         // its receive had to learn the size
	triggeredBySend // see Trigger
)

func messageTraitsOf(m *replay.Message) messageTraits {
	t := exists | [...]messageTraits{replay.Eager: eager, replay.OneSided: oneSided}[m.Protocol]
	if m.InCollective() {
		t |= inCollective
	}
	if m.Receive().Unsized {
		t |= unsized
	}
	return t
}

func (t messageTraits) any(of messageTraits) bool { return t&of != 0 }

// take fills the note from an event, and reports whether the recorder needs it.
func (n *note) take(e *replay.Engine, ev *replay.Event) bool {
	m := ev.Message
	switch ev.Kind {
	case replay.Started, replay.Finished:
		n.at = e.Position()
	case replay.Ended:
		if ev.Action.Index+1 < e.Trace().Len(ev.Action.Rank) {
			return false // the start of the next action records this end
		}
		n.at = e.Position()
	case replay.Resumed:
		if ev.Background {
			return false
		}
	case replay.Matched:
		if m.InCollective() || m.Protocol == replay.OneSided {
			return false
		}
		n.kind, n.action, n.other = ev.Kind, m.Receive().Action, m.Send().Action
		return true
	case replay.Posted:
		n.message, n.id, n.at, n.bytes = messageTraitsOf(m), m.ID, e.Position(), m.Bytes()
		n.pair = Pair{m.Send().Action.Rank, m.Send().Peer, m.Send().Envelope(replay.Sender).Comm}
	case replay.Probed:
		n.kind, n.action, n.id, n.now = ev.Kind, ev.Action, m.ID, m.Send().Posted
		return true
	case replay.Released, replay.Completed:
		n.message, n.other = 0, ev.Request
		if m != nil {
			n.message, n.id = messageTraitsOf(m), m.ID
			if ev.Kind == replay.Released && Trigger(m, ev.Side) == replay.Sender {
				n.message |= triggeredBySend
			}
		}
	default:
		return false
	}
	n.kind, n.side, n.background, n.action, n.now = ev.Kind, ev.Side, ev.Background, ev.Action, e.Now()
	return true
}

// Trigger is the end whose posting let a message leave. If both came at once, it is tie.
func Trigger(m *replay.Message, tie replay.Side) replay.Side {
	switch {
	case m.Send().Posted != m.Departed:
		return replay.Receiver
	case m.Receive().Posted != m.Departed:
		return replay.Sender
	}
	return tie
}

// A batch of notes fits the processor's cache, and is long enough that passing it on costs little.
const (
	batchNotes = 4096
	batches    = 8
)

// Record returns what an engine does while run takes it from step 0 to its end. The engine only
// takes notes, which a second goroutine works into the history.
func Record(e *replay.Engine, run func(*replay.Engine)) *History {
	r := NewRecorder(e)
	r.noReaders = true
	full, free := make(chan []note, batches), make(chan []note, batches)
	for range batches - 1 {
		free <- make([]note, batchNotes)
	}
	go func() {
		defer close(free)
		for batch := range full {
			for i := range batch {
				r.apply(&batch[i])
			}
			free <- batch
		}
	}()

	batch, taken := make([]note, batchNotes), 0
	e.Observe(func(ev replay.Event) {
		if !batch[taken].take(e, &ev) {
			return
		}
		taken++
		if taken == len(batch) {
			full <- batch
			batch, taken = <-free, 0
		}
	})
	run(e)
	e.Observe(nil)
	full <- batch[:taken]
	close(full)
	for range free {
	}
	r.Finish()
	return r.History()
}
