package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

// This file holds the all-to-alls that move one block at a time, and the barriers that pace them.

// A pairing gives each member, at each step, one member to send to and one to receive from.
// At step 0 both are the member itself. One that is past the last member means sitting the step out.
type pairing func(b *builder) (steps int, partners func(step int) (to, from int))

// byShift sends to the member 1, 2, 3, … ahead.
func byShift(b *builder) (int, func(int) (to, from int)) {
	return b.size, func(step int) (int, int) { return b.shifted(step), b.shifted(-step) }
}

// byXor pairs members by exclusive or. Unless their number is a power of two,
// which SimGrid demands, some sit out each step.
func byXor(b *builder) (int, func(int) (to, from int)) {
	return 1 << levels(b.size), func(step int) (int, int) { return b.rank ^ step, b.rank ^ step }
}

// A pacing is what a member does before each step.
type pacing func(b *builder, step, to, from int)

// stepwise is the algorithm that swaps one block at each step of a pairing.
func stepwise(pair pairing, pace pacing) func(*builder) {
	return func(b *builder) {
		steps, partners := pair(b)
		for step := range steps {
			to, from := partners(step)
			pace(b, step, to, from)
			if step > 0 {
				b.swapBlocks(to, from)
			}
		}
	}
}

// swapBlocks is a round in which a member sends one block and receives another, or sits out.
func (b *builder) swapBlocks(to, from int) {
	if to < b.size {
		b.postBlock(Isend, to, to)
		b.postBlock(Irecv, from, from)
		b.wait(WaitAll)
	}
	b.round++
}

func unpaced(*builder, int, int, int) {}

func barrierAtStart(b *builder, step, to, from int) {
	if step == 0 {
		barrierAtEachStep(b, step, to, from)
	}
}

func barrierAtEachStep(b *builder, _, _, _ int) {
	b.withData(sides{}, func() { b.runStage(trace.Barrier, chosen) })
}

// clearToSend has each receiver tell its sender that it is ready, from the second block on.
func clearToSend(b *builder, step, to, from int) {
	if step > 1 {
		b.withData(alike(trace.Side{Count: 1, Unit: 1, Type: datatype.Char}), func() { b.swapBlocks(from, to) })
	}
}
