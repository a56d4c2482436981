package agreement

import (
	"iter"
	"slices"

	"rankstep/trace"
)

// This file has the collectives whose blocks do not belong to the members in order: those among neighbours, and
// those between the groups of an intercommunicator.

func (c Collective) comm() *trace.Comm { return c.Trace.Comm(c.ID.Comm) }

// hasPartners reports whether the calls list whom they exchange data with.
func (c Collective) hasPartners() bool {
	_, _, listed := c.Trace.Partners(c.first())
	return listed
}

// sendBlock is the first block that a member sends to another, or -1 if it sends none.
func (c Collective) sendBlock(from, to int) int {
	dests, _, listed := c.Trace.Partners(&c.Calls[from])
	if !listed {
		return to
	}
	return slices.Index(dests, c.comm().Members()[to])
}

// receiveBlock is the first block that a member fills with the data of another, or -1 if it fills none.
func (c Collective) receiveBlock(from, to int) int {
	a := &c.Calls[to]
	_, sources, listed := c.Trace.Partners(a)
	switch {
	case a.Kind.Blocking() == trace.ReduceScatter: // its counts are by receiver
		group, _ := c.comm().Groups(a.Self)
		return to - c.member(group[0])
	case !listed:
		return from
	}
	for nth := range sources {
		if block := c.Trace.ReceiveBlock(a, nth); sources[block] == c.comm().Members()[from] {
			return block
		}
	}
	return -1
}

func (c Collective) member(r trace.Rank) int {
	member, _ := c.comm().RankOf(r)
	return int(member)
}

// An edge is a block that one member sends and the block that another fills with it. Either may be missing, as -1.
type edge struct{ from, to, sent, filled int }

// edges yields those between present members. Of two that are partners more than once, the blocks meet in order.
func (c Collective) edges() iter.Seq[edge] {
	present := func(r trace.Rank) (int, bool) {
		member, isMember := c.comm().RankOf(r)
		return int(member), isMember && contains(c.Present, int(member))
	}
	return func(yield func(edge) bool) {
		unmet := map[[2]int][]int{}
		var pairs [][2]int // in a fixed order
		for _, from := range c.Present {
			dests, _, _ := c.Trace.Partners(&c.Calls[from])
			for block, dest := range dests {
				if to, ok := present(dest); ok {
					pair := [2]int{from, to}
					pairs, unmet[pair] = append(pairs, pair), append(unmet[pair], block)
				}
			}
		}
		for _, to := range c.Present {
			_, sources, _ := c.Trace.Partners(&c.Calls[to])
			for nth := range sources {
				block := c.Trace.ReceiveBlock(&c.Calls[to], nth)
				from, ok := present(sources[block])
				if !ok {
					continue
				}
				e, pair := edge{from, to, -1, block}, [2]int{from, to}
				if blocks := unmet[pair]; len(blocks) > 0 {
					e.sent, unmet[pair] = blocks[0], blocks[1:]
				}
				if !yield(e) {
					return
				}
			}
		}
		for _, pair := range pairs {
			if blocks := unmet[pair]; len(blocks) > 0 && !yield(edge{pair[0], pair[1], blocks[0], -1}) {
				return
			}
		}
	}
}

// compareNeighbors blames the first member that lists a neighbour which does not list it in return.
func (c Collective) compareNeighbors() Difference {
	if !c.first().Kind.IsNeighborhood() {
		return Difference{}
	}
	for e := range c.edges() {
		if e.sent >= 0 && e.filled >= 0 {
			continue
		}
		odd, other := e.from, e.to
		if e.sent < 0 {
			odd, other = other, odd
		}
		return Difference{InNeighbors, []int{odd}, other, []Transfer{{From: e.from, To: e.to}}}
	}
	return Difference{}
}

// amongPartners blames the member that takes part in most disagreements, and of two the receiver.
func (c Collective) amongPartners() []culprit {
	var worst culprit
	tally, most := map[int]int{}, 0
	for e := range c.edges() {
		t, moves := c.along(e)
		if !moves || t.agrees() {
			continue
		}
		for _, member := range [...]int{t.To, t.From} {
			tally[member]++
			if tally[member] > most {
				worst, most = culprit{member, t}, tally[member]
			}
		}
	}
	if most == 0 {
		return nil
	}
	return []culprit{worst}
}

// along is the data of an edge, if any moves along it.
func (c Collective) along(e edge) (_ Transfer, moves bool) {
	sender, receiver := &c.Calls[e.from], &c.Calls[e.to]
	switch kind := sender.Kind; {
	case e.sent < 0 || e.filled < 0, kind.RootSends() && !sender.IsRoot(), kind.RootReceives() && !receiver.IsRoot():
		return Transfer{}, false
	case kind.Blocking() == trace.ReduceScatter:
		return Transfer{e.from, e.to, c.whole(sender), c.whole(receiver)}, true
	}
	return Transfer{
		e.from, e.to,
		c.block(&sender.Send, sender.Details().SendTypes, e.sent),
		c.block(&receiver.Recv, receiver.Details().RecvTypes, e.filled),
	}, true
}

// whole is the vector that a member's group shares in a reducescatter. The two groups must have the same.
func (c Collective) whole(a *trace.Action) Signature {
	side := a.Recv
	if group, _ := c.comm().Groups(a.Self); side.Counts == nil {
		side.Count *= int64(len(group))
	}
	side.Counts = nil
	return SignatureFor(&side, 0)
}

// compareInterRoots checks that one member is the root, that the rest of its group passes none, and that the other
// group names it.
func (c Collective) compareInterRoots() Difference {
	usual, _ := vote(len(c.Present), func(i int) (trace.Rank, bool) {
		root := c.Calls[c.Present[i]].Root
		return root, root != trace.NullPeer
	}, nil)
	if usual < 0 { // nobody is the root, or it has yet to call
		if len(c.Present) < len(c.Calls) {
			return Difference{}
		}
		return Difference{Respect: InRoot, Odd: []int{0}, Usual: len(c.Calls) - 1}
	}
	d := Difference{Respect: InRoot, Usual: c.Present[usual]}
	root := c.Calls[d.Usual].Root
	beside, _ := c.comm().Groups(root)
	for _, i := range c.Present {
		want := root
		if group, _ := c.comm().Groups(trace.Rank(i)); group[0] == beside[0] && i != int(root) {
			want = trace.NullPeer
		}
		if c.Calls[i].Root != want {
			d.Odd = append(d.Odd, i)
		}
	}
	return d
}
