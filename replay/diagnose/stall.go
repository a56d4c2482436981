package diagnose

import (
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// stall is who waits for whom at the end of a replay. Its first nodes are the ranks. The others
// stand for a collective or for a choice of senders, so that many ranks can share their edges.
type stall struct {
	x     *examination
	trial *trial
	nodes []*node
	// gatherings has the collectives that ranks wait in.
	gatherings map[gathering]*node
	unmatched  *unmatched
	// cut is how a record that is cut short can explain a failure, or nil if none is.
	cut *excuse
	// anyHung stands for any rank whose record ends in the call that it is stuck in.
	anyHung *node
}

// gathering is a collective or a window fence.
type gathering struct {
	instance
	fence bool
}

type node struct {
	// at is the action that a rank is stuck in. Its rank is trace.NoRank in other nodes.
	at    trace.Ref
	stuck bool
	// ends has the sends and receives that a rank waits to have matched.
	ends []end
	// in is the collective that a rank waits in, or that the node stands for.
	in *gathering
	// choice is set if the rank has a finished request that it could have taken instead.
	choice bool
	// inCycle is set if it is part of a deadlock, and not only behind one.
	inCycle bool
	// astray is set if the recorded run hung with the rank in another call than ours, or in one that ours lets return.
	astray bool

	needs, neededBy []*node
	// any is set if one of needs is enough.
	any bool
	// owner is the finding that accounts for it, and settled counts the needs that have one.
	owner   *Finding
	settled int
}

func (n *node) isRank() bool { return n.at.Rank != trace.NoRank }

func (n *node) need(other *node) {
	n.needs, other.neededBy = append(n.needs, other), append(other.neededBy, n)
}

func (s *stall) ranks() []*node { return s.nodes[:s.x.tr.Ranks()] }

func (s *stall) newNode() *node {
	n := &node{at: trace.Ref{Rank: trace.NoRank}, stuck: true}
	s.nodes = append(s.nodes, n)
	return n
}

func (x *examination) newStall(t *trial) *stall {
	s := &stall{x: x, trial: t, gatherings: map[gathering]*node{}}
	s.unmatched = &unmatched{x: x, stall: s, exchanges: map[trace.Rank]*exchanges{}, lacking: map[trace.Rank]*Finding{}}
	for r := range x.ranks() {
		state := t.engine.Rank(r)
		// Where a record is cut short, it is only our replay that waits for what is still pending.
		stuck := state.Activity == replay.Waits && !(state.Closing && x.endsEarly(r))
		s.nodes = append(s.nodes, &node{at: state.Action, stuck: stuck})
	}
	for _, n := range s.ranks() {
		if n.stuck && !x.cancelled() {
			s.readWait(n)
		}
	}
	return s
}

// readWait finds what a rank waits for. In a collective that is the ranks that have not
// entered it, and not the neighbours that its algorithm happens to have.
func (s *stall) readWait(n *node) {
	if state := s.trial.engine.Rank(n.at.Rank); state.InCollective {
		s.waitIn(n, n.at)
		return
	}
	a := s.x.action(n.at)
	n.any = (a.Kind == trace.WaitAny || a.Kind == trace.Waitall) && a.Requests != trace.AllRequests
	for _, request := range s.trial.engine.Requests(n.at.Rank) {
		n.choice = n.choice || request.Finished
		if !request.Awaited || request.Finished {
			continue
		}
		if n.in == nil && s.x.tr.Kind(request.Action).IsCollective() {
			s.waitIn(n, request.Action)
		}
		for side, m := range request.Messages {
			if m != nil && !m.Matched() && !m.InCollective() && (replay.Side(side) == replay.Receiver || m.Protocol != replay.Eager) {
				n.ends = append(n.ends, looseEnd(m))
			}
		}
	}
}

func gathers(k trace.Kind) bool { return k.IsCollective() || k == trace.WinFence }

// tally counts the collectives among a rank's first actions. Its keys have nth 0.
type tally struct {
	actions trace.Index
	counts  map[gathering]int
}

// entered counts a rank's collectives of a series, up to and including an action.
func (s *stall) entered(last trace.Ref, series gathering) int {
	t := &s.trial.tallies[last.Rank]
	if t.counts == nil {
		t.counts = map[gathering]int{}
	}
	count := func(index trace.Index, n int) {
		ref := trace.Ref{Rank: last.Rank, Index: index}
		if kind := s.x.tr.Kind(ref); gathers(kind) {
			t.counts[s.x.series(ref, kind)] += n
		}
	}
	for ; t.actions <= last.Index; t.actions++ {
		count(t.actions, 1)
	}
	for ; t.actions > last.Index+1; t.actions-- {
		count(t.actions-1, -1)
	}
	return t.counts[series]
}

func (x *examination) series(call trace.Ref, kind trace.Kind) gathering {
	return gathering{instance{leader: leaderOf(x.members(call, kind))}, kind == trace.WinFence}
}

func (s *stall) waitIn(n *node, call trace.Ref) {
	kind := s.x.tr.Kind(call)
	series := s.x.series(call, kind)
	g := series
	g.nth = s.entered(call, series) - 1
	if s.gatherings[g] == nil {
		hub := s.newNode()
		hub.in, s.gatherings[g] = &g, hub
		members := s.x.members(call, kind)
		if members == nil {
			members = slices.Collect(s.x.ranks())
		}
		for _, r := range members {
			if s.entered(s.nodes[r].at, series) <= g.nth {
				hub.need(s.nodes[r])
			}
		}
	}
	n.in = &g
}

// addUnreturned takes a rank to be stuck if its record ends in a call that our replay lets
// return, but that MPI may hold up: a buffered send, or a collective that not all have entered.
func (s *stall) addUnreturned() {
	x := s.x
	sends := map[trace.Rank][]end{}
	for _, e := range s.trial.loose {
		if e.side == replay.Sender {
			sends[e.src] = append(sends[e.src], e)
		}
	}
	for _, n := range s.ranks() {
		if n.stuck || x.finalizes(n.at.Rank) || n.at.Index < 0 {
			continue
		}
		switch a := x.action(n.at); {
		case a.Kind.IsCollective() && !a.Kind.PostsRequest():
			if s.waitIn(n, n.at); len(s.gatherings[*n.in].needs) == 0 {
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
func (s *stall) hung(n *node) bool {
	r := n.at.Rank
	return n.stuck && !s.x.finalizes(r) && (n.at == s.x.last(r) || s.x.endsEarly(r))
}

// mayGoOn reports whether a rank, or any rank, may have had calls to come that the trace lacks.
func (s *stall) mayGoOn(r trace.Rank) bool {
	if r != trace.AnySource {
		return s.hung(s.nodes[r])
	}
	return len(s.hungRanks().needs) > 1 // the receiver may be one
}

func (s *stall) hungRanks() *node {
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
func (s *stall) connect() {
	senders := s.futureSenders()
	for _, n := range s.ranks() {
		if n.in != nil {
			n.need(s.gatherings[*n.in])
		}
		for _, e := range n.ends {
			switch {
			case e.peer() != trace.AnySource:
				n.need(s.nodes[e.peer()])
			case len(senders[e.channel].needs) == 0 && s.mayGoOn(trace.AnySource):
				n.need(s.hungRanks())
			default:
				n.need(senders[e.channel])
			}
		}
	}
}

// futureSenders has, for each any-source receive, the ranks with a send to come that fits it.
func (s *stall) futureSenders() map[channel]*node {
	senders := map[channel]*node{}
	var channels []channel // in a fixed order
	for _, n := range s.ranks() {
		for _, e := range n.ends {
			if e.src == trace.AnySource && senders[e.channel] == nil {
				channels = append(channels, e.channel)
				senders[e.channel] = s.newNode()
				senders[e.channel].any = true
			}
		}
	}
	if len(senders) > 0 && s.trial.lastSends == nil {
		s.trial.lastSends = s.x.lastSends()
	}
	for _, c := range channels {
		for _, send := range s.trial.lastSends[c] {
			if sender := s.nodes[send.Rank]; send.Index > sender.at.Index {
				senders[c].need(sender)
			}
		}
	}
	return senders
}

// lastSends has, for each channel of an any-source receive, the last send of each rank that fits it.
func (x *examination) lastSends() map[channel][]trace.Ref {
	last := map[channel][]trace.Ref{}
	for r := range x.ranks() {
		for e := range x.endsOfRank(r) {
			if e.src == trace.AnySource {
				last[e.channel] = nil
			}
		}
	}
	for r := range x.ranks() {
		for e := range x.endsOfRank(r) {
			for _, taker := range e.takers() {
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
func (s *stall) blame(f *Finding, nodes ...*node) {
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
			if n.settled++; n.any || n.settled == len(n.needs) {
				claim(n)
			}
		}
	}
}

// describe is a rank's wait for a report. In a cycle, next is the rank that follows it.
func (s *stall) describe(n, next *node) Wait {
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

func (s *stall) what(n, next *node) string {
	e, ok := n.towards(next)
	switch kind := s.x.tr.Kind(n.at); {
	case !ok:
		return kind.String()
	case e.ref == n.at:
		return kind.String() + " " + e.towards(e.side)
	default:
		return kind.String() + " on its " + s.x.tr.Kind(e.ref).String() + " " + e.towards(e.side)
	}
}
