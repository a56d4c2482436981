package assemble

import (
	"rankstep/trace"
	"rankstep/trace/record/mpi"
)

// wildcards tells what a receive or a probe leaves open.
type wildcards struct {
	source, tag bool
	comm        *membership
}

// statusLength is the number of values that a journal has for each status.
const statusLength = 3

// observe is what the ith of a call's statuses tells of the wildcards, and whether it is that of a cancelled request.
func (open wildcards) observe(statuses []int64, i int) (s trace.Status, cancelled bool) {
	s = trace.Status{Source: trace.AnySource, Tag: trace.AnyTag, Bytes: -1}
	if len(statuses) < statusLength*(i+1) {
		return s, false
	}
	status := statuses[statusLength*i:]
	if open.source && open.comm.worldRank(status[0]) != trace.NullPeer {
		s.Source = open.comm.worldRank(status[0])
	}
	if open.tag && status[1] >= 0 {
		s.Tag = trace.Tag(status[1])
	}
	return s, status[2] != 0
}

// pointToPoint reads a send, a receive, both at once, or a probe.
func (w *rankWriter) pointToPoint() {
	f, c, a := w.f, w.c, &w.action
	sendPrefix, recvPrefix := "", ""
	if a.Kind.IsSendRecv() {
		sendPrefix, recvPrefix = "s", "r"
	}
	if f.roles[mpi.Dest] {
		a.Send.Peer, a.Send.Tag = w.peer(sendPrefix+"raw", c.Number(mpi.Dest)), tag(c.Number(mpi.Tag))
		if c.Number(mpi.Tag) == w.anyTag && a.Send.Peer != trace.NullPeer {
			a.Send.Tag = trace.AnyTag
		}
		w.setData(&a.Send, sendPrefix+"type",
			c.Number(f.either(mpi.SendCount, mpi.Count)), c.Number(f.either(mpi.SendType, mpi.Type)))
	}
	if f.roles[mpi.Source] {
		w.readEnvelope(recvPrefix + "raw")
	}
	if f.roles[mpi.RecvCount] || f.roles[mpi.Count] {
		w.setData(&a.Recv, recvPrefix+"type",
			c.Number(f.either(mpi.RecvCount, mpi.Count)), c.Number(f.either(mpi.RecvType, mpi.Type)))
	}
	if f.roles[mpi.MessageVar] {
		w.takeMessage()
	}
	if !w.succeeded() {
		return
	}
	if f.roles[mpi.Statuses] && (w.wildcards.source || w.wildcards.tag || f.Class == mpi.Poll) {
		status, _ := w.wildcards.observe(c.List(mpi.Statuses), 0)
		w.details.Outcome, w.details.Statuses = trace.Done, append(w.details.Statuses, status)
	}
	if f.roles[mpi.NewMessage] && c.Number(mpi.NewMessage) != w.messageNoProc {
		w.details.Message = w.messageNames.take()
		w.messages[c.Number(mpi.NewMessage)] = w.details.Message
	}
}

// readEnvelope reads the source and the tag of a receive or a probe.
func (w *rankWriter) readEnvelope(rawKey string) {
	s, source, wanted := &w.action.Recv, w.c.Number(mpi.Source), w.c.Number(mpi.RecvTag)
	s.Peer, s.Tag = trace.AnySource, trace.AnyTag
	if source != w.anySource {
		s.Peer = w.peer(rawKey, source)
	}
	if wanted != w.anyTag {
		s.Tag = tag(wanted)
	}
	// MPICH 4 leaves the status of an MPI_Isendrecv unset.
	if w.comm != nil && s.Peer != trace.NullPeer && w.f.kind != trace.IsendRecv {
		w.wildcards = wildcards{s.Peer == trace.AnySource, s.Tag == trace.AnyTag, w.comm}
	}
}

// takeMessage reads the message of a matched receive.
func (w *rankWriter) takeMessage() {
	handle := w.c.Number(mpi.MessageVar)
	switch id, probed := w.messages[handle]; {
	case probed:
		w.details.Message = id
		w.messageNames.release(id)
		delete(w.messages, handle)
	case handle == w.messageNoProc && !w.c.IsNull(mpi.MessageVar):
		w.reject("msg", "null") // which is how the writer takes MPI_MESSAGE_NO_PROC
	default:
		w.rejectHandle("msg", "")
	}
}
