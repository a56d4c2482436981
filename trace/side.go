package trace

import "rankstep/datatype"

// IsRoot reports whether the action is a rooted collective on its root.
func (a *Action) IsRoot() bool { return a.Kind.IsRooted() && a.Self == a.Root }

// RootSends reports whether the kind is a collective in which only the root gives data.
func (k Kind) RootSends() bool {
	k = k.Blocking()
	return k == Bcast || k == Scatter || k == Scatterv
}

// RootReceives reports whether the kind is a collective in which only the root gets data.
func (k Kind) RootReceives() bool { return k.IsRooted() && !k.RootSends() }

// Sides returns the sides of the action that move data between ranks. The others are nil.
func (a *Action) Sides() (send, recv *Side) {
	var sends, receives bool
	switch k := a.Kind.Blocking(); {
	case k.IsPointToPoint() || k.IsOneSided():
		sends, receives = a.Send.Peer != NullPeer, a.Recv.Peer != NullPeer
	case k == Bcast:
		sends, receives = a.IsRoot(), !a.IsRoot()
	case k.HasBuffers():
		sends, receives = a.IsRoot() || !k.RootSends(), a.IsRoot() || !k.RootReceives()
	}
	if sends {
		send = &a.Send
	}
	if receives {
		recv = &a.Recv
	}
	return send, recv
}

// MainSide is the side that best describes the action: what it sends, unless it only receives.
func (a *Action) MainSide() *Side {
	switch k := a.Kind; {
	case k == Recv, k == Irecv, k == RecvInit, k.IsProbe(), k == Get, k == Rget, k == IO && !a.Access.Writes():
		return &a.Recv // also with a null peer
	case k == Start && a.Recv.Peer != NullPeer, a.IgnoredSide() == &a.Send:
		return &a.Recv
	}
	return &a.Send
}

// IgnoredSide is the side of a gather or scatter that MPI reads only at the root, if this is another
// rank. It may hold anything. Other collectives give both sides with one count and type.
func (a *Action) IgnoredSide() *Side {
	k := a.Kind.Blocking()
	switch {
	case k < Gather || k > Scatterv || a.IsRoot():
		return nil
	case k.RootSends():
		return &a.Send
	}
	return &a.Recv
}

// Bytes is the size of the main side: the payload of a send, the room of a receive, or the rank's
// own count in a collective.
func (a *Action) Bytes() datatype.Bytes { return a.MainSide().Bytes() }

// MayGatherInPlace reports whether a root's send side may stand for MPI_IN_PLACE, for which a trace
// has no mark. Its count is then 0. Only in a gatherv does SimGrid's recorder keep the count that MPI
// ignores, beside the receive type. In other collectives it copies one side to the other.
func (a *Action) MayGatherInPlace(recorded bool) bool {
	k := a.Kind.Blocking()
	return (k == Gather || k == Gatherv) && a.Send.Count <= 0 || k == Gatherv && recorded && a.Send.Type == a.Recv.Type
}
