package network

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"rankstep/replay/internal/flat"
)

// calendar finds the flows whose dates come next.
//
// A large solve dates hundreds of flows, and the next solve usually dates them again before
// more than one has ended. So they stand in the heap as one group, under their earliest date.
type calendar struct {
	flows  []*flow  // by token
	groups []*group // by number
	heap   flat.Heap[entry]
	places flat.HeapPlaces
	// precision is how close to the present a date must be to count as now.
	precision float64
	due       []*flow
	// spare has unused groups by size, so that a few flows never hold the room of thousands.
	spare [bits.UintSize][]*group
}

// entry stands in the heap for a flow, if it is twice a token, or else for a group.
type entry int32

func (f *flow) entry() entry { return entry(2 * f.token) }

// top is the earliest date of the heap, with its flow or its group.
func (c *calendar) top() (float64, *flow, *group) {
	top := c.heap.Top()
	if top.ID&1 == 0 {
		return top.Key(), c.flows[top.ID>>1], nil
	}
	return top.Key(), nil, c.groups[top.ID>>1]
}

func (c *calendar) set(e entry, date float64) { c.heap.Set(c.places, e, date) }
func (c *calendar) cut(e entry)               { c.heap.Remove(c.places, e) }

// group is flows that were dated together. Those that a later solve has taken are removed
// only when the group comes to the top.
type group struct {
	entry entry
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
	c.ungroup(f)
	c.set(f.entry(), f.date)
}

// unfile takes a flow out of the calendar, if it is there.
func (c *calendar) unfile(f *flow) {
	c.ungroup(f)
	c.cut(f.entry())
}

func (c *calendar) ungroup(f *flow) {
	if f.group != nil {
		c.release(f.group, 1)
		f.group = nil
	}
}

// newGroup returns a group with these flows, which have yet to move in.
func (c *calendar) newGroup(flows []*flow) *group {
	class := bits.Len(uint(len(flows) - 1))
	var g *group
	if last := len(c.spare[class]) - 1; last >= 0 {
		g, c.spare[class] = c.spare[class][last], c.spare[class][:last]
	} else {
		g = &group{flows: make([]*flow, 0, 1<<class), entry: entry(2*len(c.groups) + 1)}
		c.groups = append(c.groups, g)
		c.places.Admit(int(g.entry))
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
		c.cut(g.entry)
		class := bits.Len(uint(cap(g.flows) - 1))
		c.spare[class] = append(c.spare[class], g)
	}
}

// next is the earliest date, or infinity.
func (c *calendar) next() float64 {
	for c.heap.Len() > 0 {
		date, _, g := c.top()
		if g == nil || g.kept == len(g.flows) {
			return date
		}
		c.scan(g, math.Inf(-1))
	}
	return math.Inf(1)
}

// takeDue removes the flows whose dates have come, and lists them in order of date, equal
// dates in the order in which they were set. The list is good until the next call.
func (c *calendar) takeDue(now float64) []*flow {
	c.due = c.due[:0]
	for c.heap.Len() > 0 && c.heap.Top().Key()-now < c.precision {
		if _, f, g := c.top(); g != nil {
			c.takeFrom(g, now)
		} else {
			c.due = append(c.due, f)
			c.cut(f.entry())
		}
	}
	if len(c.due) > 1 {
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
			return flat.Count(a.date > b.date) - flat.Count(a.date < b.date)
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
	c.set(g.entry, next)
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
	c.set(g.entry, earliest)
	c.release(g, g.kept-len(rest))
	if g.scans > maxScans {
		for _, f := range rest {
			c.file(f)
		}
	}
}

// clear empties the calendar. Its flows must forget their groups.
func (c *calendar) clear() {
	for _, g := range c.groups {
		if g.kept > 0 {
			c.release(g, g.kept)
		}
	}
	c.heap.Clear(c.places)
}
