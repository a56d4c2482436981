package assemble

import (
	"slices"

	"rankstep/trace"
	"rankstep/trace/record/mpi"
)

// This file finds the invalid arguments that have no field or key of their own in a trace.

// pointerNames has what a trace calls the pointers that must not be null. MPI does not read an array of no items, nor
// those of a gather or a scatter off the root.
var pointerNames = map[mpi.Role]string{
	mpi.NewRequest: "request", mpi.Requests: "request", mpi.Flag: "flag", mpi.Index: "index",
	mpi.Completed: "outcount", mpi.Indices: "indices", mpi.NewMessage: "message", mpi.NewComm: "newcomm",
	mpi.FutureComm: "newcomm", mpi.NewType: "newtype", mpi.NewOp: "op", mpi.NewWin: "win",
	mpi.SendCounts: "sendcounts", mpi.RecvCounts: "recvcounts", mpi.SendDispls: "displacements",
	mpi.RecvDispls: "displacements", mpi.SendByteDispls: "displacements", mpi.Starts: "displacements",
	mpi.Lengths: "blocklengths", mpi.Sizes: "sizes", mpi.SendTypes: "types", mpi.RecvTypes: "types",
}

// findInvalid notes the first such argument of the call, and whether the call comes before MPI_Init.
func (w *rankWriter) findInvalid() {
	w.initialized = w.initialized || w.f.kind == trace.Init || w.f.Name == "Session_init"
	// A more telling error class shows that MPI was running.
	failed := w.details.Error == "other" || w.details.Outcome == trace.Stuck
	var invalid string
	switch {
	case w.died && failed && !w.initialized && w.f.kind != trace.Abort:
		w.reject("before", "init")
	case w.f.kind == trace.CartCreate && w.comm != nil:
		invalid = w.invalidGrid()
	case w.faulted && w.f.roles[mpi.NewType]:
		invalid = w.invalidRecipe()
	}
	if invalid == "" && w.faulted {
		invalid = w.nullPointer()
	}
	if invalid != "" {
		w.reject("invalid", invalid)
	}
}

func (w *rankWriter) nullPointer() string {
	for _, p := range w.f.Params {
		if name := pointerNames[p.Role]; name != "" && w.c.IsNull(p.Role) && w.reads(p) {
			return name + ":null"
		}
	}
	return ""
}

// reads reports whether MPI is sure to use a pointer.
func (w *rankWriter) reads(p mpi.Param) bool {
	switch k := w.f.kind; {
	case p.Length == "n":
		return w.c.Number(mpi.N) > 0
	case p.Length == "count":
		return w.c.Number(mpi.Count) > 0
	case p.Role.Shape() != mpi.List || !k.IsCollective():
		return true
	case w.comm == nil || w.comm.isInter() || k.IsNeighborhood():
		return false
	case k.IsRooted():
		return w.c.Number(mpi.Root) == int64(w.comm.self)
	}
	sendList := p.Role == mpi.SendCounts || p.Role == mpi.SendDispls || p.Role == mpi.SendTypes
	return !sendList || w.c.Number(mpi.SendBuf) != inPlace
}

// findNullBuffers notes the buffers that are null where data must be.
func (w *rankWriter) findNullBuffers() {
	f, c := w.f, w.c
	send, recv := f.either(mpi.SendBuf, mpi.Buf), f.either(mpi.RecvBuf, mpi.Buf)
	noSend, noRecv := f.roles[send] && c.Number(send) == 0, f.roles[recv] && c.Number(recv) == 0
	if !noSend && !noRecv || w.comm == nil || f.kind.IsCollective() && w.comm.isInter() {
		return
	}
	reads, writes := w.action.NeedsBuffers(&w.details)
	if noSend && reads {
		w.reject("sbuf", "null")
	}
	if noRecv && writes {
		w.reject("rbuf", "null")
	}
}

// invalidGrid looks at the dimensions of an MPI_Cart_create, which not every MPI checks.
func (w *rankWriter) invalidGrid() string {
	if n := w.c.Number(mpi.N); n < 0 {
		return "ndims:" + decimal(n)
	}
	cells := int64(1)
	for _, size := range w.c.List(mpi.Sizes) {
		if size < 0 || size == 0 && w.faulted {
			return "dims:" + decimal(size)
		}
		cells = min(cells*size, 1<<31)
	}
	if cells > int64(len(w.comm.local)) {
		return "grid:" + decimal(cells)
	}
	return ""
}

// invalidRecipe looks at the arguments of a type constructor.
func (w *rankWriter) invalidRecipe() string {
	for _, p := range w.f.Params {
		values := w.c.List(p.Role)
		if p.Role.Shape() == mpi.Number {
			values = []int64{w.c.Number(p.Role)}
		}
		negative := slices.IndexFunc(values, func(n int64) bool { return n < 0 })
		switch p.Role {
		case mpi.Count, mpi.N:
			if negative >= 0 {
				return "count:" + decimal(values[negative])
			}
		case mpi.SendCount, mpi.Lengths:
			if negative >= 0 {
				return "blocklength:" + decimal(values[negative])
			}
		case mpi.Type, mpi.SendTypes:
			if slices.Contains(values, w.typeNull) {
				return "oldtype:null"
			}
			if slices.ContainsFunc(values, func(handle int64) bool { return w.types[handle].freed }) {
				return "oldtype:freed"
			}
		}
	}
	return ""
}

// ownInvalid has those of the call's invalid arguments that any line can hold.
func (w *rankWriter) ownInvalid() []trace.BadArgument {
	return slices.DeleteFunc(slices.Clone(w.details.Bad), func(b trace.BadArgument) bool {
		return b.Key != "invalid" && b.Key != "before"
	})
}

// countCommits follows the commits and frees of a derived type, as a reader of the trace will. Types that were made in
// the same way share a name, and a copy of a committed type needs no commit. So where a call uses a type that MPI does
// not object to, and the lines so far do not show it committed, this writes a commit.
func (w *rankWriter) countCommits(t *dataType) {
	switch k := w.f.kind; {
	case t.recipe == nil:
	case k == trace.TypeCommit:
		w.commits[t]++
	case k == trace.TypeFree:
		w.commits[t] = max(w.commits[t]-1, 0)
	case w.commits[t] == 0 && w.details.Error != "type":
		w.commits[t]++
		commit := trace.Action{Kind: trace.TypeCommit, Send: trace.Side{Type: t.id}}
		w.writeAction(w.location(w.c.Caller), &commit, &noDetails)
	}
}
