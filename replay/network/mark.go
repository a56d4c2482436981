package network

import "slices"

// marks are the links that the next solve sees. It ignores all others, and leaves the flows
// that are on no marked link at their old rates.
type marks struct {
	marked []*link
	// busy counts the links that have members. Once all of them are marked, marking can stop.
	busy, markedBusy int
	path             []frame
}

// countBusy notes that a link has got its first member (1), lost its last (-1), or neither (0).
func (s *system) countBusy(l *link, change int) {
	s.busy += change
	s.markedBusy += change * count(l.marked == s.epoch)
}

// frame holds the members of a link that marking has still to visit.
type frame struct{ members []member }

// change is something that marks links.
type change struct {
	kind   changeKind
	flow   *flow
	route  *route
	joined uint64
}

type changeKind uint8

const (
	created changeKind = iota // a flow on route begins its delay
	joins                     // the delay of flow ends
	leaves                    // flow ends
	settles                   // the last flow of a batch has ended
)

// apply makes a change and sets its marks.
//
// A flow that joins or leaves marks only its first link. When two do so at one instant, the
// first may have marked that link already, so that the other links of the second stay unmarked
// and are overbooked. This is a defect of SimGrid's that its clocks depend on.
func (s *system) apply(c change) {
	switch c.kind {
	case created:
		c.route.countUsers(1)
		s.markRoute(c.route)
	case joins:
		s.join(c.flow)
		s.mark(c.flow.uses[0].link)
	case leaves:
		s.mark(c.flow.uses[0].link)
		s.leave(c.flow)
		c.route.countUsers(-1)
	case settles:
		s.unmarkUnused(func(*link) bool { return false })
	}
}

func (r *route) countUsers(change int32) {
	for _, u := range r.uses {
		u.link.users += change
	}
}

// unmarkUnused takes back the marks of links that no flow is left on, as SimGrid does. A flow
// with no delay that starts on one then gives it a later place, which decides ties.
func (s *system) unmarkUnused(keep func(*link) bool) {
	kept := s.marked[:0]
	for _, l := range s.marked {
		if l.users > 0 || keep(l) {
			kept = append(kept, l)
		} else {
			l.marked = 0
		}
	}
	s.marked = kept
}

func (s *system) markRoute(r *route) {
	for _, u := range r.uses {
		s.mark(u.link)
	}
}

// mark puts a link into the next solve, and with it all that its flows connect it to.
func (s *system) mark(l *link) {
	switch {
	case l.marked == s.epoch:
	case len(l.members) == 0:
		l.marked = s.epoch
		s.marked = append(s.marked, l)
	case s.hub.link != nil && s.hub.link.marked == s.epoch:
	case len(l.members) == 1 && l.members[0].flow.alone() && !s.noShortcuts:
		s.markAlone(l)
	default:
		s.spread(l)
	}
}

// visitBits is the part of a flow's visit that counts its links. The rest is the epoch.
const visitBits = 20

// spread marks depth first, newest flow first, from a link with members. It stops at the hub,
// if there is one. The order decides how the solve breaks ties.
func (s *system) spread(l *link) {
	unmarked := s.busy - s.markedBusy
	if len(s.path) < unmarked {
		s.path = make([]frame, 2*unmarked)
	}
	marked := slices.Grow(s.marked, unmarked)
	found := s.search(l, marked[len(marked):len(marked)+unmarked], s.path)
	s.marked = marked[:len(marked)+found]
	s.markedBusy += found
}

// search is the loop of spread, apart so that it keeps its variables in registers. It stops
// when it has filled marked, and returns the number of links that it put there.
func (s *system) search(l *link, marked []*link, path []frame) (found int) {
	depth, start := 0, uint64(s.epoch)<<visitBits
	finished := start + 1<<visitBits - 1
descend:
	for {
		l.marked, marked[found] = s.epoch, l
		found++
		if found == len(marked) || l == s.hub.link {
			return found
		}
		for members := l.members; ; members = path[depth].members {
			for next := len(members) - 1; next >= 0; next-- {
				f := members[next].flow
				if f.visit == finished {
					continue
				}
				uses := f.uses
				for i := max(f.visit, start) - start; i < uint64(len(uses)); i++ {
					l = uses[i].link
					if l.marked != s.epoch {
						f.visit = start + i + 1
						path[depth].members = members[:next+1]
						depth++
						continue descend
					}
				}
				f.visit = finished
			}
			depth--
			if depth < 0 {
				return found
			}
		}
	}
}

// clearMarks begins a new epoch.
func (s *system) clearMarks() {
	s.marked, s.markedBusy = s.marked[:0], 0
	s.epoch++
}
