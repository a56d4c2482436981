package network

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// calendar finds the flows whose dates come next.
//
// A solve dates hundreds of flows, and the next solve usually dates them again before more
// than one has ended. So the heap holds one entry per solve, under its earliest date.
type calendar struct {
	heap
	// spare has unused entries by size, so that one flow never holds the room of thousands.
	spare [bits.UintSize][]*entry
}

// entry is the flows that were dated together. Those that a later solve has taken are
// removed only when the entry comes to the top.
type entry struct {
	flows []*flow
	// The first few flows, soon of them, include all whose dates are up to the horizon, which is
	// just after the earliest. Usually that spares a search of the rest.
	earliest, horizon float64
	soon              int32
	kept              int32 // how many of flows are still here
	place             int32 // in the heap
	scans             int32
}

// maxScans is how often an entry is searched before its flows get one each. That happens
// to flows that have nothing to do with each other, such as computations begun together.
const maxScans = 2

// newEntry returns an empty entry with room for that many flows.
func (c *calendar) newEntry(flows int) *entry {
	class := bits.Len(uint(flows - 1))
	var e *entry
	if last := len(c.spare[class]) - 1; last >= 0 {
		e, c.spare[class] = c.spare[class][last], c.spare[class][:last]
	} else {
		e = &entry{flows: make([]*flow, 0, 1<<class)}
	}
	e.flows, e.earliest, e.horizon, e.soon, e.scans = e.flows[:0], math.Inf(1), math.Inf(1), 0, 0
	return e
}

// promote moves a flow whose date is up to the horizon among the first few.
func (e *entry) promote(i int, precision float64) {
	f := e.flows[i]
	e.flows[i], e.flows[e.soon] = e.flows[e.soon], f
	e.soon++
	if f.date < e.earliest {
		e.earliest, e.horizon = f.date, f.date+2*precision
	}
}

func (c *calendar) file(e *entry) {
	e.kept = int32(len(e.flows))
	c.push(e.earliest, e)
}

// take notes that some flows have left an entry, which may be nil.
func (c *calendar) take(from *entry, flows int32) {
	if from != nil {
		from.kept -= flows
		if from.kept == 0 {
			c.remove(from)
		}
	}
}

// addAlone takes a flow from its old entry, and files it in one of its own.
func (c *calendar) addAlone(f *flow) {
	c.take(f.entry, 1)
	e := c.newEntry(1)
	e.flows, e.earliest, e.soon, f.entry = append(e.flows, f), f.date, 1, e
	c.file(e)
}

// earliest is the next date, or infinity.
func (c *calendar) earliest() float64 {
	for len(c.slots) > 0 {
		top := c.slots[0]
		if int(top.entry.kept) == len(top.entry.flows) {
			return top.date
		}
		c.scan(top.entry, math.Inf(-1), 0, nil)
	}
	return math.Inf(1)
}

// takeDue removes the flows whose dates are less than precision after now, and appends
// them in order of date, equal dates in the order in which they were set.
func (c *calendar) takeDue(now, precision float64, due []*flow) []*flow {
	for len(c.slots) > 0 && c.slots[0].date-now < precision {
		e := c.slots[0].entry
		if e.soon == 0 || int(e.kept) != len(e.flows) || e.horizon-now < precision {
			due = c.scan(e, now, precision, due)
			continue
		}
		next := e.horizon // no later than any date that stays
		for _, f := range e.flows[:e.soon] {
			if f.date-now < precision {
				due, f.entry = append(due, f), nil
				e.kept--
			} else if f.date < next {
				next = f.date
			}
		}
		if e.kept == 0 {
			c.remove(e)
		} else {
			c.sink(0, slot{next, e})
		}
	}
	if len(due) > 1 {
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
	return due
}

// scan takes the due flows out of the top entry and files the rest anew.
func (c *calendar) scan(e *entry, now, precision float64, due []*flow) []*flow {
	rest, earliest := e.flows[:0], math.Inf(1)
	for _, f := range e.flows {
		switch {
		case f.entry != e:
		case f.date-now < precision:
			f.entry = nil
			due = append(due, f)
		default:
			rest = append(rest, f)
			if f.date < earliest {
				earliest = f.date
			}
		}
	}
	e.scans++
	if len(rest) > 0 && e.scans <= maxScans {
		e.flows, e.kept, e.soon = rest, int32(len(rest)), 0
		c.sink(0, slot{earliest, e})
		return due
	}
	for _, f := range rest {
		f.entry = nil
		c.addAlone(f)
	}
	c.remove(e)
	return due
}

func (c *calendar) remove(e *entry) {
	c.cut(int(e.place))
	class := bits.Len(uint(cap(e.flows) - 1))
	c.spare[class] = append(c.spare[class], e)
}

func (c *calendar) clear() {
	for len(c.slots) > 0 {
		c.remove(c.slots[len(c.slots)-1].entry)
	}
}
