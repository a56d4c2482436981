package trace

import (
	"slices"
	"sync"
)

// CommID names a communicator of a trace.
type CommID int32

// World is MPI_COMM_WORLD.
const World CommID = 0

// Comm is a communicator. It never changes.
type Comm struct {
	name    string
	members []Rank
	// firstGroup is the size of the first group of an intercommunicator, and otherwise 0.
	firstGroup int
	// rankOf is nil if each member has its world rank.
	rankOf map[Rank]Rank
}

// NewComm returns a communicator. Members has distinct world ranks, in the communicator's own order.
func NewComm(name string, members []Rank) *Comm {
	c := &Comm{name: name, members: members}
	if !slices.Equal(members, firstRanks(len(members))) {
		c.rankOf = make(map[Rank]Rank, len(members))
		for rank, world := range members {
			c.rankOf[world] = Rank(rank)
		}
	}
	return c
}

// NewIntercomm returns an intercommunicator. Its members are those of both groups, one after the other.
func NewIntercomm(name string, first, second []Rank) *Comm {
	c := NewComm(name, slices.Concat(first, second))
	c.firstGroup = len(first)
	return c
}

// IsInter reports whether this is an intercommunicator.
func (c *Comm) IsInter() bool { return c.firstGroup > 0 }

// Groups has the world ranks of the group of the member with this place in Members, and those of
// the group that it communicates with. They differ only in an intercommunicator.
func (c *Comm) Groups(member Rank) (local, remote []Rank) {
	first, second := c.members[:c.firstGroup], c.members[c.firstGroup:]
	switch {
	case !c.IsInter():
		return c.members, c.members
	case int(member) < c.firstGroup:
		return first, second
	}
	return second, first
}

func firstRanks(n int) []Rank {
	ranks := make([]Rank, n)
	for i := range ranks {
		ranks[i] = Rank(i)
	}
	return ranks
}

// Name is what the trace calls the communicator.
func (c *Comm) Name() string { return c.name }

// Size is the number of members.
func (c *Comm) Size() int { return len(c.members) }

// Members has the world rank of each rank of the communicator. It must not be changed.
func (c *Comm) Members() []Rank { return c.members }

// RankOf is the rank that a world rank has in the communicator, if it is a member.
func (c *Comm) RankOf(world Rank) (rank Rank, member bool) {
	if c.rankOf == nil {
		return world, world >= 0 && int(world) < len(c.members)
	}
	rank, member = c.rankOf[world]
	return rank, member
}

// communicators is a trace's communicators, and which of them each action uses.
type communicators struct {
	list []*Comm // by id
	// byRank has the id of each action. It is nil if all use the world.
	byRank []idColumn
	// collectives is built when it is first needed.
	collectives func() collectiveIndex
}

// setComms gives the trace the world and these other communicators.
func (t *Trace) setComms(others []*Comm, byRank []idColumn) {
	world := &Comm{name: "world", members: firstRanks(t.Ranks())}
	t.comms = communicators{append([]*Comm{world}, others...), byRank, sync.OnceValue(t.indexCollectives)}
}

// Comms is the number of communicators, the world included. Their ids count from 0.
func (t *Trace) Comms() int { return len(t.comms.list) }

// Comm is the communicator with this id.
func (t *Trace) Comm(id CommID) *Comm { return t.comms.list[id] }

// CommsNamed lists the communicators with a name. Only "self" can name more than one.
func (t *Trace) CommsNamed(name string) (ids []CommID) {
	for id, comm := range t.comms.list {
		if comm.name == name {
			ids = append(ids, CommID(id))
		}
	}
	return ids
}

// CommOf is the communicator of the action at ref. It is cheaper than Decode.
func (t *Trace) CommOf(ref Ref) CommID {
	if t.comms.byRank == nil {
		return World
	}
	return CommID(t.comms.byRank[ref.Rank].get(ref.Index))
}

// WithComms returns a trace with the same actions and other communicators, whose ids count from 1.
// Each collective and fence runs on the one that commOf picks, of which its rank must be a member.
func (t *Trace) WithComms(comms []*Comm, commOf func(Ref, *Action) CommID) *Trace {
	byRank := make([]idColumn, t.Ranks())
	for rank := range Rank(t.Ranks()) {
		for ref, a := range t.Each(rank, Kind.InSequence) {
			byRank[rank].set(ref.Index, uint32(commOf(ref, a)))
		}
	}
	changed := *t
	changed.setComms(comms, byRank)
	return &changed
}
