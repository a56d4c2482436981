package maxmin

import (
	"slices"
)

// scratch is memory that holds nothing between two relaxations.
type scratch struct {
	work       Work
	buffer     saved
	candidates []candidate
	// sources are the groups of the candidates, and firsts has, by group, the place of one of those, counting from 1.
	sources []linkID
	firsts  []int32
	// moving lists the links of the candidates of one group, and sums has their load, by link.
	batch  [][]hop
	moving []linkID
	sums   []part
}

// candidate is a member of a link whose level may be above the link's.
type candidate struct {
	level, load float64
	flow        Flow
	next        int32 // the place of another of the same group, counting from 1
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
	candidates, own, total, used, upper := s.survey(at, floor)
	room := l.capacity - used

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

// survey lists the members of other groups that run above a level. It sums the load of the link's own group and of
// all, and what the rest use, and finds the highest level among that rest.
func (s *Solver) survey(at linkID, floor float64) (above []candidate, own, total, used, upper float64) {
	members, groupOf, levels := s.links[at].members, s.groupOf, s.levels
	s.candidates = slices.Grow(s.candidates[:0], len(members))
	above, n := s.candidates[:len(members)], 0
	for _, m := range members {
		total += m.load
		group := groupOf[m.flow]
		switch level := levels[group]; {
		case group == at:
			own += m.load
		case level > floor:
			above[n] = candidate{level: level, load: m.load, flow: m.flow}
			n++
		default:
			used += float64(m.load * level)
			if level > upper {
				upper = level
			}
		}
	}
	s.work += 2 * Work(len(members))
	return above[:n], own, total, used, upper
}

// capture moves flows into a group. It takes those of one group together, so that each link is charged once for them.
func (s *Solver) capture(to linkID, candidates []candidate) {
	s.sources = s.sources[:0]
	for i := range candidates {
		group := s.groupOf[candidates[i].flow]
		if s.firsts[group] == 0 {
			s.sources = append(s.sources, group)
		}
		candidates[i].next, s.firsts[group] = s.firsts[group], int32(i+1)
	}
	for _, from := range s.sources {
		s.batch = s.batch[:0]
		for i := s.firsts[from]; i != 0; i = candidates[i-1].next {
			id := candidates[i-1].flow
			s.enter(id, to, s.exit(id))
			s.batch = append(s.batch, s.flows[id].hops)
		}
		s.firsts[from] = 0
		for _, at := range s.sumLoads(s.batch) {
			s.shift(from, to, part{s.sums[at].load, at, s.sums[at].flows})
			s.sums[at] = part{}
		}
		s.closeIfEmpty(from)
	}
}

// sumLoads adds some flows' hops to sums, and lists their links.
func (s *Solver) sumLoads(flows [][]hop) []linkID {
	sums, links, n := s.sums, s.moving, 0
	for _, hops := range flows {
		for _, h := range hops {
			sum := &sums[h.link]
			if sum.flows == 0 {
				links[n] = h.link
				n++
			}
			sum.load += h.load
			sum.flows++
		}
		s.work += Work(len(hops))
	}
	return links[:n]
}
