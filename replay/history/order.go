package history

import (
	"iter"
	"math/bits"
	"slices"
	"sort"
	"sync/atomic"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// order has the rank of each step, in as few bytes as the number of ranks allows.
type order struct {
	width int
	bytes []byte
}

func newOrder(tr *trace.Trace) order {
	width := (bits.Len(uint(tr.Ranks()-1)) + 7) / 8
	return order{width, make([]byte, tr.Actions()*width)}
}

func (o *order) set(step replay.Step, r trace.Rank) {
	for i := range o.width {
		o.bytes[int(step-1)*o.width+i] = byte(r >> (8 * i))
	}
}

func (o *order) rank(step replay.Step) (r trace.Rank) {
	for i := range o.width {
		r |= trace.Rank(o.bytes[int(step-1)*o.width+i]) << (8 * i)
	}
	return r
}

// Steps is the number of actions that have started.
func (h *History) Steps() replay.Step { return replay.Step(atomic.LoadUint32(&h.taken)) }

// At is the action that starts at a step. It costs a search, which Walk saves.
func (h *History) At(step replay.Step) (trace.Ref, bool) {
	if step < 1 || step > h.Steps() {
		return trace.Ref{}, false
	}
	r := h.order.rank(step)
	index, _ := slices.BinarySearch(h.steps[h.first[r]:][:h.Started(r)], uint32(step))
	return trace.Ref{Rank: r, Index: trace.Index(index)}, true
}

// Walk yields the steps from one on, with their actions, for as long as they have been recorded.
// The direction is 1 or -1.
func (h *History) Walk(from replay.Step, direction int) iter.Seq2[replay.Step, trace.Ref] {
	return func(yield func(replay.Step, trace.Ref) bool) {
		last := slices.Repeat([]trace.Index{-1}, h.trace.Ranks())
		for step := from; 1 <= step && step <= h.Steps(); step += replay.Step(direction) {
			r := h.order.rank(step)
			ref := trace.Ref{Rank: r, Index: last[r] + trace.Index(direction)}
			if last[r] < 0 {
				ref, _ = h.At(step)
			}
			last[r] = ref.Index
			if !yield(step, ref) {
				return
			}
		}
	}
}

// StepAt is the last step taken at or before a time, or 0.
func (h *History) StepAt(t unit.Seconds) replay.Step {
	return replay.Step(sort.Search(int(h.Steps()), func(i int) bool { return h.timeOf(replay.Step(i+1)) > t }))
}

// timeOf is when a step was taken, which for step 0 is 0.
func (h *History) timeOf(step replay.Step) unit.Seconds {
	if ref, taken := h.At(step); taken {
		return h.starts[h.slot(ref)]
	}
	return 0
}
