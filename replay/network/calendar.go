package network

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// calendar finds the flows whose dates come next.
//
// A large solve dates hundreds of flows, and the next solve usually dates them again before
// more than one has ended. So they stand in the heap as one group, under their earliest date.
type calendar struct {
	heap
	// Delays mostly end in the order in which they begin. Those that do wait in line, from head on.
	line []*flow
	head int
	// precision is how close to the present a date must be to count as now.
	precision float64
	due       []*flow
	// spare has unused groups by size, so that a few flows never hold the room of thousands.
	spare [bits.UintSize][]*group
}

// group is flows that were dated together. Those that a later solve has taken are removed
// only when the group comes to the top.
type group struct {
	entry heapEntry
	flows []*flow
	// The first few flows, soon of them, include all whose dates are up to the horizon, which is
	// just after the earliest. Usually that spares a search of the rest.
	earliest, horizon float64
	soon              int
	kept              int // how many of flows are still here
	scans             int
}

const (
	// smallestGroup is the number of flows from which a group is cheaper than an entry for each.
	smallestGroup = 8
	// maxScans is how often a group is searched before it is broken up. That happens to flows
	// that have nothing to do with each other, and only began together.
	maxScans = 2
)

// file puts a flow under its own entry.
func (c *calendar) file(f *flow) {
	if f.group != nil {
		c.release(f.group, 1)
		f.group = nil
	}
	c.set(&f.entry, f.date)
}

// fileFixed files a new flow whose date will not change.
func (c *calendar) fileFixed(f *flow) {
	if last := len(c.line) - 1; last < c.head || c.line[last].date <= f.date {
		c.line = append(c.line, f)
	} else {
		c.set(&f.entry, f.date)
	}
}

// newGroup returns a group with these flows, which have yet to move in.
func (c *calendar) newGroup(flows []*flow) *group {
	class := bits.Len(uint(len(flows) - 1))
	var g *group
	if last := len(c.spare[class]) - 1; last >= 0 {
		g, c.spare[class] = c.spare[class][last], c.spare[class][:last]
	} else {
		g = &group{flows: make([]*flow, 0, 1<<class)}
		g.entry = heapEntry{group: g, place: notInHeap}
	}
	g.flows, g.kept = append(g.flows[:0], flows...), len(flows)
	g.earliest, g.horizon, g.soon, g.scans = math.Inf(1), math.Inf(1), 0, 0
	return g
}

// promote moves a flow whose date is up to the horizon among the first few.
func (g *group) promote(i int, precision float64) {
	f := g.flows[i]
	g.flows[i], g.flows[g.soon] = g.flows[g.soon], f
	g.soon++
	if f.date < g.earliest {
		g.earliest, g.horizon = f.date, f.date+2*precision
	}
}

// release notes that some flows have left a group.
func (c *calendar) release(g *group, flows int) {
	g.kept -= flows
	if g.kept == 0 {
		c.cut(&g.entry)
		class := bits.Len(uint(cap(g.flows) - 1))
		c.spare[class] = append(c.spare[class], g)
	}
}

// next is the earliest date, or infinity.
func (c *calendar) next() float64 {
	next := orderedBitsOf(math.Inf(1))
	if c.head < len(c.line) {
		next = orderedBitsOf(c.line[c.head].date)
	}
	for c.size > 0 {
		top := c.slots[0]
		g := top.entry.group
		if g == nil || g.kept == len(g.flows) {
			return min(next, top.date).float()
		}
		c.scan(g, math.Inf(-1))
	}
	return next.float()
}

// takeDue removes the flows whose dates have come, and lists them in order of date, equal
// dates in the order in which they were set. The list is good until the next call.
func (c *calendar) takeDue(now float64) []*flow {
	c.due = c.due[:0]
	for c.size > 0 && c.slots[0].date.float()-now < c.precision {
		if t := c.slots[0].entry; t.group != nil {
			c.takeFrom(t.group, now)
		} else {
			c.due = append(c.due, t.flow)
			c.cut(t)
		}
	}
	sorted := len(c.due) == 0
	for ; c.head < len(c.line) && c.line[c.head].date-now < c.precision; c.head++ {
		c.due = append(c.due, c.line[c.head])
	}
	if c.head >= 32+len(c.line)/2 {
		c.line, c.head = append(c.line[:0], c.line[c.head:]...), 0
	}
	if len(c.due) > 1 && !sorted {
		sortDue(c.due)
	}
	return c.due
}

func sortDue(due []*flow) {
	for _, f := range due {
		f.settleOrder()
	}
	slices.SortFunc(due, func(a, b *flow) int {
		switch {
		case a.date != b.date:
			return count(a.date > b.date) - count(a.date < b.date)
		case a.order != b.order:
			return cmp.Compare(a.order, b.order)
		}
		return cmp.Compare(b.joined, a.joined)
	})
}

// takeFrom takes the due flows out of a group.
func (c *calendar) takeFrom(g *group, now float64) {
	if g.soon == 0 || g.kept != len(g.flows) || g.horizon-now < c.precision {
		c.scan(g, now)
		return
	}
	next, before := g.horizon, len(c.due) // next is no later than any date that stays
	for _, f := range g.flows[:g.soon] {
		if f.date-now < c.precision {
			c.due, f.group = append(c.due, f), nil
		} else if f.date < next {
			next = f.date
		}
	}
	c.set(&g.entry, next)
	c.release(g, len(c.due)-before)
}

// scan takes the due flows out of a group and files the rest anew.
func (c *calendar) scan(g *group, now float64) {
	rest, earliest := g.flows[:0], math.Inf(1)
	for _, f := range g.flows {
		switch {
		case f.group != g:
		case f.date-now < c.precision:
			c.due, f.group = append(c.due, f), nil
		default:
			rest = append(rest, f)
			if f.date < earliest {
				earliest = f.date
			}
		}
	}
	g.flows, g.soon = rest, 0
	g.scans++
	c.set(&g.entry, earliest)
	c.release(g, g.kept-len(rest))
	if g.scans > maxScans {
		for _, f := range rest {
			c.file(f)
		}
	}
}

// clear empties the calendar. Its flows must forget their groups.
func (c *calendar) clear() {
	for c.size > 0 {
		if t := c.slots[c.size-1].entry; t.group != nil {
			c.release(t.group, t.group.kept)
		} else {
			c.cut(t)
		}
	}
	c.line, c.head = c.line[:0], 0
}
