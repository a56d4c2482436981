package inspector

import (
	"rankstep/replay"
	"rankstep/trace"
)

// Sides has, by replay.Side, the sides of an action that move data. The others are nil: MPI does
// not read them on the member at this place of a collective, so they may hold anything.
func Sides(a *trace.Action, place int) (sides [2]*trace.Side) {
	var sends, receives bool
	switch kind, isRoot := a.Kind.Blocking(), int(a.Root) == place; {
	case a.Kind.IsPointToPoint() || a.Kind.IsOneSided():
		sends, receives = a.Send.Peer != trace.NullPeer, a.Recv.Peer != trace.NullPeer
	case !a.Kind.IsCollective() || kind == trace.Barrier:
	case kind == trace.Bcast:
		sends, receives = isRoot, !isRoot
	case kind == trace.Reduce || kind == trace.Gather || kind == trace.Gatherv:
		sends, receives = true, isRoot
	case kind == trace.Scatter || kind == trace.Scatterv:
		sends, receives = isRoot, true
	default:
		sends, receives = true, true
	}
	if sends {
		sides[replay.Sender] = &a.Send
	}
	if receives {
		sides[replay.Receiver] = &a.Recv
	}
	return sides
}
