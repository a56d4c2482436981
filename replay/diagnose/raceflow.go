package diagnose

import (
	"slices"

	"rankstep/trace"
)

// This file holds the order that a collective promises: a member leaves after another has entered
// only if its result needs that other's data. An empty block orders nothing.

// pooled is what the members of a collective knew when they entered it.
type pooled struct {
	instance
	// knows joins those of all that contribute data.
	knows moment
	// each has them by member, where members hear from different ones. In a scan, the first
	// joined of them take in all those before.
	each   []moment
	joined int
	left   int
}

// share is one member's part in a collective.
type share struct {
	*pooled
	call  trace.Ref
	place int
	hears hearing
}

// hearing is whose data a member's result needs.
type hearing uint8

const (
	hearsNobody hearing = iota
	hearsAll            // that contribute
	hearsLower
	hearsListed // with a count in its receive list
)

// hasData reports whether a side's block for a member is, or may be, more than empty.
func hasData(s *trace.Side, member int) bool {
	if s.Counts != nil && member >= len(s.Counts) {
		return true // the list has a finding of its own
	}
	return s.CountFor(member) != 0 && (!s.Sized() || s.BytesFor(member) > 0)
}

// dataFlow tells whether the member at a place contributes data to a collective, and whose it needs.
func dataFlow(a *trace.Action, place int) (contributes bool, hears hearing) {
	isRoot := place == int(a.Root)
	when := func(needed bool, h hearing) hearing {
		if needed {
			return h
		}
		return hearsNobody
	}
	switch a.Kind.Blocking() {
	case trace.Barrier, trace.WinFence:
		return true, hearsAll
	case trace.Bcast, trace.Scatter, trace.Scatterv:
		return isRoot, when(hasData(&a.Recv, place), hearsAll)
	case trace.Reduce, trace.Gather, trace.Gatherv:
		return hasData(&a.Send, place), when(isRoot, hearsAll)
	case trace.Scan, trace.Exscan:
		return true, when(hasData(&a.Recv, place), hearsLower)
	case trace.Allgatherv:
		return hasData(&a.Recv, place), hearsAll // in place, the send count is arbitrary
	case trace.Alltoallv:
		return true, hearsListed
	default:
		return true, when(hasData(&a.Recv, place), hearsAll)
	}
}

// synchronises reports whether a call shows that no rank can leave its collective before all have entered it.
func synchronises(a *trace.Action) bool {
	_, hears := dataFlow(a, 0)
	return hears == hearsAll && !a.Kind.IsRooted() && a.Recv.Counts == nil
}

func (w *raceWatch) enter(call trace.Ref) {
	a, rank := &w.action, &w.ranks[call.Rank]
	w.tr.Decode(call, a)
	var members []trace.Rank
	if a.Comm != trace.World {
		members = w.tr.Comm(a.Comm).Members()
	}
	rank.barrier = members == nil && synchronises(a) && !a.Kind.PostsRequest()
	if rank.barrier {
		return
	}
	size, place, scope := len(w.ranks), int(call.Rank), 0
	if members != nil {
		place, _ = slices.BinarySearch(members, call.Rank)
		size, scope = len(members), 1
	}
	key := instance{leaderOf(members), rank.collectives[scope]}
	rank.collectives[scope]++
	if w.meetings[key] == nil {
		w.meetings[key] = &pooled{instance: key, left: size}
	}
	contributes, hears := dataFlow(a, place)
	s := share{w.meetings[key], call, place, hears}
	if contributes {
		s.knows = w.order.join(s.knows, rank.knows)
	}
	if s.each == nil && (hears == hearsLower || hears == hearsListed) {
		s.each = make([]moment, size)
	}
	if place < len(s.each) {
		s.each[place] = rank.knows
	}
	if a.Kind.PostsRequest() {
		w.awaited[call] = s
	} else {
		rank.current = s
	}
}

func (w *raceWatch) leave(rank *rankKnowledge, s share) {
	if s.pooled == nil {
		return
	}
	rank.knows = w.order.join(rank.knows, w.heard(s))
	s.left--
	if s.left == 0 {
		delete(w.meetings, s.instance)
	}
}

// heard is what a member learns from the others by the time that it leaves.
func (w *raceWatch) heard(s share) moment {
	switch {
	case s.hears == hearsAll:
		return s.knows
	case s.hears == hearsListed:
		return w.heardFromListed(s)
	case s.hears == hearsLower && 0 < s.place && s.place < len(s.each):
		for ; s.joined+1 < s.place; s.joined++ {
			s.each[s.joined+1] = w.order.join(s.each[s.joined], s.each[s.joined+1])
		}
		return s.each[s.place-1]
	}
	return 0
}

func (w *raceWatch) heardFromListed(s share) (knows moment) {
	w.tr.Decode(s.call, &w.action)
	blocks, all := &w.action.Recv, true
	for member := 0; all && member < len(s.each); member++ {
		all = member == s.place || hasData(blocks, member)
	}
	if all {
		return s.knows // which saves a moment for each pair
	}
	for member, theirs := range s.each {
		if theirs != 0 && hasData(blocks, member) {
			knows = w.order.join(knows, theirs)
		}
	}
	return knows
}
