package network

import "slices"

// epoch numbers the solves, so that what one leaves behind in a flow need not be cleared.
type epoch uint64

// marks are the links that the next solve sees. It ignores all others, and leaves the flows
// that are on no marked link at their old rates.
type marks struct {
	marked []*link
	path   []frame
	// began is the stamp after which a link counts as marked.
	began stamp
	epoch epoch
	// loner is the flow whose links were marked first, if it had them to itself.
	loner *flow
	// vacated is set when a prompt link has lost its last user.
	vacated bool
}

func (s *system) isMarked(l *link) bool { return l.marked > s.began }

// mark puts a link into the next solve, and with it all that its flows connect it to.
func (s *system) mark(l *link) {
	switch {
	case s.isMarked(l):
	case len(l.members) == 0:
		l.marked = s.tick()
		s.marked = append(s.marked, l)
	case s.hub.link != nil && s.isMarked(s.hub.link):
	default:
		s.spread(l)
	}
}

// markAlone is mark for the first link of a flow that has just joined, and is alone.
func (s *system) markAlone(f *flow) {
	marked, clock := s.marked, s.clock
	if len(marked) == 0 {
		s.loner = f
	}
	for _, l := range f.links {
		clock++
		l.marked, marked = clock, append(marked, l)
	}
	s.marked, s.clock = marked, clock
}

// unmarkUnused takes back the marks of links that no flow is left on, as SimGrid does. A flow
// with no delay that starts on one then gives it a later place, which decides ties.
func (s *system) unmarkUnused() {
	s.marked = slices.DeleteFunc(s.marked, func(l *link) bool {
		unused := l.prompt && l.users == 0
		if unused {
			l.marked = 0
		}
		return unused
	})
	s.vacated = false
}

// clearMarks begins a new epoch.
func (s *system) clearMarks() {
	s.marked, s.began = s.marked[:0], s.clock
	s.epoch++
}

// visitBits is the part of a flow's visit that counts its links. The rest is the epoch.
const visitBits = 20

// spread marks depth first, newest flow first, from a link with members. It stops at the hub,
// if there is one. The order decides how the solve breaks ties.
func (s *system) spread(l *link) {
	before := len(s.marked)
	if len(s.path) < s.busy {
		s.path = make([]frame, 2*s.busy)
	}
	marked := slices.Grow(s.marked, s.busy)
	found := s.search(l, marked[before:before+s.busy], s.path)
	s.marked = marked[:before+found]
	s.clock += stamp(found)
}

// frame is a link on the path of a search, and the number of its members that are left to visit.
type frame struct{ link, members int32 }

// search is the loop of spread, apart so that it keeps its variables in registers. It stops
// when it has filled marked, and returns the number of links that it put there.
func (s *system) search(l *link, marked []*link, path []frame) (found int) {
	start := uint64(s.epoch) << visitBits
	finished := start + 1<<visitBits - 1
	depth := 0
descend:
	for {
		at := int32(found)
		marked[found] = l
		found++
		l.marked = s.clock + stamp(found)
		if found == len(marked) || l == s.hub.link {
			return found
		}
		members := l.members
		for {
			for next := len(members) - 1; next >= 0; next-- {
				f := members[next].flow
				if f.visit == finished {
					continue
				}
				links := f.links
				for i := max(f.visit, start) - start; i < uint64(len(links)); i++ {
					if l = links[i]; !s.isMarked(l) {
						// That link has this flow too, and so finishes it.
						f.visit, path[depth] = start+i+1, frame{at, int32(next)}
						depth += count(next > 0)
						continue descend
					}
				}
				f.visit = finished
			}
			depth--
			if depth < 0 {
				return found
			}
			at = path[depth].link
			members = marked[at].members[:path[depth].members]
		}
	}
}
