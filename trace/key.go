package trace

// Key names a request. The action that posts a request and the wait or test that
// names it carry equal keys, however the recording spelled them.
type Key struct {
	Src, Dst Rank
	Tag      Tag
}

// Unnamed is the key of a wait or test that names no request, until the reader finds one.
var Unnamed = Key{NullPeer, NullPeer, 0}

// Tags in the keys of requests that have no tag of their own. They are SimGrid's, but for
// IsendRecvTag: a recording has the send tag there, which the isendRecv line itself lacks.
const (
	IsendRecvTag  Tag = -2
	PutTag        Tag = -6665
	GetTag        Tag = -6664
	AccumulateTag Tag = -6669 // and all below it
)

var collectiveTags = [Kinds]Tag{
	Ibarrier: -779, Ibcast: -3335, Ireduce: -113, Iallreduce: -4446, Iscan: -889, Iexscan: -889,
	Igather: -446, Igatherv: -2224, Iscatter: -224, Iscatterv: -335, Iallgather: -557, Iallgatherv: -668,
	Ialltoall: -1113, Ialltoallv: -1001, IreduceScatter: -890,
}

// PostedKey is the key of the request that the action posts on this rank.
func (a *Action) PostedKey(rank Rank) Key {
	switch k := a.Kind; {
	case k == Irecv, k == Start && a.Recv.Peer != NullPeer:
		return receivedKey(rank, &a.Recv)
	case k == IsendRecv:
		return Key{a.Recv.Peer, a.Send.Peer, IsendRecvTag}
	case k.IsPointToPoint():
		return sentKey(rank, &a.Send)
	case k == Rput:
		return Key{rank, a.Send.Peer, PutTag}
	case k == Rget:
		return Key{a.Recv.Peer, rank, GetTag}
	case k.IsOneSided():
		return Key{rank, a.Send.Peer, AccumulateTag}
	}
	return Key{NullPeer, NullPeer, collectiveTags[a.Kind]}
}

func sentKey(rank Rank, s *Side) Key     { return Key{rank, s.Peer, s.Tag} }
func receivedKey(rank Rank, s *Side) Key { return Key{s.Peer, rank, s.Tag} }

// Collective is the kind of non-blocking collective that has this key's tag.
func (k Key) Collective() (Kind, bool) {
	for kind := Ibarrier; kind <= IreduceScatter && k.Tag < 0; kind++ {
		if collectiveTags[kind] == k.Tag {
			return kind, true
		}
	}
	return 0, false
}

// CollectiveTag is the tag in the key of a non-blocking collective.
func CollectiveTag(k Kind) Tag { return collectiveTags[k] }
