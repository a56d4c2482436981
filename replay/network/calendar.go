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
	// first has the earliest date, and second is the date that follows. Usually that spares a
	// search. first is nil when it is not known.
	first  *flow
	second float64
	kept   int32 // how many of flows are still here
	place  int32 // in the heap
	scans  int32
}

// maxScans is how often an entry is searched before its flows get one each. That happens
// to flows that have nothing to do with each other, such as computations begun together.
const maxScans = 2

// newEntry returns an empty entry with room for one more than that many flows.
func (c *calendar) newEntry(flows int) *entry {
	class := bits.Len(uint(flows))
	spare := c.spare[class]
	if len(spare) == 0 {
		return &entry{flows: make([]*flow, 0, 1<<class)}
	}
	e := spare[len(spare)-1]
	c.spare[class] = spare[:len(spare)-1]
	e.flows, e.scans = e.flows[:0], 0
	return e
}

// fill takes the flows of a new entry from their old ones, and files it.
func (c *calendar) fill(e *entry) {
	var (
		from             *entry
		taken            int32
		first            = e.flows[0]
		earliest, second = math.Inf(1), math.Inf(1)
	)
	for _, f := range e.flows {
		if f.entry != from {
			c.take(from, taken)
			from, taken = f.entry, 0
		}
		taken++
		f.entry = e
		if f.date < earliest {
			first, earliest, second = f, f.date, earliest
		} else if f.date < second {
			second = f.date
		}
	}
	c.take(from, taken)
	e.first, e.second, e.kept = first, second, int32(len(e.flows))
	c.push(earliest, e)
}

func (c *calendar) take(from *entry, flows int32) {
	if from != nil {
		if from.kept -= flows; from.kept == 0 {
			c.remove(from)
		}
	}
}

// addAlone takes a flow from its old entry, and files it in one of its own.
func (c *calendar) addAlone(f *flow) {
	c.take(f.entry, 1)
	e := c.newEntry(1)
	e.flows, e.first, e.second, e.kept, f.entry = append(e.flows, f), f, math.Inf(1), 1, e
	c.push(f.date, e)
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
		if e.first == nil || int(e.kept) != len(e.flows) || e.second-now < precision {
			due = c.scan(e, now, precision, due)
			continue
		}
		due, e.first.entry = append(due, e.first), nil
		if e.kept--; e.kept == 0 {
			c.remove(e)
		} else {
			c.sink(0, slot{e.second, e})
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
	if e.scans++; len(rest) > 0 && e.scans <= maxScans {
		e.flows, e.kept, e.first = rest, int32(len(rest)), nil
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
