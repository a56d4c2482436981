package waitgraph

import (
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// Graph is who waits for whom at the end of a replay. Its first nodes are the ranks. The others
// stand for a collective or for a choice of senders, so that many ranks can share their edges.
type Graph struct {
	pass   *pass.Pass
	engine *replay.Engine
	Nodes  []*Node
	// Collectives has the collectives that ranks wait in.
	Collectives map[trace.CollectiveID]*Node
	// anyHung stands for any member of a communicator that is Hung.
	anyHung map[trace.CommID]*Node
	// lastSends is kept from one hang of the replay to the next.
	lastSends map[trace.Envelope][]trace.Ref
}

// Node is a rank, a collective that ranks wait in, or a choice of senders.
type Node struct {
	// At is the action that a rank is stuck in. Its rank is trace.NoRank in other nodes.
	At    trace.Ref
	Stuck bool
	// Ends has the sends and receives that a rank waits to have matched.
	Ends []pass.End
	// Peers has the ranks whose post, complete or unlock of a window a rank waits for.
	Peers []trace.Rank
	// In is the collective that a rank waits in, or that the node stands for.
	In *trace.CollectiveID
	// Choice is set if the rank has a finished request that it could have taken instead.
	Choice bool
	// Diverged is set if the recorded run hung with the rank in another call than ours,
	// or in one that ours lets return.
	Diverged bool

	// Needs has the nodes that it waits for, and NeededBy those that wait for it.
	Needs, NeededBy []*Node
	// Any is set if one of Needs is enough.
	Any bool
	// Cause is the finding that accounts for it, and settled counts the needs that have one.
	Cause   *diagnose.Cause
	settled int
}

// IsRank reports whether the node is a rank.
func (n *Node) IsRank() bool { return n.At.Rank != trace.NoRank }

func (n *Node) need(other *Node) {
	n.Needs, other.NeededBy = append(n.Needs, other), append(other.NeededBy, n)
}

// Ranks has the node of each rank.
func (g *Graph) Ranks() []*Node { return g.Nodes[:g.pass.Trace.Ranks()] }

func (g *Graph) newNode() *Node {
	n := &Node{At: trace.Ref{Rank: trace.NoRank}, Stuck: true}
	g.Nodes = append(g.Nodes, n)
	return n
}

// New reads what each rank of a replay waits in. It has no edges from the ranks until Connect.
func New(p *pass.Pass, engine *replay.Engine) *Graph {
	g := &Graph{pass: p, engine: engine}
	g.Reset()
	return g
}

// Reset reads the ranks again, after the replay has gone on.
func (g *Graph) Reset() {
	p := g.pass
	g.Nodes, g.Collectives, g.anyHung = nil, map[trace.CollectiveID]*Node{}, map[trace.CommID]*Node{}
	for r := range p.Ranks() {
		state := g.engine.Rank(r)
		// Where a record is cut short, it is only our replay that waits for what is still pending.
		stuck := state.Activity == replay.Waits && !(state.Closing && p.EndsEarly(r))
		at := trace.Ref{Rank: r, Index: min(state.Action.Index, p.Last(r).Index)}
		g.Nodes = append(g.Nodes, &Node{At: at, Stuck: stuck})
	}
	for _, n := range g.Ranks() {
		if n.Stuck && !p.Cancelled() {
			g.readWait(n)
			// Finalize waits for all ranks, but one that is in it has no calls to come.
			n.Stuck = n.In != nil || len(n.Ends) > 0 || !p.IsStuck(n.At) || p.Trace.Kind(n.At) != trace.Finalize
		}
	}
}

// readWait finds what a rank waits for. In a collective that is the ranks that have not
// entered it, and not the neighbours that its algorithm happens to have.
func (g *Graph) readWait(n *Node) {
	if state := g.engine.Rank(n.At.Rank); state.InCollective {
		g.waitIn(n, n.At)
		return
	}
	a := g.pass.Action(n.At)
	if a.Kind.SynchronisesEpoch() {
		n.Peers = g.engine.Lacks(n.At.Rank)
	}
	n.Any = (a.Kind == trace.WaitAny || a.Kind == trace.Waitall) && a.Requests != trace.AllRequests
	if len(a.Details().Requests) > 0 {
		n.Any = a.Kind == trace.WaitAny || a.Kind == trace.Waitsome
	}
	for request := range g.engine.Requests(n.At.Rank).All() {
		n.Choice = n.Choice || request.Finished
		if !request.Awaited || request.Finished {
			continue
		}
		if n.In == nil && g.pass.Trace.Kind(request.Action).IsCollective() {
			g.waitIn(n, request.Action)
		}
		for side, m := range request.Messages {
			if m != nil && !m.Matched() && !m.InCollective() &&
				(replay.Side(side) == replay.Receiver || m.Protocol != replay.Eager) {
				n.Ends = append(n.Ends, g.pass.UnmatchedEnd(m))
			}
		}
	}
	if a.Kind.IsProbe() && len(n.Ends) == 0 {
		g.readProbe(n, a)
	}
}

// readProbe lets a rank wait for the message that it probes for, unless that has come.
func (g *Graph) readProbe(n *Node, a *trace.Action) {
	probe := pass.End{Ref: n.At, Side: replay.Receiver, Envelope: a.RecvEnvelope(n.At.Rank)}
	for m := range g.engine.Unexpected(n.At.Rank) {
		if g.pass.IsStuck(n.At) && probe.Fits(g.pass.EndOf(m, replay.Sender)) {
			return
		}
	}
	n.Ends = []pass.End{probe}
}

// waitIn lets a rank wait for the members that have not entered the collective of a call.
func (g *Graph) waitIn(n *Node, call trace.Ref) {
	id := g.pass.Trace.CollectiveOf(call)
	n.In = &id
	if g.Collectives[id] != nil {
		return
	}
	collective := g.newNode()
	collective.In, g.Collectives[id] = &id, collective
	for _, r := range g.engine.MissingFrom(id) {
		collective.need(g.Nodes[r])
	}
}

// AddUnreturned takes a rank to be stuck if its record ends in a call that our replay lets
// return, but that MPI may hold up: a buffered send, or a collective that not all have entered.
func (g *Graph) AddUnreturned(unmatched []pass.End) {
	p := g.pass
	sends := map[trace.Rank][]pass.End{}
	for _, e := range unmatched {
		if e.Side == replay.Sender {
			sends[e.Source] = append(sends[e.Source], e)
		}
	}
	for _, n := range g.Ranks() {
		waits := n.In != nil || len(n.Ends) > 0
		unreturned := !n.Stuck && n.At.Index >= 0
		if p.Trace.Full() {
			unreturned = !waits && p.IsStuck(n.At)
		}
		if !unreturned || p.Trace.Finalizes(n.At.Rank) {
			continue
		}
		switch a := p.Action(n.At); {
		case a.Kind.IsCollective() && !a.Kind.PostsRequest():
			g.waitIn(n, n.At)
			if len(g.Collectives[*n.In].Needs) == 0 {
				n.In = nil
			}
		case a.Kind.IsProbe():
			g.readProbe(n, a)
		case a.Kind.IsCompletion() && len(a.Details().Requests) > 0:
			g.addNamed(n, a, sends[n.At.Rank])
		case a.Kind == trace.Send || a.Kind == trace.SendRecv:
			n.Ends = slices.DeleteFunc(sends[n.At.Rank], func(e pass.End) bool { return e.Ref != n.At })
		case a.Kind == trace.Wait || a.Kind == trace.Waitall:
			n.Ends = slices.DeleteFunc(sends[n.At.Rank], func(e pass.End) bool {
				post := p.Action(e.Ref)
				return post.Kind != trace.Isend || a.Kind == trace.Wait && post.Key != a.Key
			})
		}
		n.Stuck = n.In != nil || len(n.Ends) > 0 || p.IsStuck(n.At)
	}
}

// addNamed lets a wait that never returned wait for the unmatched sends and the collective among its requests.
func (g *Graph) addNamed(n *Node, wait *trace.Action, unmatched []pass.End) {
	posts := replay.PostsOf(g.pass.Trace, n.At)
	n.Any = wait.Kind == trace.WaitAny || wait.Kind == trace.Waitsome
	n.Ends = slices.DeleteFunc(unmatched, func(e pass.End) bool {
		post := g.pass.Action(e.Ref)
		return !slices.Contains(posts, e.Ref) || post.Kind == trace.Ibsend || post.Details().Mode == trace.Ibsend
	})
	for _, post := range posts {
		if g.pass.Trace.Kind(post).IsCollective() && (n.In == nil || len(g.Collectives[*n.In].Needs) == 0) {
			g.waitIn(n, post)
		}
	}
}

// Hung reports whether a rank is stuck, and its record lacks what it would have done next. In a full trace that
// includes a rank that died or was stopped.
func (g *Graph) Hung(n *Node) bool {
	r := n.At.Rank
	if g.pass.Trace.Full() {
		return g.pass.EndsEarly(r)
	}
	return n.Stuck && !g.pass.Trace.Finalizes(r) && (n.At == g.pass.Last(r) || g.pass.EndsEarly(r))
}

// MayGoOn reports whether the peer of an end may have had calls to come that the trace lacks.
func (g *Graph) MayGoOn(e pass.End) bool {
	if e.Peer() != trace.AnySource {
		return g.Hung(g.Nodes[e.Peer()])
	}
	hung := g.hungRanks(e.Comm).Needs
	return len(hung) > 1 || g.pass.Trace.Full() && len(hung) == 1 && hung[0].At.Rank != e.Dest
}

func (g *Graph) hungRanks(comm trace.CommID) *Node {
	if g.anyHung[comm] == nil {
		hung := g.newNode()
		hung.Any, g.anyHung[comm] = true, hung
		for _, r := range g.pass.Trace.Comm(comm).Members() {
			if g.Hung(g.Nodes[r]) {
				hung.need(g.Nodes[r])
			}
		}
	}
	return g.anyHung[comm]
}

// Connect draws the edges from the ranks.
func (g *Graph) Connect() {
	senders := g.futureSenders()
	for _, n := range g.Ranks() {
		if n.In != nil {
			n.need(g.Collectives[*n.In])
		}
		for _, peer := range n.Peers {
			n.need(g.Nodes[peer])
		}
		for _, e := range n.Ends {
			switch {
			case e.Peer() != trace.AnySource:
				n.need(g.Nodes[e.Peer()])
			case len(senders[e.Envelope].Needs) == 0 && g.MayGoOn(e):
				n.need(g.hungRanks(e.Comm))
			default:
				n.need(senders[e.Envelope])
			}
		}
	}
}

// futureSenders has, for each any-source receive, the ranks with a send to come that fits it.
func (g *Graph) futureSenders() map[trace.Envelope]*Node {
	senders := map[trace.Envelope]*Node{}
	var channels []trace.Envelope // in a fixed order
	for _, n := range g.Ranks() {
		for _, e := range n.Ends {
			if e.Source == trace.AnySource && senders[e.Envelope] == nil {
				channels = append(channels, e.Envelope)
				senders[e.Envelope] = g.newNode()
				senders[e.Envelope].Any = true
			}
		}
	}
	if len(senders) > 0 && g.lastSends == nil {
		g.lastSends = lastSends(g.pass)
	}
	for _, c := range channels {
		for _, send := range g.lastSends[c] {
			if sender := g.Nodes[send.Rank]; send.Index > sender.At.Index {
				senders[c].need(sender)
			}
		}
	}
	return senders
}

// lastSends has, for each envelope of an any-source receive, the last send of each rank that fits it.
func lastSends(p *pass.Pass) map[trace.Envelope][]trace.Ref {
	last := map[trace.Envelope][]trace.Ref{}
	for r := range p.Ranks() {
		for e := range p.EndsOfRank(r) {
			if e.Source == trace.AnySource {
				last[e.Envelope] = nil
			}
		}
	}
	for r := range p.Ranks() {
		for e := range p.EndsOfRank(r) {
			for _, taker := range e.Receives() {
				sends, wanted := last[taker]
				if !wanted || e.Side != replay.Sender {
					continue
				}
				if n := len(sends); n > 0 && sends[n-1].Rank == r {
					sends = sends[:n-1]
				}
				last[taker] = append(sends, e.Ref)
			}
		}
	}
	return last
}

// Blame gives nodes to a finding, and with them all that would go on if they did.
func (g *Graph) Blame(cause *diagnose.Cause, nodes ...*Node) {
	var queue []*Node
	claim := func(n *Node) {
		if n.Cause == nil {
			n.Cause, queue = cause, append(queue, n)
		}
	}
	for _, n := range nodes {
		claim(n)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, n := range queue[0].NeededBy {
			n.settled++
			if n.Any || n.settled == len(n.Needs) {
				claim(n)
			}
		}
	}
}

// Describe is a rank's wait for a report. In a cycle, next is the rank that follows it.
func (g *Graph) Describe(n, next *Node) diagnose.Wait {
	w := diagnose.Wait{Place: diagnose.At(n.At, ""), What: g.What(n, next), For: []trace.Rank{}, Any: n.Any}
	add := func(other *Node) {
		if len(w.For) == diagnose.MaxListed {
			w.Others++
		} else if !slices.Contains(w.For, other.At.Rank) {
			w.For = append(w.For, other.At.Rank)
		}
	}
	if next != nil {
		add(next)
	}
	for _, need := range n.Needs {
		if need.IsRank() {
			add(need)
			continue
		}
		w.Any = w.Any || need.Any
		listed := need.Needs[:min(len(need.Needs), diagnose.MaxListed)]
		for _, other := range listed {
			if other != n {
				add(other)
			}
		}
		w.Others += len(need.Needs) - len(listed)
	}
	return w
}

// Towards is the end by which a rank waits for another, or its first.
func (n *Node) Towards(next *Node) (pass.End, bool) {
	if len(n.Ends) == 0 {
		return pass.End{}, false
	}
	i := slices.IndexFunc(n.Ends, func(e pass.End) bool { return next != nil && e.Peer() == next.At.Rank })
	return n.Ends[max(i, 0)], true
}

// What names the call that a rank is stuck in, with the end by which it waits for next.
func (g *Graph) What(n, next *Node) string {
	e, ok := n.Towards(next)
	switch kind := g.pass.Trace.Kind(n.At); {
	case !ok:
		return g.pass.Call(n.At)
	case e.Ref == n.At:
		return kind.String() + " " + g.pass.Towards(e)
	default:
		return kind.String() + " on its " + g.pass.Trace.Kind(e.Ref).String() + " " + g.pass.Towards(e)
	}
}

// HoldsFinalized reports whether a rank that reached finalize is stuck in our replay.
func (g *Graph) HoldsFinalized() bool {
	return slices.ContainsFunc(g.Ranks(), func(n *Node) bool { return n.Stuck && g.pass.Trace.Finalizes(n.At.Rank) })
}
