package collective

import (
	"slices"

	"rankstep/trace"
)

// Before SMPI first runs an algorithm that may look at hosts, the members of the communicator send messages to find
// out who lives where. This file holds those messages, and the rule for which call sends them.

// discoverHosts has the present members find out their layout, if this call is the first to ask for it.
func (b *builder) discoverHosts() {
	if b.size == 1 || slices.Contains(b.asked, b.scope) {
		return
	}
	b.asked = append(b.asked, b.scope)
	if b.firstToAsk || b.placement == nil || b.placement.discovers(b.choice, b.scope, b.ref) {
		b.survey.FindsHosts = true
		b.withData(alike(oneInt), func() { b.rootedAt(0, b.shareLayout) })
	}
}

// shareLayout tells all members the leader of each, the size of each host, whether those sizes are equal,
// and whether each host has consecutive ranks.
func (b *builder) shareLayout() {
	l := b.layout()
	b.run(trace.Allgather, "ring")
	b.amongLeaders(l, 0, func() { b.run(trace.Allgather, "ring") })
	b.onEachHost(l, func() { b.run(trace.Bcast, "scatter_LR_allgather") })
	b.run(trace.Allreduce, Default)
}

// Discovers reports whether a collective is the one that pays for a layout which some schedule has asked for.
// Its schedule then differs from that of an equal call.
func (p *Placement) Discovers(id trace.CollectiveID) bool { return p.discovering[id] }

// discovers reports whether the call at ref is the first to ask for the layout of a scope.
func (p *Placement) discovers(choice *Choice, s scope, ref trace.Ref) bool {
	n, known := p.discoverers[s]
	if !known {
		n = p.findDiscoverer(choice, s)
		p.discoverers[s] = n
		p.discovering[trace.CollectiveID{Sequence: trace.Sequence{Comm: s.comm}, N: n}] = true
	}
	return n == p.trace.CollectiveOf(ref).N
}

// replayedBySimGrid reports whether the clocks to agree with are those of smpirun -replay, and not of a live run.
// It cannot read a full trace, and crashes as soon as ranks find out their hosts.
func (p *Placement) replayedBySimGrid(choice *Choice) bool {
	if p == nil || p.trace.Full() {
		return false
	}
	if p.replayable == nil {
		p.replayable = new(true) // while it is worked out, as that replay would run the calls
		*p.replayable = p.findDiscoverer(choice, scope{comm: trace.World}) == noCall
	}
	return *p.replayable
}

// noCall stands for a discoverer that is none of the communicator's collectives.
const noCall = -1

// findDiscoverer goes by the constructor and by the calls of member 0, and by nothing that happens in a replay.
// So all members agree, wherever the replay was taken up.
func (p *Placement) findDiscoverer(choice *Choice, s scope) int32 {
	comm := p.trace.Comm(s.comm)
	probe := builder{choice: choice, outlined: true, firstToAsk: true, size: comm.Size()}
	probe.placement, probe.scope = p, scope{comm: s.comm}
	if kind, made := p.constructor(s.comm); made && constructorAlgorithm(kind) != constructLocally {
		probe.bcastContext()
	}
	if slices.Contains(probe.asked, s) {
		return noCall
	}
	var a trace.Action
	first := comm.Members()[0]
	for n, index := range p.trace.Calls(trace.Sequence{Comm: s.comm}, first) {
		ref := trace.Ref{Rank: first, Index: index}
		p.trace.Decode(ref, &a)
		call := p.CallAt(ref, &a, nil)
		if families[call.runsAs()] == nil || !call.fits() {
			continue
		}
		probe.ops, probe.root = probe.ops[:0], 0
		probe.setCall(&call)
		probe.runCall(&call)
		if slices.Contains(probe.asked, s) {
			return int32(n)
		}
	}
	return noCall
}

// fits reports whether the root and the count lists fit Size, as they must for a call to have a schedule.
func (c *Call) fits() bool {
	a := c.Action
	short := func(side *trace.Side) bool { return side != nil && side.Counts != nil && len(side.Counts) < c.Size }
	send, recv := a.Sides()
	return !short(send) && !short(recv) && (!a.Kind.IsRooted() || 0 <= a.Root && int(a.Root) < c.Size)
}
