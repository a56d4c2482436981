package network

import (
	"cmp"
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
}

// minHubFlows is the number of flows from which the shortcut saves time.
const minHubFlows = 6

// findHub follows a solve whose first round fixed all its flows.
func (s *system) findHub() {
	l := s.filled[0]
	if s.noShortcuts || len(l.members) != s.sharing || s.sharing < minHubFlows || s.markedBusy != s.busy {
		return
	}
	s.hub.link, s.hub.rival = l, endless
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

// change makes a change, and keeps it while there is a hub.
func (s *system) change(c change) {
	s.apply(c)
	if s.hub.link != nil {
		s.hub.changes = append(s.hub.changes, c)
	}
}

// solveHub does the solve if the hub is still one, and otherwise prepares the general solve.
func (s *system) solveHub(now float64) bool {
	h := &s.hub
	// A flow that leaves only raises levels, so rival stays true without it.
	for _, c := range h.changes {
		if c.kind == joins {
			h.rival = min(h.rival, c.route.ceiling())
			for _, u := range c.route.uses {
				h.challenge(u.link)
			}
		}
	}
	members := h.link.members
	if h.link.marked != s.epoch || len(members) != s.sharing || len(members) == 0 || h.link.level() >= h.rival {
		s.leaveHub()
		return false
	}

	order := s.sequence + 1
	for _, l := range s.marked {
		l.order = s.tick()
	}
	e := s.calendar.newEntry(len(members))
	flows := e.flows[:len(members)]
	level, limit := h.link.level(), h.link.id
	for i, m := range members {
		f := m.flow
		f.share, f.limit, flows[i] = level/f.penalty, limit, f
	}
	e.flows, h.changes = flows, h.changes[:0]
	s.date(e, now, order)
	return true
}

// leaveHub takes back the changes since the last solve, and makes them again with full marking.
func (s *system) leaveHub() {
	h := &s.hub
	if h.link == nil {
		return
	}
	h.link = nil
	s.clearMarks()
	for i := len(h.changes) - 1; i >= 0; i-- {
		switch c := &h.changes[i]; c.kind {
		case created:
			c.route.countUsers(-1)
		case joins:
			s.leave(c.flow)
		case leaves:
			c.route.countUsers(1)
			// The flow's token may have a new flow by now, so a stand-in takes its place.
			c.flow = &flow{uses: c.route.uses, progress: progress{joined: c.joined}}
			s.join(c.flow)
			for _, u := range c.route.uses {
				members := u.link.members
				newest := members[len(members)-1]
				place, _ := slices.BinarySearchFunc(members[:len(members)-1], c.joined,
					func(m member, joined uint64) int { return cmp.Compare(m.flow.joined, joined) })
				copy(members[place+1:], members[place:])
				members[place] = newest
			}
		}
	}
	for _, c := range h.changes {
		s.apply(c)
	}
	h.changes = h.changes[:0]
}
