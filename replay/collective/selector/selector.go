// Package selector holds the tables by which SimGrid picks an algorithm as Open MPI, MPICH or MVAPICH2 would.
// They are those for an operation that commutes, since a trace does not tell of one that does not.
package selector

import (
	"math/bits"

	"rankstep/datatype"
	"rankstep/trace"
)

// The names of the selectors, as in --cfg=smpi/coll-selector:NAME.
const (
	OpenMPI  = "ompi"
	MPICH    = "mpich"
	MVAPICH2 = "mvapich2"
)

// Nothing stands in a table for an algorithm that sends no messages.
const Nothing = "no messages"

// Names lists the selectors that have a table for any collective.
func Names() []string { return []string{OpenMPI, MPICH, MVAPICH2} }

// For is a selector's table for a collective, or nil if there is none. It must not be changed.
func For(name string, kind trace.Kind) *Table {
	switch name {
	case OpenMPI:
		return openMPI[kind]
	case MPICH:
		return mpich[kind]
	case MVAPICH2:
		return mvapich2[kind]
	}
	return nil
}

// A Table picks an algorithm for one collective, by the number of ranks and then by a size.
type Table struct {
	Measure Measure
	// Of the Bands that hold a number of ranks, the last applies.
	Bands []Band
	// FewItems, if set, is picked when there are too few items to halve in every round.
	FewItems string
}

// A Measure is the size by which a table goes.
type Measure uint8

const (
	BlockBytes Measure = iota // one rank's buffer, or its block for one other rank; the mean, if they differ
	TotalBytes                // the blocks of all ranks
	TotalItems
	blockItems
)

// A Band is the rules for From ranks and more.
type Band struct {
	From  int
	Only  Filter
	Steps Steps
}

// A Filter narrows a band to some numbers of ranks.
type Filter uint8

const (
	all Filter = iota
	two
	even
	powersOfTwo
)

func (b *Band) holds(ranks int) bool {
	passes := [...]bool{all: true, two: ranks == 2, even: ranks%2 == 0, powersOfTwo: ranks&(ranks-1) == 0}
	return ranks >= b.From && passes[b.Only]
}

// Steps are in rising order, from 0. Each names the algorithm from its size up to the next one's.
type Steps []struct {
	From int64
	Use  string
}

const (
	kib = 1 << 10
	mib = 1 << 20
)

// A Call is what a table asks of a collective.
type Call struct {
	Ranks int
	// Items is the sum of the blocks of all ranks, and Unit the size of one item.
	Items int64
	Unit  datatype.Bytes
}

func (m Measure) of(call Call) int64 {
	switch m {
	case TotalItems:
		return call.Items
	case TotalBytes:
		return call.Items * int64(call.Unit)
	}
	return call.Items * int64(call.Unit) / int64(call.Ranks)
}

// StepsFor is the rules for a number of ranks.
func (t *Table) StepsFor(ranks int) Steps {
	band := len(t.Bands) - 1
	for !t.Bands[band].holds(ranks) {
		band--
	}
	return t.Bands[band].Steps
}

// Pick is the rule that applies to a call.
func (t *Table) Pick(call Call) Rule {
	steps, size := t.StepsFor(call.Ranks), t.Measure.of(call)
	rule := Rule{ranks: call.Ranks, measure: t.Measure}
	for _, step := range steps {
		if step.From > size && step.From > 0 {
			rule.below = step.From
			break
		}
		rule.Algorithm, rule.from = step.Use, step.From
	}
	if t.FewItems != "" && t.FewItems != rule.Algorithm {
		if parts := int64(1) << (bits.Len(uint(call.Ranks)) - 1); call.Items/int64(call.Ranks) < parts {
			return Rule{Algorithm: t.FewItems, ranks: call.Ranks, measure: blockItems, below: parts}
		}
	}
	return rule
}
