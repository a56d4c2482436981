package diagnose

import (
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// graph is who waits for whom at the end of a replay. Its first nodes are the ranks. The others
// stand for a collective or for a choice of senders, so that many ranks can share their edges.
type graph struct {
	x      *pass
	engine *replay.Engine
	nodes  []*node
	// gatherings has the collectives that ranks wait in.
	gatherings map[trace.CollectiveID]*node
	// anyHung stands for any rank whose record ends in the call that it is stuck in.
	anyHung *node
	// lastSends is kept from one hang of the replay to the next.
	lastSends map[trace.Envelope][]trace.Ref
}

// node is a rank, a collective that ranks wait in, or a choice of senders.
type node struct {
	// at is the action that a rank is stuck in. Its rank is trace.NoRank in other nodes.
	at    trace.Ref
	stuck bool
	// ends has the sends and receives that a rank waits to have matched.
	ends []end
	// in is the collective that a rank waits in, or that the node stands for.
	in *trace.CollectiveID
	// choice is set if the rank has a finished request that it could have taken instead.
	choice bool
	// astray is set if the recorded run hung with the rank in another call than ours, or in one that ours lets return.
	astray bool

	// needs has the nodes that it waits for, and neededBy those that wait for it.
	needs, neededBy []*node
	// any is set if one of needs is enough.
	any bool
	// owner is the finding that accounts for it, and settled counts the needs that have one.
	owner   *Cause
	settled int
}

// isRank reports whether the node is a rank.
func (n *node) isRank() bool { return n.at.Rank != trace.NoRank }

func (n *node) need(other *node) {
	n.needs, other.neededBy = append(n.needs, other), append(other.neededBy, n)
}

// ranks has the node of each rank.
func (s *graph) ranks() []*node { return s.nodes[:s.x.tr.Ranks()] }

func (s *graph) newNode() *node {
	n := &node{at: trace.Ref{Rank: trace.NoRank}, stuck: true}
	s.nodes = append(s.nodes, n)
	return n
}

// newGraph reads what each rank of a replay waits in. It has no edges from the ranks until Connect.
func newGraph(x *pass, engine *replay.Engine) *graph {
	s := &graph{x: x, engine: engine}
	s.reset()
	return s
}

// reset reads the ranks again, after the replay has gone on.
func (s *graph) reset() {
	x := s.x
	s.nodes, s.gatherings, s.anyHung = nil, map[trace.CollectiveID]*node{}, nil
	for r := range x.ranks() {
		state := s.engine.Rank(r)
		// Where a record is cut short, it is only our replay that waits for what is still pending.
		stuck := state.Activity == replay.Waits && !(state.Closing && x.endsEarly(r))
		s.nodes = append(s.nodes, &node{at: state.Action, stuck: stuck})
	}
	for _, n := range s.ranks() {
		if n.stuck && !x.cancelled() {
			s.readWait(n)
		}
	}
}

// readWait finds what a rank waits for. In a collective that is the ranks that have not
// entered it, and not the neighbours that its algorithm happens to have.
func (s *graph) readWait(n *node) {
	if state := s.engine.Rank(n.at.Rank); state.InCollective {
		s.waitIn(n, n.at)
		return
	}
	a := s.x.action(n.at)
	n.any = (a.Kind == trace.WaitAny || a.Kind == trace.Waitall) && a.Requests != trace.AllRequests
	for _, request := range s.engine.Requests(n.at.Rank) {
		n.choice = n.choice || request.Finished
		if !request.Awaited || request.Finished {
			continue
		}
		if n.in == nil && s.x.tr.Kind(request.Action).IsCollective() {
			s.waitIn(n, request.Action)
		}
		for side, m := range request.Messages {
			if m != nil && !m.Matched() && !m.InCollective() && (replay.Side(side) == replay.Receiver || m.Protocol != replay.Eager) {
				n.ends = append(n.ends, s.x.looseEnd(m))
			}
		}
	}
}

// waitIn lets a rank wait for the members that have not entered the collective of a call.
func (s *graph) waitIn(n *node, call trace.Ref) {
	tr := s.x.tr
	id := tr.CollectiveOf(call)
	n.in = &id
	if s.gatherings[id] != nil {
		return
	}
	hub := s.newNode()
	hub.in, s.gatherings[id] = &id, hub
	for _, r := range tr.Comm(id.Comm).Members() {
		if tr.Entered(id.Sequence, s.nodes[r].at) <= id.N {
			hub.need(s.nodes[r])
		}
	}
}

// addUnreturned takes a rank to be stuck if its record ends in a call that our replay lets
// return, but that MPI may hold up: a buffered send, or a collective that not all have entered.
func (s *graph) addUnreturned(unmatched []end) {
	x := s.x
	sends := map[trace.Rank][]end{}
	for _, e := range unmatched {
		if e.side == replay.Sender {
			sends[e.Source] = append(sends[e.Source], e)
		}
	}
	for _, n := range s.ranks() {
		if n.stuck || x.finalizes(n.at.Rank) || n.at.Index < 0 {
			continue
		}
		switch a := x.action(n.at); {
		case a.Kind.IsCollective() && !a.Kind.PostsRequest():
			s.waitIn(n, n.at)
			if len(s.gatherings[*n.in].needs) == 0 {
				n.in = nil
			}
		case a.Kind == trace.Send || a.Kind == trace.SendRecv:
			n.ends = slices.DeleteFunc(sends[n.at.Rank], func(e end) bool { return e.ref != n.at })
		case a.Kind == trace.Wait || a.Kind == trace.Waitall:
			n.ends = slices.DeleteFunc(sends[n.at.Rank], func(e end) bool {
				post := x.action(e.ref)
				return post.Kind != trace.Isend || a.Kind == trace.Wait && post.Key != a.Key
			})
		}
		n.stuck = n.in != nil || len(n.ends) > 0
	}
}

// hung reports whether a rank is stuck, and its record lacks what it would have done next.
func (s *graph) hung(n *node) bool {
	r := n.at.Rank
	return n.stuck && !s.x.finalizes(r) && (n.at == s.x.last(r) || s.x.endsEarly(r))
}

// mayGoOn reports whether a rank, or any rank, may have had calls to come that the trace lacks.
func (s *graph) mayGoOn(r trace.Rank) bool {
	if r != trace.AnySource {
		return s.hung(s.nodes[r])
	}
	return len(s.hungRanks().needs) > 1 // the receiver may be one
}

func (s *graph) hungRanks() *node {
	if s.anyHung == nil {
		s.anyHung = s.newNode()
		s.anyHung.any = true
		for _, n := range s.ranks() {
			if s.hung(n) {
				s.anyHung.need(n)
			}
		}
	}
	return s.anyHung
}

// connect draws the edges from the ranks.
func (s *graph) connect() {
	senders := s.futureSenders()
	for _, n := range s.ranks() {
		if n.in != nil {
			n.need(s.gatherings[*n.in])
		}
		for _, e := range n.ends {
			switch {
			case e.peer() != trace.AnySource:
				n.need(s.nodes[e.peer()])
			case len(senders[e.Envelope].needs) == 0 && s.mayGoOn(trace.AnySource):
				n.need(s.hungRanks())
			default:
				n.need(senders[e.Envelope])
			}
		}
	}
}

// futureSenders has, for each any-source receive, the ranks with a send to come that fits it.
func (s *graph) futureSenders() map[trace.Envelope]*node {
	senders := map[trace.Envelope]*node{}
	var channels []trace.Envelope // in a fixed order
	for _, n := range s.ranks() {
		for _, e := range n.ends {
			if e.Source == trace.AnySource && senders[e.Envelope] == nil {
				channels = append(channels, e.Envelope)
				senders[e.Envelope] = s.newNode()
				senders[e.Envelope].any = true
			}
		}
	}
	if len(senders) > 0 && s.lastSends == nil {
		s.lastSends = s.x.lastSends()
	}
	for _, c := range channels {
		for _, send := range s.lastSends[c] {
			if sender := s.nodes[send.Rank]; send.Index > sender.at.Index {
				senders[c].need(sender)
			}
		}
	}
	return senders
}

// lastSends has, for each channel of an any-source receive, the last send of each rank that fits it.
func (x *pass) lastSends() map[trace.Envelope][]trace.Ref {
	last := map[trace.Envelope][]trace.Ref{}
	for r := range x.ranks() {
		for e := range x.endsOfRank(r) {
			if e.Source == trace.AnySource {
				last[e.Envelope] = nil
			}
		}
	}
	for r := range x.ranks() {
		for e := range x.endsOfRank(r) {
			for _, taker := range e.Receives() {
				sends, wanted := last[taker]
				if !wanted || e.side != replay.Sender {
					continue
				}
				if n := len(sends); n > 0 && sends[n-1].Rank == r {
					sends = sends[:n-1]
				}
				last[taker] = append(sends, e.ref)
			}
		}
	}
	return last
}

// blame gives nodes to a finding, and with them all that would go on if they did.
func (s *graph) blame(f *Cause, nodes ...*node) {
	var queue []*node
	claim := func(n *node) {
		if n.owner == nil {
			n.owner, queue = f, append(queue, n)
		}
	}
	for _, n := range nodes {
		claim(n)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, n := range queue[0].neededBy {
			n.settled++
			if n.any || n.settled == len(n.needs) {
				claim(n)
			}
		}
	}
}

// describe is a rank's wait for a report. In a cycle, next is the rank that follows it.
func (s *graph) describe(n, next *node) Wait {
	w := Wait{Place: at(n.at, ""), What: s.what(n, next), For: []trace.Rank{}, Any: n.any}
	add := func(other *node) {
		if len(w.For) == shown {
			w.Others++
		} else if !slices.Contains(w.For, other.at.Rank) {
			w.For = append(w.For, other.at.Rank)
		}
	}
	if next != nil {
		add(next)
	}
	for _, need := range n.needs {
		if need.isRank() {
			add(need)
			continue
		}
		w.Any = w.Any || need.any
		listed := need.needs[:min(len(need.needs), shown)]
		for _, other := range listed {
			if other != n {
				add(other)
			}
		}
		w.Others += len(need.needs) - len(listed)
	}
	return w
}

// towards is the end by which a rank waits for another, or its first.
func (n *node) towards(next *node) (end, bool) {
	if len(n.ends) == 0 {
		return end{}, false
	}
	i := slices.IndexFunc(n.ends, func(e end) bool { return next != nil && e.peer() == next.at.Rank })
	return n.ends[max(i, 0)], true
}

// what names the call that a rank is stuck in, with the end by which it waits for next.
func (s *graph) what(n, next *node) string {
	e, ok := n.towards(next)
	switch kind := s.x.tr.Kind(n.at); {
	case !ok:
		return kind.String()
	case e.ref == n.at:
		return kind.String() + " " + e.towards()
	default:
		return kind.String() + " on its " + s.x.tr.Kind(e.ref).String() + " " + e.towards()
	}
}

// holdsFinalized reports whether a rank that reached finalize is stuck in our replay.
func (s *graph) holdsFinalized() bool {
	return slices.ContainsFunc(s.ranks(), func(n *node) bool { return n.stuck && s.x.finalizes(n.at.Rank) })
}
