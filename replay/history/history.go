// Package history remembers one forward replay: when each action ran, whom it waited for,
// which actions exchanged a message, and what was sent.
//
// A [Recorder] fills a [History] from the events of an engine. Any number of goroutines may
// read the history meanwhile, without locking; they see what has been recorded so far. It
// takes 17 to 34 bytes an action, by its kind, and about 3 a message, and holds no pointer for either.
//
// After its last action a rank may still wait for requests that it left pending. That time
// belongs to its closing, which counts as one more action: see [History.Closing].
package history

import (
	"slices"
	"sort"
	"sync/atomic"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// slot numbers the actions of all ranks, rank after rank, from 1. Each rank has two more: its
// closing, and one that starts when the rank ends. So every action ends where the next slot starts.
type slot uint32

const noSlot slot = 0

// History is what a replay did.
type History struct {
	trace  *trace.Trace
	config replay.Config

	first []slot // by rank, with one more for the end
	// By slot: when it started, and at which step.
	starts    []unit.Seconds
	steps     []uint32
	links     links
	subtotals []subtotal
	order     order
	sends     SendLog

	// The recorder raises these atomically after it has written, and readers look no further than they say.
	begun   []uint32 // slots, by rank
	taken   uint32   // steps
	outcome atomic.Pointer[outcome]
}

type outcome struct {
	time    unit.Seconds
	failure *replay.Failure
}

func newHistory(tr *trace.Trace, config replay.Config) *History {
	h := &History{trace: tr, config: config, first: make([]slot, tr.Ranks()+1), begun: make([]uint32, tr.Ranks())}
	h.first[0] = 1
	for r := range trace.Rank(tr.Ranks()) {
		h.first[r+1] = h.first[r] + slot(tr.Len(r)) + 2
	}
	slots := h.first[tr.Ranks()]
	h.starts, h.steps = make([]unit.Seconds, slots), make([]uint32, slots)
	h.subtotals = make([]subtotal, slots/subtotalSpacing+1)
	h.links, h.order = newLinks(tr, h.first), newOrder(tr)
	return h
}

func (h *History) slot(ref trace.Ref) slot { return h.first[ref.Rank] + slot(ref.Index) }

func (h *History) ref(s slot) (trace.Ref, bool) {
	if s == noSlot {
		return trace.Ref{}, false
	}
	after, _ := slices.BinarySearch(h.first, s+1)
	return trace.Ref{Rank: trace.Rank(after - 1), Index: trace.Index(s - h.first[after-1])}, true
}

// Trace is the trace that was replayed.
func (h *History) Trace() *trace.Trace { return h.trace }

// Config is how it was replayed.
func (h *History) Config() replay.Config { return h.config }

// Sends lists every message that was sent.
func (h *History) Sends() *SendLog { return &h.sends }

// Done reports whether the replay has been recorded to its last step.
func (h *History) Done() bool { return h.outcome.Load() != nil }

// Failure is what stopped the replay. It is nil if the replay finished, or is not done.
func (h *History) Failure() *replay.Failure {
	if o := h.outcome.Load(); o != nil {
		return o.failure
	}
	return nil
}

// Now is the simulated time up to which the replay has been recorded.
func (h *History) Now() unit.Seconds {
	if o := h.outcome.Load(); o != nil {
		return o.time
	}
	return h.timeOf(h.Steps())
}

// slotsBegun counts a rank's closing and end too.
func (h *History) slotsBegun(r trace.Rank) trace.Index {
	return trace.Index(atomic.LoadUint32(&h.begun[r]))
}

// Started is the number of a rank's actions that have started.
func (h *History) Started(r trace.Rank) trace.Index {
	return min(h.slotsBegun(r), h.trace.Len(r))
}

// Closing names the time from the end of a rank's last action to the end of the rank.
// It is no action of the trace, and has the step during which it began.
func (h *History) Closing(r trace.Rank) trace.Ref {
	return trace.Ref{Rank: r, Index: h.trace.Len(r)}
}

// IsClosing reports whether ref is the closing of its rank.
func (h *History) IsClosing(ref trace.Ref) bool { return ref == h.Closing(ref.Rank) }

func (h *History) hasStarted(ref trace.Ref) bool {
	return ref.Index >= 0 && ref.Index < h.slotsBegun(ref.Rank)
}

func (h *History) hasEnded(ref trace.Ref) bool {
	return ref.Index >= 0 && ref.Index+1 < h.slotsBegun(ref.Rank)
}

// IndexAt is the last action that a rank started at or before a time, or -1.
func (h *History) IndexAt(r trace.Rank, t unit.Seconds) trace.Index {
	starts := h.starts[h.first[r]:]
	return trace.Index(sort.Search(int(h.Started(r)), func(i int) bool { return starts[i] > t }) - 1)
}

// Step is the step at which an action started, if it has.
func (h *History) Step(ref trace.Ref) (replay.Step, bool) {
	if !h.hasStarted(ref) {
		return 0, false
	}
	return replay.Step(h.steps[h.slot(ref)]), true
}

// Start is when an action started, if it has.
func (h *History) Start(ref trace.Ref) (unit.Seconds, bool) {
	if !h.hasStarted(ref) {
		return 0, false
	}
	return h.starts[h.slot(ref)], true
}

// End is when an action ended, if it has.
func (h *History) End(ref trace.Ref) (unit.Seconds, bool) {
	if !h.hasEnded(ref) {
		return 0, false
	}
	return h.starts[h.slot(ref)+1], true
}

// linked is the action that a field of ref points to. There is none unless ref has started and the field is set.
func (h *History) linked(ref trace.Ref, f fields) (trace.Ref, bool) {
	if !h.hasStarted(ref) {
		return trace.Ref{}, false
	}
	s := h.links.other(h.slot(ref), f)
	if h.first[ref.Rank] <= s && s < h.first[ref.Rank+1] { // the same rank, so no search is needed
		return trace.Ref{Rank: ref.Rank, Index: trace.Index(s - h.first[ref.Rank])}, true
	}
	return h.ref(s)
}

// Partner is the receive that took what an action sends, or, for the Receiver side, the send
// that it took. Only point-to-point actions have partners, once they are matched.
func (h *History) Partner(ref trace.Ref, side replay.Side) (trace.Ref, bool) {
	return h.linked(ref, partnerFields[side])
}

// Completer is the wait, test or closing that saw complete the request which an action posted.
func (h *History) Completer(post trace.Ref) (trace.Ref, bool) {
	return h.linked(post, completerField)
}

// Request is the action that posted the request which a wait or test saw complete. Of several,
// it is the last to be seen.
func (h *History) Request(wait trace.Ref) (trace.Ref, bool) {
	return h.linked(wait, requestField)
}

// Cause is the action whose start set off the chain of messages that ended this one. It is the
// action itself if that never blocked, or has not ended.
func (h *History) Cause(ref trace.Ref) trace.Ref {
	if h.hasEnded(ref) {
		if cause, blocked := h.ref(h.links.ending(h.slot(ref)).cause()); blocked {
			return cause
		}
	}
	return ref
}
