package convert

import (
	"cmp"
	"math/bits"

	"rankstep/datatype"
	"rankstep/trace"
)

// lowerConstructor writes the messages with which SMPI makes a communicator, under its default algorithms.
func (r *rankWriter) lowerConstructor(a *trace.Action) (reason string) {
	made := a.Details().New
	switch {
	case r.t.Comm(a.Comm).IsInter(), a.Kind == trace.CommIdup:
		return notReplayed(a.Kind)
	case a.Kind == trace.CommSplitType:
		r.comment() // SMPI sends nothing
		return ""
	case a.Kind == trace.CommDup && a.Comm == trace.World:
		one := trace.Side{Peer: trace.NullPeer, Count: 1, Unit: datatype.Int.Size(), Type: datatype.Int}
		return cmp.Or(r.joinWorld(a), r.plain(trace.Action{Kind: trace.Bcast, Send: one, Recv: one}))
	case a.Kind == trace.CommSplit, a.Kind == trace.CartSub:
		reason = r.split(a)
	}
	if made == trace.World || reason != "" {
		return reason
	}
	return r.announce(made)
}

// internal writes a message of a constructor. A request becomes a part of the given one.
func (r *rankWriter) internal(kind trace.Kind, comm trace.CommID, peer trace.Rank, ints int64, q *request) string {
	a := trace.Action{Kind: kind, Comm: comm, Send: trace.NoSide, Recv: trace.NoSide}
	side := a.MainSide()
	*side = trace.Side{Peer: peer, Tag: constructorTag, Count: ints, Unit: datatype.Int.Size(), Type: datatype.Int}
	envelope, receives := a.SendEnvelope(r.ref.Rank), side == &a.Recv
	if receives {
		envelope = a.RecvEnvelope(r.ref.Rank)
	}
	if reason := r.retag(side, envelope, receives); reason != "" {
		return reason
	}
	if q == nil {
		return r.plain(a)
	}
	return r.post(q, a)
}

// split has the parent's first rank gather the colours and keys, and then tell the others their groups.
func (r *rankWriter) split(a *trace.Action) (reason string) {
	members := r.t.Comm(a.Comm).Members()
	if a.Self != 0 {
		reason = r.internal(trace.Send, a.Comm, members[0], 2, nil)
		if a.Details().New == trace.World {
			return reason
		}
		return cmp.Or(reason, r.internal(trace.Recv, a.Comm, members[0], 2, nil))
	}
	var gathered, told request
	for _, member := range members[1:] {
		reason = cmp.Or(reason, r.internal(trace.Irecv, a.Comm, member, 2, &gathered))
	}
	reason = cmp.Or(reason, r.await(&gathered))
	id, seen := r.t.CollectiveOf(r.ref), map[trace.CommID]bool{trace.World: true}
	for _, member := range members {
		call, made := r.t.Call(id, member)
		if !made || r.t.Kind(call) != a.Kind {
			return "not all members make this call"
		}
		theirs := r.t.Action(call)
		group := theirs.Details().New
		if seen[group] {
			continue
		}
		seen[group], told = true, request{}
		for _, peer := range r.t.Comm(group).Members() {
			if peer != r.ref.Rank {
				reason = cmp.Or(reason, r.internal(trace.Isend, a.Comm, peer, 2, &told))
			}
		}
		reason = cmp.Or(reason, r.await(&told))
	}
	return reason
}

// announce passes the id of a new communicator down a binomial tree of its members.
func (r *rankWriter) announce(id trace.CommID) (reason string) {
	comm := r.t.Comm(id)
	self, _ := comm.RankOf(r.ref.Rank)
	members, distance := comm.Members(), self&-self
	if self == 0 {
		distance = 1 << bits.Len(uint(len(members)))
	} else {
		reason = r.internal(trace.Recv, id, members[self-distance], 1, nil)
	}
	for distance /= 2; distance > 0; distance /= 2 {
		if int(self+distance) < len(members) {
			reason = cmp.Or(reason, r.internal(trace.Send, id, members[self+distance], 1, nil))
		}
	}
	return reason
}
