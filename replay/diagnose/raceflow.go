package diagnose

import (
	"rankstep/trace"
)

// This file holds the order that a collective promises: a member leaves after another has entered
// only if its result needs that other's data. An empty block orders nothing.

// pooled is what the members of a collective knew when they entered it.
type pooled struct {
	id trace.CollectiveID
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

func (w *raceWatch) enter(call trace.Ref) {
	a, rank := &w.action, &w.ranks[call.Rank]
	w.x.tr.Decode(call, a)
	size, place := w.x.tr.Comm(a.Comm).Size(), int(a.Self)
	rank.barrier = a.Comm == trace.World && synchronises(a) && !a.Kind.PostsRequest()
	if rank.barrier {
		return
	}
	key := w.x.tr.CollectiveOf(call)
	if w.meetings[key] == nil {
		w.meetings[key] = &pooled{id: key, left: size}
	}
	contributes, hears := dataFlow(a)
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
		delete(w.meetings, s.id)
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
	w.x.tr.Decode(s.call, &w.action)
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
