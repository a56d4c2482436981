package trace

// Key names a request. The action that posts a request and the wait or test that
// names it carry equal keys, however the recording spelled them.
type Key struct {
	Src, Dst Rank
	Tag      Tag
}

// unnamed is the key of a wait or test that names no request, until the reader finds one.
var unnamed = Key{NullPeer, NullPeer, 0}

// anySourceInKey is the source under which SimGrid's replayer files an irecv from any source.
const anySourceInKey = AnySource - 1

// Tags in the keys of requests that have no tag of their own. They are SimGrid's, but for
// isendRecvTag: a recording has the send tag there, which the isendRecv line itself lacks.
const (
	isendRecvTag  Tag = -2
	putTag        Tag = -6665
	getTag        Tag = -6664
	accumulateTag Tag = -6669 // and all below it
	alltoallwTag  Tag = -1021
)

var collectiveTags = [Kinds]Tag{
	Ibarrier: -779, Ibcast: -3335, Ireduce: -113, Iallreduce: -4446, Iscan: -889, Iexscan: -889,
	Igather: -446, Igatherv: -2224, Iscatter: -224, Iscatterv: -335, Iallgather: -557, Iallgatherv: -668,
	Ialltoall: -1113, Ialltoallv: -1001, IreduceScatter: -890,
}

// postedKey is the key of the request that the action posts on this rank.
func (a *Action) postedKey(rank Rank) Key {
	switch k := a.Kind; {
	case k == Irecv, k == Start && a.Recv.Peer != NullPeer:
		return receivedKey(rank, &a.Recv)
	case k == IsendRecv:
		return Key{a.Recv.Peer, a.Send.Peer, isendRecvTag}
	case k.IsPointToPoint():
		return sentKey(rank, &a.Send)
	case k == Rput:
		return Key{rank, a.Send.Peer, putTag}
	case k == Rget:
		return Key{a.Recv.Peer, rank, getTag}
	case k.IsOneSided():
		return Key{rank, a.Send.Peer, accumulateTag}
	}
	return Key{NullPeer, NullPeer, collectiveTags[a.Kind]}
}

func sentKey(rank Rank, s *Side) Key     { return Key{rank, s.Peer, s.Tag} }
func receivedKey(rank Rank, s *Side) Key { return Key{s.Peer, rank, s.Tag} }

// collective is the kind of non-blocking collective that has this key's tag.
func (k Key) collective() (Kind, bool) {
	for kind := Ibarrier; kind <= IreduceScatter && k.Tag < 0; kind++ {
		if collectiveTags[kind] == k.Tag {
			return kind, true
		}
	}
	return 0, false
}

// recordedPeer is how the wait for an isendRecv or a collective names a rank: one too low.
func recordedPeer(r Rank) Rank {
	if r <= 0 {
		return undefinedPeer
	}
	return r - 1
}

// unshift turns a process id, which counts from 1, into a rank. Special peers stay.
func unshift(id Rank) Rank {
	if id < 0 {
		return id
	}
	return id - 1
}
