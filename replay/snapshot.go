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

const (
	// packingCost is how many times as long a packed snapshot takes to copy its ranks and messages.
	packingCost = 3
	// flowCost is the work of putting a message back on the links that it shares.
	flowCost = 8
)

// SnapshotCost is the Cost of a snapshot of the present state.
func (e *Engine) SnapshotCost() Work { return e.copyCost(1) }

// PackedCost is the Cost of a packed one.
func (e *Engine) PackedCost() Work { return e.copyCost(packingCost) }

func (e *Engine) copyCost(perItem Work) Work {
	return perItem*(Work(e.tasks.Last())+Work(e.messages.Last())) + flowCost*Work(e.model.Competing())
}

// Snapshot copies the engine's state.
func (e *Engine) Snapshot() *Snapshot { return e.snapshot((*flat.Image).Saver, e.SnapshotCost()) }

// PackedSnapshot is Snapshot in a fraction of the size, at a higher cost.
func (e *Engine) PackedSnapshot() *Snapshot {
	return e.snapshot((*flat.Image).PackingSaver, e.PackedCost())
}

func (e *Engine) snapshot(saverOf func(*flat.Image) *flat.Transfer, cost Work) *Snapshot {
	s := &Snapshot{counters: e.counters, now: e.Now(), cost: cost}
	saver := saverOf(&s.image)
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

// Swap exchanges all that two engines hold, in constant time. So nothing in an engine may point back to it.
func (e *Engine) Swap(other *Engine) { *e, *other = *other, *e }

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
