package assemble

import (
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/record/mpi"
)

// inPlace is how a journal holds MPI_IN_PLACE.
const inPlace = -1

// sideRoles are the parameters that one side of a collective may have, and the keys of its types.
type sideRoles struct {
	count, counts, displs, byteDispls, dataType, dataTypes mpi.Role
	key, listKey                                           string
}

var (
	sendRoles = sideRoles{
		mpi.SendCount, mpi.SendCounts, mpi.SendDispls, mpi.SendByteDispls, mpi.SendType, mpi.SendTypes,
		"stype", "stypes",
	}
	recvRoles = sideRoles{
		mpi.RecvCount, mpi.RecvCounts, mpi.RecvDispls, mpi.RecvByteDispls, mpi.RecvType, mpi.RecvTypes,
		"rtype", "rtypes",
	}
	// soleRoles are those of a broadcast or a reduction, which has one type for both sides.
	soleRoles = sideRoles{
		mpi.Count, mpi.RecvCounts, mpi.RecvDispls, mpi.RecvByteDispls, mpi.Type, mpi.RecvTypes, "type", "",
	}
)

// sideBuffers holds the lists of a side, from one call to the next.
type sideBuffers struct {
	counts, displs []int64
	types          []datatype.ID
}

func (w *rankWriter) collective() {
	f, a, d := w.f, &w.action, &w.details
	if a.Kind.Blocking() == trace.Barrier {
		return
	}
	if f.roles[mpi.Root] {
		w.readRoot()
	}
	w.readOp()
	own, ownBuffer := &a.Send, mpi.SendBuf
	if a.Kind.RootSends() {
		own, ownBuffer = &a.Recv, mpi.RecvBuf
	}
	inter := w.comm != nil && w.comm.isInter()
	idle := w.comm == nil || inter && a.Root == trace.NullPeer
	// Beside the other group's root, and at a root that gives nothing, MPI does not read the buffer.
	d.InPlace = f.roles[ownBuffer] && w.c.Number(ownBuffer) == inPlace && !idle && !(inter && a.IsRoot())
	sendBlocks, recvBlocks := w.countBlocks()
	if f.roles[mpi.Type] {
		w.readSide(&a.Recv, &soleRoles, &w.buffers[1], recvBlocks, idle)
		a.Send = a.Recv
		return
	}
	ignored := a.IgnoredSide()
	if ignored == nil && (d.InPlace && !inter && !a.Kind.IsNeighborhood() || inter && a.IsRoot()) {
		ignored = own
	}
	d.SendDispls, d.SendTypes = w.readSide(&a.Send, &sendRoles, &w.buffers[0], sendBlocks, idle || ignored == &a.Send)
	d.RecvDispls, d.RecvTypes = w.readSide(&a.Recv, &recvRoles, &w.buffers[1], recvBlocks, idle || ignored == &a.Recv)
}

func (w *rankWriter) readRoot() {
	a, root := &w.action, w.c.Number(mpi.Root)
	switch m := w.comm; {
	case m == nil || !m.isInter():
		a.Root = trace.Rank(root)
	case root == w.root:
		a.Root = a.Self
	case m.worldRank(root) != trace.NullPeer:
		a.Root, _ = m.declared.RankOf(m.worldRank(root))
	case root == w.procNull:
		a.Root = trace.NullPeer
	default:
		a.Root = trace.NullPeer
		w.reject("root", decimal(root))
	}
}

// countBlocks has the lengths of the call's lists. It notes the neighbours, if they are what the lists are for.
func (w *rankWriter) countBlocks() (send, recv int) {
	switch m, k := w.comm, w.action.Kind; {
	case m == nil && k.IsNeighborhood():
		return 0, 0
	case m == nil:
		return 1, 1
	case k.IsNeighborhood():
		w.details.Sources, w.details.Dests = m.sources, m.dests
		return len(m.dests), len(m.sources)
	case k.Blocking() == trace.ReduceScatter:
		return len(m.local), len(m.local)
	}
	return len(w.comm.remote), len(w.comm.remote)
}

// readSide fills a side, and returns its displacements and types if the line needs them. A side that MPI ignores may
// hold anything, and is kept only if it makes sense.
func (w *rankWriter) readSide(
	s *trace.Side, roles *sideRoles, buffers *sideBuffers, blocks int, ignored bool,
) (displs []int64, types []datatype.ID) {
	f, c := w.f, w.c
	if !f.roles[roles.counts] {
		count, t := c.Number(roles.count), w.types[c.Number(roles.dataType)]
		s.Type = datatype.Derived
		if !ignored || t.isLive() && count >= 0 && fits(count, t.size) {
			w.setData(s, roles.key, count, c.Number(roles.dataType))
		}
		return nil, nil
	}
	buffers.counts = append(buffers.counts[:0], make([]int64, blocks)...)
	s.Counts, s.Type = buffers.counts, datatype.Byte
	if ignored {
		return nil, nil
	}
	copy(s.Counts, c.List(roles.counts))
	for i, count := range s.Counts {
		s.Counts[i] = min(max(count, -trace.MaxBytes), trace.MaxBytes+1)
		s.Count = min(s.Count+max(s.Counts[i], 0), trace.MaxBytes+1)
	}
	if f.roles[roles.dataTypes] {
		types = w.readTypes(s, roles, buffers)
	} else {
		w.setData(s, roles.key, s.Count, c.Number(roles.dataType))
	}
	role := f.either(roles.displs, roles.byteDispls)
	if given := c.List(role); f.roles[role] && len(given) == blocks && (types != nil || !isPacked(s.Counts, given)) {
		const most = 1 << 59
		buffers.displs = buffers.displs[:0]
		for _, displ := range given {
			buffers.displs = append(buffers.displs, min(max(displ, -most), most))
		}
		displs = buffers.displs
	}
	return displs, types
}

// readTypes reads the types of a side of an MPI_Alltoallw, and makes the side count bytes.
func (w *rankWriter) readTypes(s *trace.Side, roles *sideRoles, buffers *sideBuffers) []datatype.ID {
	handles := w.c.List(roles.dataTypes)
	if len(handles) != len(s.Counts) {
		clear(s.Counts)
		return nil
	}
	buffers.types = slices.Grow(buffers.types[:0], len(handles))
	var total int64
	for i, handle := range handles {
		block := trace.Side{Count: s.Counts[i], Type: datatype.Byte}
		if block.Count != 0 || w.types[handle].isLive() {
			size := w.setType(&block, roles.listKey, handle)
			w.unsupported = w.unsupported || !fits(block.Count, size)
			if block.Count > 0 {
				s.Counts[i] *= int64(max(size, 1))
				total += s.Counts[i]
			}
		}
		buffers.types = append(buffers.types, block.Type)
	}
	w.unsupported = w.unsupported || !fits(total, 1)
	return buffers.types
}

// isPacked reports whether each block starts where the one before it ends.
func isPacked(counts, displs []int64) bool {
	var next int64
	for i, count := range counts {
		if displs[i] != next {
			return false
		}
		next += count
	}
	return true
}
