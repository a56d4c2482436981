package maxmin

import "rankstep/replay/internal/flat"

// saved is the state of the links, with their lists one after another. Sums and orders depend on the past, and show
// in the last bits of dates, so they are kept as they are and not worked out again.
type saved struct {
	links   []savedLink
	members []member
	parts   []part
	tags    []flat.HeapEntry[Flow]
	// amounts are those of the joining flows.
	amounts []float64
}

type savedLink struct {
	linkState
	gauge
	level                float64
	members, parts, tags int32
}

// Clear removes all flows, and leaves no trace of them.
func (s *Solver) Clear() {
	for at := range s.links {
		l := &s.links[at]
		for _, m := range l.members {
			s.flows[m.flow].hops, s.groupOf[m.flow] = s.flows[m.flow].hops[:0], none
		}
		if linkID(at) != none && l.id != Private {
			s.numbered[l.id] = none
		}
		l.tags.Clear(s.tagPlaces)
		l.linkState, l.members, l.parts = linkState{}, l.members[:0], l.parts[:0]
		l.reindex()
	}
	s.queue.Clear(s.queue.places)
	s.dates.Clear(s.dates.places)
	s.counters, s.links, s.gauges, s.levels = counters{}, s.links[:0], s.gauges[:0], s.levels[:0]
	s.free, s.joining, s.touched = s.free[:0], s.joining[:0], s.touched[:0]
}

// Save adds the solver's state to an image.
func (s *Solver) Save(t *flat.Transfer) {
	b := &s.buffer
	b.links, b.members, b.parts, b.tags, b.amounts = b.links[:0], b.members[:0], b.parts[:0], b.tags[:0], b.amounts[:0]
	for at := range s.links {
		l := &s.links[at]
		b.links = append(b.links, savedLink{l.linkState, s.gauges[at], s.levels[at],
			int32(len(l.members)), int32(len(l.parts)), int32(l.tags.Len())})
		b.members = append(b.members, l.members...)
		b.parts = append(b.parts, l.parts...)
		b.tags = append(b.tags, l.tags.Entries()...)
	}
	for _, id := range s.joining {
		b.amounts = append(b.amounts, s.flows[id].amount)
	}
	s.saveOrLoad(t)
}

// Load returns to what a solver has saved.
func (s *Solver) Load(t *flat.Transfer) {
	s.Clear()
	s.saveOrLoad(t)
	rest := s.buffer
	s.resize(len(rest.links))
	for at, kept := range rest.links {
		l := &s.links[at]
		l.linkState, s.gauges[at], s.levels[at] = kept.linkState, kept.gauge, kept.level
		l.members = append(l.members, take(&rest.members, kept.members)...)
		l.parts = append(l.parts, take(&rest.parts, kept.parts)...)
		l.reindex()
		s.loadFlows(linkID(at), take(&rest.tags, kept.tags))
		if linkID(at) != none && l.id != Private {
			*s.numberOf(l.id) = linkID(at)
		}
	}
	for i, id := range s.joining {
		s.flows[id].amount = rest.amounts[i]
	}
}

// loadFlows gives the members of a link their hops there, and its group its flows.
func (s *Solver) loadFlows(at linkID, tags []flat.HeapEntry[Flow]) {
	l := &s.links[at]
	for place, m := range l.members {
		s.admit(m.flow)
		f := &s.flows[m.flow]
		for int(m.hop) >= len(f.hops) {
			f.hops = append(f.hops, hop{})
		}
		f.hops[m.hop] = hop{m.load, at, int32(place)}
	}
	for _, tag := range tags {
		l.tags.Set(s.tagPlaces, tag.ID, tag.Key())
		s.groupOf[tag.ID] = at
	}
}

func take[T any](from *[]T, n int32) (first []T) {
	first, *from = (*from)[:n], (*from)[n:]
	return first
}

func (s *Solver) saveOrLoad(t *flat.Transfer) {
	flat.SaveOrLoadOne(t, &s.counters)
	flat.SaveOrLoad(t, &s.buffer.links)
	flat.SaveOrLoad(t, &s.buffer.members)
	flat.SaveOrLoad(t, &s.buffer.parts)
	flat.SaveOrLoad(t, &s.buffer.tags)
	flat.SaveOrLoad(t, &s.buffer.amounts)
	flat.SaveOrLoad(t, &s.free)
	flat.SaveOrLoad(t, &s.joining)
	flat.SaveOrLoad(t, &s.touched)
	s.queue.SaveOrLoad(t, &s.queue.places)
	s.dates.SaveOrLoad(t, &s.dates.places)
}
