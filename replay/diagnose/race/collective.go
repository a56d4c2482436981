package race

import (
	"rankstep/trace"
)

// collectiveState is what the members of a collective knew when they entered it.
type collectiveState struct {
	id trace.CollectiveID
	// knows joins those of all that contribute data.
	knows point
	// each has them by member, where members need the data of different ones. In a scan, the first
	// joined of them take in all those before.
	each   []point
	joined int
	left   int
}

// participant is one member's part in a collective.
type participant struct {
	*collectiveState
	call   trace.Ref
	member int
	needs  dependency
}

func (d *Detector) enter(call trace.Ref) {
	a, rank := &d.action, &d.ranks[call.Rank]
	d.pass.Trace.Decode(call, a)
	size, place := d.pass.Trace.Comm(a.Comm).Size(), int(a.Self)
	rank.barrier = a.Comm == trace.World && Synchronises(a) && !a.Kind.PostsRequest()
	if rank.barrier {
		return
	}
	key := d.pass.Trace.CollectiveOf(call)
	if d.collectives[key] == nil {
		d.collectives[key] = &collectiveState{id: key, left: size}
	}
	contributes, needs := dataFlow(a)
	if _, _, listed := d.pass.Trace.Partners(a); listed {
		needs = needsPartners
	}
	s := participant{d.collectives[key], call, place, needs}
	if contributes {
		s.knows = d.order.join(s.knows, rank.knows)
	}
	if s.each == nil && needs >= needsLower {
		s.each = make([]point, size)
	}
	if place < len(s.each) {
		s.each[place] = rank.knows
	}
	if a.Kind.PostsRequest() {
		d.awaited[call] = s
	} else {
		rank.current = s
	}
}

func (d *Detector) leave(rank *rankKnowledge, s participant) {
	if s.collectiveState == nil {
		return
	}
	rank.knows = d.order.join(rank.knows, d.learnt(s))
	s.left--
	if s.left == 0 {
		delete(d.collectives, s.id)
	}
}

// learnt is what a member learns from the others by the time that it leaves.
func (d *Detector) learnt(s participant) point {
	switch {
	case s.needs == needsAll:
		return s.knows
	case s.needs == needsPartners:
		return d.learntFromPartners(s)
	case s.needs == needsListed:
		return d.learntFromListed(s)
	case s.needs == needsLower && 0 < s.member && s.member < len(s.each):
		for ; s.joined+1 < s.member; s.joined++ {
			s.each[s.joined+1] = d.order.join(s.each[s.joined], s.each[s.joined+1])
		}
		return s.each[s.member-1]
	}
	return 0
}

func (d *Detector) learntFromListed(s participant) (knows point) {
	d.pass.Trace.Decode(s.call, &d.action)
	blocks, all := &d.action.Recv, true
	for member := 0; all && member < len(s.each); member++ {
		all = member == s.member || hasData(blocks, member)
	}
	if all {
		return s.knows // which saves a point for each pair
	}
	for member, theirs := range s.each {
		if theirs != 0 && hasData(blocks, member) {
			knows = d.order.join(knows, theirs)
		}
	}
	return knows
}

func (d *Detector) learntFromPartners(s participant) (knows point) {
	a := &d.action
	d.pass.Trace.Decode(s.call, a)
	_, sources, _ := d.pass.Trace.Partners(a)
	for block, source := range sources {
		member, isMember := d.pass.Trace.Comm(a.Comm).RankOf(source)
		flows := !a.Kind.IsRooted() || a.Kind.RootSends() && member == a.Root || a.Kind.RootReceives() && a.IsRoot()
		if isMember && int(member) < len(s.each) && flows &&
			(a.Kind.Blocking() == trace.Barrier || hasData(&a.Recv, block)) {
			knows = d.order.join(knows, s.each[member])
		}
	}
	return knows
}

// dependency is whose data a member's result needs. That is all the order that a collective promises: a
// member leaves after another has entered only if it needs that other's data. An empty block orders nothing.
type dependency uint8

const (
	needsNobody dependency = iota
	needsAll               // that contribute
	needsLower
	needsListed   // with a count in its receive list
	needsPartners // its neighbours, or the other group of an intercommunicator
)

// hasData reports whether a side's block for a member is, or may be, more than empty.
func hasData(s *trace.Side, member int) bool {
	if s.Counts != nil && member >= len(s.Counts) {
		return true // the list has a finding of its own
	}
	return s.CountFor(member) != 0 && (!s.Sized() || s.BytesFor(member) > 0)
}

// dataFlow tells whether a call contributes data to its collective, and whose it needs.
func dataFlow(a *trace.Action) (contributes bool, needs dependency) {
	place := int(a.Self)
	when := func(needed bool, h dependency) dependency {
		if needed {
			return h
		}
		return needsNobody
	}
	switch kind := a.Kind.Blocking(); {
	case kind == trace.Barrier, kind.UsesWindow(), kind == trace.CommSplit, kind == trace.CommSplitType:
		return true, needsAll
	case kind.IsNeighborhood():
		return true, needsPartners
	case kind.RootSends():
		return a.IsRoot(), when(hasData(&a.Recv, place), needsAll)
	case kind.RootReceives():
		return hasData(&a.Send, place), when(a.IsRoot(), needsAll)
	case kind == trace.Scan, kind == trace.Exscan:
		return true, when(hasData(&a.Recv, place), needsLower)
	case kind == trace.Allgatherv:
		return hasData(&a.Recv, place), needsAll // in place, the send count is arbitrary
	case kind == trace.Alltoallv:
		return true, needsListed
	default:
		return true, when(hasData(&a.Recv, place), needsAll)
	}
}

// Synchronises reports whether a call shows that no rank can leave its collective before all have entered it.
func Synchronises(a *trace.Action) bool {
	_, needs := dataFlow(a)
	return needs == needsAll && !a.Kind.IsRooted() && a.Recv.Counts == nil
}
