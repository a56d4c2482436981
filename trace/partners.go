package trace

import "slices"

// Partners lists, for a neighbourhood collective or a collective on an intercommunicator, the world
// ranks that a call may send to and receive from. Block i of a side belongs to partner i, which may be
// NullPeer. In a rooted call, data moves only to or from the root. Any other call has no such lists:
// its blocks belong to the members in order.
func (t *Trace) Partners(a *Action) (dests, sources []Rank, listed bool) {
	if a.Kind.IsNeighborhood() {
		return a.Details().Dests, a.Details().Sources, true
	}
	comm := t.Comm(a.Comm)
	if !comm.IsInter() || !a.Kind.IsCollective() || a.Kind.IsConstructor() {
		return nil, nil, false
	}
	_, remote := comm.Groups(a.Self)
	return slices.Clip(remote), slices.Clip(remote), true
}

// ReceiveBlock is the block that a call with Partners fills nth. Where two ranks are neighbours more than
// once, the blocks that one sends, in order, meet those that the other fills, in this order. It is that of
// the sources, except on a Cartesian grid, where what is sent downwards arrives from above: there the
// two blocks of each dimension change places.
func (t *Trace) ReceiveBlock(a *Action, nth int) int {
	if a.Kind.IsNeighborhood() && t.comms.collectives().cartesian[a.Comm] && nth^1 < len(a.Details().Sources) {
		return nth ^ 1
	}
	return nth
}

// Sides is Action.Sides, with the rules of an intercommunicator: there a root has no block of its own, and the
// rest of its group takes no part.
func (t *Trace) Sides(a *Action) (send, recv *Side) {
	send, recv = a.Sides()
	switch {
	case !a.Kind.IsRooted() || !t.Comm(a.Comm).IsInter():
	case a.Root == NullPeer:
		return nil, nil
	case a.IsRoot() && a.Kind.RootSends():
		return send, nil
	case a.IsRoot():
		return nil, recv
	}
	return send, recv
}
