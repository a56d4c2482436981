package maxmin

import "math/bits"

// partIndex is a hash table from links to their places among a group's parts. It is empty while those are few.
// A link whose part is gone keeps its slot until the table is made anew.
type partIndex struct {
	slots []indexSlot // a power of two of them
	used  int
}

type indexSlot struct {
	link  linkID
	place int32
}

const (
	absent = -1
	// fewParts is the most that are searched one by one.
	fewParts = 24
)

// slot is where a link is, or would be.
func (x *partIndex) slot(at linkID) *indexSlot {
	mask := uint64(len(x.slots) - 1)
	i := (uint64(at) + uint64(at)&^mask*0x9e3779b97f4a7c15>>32) & mask
	for x.slots[i].link != at && x.slots[i].link != none {
		i = (i + 1) & mask
	}
	return &x.slots[i]
}

// reindex makes the index anew.
func (g *group) reindex() {
	x := &g.index
	x.slots, x.used = x.slots[:0], len(g.parts)
	if len(g.parts) > fewParts {
		x.slots = append(x.slots, make([]indexSlot, 1<<bits.Len(uint(3*len(g.parts))))...)
		for place, p := range g.parts {
			*x.slot(p.link) = indexSlot{p.link, int32(place)}
		}
	}
}

// findPart is the place of the group's part on a link, or absent.
func (g *group) findPart(at linkID) int32 {
	if len(g.index.slots) > 0 {
		if slot := g.index.slot(at); slot.link == at {
			return slot.place
		}
		return absent
	}
	for place := range g.parts {
		if g.parts[place].link == at {
			return int32(place)
		}
	}
	return absent
}

// notePlace tells the index where a link's part is now.
func (g *group) notePlace(at linkID, place int32) {
	if x := &g.index; len(x.slots) > 0 {
		slot := x.slot(at)
		if slot.link == none {
			x.used++
		}
		*slot = indexSlot{at, place}
	}
}

func (g *group) swapParts(i, j int32) {
	if i != j {
		g.parts[i], g.parts[j] = g.parts[j], g.parts[i]
		g.notePlace(g.parts[i].link, i)
		g.notePlace(g.parts[j].link, j)
	}
}

// addPart adds flows and their load, or takes them away.
func (l *link) addPart(p part, watched bool) {
	place := l.findPart(p.link)
	if place == absent {
		l.appendPart(p, watched)
		return
	}
	known := &l.parts[place]
	known.load += p.load
	known.flows += p.flows
	if known.flows > 0 {
		return
	}
	if place < l.watchedParts {
		l.watchedParts--
		l.swapParts(place, l.watchedParts)
		place = l.watchedParts
	}
	last := int32(len(l.parts) - 1)
	l.swapParts(place, last)
	l.notePlace(p.link, absent)
	l.parts = l.parts[:last]
}

func (l *link) appendPart(p part, watched bool) {
	place := int32(len(l.parts))
	l.parts = append(l.parts, p)
	l.notePlace(p.link, place)
	if 2*l.index.used > len(l.index.slots) && len(l.index.slots) > 0 || len(l.index.slots) == 0 && place >= fewParts {
		l.reindex()
	}
	if watched {
		l.swapParts(place, l.watchedParts)
		l.watchedParts++
	}
}

// watchPart moves the group's part on a link among the watched ones, unless it is there.
func (l *link) watchPart(at linkID) {
	if place := l.findPart(at); place >= l.watchedParts {
		l.swapParts(place, l.watchedParts)
		l.watchedParts++
	}
}
