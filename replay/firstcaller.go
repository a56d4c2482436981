package replay

import (
	"rankstep/replay/internal/flat"
	"rankstep/trace"
)

// firstCallers remembers who first entered each collective that not all members have entered yet.
// All members take their algorithm from that one call, so that ranks whose sizes are unknown
// or disagree still exchange the same messages.
type firstCallers struct {
	open flat.Pool[firstCallerID, firstCaller]
	byID flat.Queues[firstCallerID] // each queue has one entry
}

type firstCallerID int32

type firstCaller struct {
	call    trace.Ref
	entered int
}

// enter notes that one of so many members enters a collective, and returns the first call to do so.
func (f *firstCallers) enter(call trace.Ref, collective trace.CollectiveID, members int) trace.Ref {
	key := flat.KeyOf(int32(collective.Comm), collective.N, 0, 0)
	place := f.byID.Find(key)
	id := f.byID.At(place).First
	if id == 0 {
		id, _ = f.open.New()
		f.open.At(id).call = call
		f.byID.PushAt(place, key, id)
	}
	first := f.open.At(id)
	call = first.call
	first.entered++
	if first.entered == members {
		f.byID.Delete(key, id)
		f.open.Free(id)
	}
	return call
}

func (f *firstCallers) saveOrLoad(t *flat.Transfer) {
	f.open.SaveOrLoad(t)
	f.byID.SaveOrLoad(t, f.open.Last())
}
