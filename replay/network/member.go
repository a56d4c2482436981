package network

import (
	"sort"

	"rankstep/replay/internal/flat"
)

// member is an active flow on a link, and its load there.
type member struct {
	flow *flow
	load float64
}

// crowd is the most members that a link can have without being crowded.
const crowd = 24

// gap is the load of a member that has left, and gapped the fullLoad of a link that has gaps.
const gap, gapped = -1, -1

// enter makes a flow a member of its links.
func (s *exact) enter(f *flow) {
	links, claims, fresh := f.links, f.claims[:len(f.links)], 0
	s.longest = max(s.longest, len(links))
	s.sharing++
	s.hops += len(links)
	links[0].starts++
	for i, l := range links {
		fresh += flat.Count(len(l.members) == 0)
		l.members, l.fullLoad = append(l.members, member{f, claims[i].load}), 0
	}
	s.busy += fresh
}

// exit takes a flow off its links. On a crowded link it only leaves a gap, since thousands may
// end together. No search comes there before closeGaps, as the links of a flow that ends are marked.
func (s *exact) exit(f *flow) {
	emptied := 0
	s.sharing--
	s.hops -= len(f.links)
	f.links[0].starts--
	for _, l := range f.links {
		if len(l.members) <= crowd {
			l.remove(f)
			emptied += flat.Count(len(l.members) == 0)
			continue
		}
		if l.fullLoad != gapped {
			l.fullLoad, s.gapped = gapped, append(s.gapped, l)
		}
		l.members[l.placeOf(f.joined)].load = gap
	}
	s.busy -= emptied
}

func (s *exact) closeGaps() {
	for _, l := range s.gapped {
		l.closeGaps()
		s.busy -= flat.Count(len(l.members) == 0)
	}
	s.gapped = s.gapped[:0]
}

// alone reports whether an active flow has all its links to itself.
func (f *flow) alone() bool {
	members := 0
	for _, l := range f.links {
		members += len(l.members)
	}
	return members == len(f.links)
}

func (l *link) remove(f *flow) {
	members := l.members
	last := len(members) - 1
	// Those that are newer move down as the search passes them.
	for place, moving := last, members[last]; moving.flow != f; {
		place--
		members[place], moving = moving, members[place]
	}
	l.members, l.fullLoad = members[:last], 0
}

// placeOf finds the member that joined at that stamp.
func (l *link) placeOf(joined stamp) int {
	return sort.Search(len(l.members), func(i int) bool { return l.members[i].flow.joined >= joined })
}

func (l *link) closeGaps() {
	kept := l.members[:0]
	for rest := l.members; len(rest) > 0; {
		run := 0
		for run < len(rest) && rest[run].load != gap {
			run++
		}
		kept, rest = append(kept, rest[:run]...), rest[min(run+1, len(rest)):]
	}
	l.members, l.fullLoad = kept, 0
}
