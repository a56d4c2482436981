package network

import (
	"cmp"
	"math"
	"slices"
)

// calendar finds the flows whose dates come next.
//
// A solve dates hundreds of flows, and the next solve usually dates them again before more
// than one has ended. So the heap holds one entry per solve, under its earliest date.
type calendar struct {
	heap  []slot
	spare []*entry
}

type slot struct {
	date  float64
	entry *entry
}

// entry is the flows that were dated together. Those that a later solve has taken are
// removed only when the entry comes to the top.
type entry struct {
	flows    []*flow
	earliest float64
	kept     int32 // how many of flows are still here
	place    int32 // in the heap
	scans    int32
}

// maxScans is how often an entry is searched before its flows get one each. That happens
// to flows that have nothing to do with each other, such as computations begun together.
const maxScans = 2

func (c *calendar) newEntry() *entry {
	var e *entry
	if last := len(c.spare) - 1; last >= 0 {
		e, c.spare = c.spare[last], c.spare[:last]
	} else {
		e = new(entry)
	}
	e.flows, e.earliest, e.kept, e.scans = e.flows[:0], math.Inf(1), 0, 0
	return e
}

// move puts a flow with a new date into an entry that is not yet in the heap.
func (c *calendar) move(f *flow, to *entry) {
	if from := f.entry; from != nil {
		if from.kept--; from.kept == 0 {
			c.remove(from)
		}
	}
	f.entry = to
	to.flows = append(to.flows, f)
	to.kept++
	if f.date < to.earliest {
		to.earliest = f.date
	}
}

func (c *calendar) add(e *entry) {
	c.heap = append(c.heap, slot{})
	c.rise(len(c.heap)-1, slot{e.earliest, e})
}

func (c *calendar) addAlone(f *flow) {
	e := c.newEntry()
	f.entry = nil
	c.move(f, e)
	c.add(e)
}

// earliest is the next date, or infinity.
func (c *calendar) earliest() float64 {
	for len(c.heap) > 0 {
		top := c.heap[0]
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
	for len(c.heap) > 0 && c.heap[0].date-now < precision {
		due = c.scan(c.heap[0].entry, now, precision, due)
	}
	if len(due) > 1 {
		slices.SortFunc(due, func(a, b *flow) int {
			if a.date != b.date {
				return cmp.Compare(a.date, b.date)
			}
			return cmp.Compare(a.dated, b.dated)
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
		e.flows, e.kept = rest, int32(len(rest))
		c.sink(0, slot{earliest, e})
		return due
	}
	for _, f := range rest {
		c.addAlone(f)
	}
	c.remove(e)
	return due
}

func (c *calendar) remove(e *entry) {
	last := len(c.heap) - 1
	moved := c.heap[last]
	c.heap = c.heap[:last]
	if place := int(e.place); place < last {
		if moved.date < c.heap[place].date {
			c.rise(place, moved)
		} else {
			c.sink(place, moved)
		}
	}
	c.spare = append(c.spare, e)
}

// arity is the number of children in the heap. Four slots fill a cache line.
const arity = 4

func (c *calendar) rise(place int, s slot) {
	for place > 0 {
		parent := (place - 1) / arity
		if c.heap[parent].date <= s.date {
			break
		}
		c.put(place, c.heap[parent])
		place = parent
	}
	c.put(place, s)
}

func (c *calendar) sink(place int, s slot) {
	for {
		least, date := place, s.date
		for child := place*arity + 1; child <= place*arity+arity && child < len(c.heap); child++ {
			if c.heap[child].date < date {
				least, date = child, c.heap[child].date
			}
		}
		if least == place {
			break
		}
		c.put(place, c.heap[least])
		place = least
	}
	c.put(place, s)
}

func (c *calendar) put(place int, s slot) {
	c.heap[place] = s
	s.entry.place = int32(place)
}
