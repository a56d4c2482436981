package replay

import (
	"rankstep/replay/internal/flat"
	"rankstep/trace/unit"
)

// Snapshot is the state of an engine at one position. It never changes.
type Snapshot struct {
	counters counters
	image    flat.Image
	now      unit.Seconds
	cost     Work
}

// Position is where the snapshot was taken.
func (s *Snapshot) Position() Position { return s.counters.position }

// Now is the simulated time at which it was taken.
func (s *Snapshot) Now() unit.Seconds { return s.now }

// Work is the effort of the replay up to there.
func (s *Snapshot) Work() Work { return s.counters.work }

// Size is about the number of bytes that the snapshot holds. It grows with the ranks and
// with what is pending, and not with the trace or the platform.
func (s *Snapshot) Size() int { return s.image.Size() }

// Cost is the work that takes about as long as it does to make the snapshot, or to restore it.
func (s *Snapshot) Cost() Work { return s.cost }

// packingCost is how many times as long a packed snapshot takes.
const packingCost = 10

// Packed returns the same snapshot in about a sixth of the size, at a higher cost.
func (s *Snapshot) Packed() *Snapshot {
	return &Snapshot{counters: s.counters, image: s.image.Packed(), now: s.now, cost: packingCost * s.cost}
}

// SnapshotCost is the Cost of a snapshot of the present state.
func (e *Engine) SnapshotCost() Work { return Work(e.tasks.Last()) + Work(e.messages.Last()) }

// PackedCost is the Cost of that snapshot once it is packed.
func (e *Engine) PackedCost() Work { return packingCost * e.SnapshotCost() }

// Snapshot copies the engine's state.
func (e *Engine) Snapshot() *Snapshot {
	s := &Snapshot{counters: e.counters, now: e.Now(), cost: e.SnapshotCost()}
	saver := s.image.Saver()
	e.state.saveOrLoad(saver)
	e.model.Save(saver)
	return s
}

// Restore goes to a snapshot of this engine, or of another with the same trace and config.
func (e *Engine) Restore(s *Snapshot) {
	e.counters = s.counters
	loader := s.image.Loader()
	e.state.saveOrLoad(loader)
	e.model.Load(loader)
	for id := range e.tasks.Last() {
		if t := e.tasks.At(id + 1); t.id == id+1 {
			e.loadAction(t)
		}
	}
}

// Clone returns a second engine at the same position, without the observer.
func (e *Engine) Clone() *Engine {
	clone := MustNew(e.trace, e.config)
	clone.stallsSoon, clone.impliedSenders = e.stallsSoon, e.impliedSenders
	clone.Restore(e.Snapshot())
	return clone
}

// saveOrLoad transfers all of the state but its counters.
func (s *state) saveOrLoad(t *flat.Transfer) {
	flat.SaveOrLoad(t, &s.ranks)
	s.firstCallers.saveOrLoad(t)
	s.windows.SaveOrLoad(t)
	s.tasks.SaveOrLoad(t)
	s.queued.SaveOrLoad(t)
	s.batch.SaveOrLoad(t)
	s.messages.SaveOrLoad(t)
	s.unmatched.SaveOrLoad(t, s.messages.Last())
	s.inboxes.SaveOrLoad(t, s.messages.Last())
	s.setAside.SaveOrLoad(t, s.messages.Last())
	s.requests.SaveOrLoad(t)
	s.stored.SaveOrLoad(t, s.requests.Last())
	s.handles.SaveOrLoad(t, s.requests.Last())
	s.named.SaveOrLoad(t, s.requests.Last())
	s.members.SaveOrLoad(t, s.requests.Last())
	s.finished.SaveOrLoad(t, s.requests.Last())
}
