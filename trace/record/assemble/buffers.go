package assemble

import (
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/record/journal"
	"rankstep/trace/record/mpi"
)

// memory is what a rank's earlier calls mean for the addresses on its next lines.
type memory struct {
	used trace.Buffers // by the present call
	// watched has the send buffers of which the recorder holds a sample.
	watched map[journal.Watch]watchedSend
	// hasWindow is set once one-sided transfers may be pending, from the rank or to it.
	hasWindow bool
	// inquires is set once MPI_Request_get_status may have told the program that a buffer is free again.
	inquires bool
}

type watchedSend struct {
	address datatype.Address
	buffers []datatype.Buffer
}

// readBuffers gives the line its addresses if they can matter, and the send buffers that were found changed.
func (w *rankWriter) readBuffers() {
	m, d := &w.memory, &w.details
	m.hasWindow = m.hasWindow || w.f.roles[mpi.NewWin]
	if w.f.roles[mpi.Buf] || w.f.roles[mpi.SendBuf] || w.f.roles[mpi.RecvBuf] {
		w.readAddresses()
	}
	if w.c.Watch != 0 {
		delete(m.watched, w.c.Watch)
		if d.SendAddress != 0 {
			w.findBuffers()
			m.watched[w.c.Watch] = watchedSend{d.SendAddress, slices.Clone(m.used.Read)}
		}
	}
	for _, change := range w.c.Changes {
		send := m.watched[change.Watch]
		changed := datatype.Buffer{Address: datatype.Address(change.Address), Count: change.Bytes}
		changed.Type = datatype.Byte.Type()
		if !m.inquires && !slices.Contains(d.Modified, send.address) &&
			slices.ContainsFunc(send.buffers, changed.Overlaps) {
			d.Modified = append(d.Modified, send.address)
		}
	}
}

func (w *rankWriter) readAddresses() {
	m, a, d, k := &w.memory, &w.action, &w.details, w.action.Kind
	meetsOthers := w.f.roles[mpi.NewRequest] || w.requests.active > 0 || m.hasWindow
	if !meetsOthers && !k.IsCollective() && !k.IsSendRecv() || w.unsupported || m.inquires || w.f.roles[mpi.NewWin] ||
		k.IsCollective() && (w.comm == nil || w.comm.isInter()) {
		return
	}
	send, recv := w.bufferRoles()
	d.SendAddress, d.RecvAddress = w.address(send, a.Send.Type, d.SendTypes), w.address(recv, a.Recv.Type, d.RecvTypes)
	if k.IsOneSided() {
		d.RecvAddress = w.address(recv, a.MainSide().Type, nil)
	}
	if meetsOthers || k.IsCollective() && (a.Recv.Type > datatype.MaxID || d.RecvTypes != nil) {
		return
	}
	w.findBuffers()
	if !datatype.SpanOf(m.used.Read).Intersects(datatype.SpanOf(m.used.Written)) {
		d.SendAddress, d.RecvAddress = 0, 0
	}
}

// noBuffer is a role that no buffer has.
const noBuffer = mpi.Role(mpi.Roles)

// bufferRoles has the parameters with the buffers that the call reads and writes.
func (w *rankWriter) bufferRoles() (send, recv mpi.Role) {
	f, c, a := w.f, w.c, &w.action
	switch k := a.Kind; {
	case !f.roles[mpi.Buf]:
		return mpi.SendBuf, mpi.RecvBuf
	case f.roles[mpi.SendBuf]: // the line has the count and type of the result, which must hold for the origin too
		differs := f.roles[mpi.SendType] &&
			(c.Number(mpi.SendType) != c.Number(mpi.Type) || c.Number(mpi.SendCount) != c.Number(mpi.Count))
		if differs || w.details.Op == "no_op" {
			return noBuffer, mpi.Buf
		}
		return mpi.SendBuf, mpi.Buf
	case k == trace.Get, k == trace.Rget, k.IsSendRecv(), k.IsRooted() && !a.IsRoot():
		return noBuffer, mpi.Buf
	}
	return mpi.Buf, noBuffer
}

// address is that of a buffer, or 0 if the call has none or the trace does not know the type map of its types.
func (w *rankWriter) address(role mpi.Role, t datatype.ID, types []datatype.ID) datatype.Address {
	if role == noBuffer || !w.f.roles[role] || w.names.isOpaque(t) || slices.ContainsFunc(types, w.names.isOpaque) {
		return 0
	}
	address := datatype.Address(w.c.Number(role))
	if address < 0 || address > datatype.MaxAddress {
		return 0
	}
	return address
}

func (w *rankWriter) findBuffers() {
	members := 0
	if w.comm != nil {
		members = len(w.comm.local)
	}
	w.memory.used.Set(&w.action, &w.details, members, w.names.Types())
}

func (o *objects) isOpaque(id datatype.ID) bool {
	return id > datatype.MaxID && o.types[id-datatype.MaxID-1].opaque
}
