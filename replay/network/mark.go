package network

import "slices"

// marks are the links that the next solve sees. It ignores all others, and leaves the flows
// that are on no marked link at their old rates.
type marks struct {
	marked []*link
	// began is the stamp after which a link counts as marked.
	began stamp
	// vacated is set when a zeroLatency link has lost its last user.
	vacated bool
}

func (s *exact) isMarked(l *link) bool { return l.marked > s.began }

// mark puts a link into the next solve, and with it all that its flows connect it to.
func (s *exact) mark(l *link) {
	switch {
	case s.isMarked(l):
	case len(l.members) == 0:
		l.marked = s.tick()
		s.marked = append(s.marked, l)
	case s.bottleneck.link != nil && s.isMarked(s.bottleneck.link):
	default:
		s.spread(l)
	}
}

// unmarkUnused takes back the marks of links that no flow is left on, as SimGrid does. A flow
// with no delay that starts on one then gives it a later place, which decides ties.
func (s *exact) unmarkUnused() {
	s.marked = slices.DeleteFunc(s.marked, func(l *link) bool {
		unused := l.zeroLatency && l.users == 0
		if unused {
			l.marked = 0
		}
		return unused
	})
	s.vacated = false
}

func (s *exact) clearMarks() {
	s.marked, s.began = s.marked[:0], s.clock
}

// spread marks depth first, newest flow first, from a link with members. It stops at the bottleneck,
// if there is one. The order decides how the solve breaks ties.
func (s *exact) spread(l *link) {
	before := len(s.marked)
	marked := slices.Grow(s.marked, s.busy)
	found := s.search(l, marked[before:before+s.busy])
	s.marked = marked[:before+found]
}

// search is the loop of spread, apart so that it keeps its variables in registers. It stops
// when it has filled marked, and returns the number of links that it put there.
func (s *exact) search(l *link, marked []*link) (found int) {
	// resume is the last link on the way here that has members left to visit.
	var resume *link
descend:
	for {
		marked[found], l.marked = l, s.tick()
		found++
		if found == len(marked) || l == s.bottleneck.link {
			return found
		}
		for members := l.members; ; members = l.members[:l.unvisited] {
			for next := len(members) - 1; next >= 0; next-- {
				f := members[next].flow
				for i := uint(f.visited); i < uint(len(f.links)); i++ {
					if child := f.links[i]; !s.isMarked(child) {
						// The child has this flow too, and so finishes it.
						f.visited = uint32(i + 1)
						if next > 0 {
							l.unvisited, l.previous, resume = int32(next), resume, l
						}
						l = child
						continue descend
					}
				}
				f.visited = allVisited
			}
			if resume == nil {
				return found
			}
			l, resume = resume, resume.previous
		}
	}
}
