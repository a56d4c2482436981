package collective

import (
	"cmp"
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
)

// This file holds the messages with which SMPI makes a communicator. All carry the constructor's own
// tag, so members that call different constructors hang.

var (
	oneInt      = trace.Side{Count: 1, Unit: 4, Type: datatype.Int}
	colorAndKey = trace.Side{Count: 2, Unit: 4, Type: datatype.Int}
	groupHandle = trace.Side{Count: 8, Unit: 1, Type: datatype.Byte}
)

const (
	constructLocally = "no messages"
	constructBySplit = "linear gather, linear scatter, bcast"
	constructByBcast = "bcast"
)

func (b *builder) construct(call *Call) {
	switch constructorAlgorithm(call.Action.Kind) {
	case constructBySplit:
		b.split(call)
		b.shareContext(call)
	case constructByBcast:
		b.shareContext(call)
	}
}

// constructorAlgorithm is how a constructor runs.
func constructorAlgorithm(kind trace.Kind) string {
	switch kind {
	case trace.CommSplitType:
		return constructLocally
	case trace.CommSplit, trace.CartSub:
		return constructBySplit
	}
	return constructByBcast
}

// made is the communicator whose members share a context id in a constructor, or nil if the caller is in none.
func (c *Call) made() *trace.Comm {
	switch a := c.Action; {
	case a.Kind.Blocking() == trace.CommDup, a.Kind == trace.CommCreateGroup, a.Kind == trace.IntercommCreate:
		return c.comm()
	case a.Details().New != trace.World:
		return c.Trace.Comm(a.Details().New)
	}
	return nil
}

// shareContext broadcasts a context id within the new communicator, from its first member.
func (b *builder) shareContext(call *Call) {
	made, parent := call.made(), call.comm()
	if made == nil {
		return
	}
	rank, isMember := made.RankOf(call.Ref.Rank)
	if !isMember {
		return
	}
	if id := call.Action.Details().New; id != trace.World && call.Trace.Comm(id).Size() == made.Size() {
		b.scope.comm = id
	}
	b.firstToAsk = true
	b.among(subset{made.Size(), int(rank), 0, func(member int) int {
		if peer, inParent := parent.RankOf(made.Members()[member]); inParent {
			return int(peer)
		}
		return int(call.Rank) // it cannot answer, and nor will the caller
	}}, b.bcastContext)
}

func (b *builder) bcastContext() { b.withData(alike(oneInt), func() { b.run(trace.Bcast, chosen) }) }

// split has member 0 gather the colours and keys, and tell each member its group.
func (b *builder) split(call *Call) {
	b.out, b.in = colorAndKey, colorAndKey
	b.fanIn(Isend)
	b.out, b.in = groupHandle, groupHandle
	if b.rank == 0 {
		for _, group := range call.groups() {
			for _, member := range group {
				b.post(Isend, member.parentRank, groupHandle.Bytes(), 0)
			}
			if len(group) > 0 {
				b.wait(WaitAll)
			}
		}
	} else if call.made() != nil {
		b.post(Recv, 0, groupHandle.Bytes(), 0)
	}
	b.round++
}

type splitMember struct {
	parentRank int
	newRank    trace.Rank
}

// groups lists the communicators that a split makes, in the order of their first members in the parent.
// Each is in its own order, and without the parent's member 0.
func (c *Call) groups() (groups [][]splitMember) {
	id, places := c.Trace.CollectiveOf(c.Ref), map[trace.CommID]int{}
	var a trace.Action
	for member, world := range c.comm().Members() {
		if !c.callOf(id, world, &a) || a.Details().New == trace.World {
			continue
		}
		made := a.Details().New
		if _, seen := places[made]; !seen {
			places[made], groups = len(groups), append(groups, nil)
		}
		if newRank, _ := c.Trace.Comm(made).RankOf(world); member != 0 {
			groups[places[made]] = append(groups[places[made]], splitMember{member, newRank})
		}
	}
	for _, group := range groups {
		slices.SortFunc(group, func(x, y splitMember) int { return cmp.Compare(x.newRank, y.newRank) })
	}
	return groups
}
