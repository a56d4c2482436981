package maxmin

import "rankstep/replay/internal/flat"

// scratch is memory that holds nothing between two relaxations.
type scratch struct {
	work       Work
	buffer     saved
	candidates []candidate
	// sources are the groups of the candidates, and moving the load of those of one group.
	sources []source
	moving  []part
	// slots has, by link, a place in sources or in moving, counting from 1. It is all 0 otherwise.
	slots flat.HeapPlaces
}

// candidate is a member of a link whose level may be above the link's.
type candidate struct {
	level, load float64
	flow        Flow
	next        int32 // the place of another of the same group, counting from 1
}

type source struct {
	group linkID
	first int32
}

// cancellation is how far a sum may fall below its peak before its rounding errors could matter.
const cancellation = 1024

// relax gives a link the level at which it is just full, with all other groups staying as they are.
func (s *Solver) relax(at linkID) {
	s.watch(at)
	l, g := &s.links[at], &s.gauges[at]
	switch {
	case s.levels[at] == 0 && g.slack >= -slackPrecision*l.capacity:
	case s.levels[at] == 0:
		s.refill(at, l.capacity/l.total)
	case l.own*cancellation < l.peak:
		s.refill(at, 0)
	default:
		if level := s.levels[at] + g.slack/l.own; level > 0 && level*sameLevel >= g.upper {
			s.setLevel(at, level)
			g.slack = 0
		} else {
			s.refill(at, max(level, l.capacity/l.total))
		}
	}
	s.dequeue(at)
}

// refill works a link's level out from its members, and captures those that run above it. That level is at least floor.
func (s *Solver) refill(at linkID, floor float64) {
	l := &s.links[at]
	room, own, upper, total := l.capacity, 0.0, 0.0, 0.0
	candidates := s.candidates[:0]
	for _, m := range l.members {
		total += m.load
		group := s.groupOf[m.flow]
		switch level := s.levels[group]; {
		case group == at:
			own += m.load
		case level > floor:
			candidates = append(candidates, candidate{level: level, load: m.load, flow: m.flow})
		default:
			room, upper = room-float64(m.load*level), max(upper, level)
		}
	}
	s.work += 2 * Work(len(l.members))

	// The candidates that turn out to be no faster than the link keep their levels, which leaves more for the others.
	var load, level float64
	for dropped := true; dropped; {
		load = own
		for _, c := range candidates {
			load += c.load
		}
		level = room / load
		kept := candidates[:0]
		for _, c := range candidates {
			if c.level > level*sameLevel {
				kept = append(kept, c)
			} else {
				room, upper = room-float64(c.load*c.level), max(upper, c.level)
			}
		}
		s.work += Work(len(candidates))
		dropped, candidates = len(kept) < len(candidates), kept
	}
	s.candidates = candidates
	if floor > 0 && upper > level*sameLevel { // rounding had put the floor too high
		s.refill(at, 0)
		return
	}
	if load > 0 {
		s.setLevel(at, level)
		s.capture(at, candidates)
		room = 0
	}
	l.total, l.own, l.peak = total, load, load
	s.gauges[at].slack, s.gauges[at].upper = room, upper
}

// capture moves flows into a group. It takes those of one group together, so that each link is charged once for them.
func (s *Solver) capture(to linkID, candidates []candidate) {
	s.sources = s.sources[:0]
	for i := range candidates {
		group := s.groupOf[candidates[i].flow]
		if s.slots[group] == 0 {
			s.sources = append(s.sources, source{group: group})
			s.slots[group] = int32(len(s.sources))
		}
		from := &s.sources[s.slots[group]-1]
		candidates[i].next, from.first = from.first, int32(i+1)
	}
	for _, from := range s.sources {
		s.slots[from.group] = 0
	}
	for _, from := range s.sources {
		s.moving = s.moving[:0]
		for i := from.first; i != 0; i = candidates[i-1].next {
			id := candidates[i-1].flow
			s.enter(id, to, s.exit(id))
			s.sumMoving(s.flows[id].hops)
		}
		for _, p := range s.moving {
			s.slots[p.link] = 0
			s.shift(from.group, to, p)
		}
		s.closeIfEmpty(from.group)
	}
}

func (s *Solver) sumMoving(hops []hop) {
	for _, h := range hops {
		if slot := s.slots[h.link]; slot != 0 {
			s.moving[slot-1].load += h.load
			s.moving[slot-1].flows++
		} else {
			s.moving = append(s.moving, part{h.load, h.link, 1})
			s.slots[h.link] = int32(len(s.moving))
		}
	}
	s.work += Work(len(hops))
}
