package collective

import (
	"cmp"
	"slices"

	"rankstep/trace"
)

// Placement knows where the ranks of a trace live, and so which members of a communicator share a host.
// It keeps what it works out, so it serves one Choice, and is not safe for concurrent use.
type Placement struct {
	trace   *trace.Trace
	hostOf  func(trace.Rank) int
	layouts map[scope]*layout
	// constructors has, by communicator, the kind of the call that makes it.
	constructors map[trace.CommID]trace.Kind
	// discoverers has the number of the collective in which a scope finds out its hosts, or noCall.
	discoverers map[scope]int32
	discovering map[trace.CollectiveID]bool
	// replayable is the answer of replayedBySimGrid, once that has been asked.
	replayable *bool
}

// NewPlacement is the placement of a trace, given the host of each rank.
func NewPlacement[Host ~int32](tr *trace.Trace, hosts []Host) *Placement {
	hostOf := func(rank trace.Rank) int { return int(hosts[rank]) }
	return &Placement{trace: tr, hostOf: hostOf, layouts: map[scope]*layout{},
		discoverers: map[scope]int32{}, discovering: map[trace.CollectiveID]bool{}}
}

// CallAt is the call that the trace has at ref, where it has the action a.
func (p *Placement) CallAt(ref trace.Ref, a, first *trace.Action) Call {
	return Call{Action: a, Rank: a.Self, Size: p.trace.Comm(a.Comm).Size(), First: first,
		Trace: p.trace, Ref: ref, placement: p}
}

// A scope is the members that run an algorithm: those of a communicator, or those that it has on one host.
// Hosts with equally many members behave alike, and count as one scope.
type scope struct {
	comm trace.CommID
	// hostSize is 0 for the whole communicator.
	hostSize int
}

// A layout is how the members of a scope are spread over hosts.
type layout struct {
	// hosts has the members on each host, and leaders the first of each. Both are in the order of world ranks.
	hosts   [][]int
	leaders []int
	// seats is by member.
	seats []seat
	// sizes has each number of members that some host has.
	sizes []int
}

// A seat is a member's place in layout.hosts.
type seat struct{ host, local int }

// newLayout groups members, given in the order of their world ranks.
func newLayout(members []int, hostOf func(member int) int) *layout {
	l, numbers := &layout{seats: make([]seat, len(members))}, map[int]int{}
	for _, member := range members {
		host, seen := numbers[hostOf(member)]
		if !seen {
			host = len(l.hosts)
			numbers[hostOf(member)], l.hosts, l.leaders = host, append(l.hosts, nil), append(l.leaders, member)
		}
		l.seats[member] = seat{host, len(l.hosts[host])}
		l.hosts[host] = append(l.hosts[host], member)
	}
	for _, host := range l.hosts {
		if !slices.Contains(l.sizes, len(host)) {
			l.sizes = append(l.sizes, len(host))
		}
	}
	return l
}

// even reports whether all hosts have equally many members.
func (l *layout) even() bool { return len(l.sizes) == 1 }

// layout is that of a scope with so many members. With no placement, each member has a host of its own.
func (p *Placement) layout(s scope, size int) *layout {
	if p != nil && p.layouts[s] != nil {
		return p.layouts[s]
	}
	members := make([]int, size)
	for i := range members {
		members[i] = i
	}
	hostOf := func(member int) int { return member }
	switch {
	case s.hostSize > 0:
		hostOf = func(int) int { return 0 }
	case p != nil:
		world := p.trace.Comm(s.comm).Members()
		slices.SortFunc(members, func(x, y int) int { return cmp.Compare(world[x], world[y]) })
		hostOf = func(member int) int { return p.hostOf(world[member]) }
	}
	l := newLayout(members, hostOf)
	if p != nil {
		p.layouts[s] = l
	}
	return l
}

// constructor is the kind of the call that makes a communicator, if the trace has one.
func (p *Placement) constructor(comm trace.CommID) (kind trace.Kind, made bool) {
	if p == nil || comm == trace.World {
		return kind, false
	}
	if p.constructors == nil {
		p.constructors = map[trace.CommID]trace.Kind{}
		for rank := range trace.Rank(p.trace.Ranks()) {
			for _, a := range p.trace.Each(rank, trace.Kind.IsConstructor) {
				p.constructors[a.Details().New] = a.Kind
			}
		}
	}
	kind, made = p.constructors[comm]
	return kind, made
}
