package replay

import (
	"rankstep/replay/internal/flat"
	"rankstep/replay/network"
	"rankstep/replay/unit"
)

// Snapshot is the state of an engine at one position. It never changes.
type Snapshot struct {
	state state
	model *network.Snapshot
	now   unit.Seconds
	size  int
}

// Position is where the snapshot was taken.
func (s *Snapshot) Position() Position { return s.state.position }

// Now is the simulated time at which it was taken.
func (s *Snapshot) Now() unit.Seconds { return s.now }

// Work is the effort of the replay up to there.
func (s *Snapshot) Work() Work { return s.state.work }

// Size is about the number of bytes that the snapshot holds. It grows with the ranks and
// with what is pending, and not with the trace or the platform.
func (s *Snapshot) Size() int { return s.size }

// Snapshot copies the engine's state.
func (e *Engine) Snapshot() *Snapshot {
	e.unmatched.Shrink()
	e.named.Shrink()
	s := &Snapshot{model: e.model.Snapshot(), now: e.Now()}
	s.size = s.state.copyFrom(&e.state) + s.model.Size()
	return s
}

// Restore goes to a snapshot of this engine, or of another with the same trace and config.
func (e *Engine) Restore(s *Snapshot) {
	e.copyFrom(&s.state)
	e.model.Restore(s.model)
	for id := range e.tasks.Last() {
		e.loadScript(e.tasks.At(id + 1))
	}
}

// Clone returns a second engine at the same position, without the observer.
func (e *Engine) Clone() *Engine {
	clone := New(e.trace, e.config)
	clone.Restore(e.Snapshot())
	return clone
}

// copyFrom makes the state equal to another, and returns the number of bytes that took.
func (s *state) copyFrom(from *state) int {
	s.counters, s.openings.closed = from.counters, from.openings.closed
	return flat.Copy(&s.ranks, from.ranks) +
		flat.Copy(&s.openings.open, from.openings.open) +
		s.tasks.CopyFrom(&from.tasks) +
		s.queued.CopyFrom(&from.queued) +
		flat.Copy(&s.batch.Local, from.batch.Local) +
		flat.Copy(&s.batch.Messages, from.batch.Messages) +
		s.messages.CopyFrom(&from.messages) +
		s.unmatched.CopyFrom(&from.unmatched, from.messages.Last()) +
		s.inboxes.CopyFrom(&from.inboxes, from.messages.Last()) +
		s.requests.CopyFrom(&from.requests) +
		s.named.CopyFrom(&from.named, from.requests.Last()) +
		s.members.CopyFrom(&from.members, from.requests.Last()) +
		s.finished.CopyFrom(&from.finished, from.requests.Last())
}
