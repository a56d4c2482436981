package trace

import "rankstep/datatype"

// NeedsBuffers reports whether the buffer that a call reads, and the one that it writes, must not be null. A derived
// type or a displacement may hold an absolute address, for which the buffer is MPI_BOTTOM. The call is not a
// collective on an intercommunicator.
func (a *Action) NeedsBuffers(d *Details) (reads, writes bool) {
	send, recv := a.Sides()
	switch k := a.Kind.Blocking(); {
	case k == SendInit && a.Send.Peer != NullPeer:
		send = &a.Send
	case k == RecvInit && a.Recv.Peer != NullPeer:
		recv = &a.Recv
	case k.IsNeighborhood(), d.Op == "no_op":
		return false, false
	case k == Exscan && a.Self == 0, k == ReduceScatter && int(a.Self) < len(recv.Counts) && recv.Counts[a.Self] == 0:
		recv = nil
	}
	holdsData := func(s *Side, displs []int64, types []datatype.ID) bool {
		return s != nil && s.Count > 0 && s.Type != datatype.Derived && s.Type <= datatype.MaxID &&
			displs == nil && types == nil
	}
	return holdsData(send, d.SendDispls, d.SendTypes), holdsData(recv, d.RecvDispls, d.RecvTypes)
}
