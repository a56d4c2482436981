package assemble

import (
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/record/mpi"
)

// windowConstants has the values that one MPI gives to the null window, to the types of lock,
// and to each bit of trace.Asserts.
type windowConstants struct {
	null, lockShared, lockExclusive int64
	asserts                         [len(trace.AssertNames)]int64
}

func newWindowConstants(values map[string]int64) windowConstants {
	return windowConstants{values["WIN_NULL"], values["LOCK_SHARED"], values["LOCK_EXCLUSIVE"], [...]int64{
		values["MODE_NOCHECK"], values["MODE_NOSTORE"], values["MODE_NOPUT"], values["MODE_NOPRECEDE"],
		values["MODE_NOSUCCEED"],
	}}
}

// findWindow is the communicator of the call's window. If that is not live, the call is invalid or unsupported.
func (w *rankWriter) findWindow() *membership {
	role := w.f.either(mpi.Win, mpi.WinVar)
	m := w.windows[w.c.Number(role)]
	switch {
	case m.isLive():
	case !w.f.kind.UsesWindow():
		w.unsupported = true
	case w.c.Number(role) == w.window.null, w.c.IsNull(role):
		w.reject("win", "null")
	case m != nil:
		w.rejectHandle("win", m.name)
	default:
		w.rejectHandle("win", "")
	}
	return m
}

// windowCall reads a call that makes, frees or synchronises a window, or a transfer.
func (w *rankWriter) windowCall() {
	switch k := w.f.kind; {
	case k == trace.WinCreate:
		w.constructor()
		w.readMemory()
		if w.details.New == trace.World {
			return
		}
	case k == trace.WinFree:
		w.track(w.c)
	case w.comm == nil:
	case w.comm.isInter(): // MPI defines no such window
		w.unsupported = true
	case k.IsOneSided():
		w.transfer()
	default:
		w.synchronisation()
	}
	if w.comm != nil {
		w.details.Window = w.comm.name
	}
}

func (w *rankWriter) readMemory() {
	m, c := &w.details.RMA.Memory, w.c
	if !w.f.roles[mpi.Extent] {
		m.Dynamic = true
		return
	}
	m.Known, m.Size = true, datatype.Bytes(bounded(c.Number(mpi.Extent)))
	m.DispUnit = datatype.Bytes(int32(c.Number(mpi.Stride)))
	if w.f.roles[mpi.Buf] {
		m.Base = c.Number(mpi.Buf)
		// A null base is also MPI_BOTTOM, but no process has memory this low.
		const lowestAddress = 1 << 16
		if m.Base == 0 && m.Size > 0 && (w.faulted || m.Size <= lowestAddress) {
			w.reject("base", "null")
		}
	}
}

// bounded is the nearest size or displacement that a trace can hold.
func bounded(n int64) int64 { return min(max(n, -1<<62), 1<<62) }

func (w *rankWriter) transfer() {
	f, c := w.f, w.c
	count, targetCount := int64(1), int64(1)
	if f.roles[mpi.Count] {
		count, targetCount = c.Number(mpi.Count), c.Number(mpi.RecvCount)
	}
	s := w.action.MainSide()
	s.Peer = w.peer("raw", c.Number(mpi.Dest))
	w.setData(s, "type", count, c.Number(mpi.Type))
	w.readOp()

	target := *s
	if f.roles[mpi.RecvType] {
		w.setData(&target, "ttype", targetCount, c.Number(mpi.RecvType))
	} else if s.Type == datatype.Derived {
		return
	}
	w.details.RMA.Target = trace.TargetBuffer{
		Known: true, Disp: bounded(c.Number(mpi.Offset)), Count: target.Count, Type: target.Type,
	}
}

func (w *rankWriter) synchronisation() {
	f, c, r := w.f, w.c, &w.details.RMA
	if f.roles[mpi.Dest] {
		r.HasPeer, r.Peer = true, w.peer("raw", c.Number(mpi.Dest))
	}
	if f.kind == trace.WinLock {
		lock := c.Number(mpi.Order)
		r.Exclusive = lock == w.window.lockExclusive
		if !r.Exclusive && lock != w.window.lockShared {
			w.reject("lock", "unknown")
		}
	}
	if f.roles[mpi.Code] {
		for bit, value := range w.window.asserts {
			if c.Number(mpi.Code)&value != 0 {
				r.Asserts |= 1 << bit
			}
		}
	}
	if f.roles[mpi.Group] {
		group := w.worldRanks(c.List(mpi.Group))
		isOutside := func(rank trace.Rank) bool {
			_, member := w.comm.declared.RankOf(rank)
			return !member
		}
		r.HasGroup, r.Group = true, group
		w.unsupported = slices.Contains(group, trace.NoRank) || slices.ContainsFunc(group, isOutside)
	}
	if f.kind == trace.WinTest && w.succeeded() {
		w.details.Outcome = trace.Done
	}
}
