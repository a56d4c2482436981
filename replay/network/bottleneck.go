package network

import (
	"cmp"
	"math"
	"slices"
)

// bottleneck is a shortcut for a link that all active flows cross and that fills up before any other,
// such as a saturated backbone. A solve is then one round in which every flow gets that link's level,
// so marking can stop there. The changes since the last solve are kept: if another link turns out to
// fill up first, they are made again with full marking.
//
// The results are those of the general solve to the last bit.
type bottleneck struct {
	link *link // or nil
	// nextLevel is at most the level of every other link, and of every flow's bound.
	nextLevel float64
	changes   []change
	// placeholders take the places of flows that have left, whose tokens may have new flows by now.
	placeholders []flow
}

// minBottleneckFlows is the number of flows from which the shortcut saves time.
const minBottleneckFlows = 6

// findBottleneck follows a solve whose first round fixed all its flows.
func (s *exact) findBottleneck() {
	l := s.filled[0]
	if len(l.members) != s.sharing || s.sharing < minBottleneckFlows || len(s.open) != s.busy {
		return
	}
	s.bottleneck.link, s.bottleneck.nextLevel = l, math.Inf(1)
	for _, other := range s.open {
		s.bottleneck.compareWith(other)
	}
	for _, m := range l.members {
		s.bottleneck.nextLevel = min(s.bottleneck.nextLevel, m.flow.ceiling)
	}
}

func (h *bottleneck) compareWith(l *link) {
	if l != h.link {
		h.nextLevel = min(h.nextLevel, l.level())
	}
}

// change is something that marked links.
type change struct {
	kind   changeKind
	flow   *flow
	route  *route
	joined stamp
}

type changeKind uint8

const (
	created changeKind = iota // the flow begins its delay
	joins                     // its delay ends
	leaves                    // it ends
	settles                   // the last flow of a batch has ended
)

// record keeps a change while there is a bottleneck.
func (h *bottleneck) record(kind changeKind, f *flow) {
	if h.link != nil {
		h.changes = append(h.changes, change{kind, f, f.route, f.joined})
	}
}

// bottleneckHolds reports whether the bottleneck is still one, and is part of this solve.
func (s *exact) bottleneckHolds() bool {
	h := &s.bottleneck
	// A flow that leaves only raises levels, so nextLevel stays true without it.
	for _, c := range h.changes {
		if c.kind == joins {
			h.nextLevel = min(h.nextLevel, c.route.ceiling)
			for _, l := range c.route.links {
				h.compareWith(l)
			}
		}
	}
	return s.isMarked(h.link) && len(h.link.members) == s.sharing && s.sharing > 0 && h.link.level() < h.nextLevel
}

// shareBottleneck gives every flow the bottleneck's level.
func (s *exact) shareBottleneck() []*flow {
	l := s.bottleneck.link
	s.fixed = slices.Grow(s.fixed[:0], len(l.members))
	flows, level := s.fixed[:len(l.members)], l.level()
	for i, m := range l.members {
		f := m.flow
		f.share, f.limit, flows[i] = level/f.penalty, l.id, f
	}
	return flows
}

// leaveBottleneck takes back the changes since the last solve, and makes them again with full marking.
func (s *exact) leaveBottleneck() {
	h := &s.bottleneck
	if h.link == nil {
		return
	}
	h.link = nil
	for _, l := range s.marked {
		for _, m := range l.members {
			m.flow.scratch = scratch{}
		}
	}
	s.clearMarks()
	s.undo(h.changes)
	for _, c := range h.changes {
		switch c.kind {
		case created:
			s.create(c.route)
		case joins:
			s.join(c.flow)
		case leaves:
			s.leave(c.flow)
		case settles:
			s.settle()
		}
	}
	h.changes = h.changes[:0]
}

// undo gives the links the members and users that they had before some changes.
func (s *exact) undo(changes []change) {
	for _, c := range changes {
		if c.kind == joins {
			s.exit(c.flow)
		}
	}
	s.closeGaps()
	placeholders := s.bottleneck.placeholders[:0]
	for _, c := range changes {
		switch c.kind {
		case created:
			c.route.countUsers(-1)
		case leaves:
			c.route.countUsers(1)
			placeholders = append(placeholders, flow{progress: progress{joined: c.joined}})
		}
	}
	s.bottleneck.placeholders = placeholders
	for i := range changes {
		if c := &changes[i]; c.kind == leaves {
			c.flow, placeholders = &placeholders[0], placeholders[1:]
			c.flow.follow(c.route)
			s.enter(c.flow)
		}
	}
	for i := range s.bottleneck.placeholders {
		for _, l := range s.bottleneck.placeholders[i].links {
			if l.fullLoad == 0 { // as it is until the sum, so that each link is sorted once
				slices.SortFunc(l.members, func(a, b member) int { return cmp.Compare(a.flow.joined, b.flow.joined) })
				l.sumLoad()
			}
		}
	}
}
