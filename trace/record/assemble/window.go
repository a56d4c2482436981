package assemble

import (
	"rankstep/trace"
	"rankstep/trace/record/mpi"
)

// oneSided reads a transfer or a synchronisation on a window.
func (w *rankWriter) oneSided() {
	f, c, a := w.f, w.c, &w.action
	w.details.Window = w.comm.name
	// Of these calls, a replay makes only a fence wait for another rank, so it could not explain one that hangs.
	w.unsupported = w.details.Outcome == trace.Stuck && !w.faulted && a.Kind != trace.WinFence
	if !a.Kind.IsOneSided() {
		return
	}
	count := int64(1)
	if f.roles[mpi.Count] {
		count = c.Number(mpi.Count)
	}
	s := a.MainSide()
	s.Peer = w.peer("raw", c.Number(mpi.Dest))
	w.setData(s, "type", count, c.Number(mpi.Type))
	w.readOp()
}

// finishWindowCall writes the second line of a call that makes or frees a window. The window's own communicator is
// made by a comm_dup and freed by a comm_free, and a barrier beside each stands for the synchronisation.
func (w *rankWriter) finishWindowCall() {
	makes := w.f.roles[mpi.NewWin]
	if !makes && !w.f.roles[mpi.WinVar] || w.unsupported || !w.succeeded() || w.comm == nil {
		return
	}
	a := trace.Action{Kind: trace.CommFree, Comm: w.comm.id}
	if makes {
		a.Kind = trace.Barrier
	}
	w.writeAction(w.location(w.c.Caller), &a, &trace.Details{Thread: w.details.Thread})
}
