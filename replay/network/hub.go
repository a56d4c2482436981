package network

import (
	"cmp"
	"math"
	"slices"
)

// hub is a shortcut for a link that all active flows cross and that fills up before any other,
// such as a saturated backbone. A solve is then one round in which every flow gets the hub's
// level, and the marks that come after the hub's own cannot matter. So marking stops at the
// hub. The changes are kept, to be made again in full if the hub turns out not to be one.
//
// The results are those of the general solve to the last bit.
type hub struct {
	link *link // or nil
	// rival is at most the level of every other link, and of every flow's bound.
	rival   float64
	changes []change
	// standIns take the places of flows that have left, whose tokens may have new flows by now.
	standIns []flow
}

// minHubFlows is the number of flows from which the shortcut saves time.
const minHubFlows = 6

// findHub follows a solve whose first round fixed all its flows.
func (s *system) findHub() {
	l := s.filled[0]
	if len(l.members) != s.sharing || s.sharing < minHubFlows || len(s.open) != s.busy {
		return
	}
	s.hub.link, s.hub.rival = l, math.Inf(1)
	for _, other := range s.open {
		s.hub.challenge(other)
	}
	for _, m := range l.members {
		s.hub.rival = min(s.hub.rival, m.flow.ceiling)
	}
}

func (h *hub) challenge(l *link) {
	if l != h.link {
		h.rival = min(h.rival, l.level())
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

// record keeps a change while there is a hub.
func (h *hub) record(kind changeKind, f *flow) {
	if h.link != nil {
		h.changes = append(h.changes, change{kind, f, f.route, f.joined})
	}
}

// hubHolds reports whether the hub is still one, and is part of this solve.
func (s *system) hubHolds() bool {
	h := &s.hub
	// A flow that leaves only raises levels, so rival stays true without it.
	for _, c := range h.changes {
		if c.kind == joins {
			h.rival = min(h.rival, c.route.ceiling)
			for _, l := range c.route.links {
				h.challenge(l)
			}
		}
	}
	return s.isMarked(h.link) && len(h.link.members) == s.sharing && s.sharing > 0 && h.link.level() < h.rival
}

// shareHub gives every flow the hub's level.
func (s *system) shareHub() []*flow {
	l := s.hub.link
	s.fixed = slices.Grow(s.fixed[:0], len(l.members))
	flows, level := s.fixed[:len(l.members)], l.level()
	for i, m := range l.members {
		f := m.flow
		f.share, f.limit, flows[i] = level/f.penalty, l.id, f
	}
	return flows
}

// leaveHub takes back the changes since the last solve, and makes them again with full marking.
func (s *system) leaveHub() {
	h := &s.hub
	if h.link == nil {
		return
	}
	h.link, s.loner = nil, nil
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
func (s *system) undo(changes []change) {
	for _, c := range changes {
		if c.kind == joins {
			s.exit(c.flow)
		}
	}
	s.closeGaps()
	standIns := s.hub.standIns[:0]
	for _, c := range changes {
		switch c.kind {
		case created:
			c.route.countUsers(-1)
		case leaves:
			c.route.countUsers(1)
			standIns = append(standIns, flow{progress: progress{joined: c.joined}})
		}
	}
	s.hub.standIns = standIns
	for i := range changes {
		if c := &changes[i]; c.kind == leaves {
			c.flow, standIns = &standIns[0], standIns[1:]
			c.flow.follow(c.route)
			s.enter(c.flow)
		}
	}
	for i := range s.hub.standIns {
		for _, l := range s.hub.standIns[i].links {
			if l.fullLoad == 0 { // as it is until the sum, so that each link is sorted once
				slices.SortFunc(l.members, func(a, b member) int { return cmp.Compare(a.flow.joined, b.flow.joined) })
				l.sumLoad()
			}
		}
	}
}
