package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

// This file holds the one schedule of the collectives that SMPI lacks: those among neighbours, and
// those between the two groups of an intercommunicator.

// hasPartners reports whether the call's blocks belong to a list of partners, not to the members in order.
func (c *Call) hasPartners() bool {
	if c.Trace == nil {
		return false
	}
	_, _, listed := c.Trace.Partners(c.Action)
	return listed
}

// withPartners posts a receive for each source and a send for each destination, and waits for all.
func (b *builder) withPartners(call *Call) {
	a, comm, first := call.Action, call.comm(), len(b.ops)
	dests, sources, _ := call.Trace.Partners(a)
	switch {
	case !a.Kind.IsRooted():
	case a.Root == trace.NullPeer:
		return
	case !a.IsRoot():
		dests = comm.Members()[a.Root : a.Root+1]
		sources = dests
	}
	if a.Kind.IsRooted() && a.IsRoot() == a.Kind.RootSends() {
		sources = nil
	} else if a.Kind.IsRooted() {
		dests = nil
	}
	if a.Kind.Blocking() == trace.ReduceScatter {
		b.out, b.in = call.partsAcross()
	}
	post := func(verb Verb, world trace.Rank, block int) {
		if peer, isMember := comm.RankOf(world); isMember {
			b.postBlock(verb, int(peer), block)
		}
	}
	for nth := range sources {
		block := call.Trace.ReceiveBlock(a, nth)
		post(Irecv, sources[block], block)
	}
	for block, dest := range dests {
		post(Isend, dest, block)
	}
	if len(b.ops) > first {
		b.ops = append(b.ops, Op{Verb: WaitAll})
	}
}

// partsAcross is what a reduce-scatter between two groups sends to each member of the other, and
// receives from each. A call lists only the parts of its own group, so the rest is read from the other's.
func (c *Call) partsAcross() (out, in trace.Side) {
	own := &c.Action.Recv
	local, remote := c.comm().Groups(c.Rank)
	first, _ := c.comm().RankOf(local[0])
	in = *own
	in.Count, in.Counts = own.CountFor(int(c.Rank-first)), nil

	out = *own
	var other trace.Action
	if c.callOf(c.Trace.CollectiveOf(c.Ref), remote[0], &other) && len(other.Recv.Counts) == len(remote) {
		out.Counts = other.Recv.Counts
		return out, in
	}
	if out.Counts == nil {
		out.Count *= int64(len(local))
	}
	out.Count, out.Counts = out.Count/int64(len(remote)), nil
	return out, in
}

// postBlock posts one block of a side. In an MPI_Alltoallw each has a type of its own.
func (b *builder) postBlock(verb Verb, peer, block int) {
	var types []datatype.ID
	if verb.IsSend() {
		b.post(verb, peer, b.out.BytesFor(block), 0)
		types = b.outTypes
	} else {
		b.post(verb, peer, b.in.BytesFor(block), 0)
		types = b.inTypes
	}
	if block < len(types) {
		b.ops[len(b.ops)-1].Type = types[block]
	}
}
