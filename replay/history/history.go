// Package history remembers one forward replay: when each action ran, whom it waited for,
// which actions exchanged a message, and what was sent.
//
// A [Recorder] fills a [History] from the events of an engine. Any number of goroutines may
// read the history meanwhile, without locking; they see what has been recorded so far. It
// takes 35 bytes an action and about 5 a message, and holds no pointer for either.
//
// After its last action a rank may still wait for requests that it left pending. That time
// belongs to its closing, which counts as one more action: see [History.Closing].
package history

import (
	"slices"
	"sort"
	"sync/atomic"

	"rankstep/replay"
	"rankstep/replay/unit"
	"rankstep/trace"
)

// slot numbers the actions of all ranks, rank after rank, from 1. Each rank has two more: its
// closing, and one that starts when the rank ends. So every action ends where the next slot starts.
type slot uint32

const noSlot slot = 0

// timing is what a timeline reads. The start and step are set when the action starts, and
// the rest when it ends.
type timing struct {
	start unit.Seconds
	step  uint32
	// awaited is the action whose start ended the waiting, if there was any.
	awaited slot
}

// links name other actions, and may be set long after this one has ended. No action needs all
// the meanings, so they share three words.
type links struct {
	// partners has the other end of what the action sends and receives, by replay.Side. A wait
	// or test keeps its request in the first, and a collective the start of its flops in both.
	partners [2]atomic.Uint32
	// next is the completer of an action that posts a request, and the cause of any other.
	next atomic.Uint32
}

// traits say how to split the time of an action that has ended.
type traits uint8

const (
	waitMask traits = 0x0f // holds a WaitState
	computes traits = 0x10
	reduces  traits = 0x20 // a collective that ends with flops
)

// History is what a replay did.
type History struct {
	trace  *trace.Trace
	config replay.Config

	first   []slot // by rank, with one more for the end
	timings []timing
	links   []links
	traits  []traits
	marks   []mark
	order   []slot // by step, from step 1
	sends   SendLog

	// The recorder publishes what it has written by raising these.
	begun   []atomic.Int32 // slots, by rank
	steps   atomic.Int64
	outcome atomic.Pointer[outcome]
}

type outcome struct {
	time    unit.Seconds
	failure *replay.Failure
}

func newHistory(tr *trace.Trace, config replay.Config) *History {
	h := &History{trace: tr, config: config, first: make([]slot, tr.Ranks()+1), begun: make([]atomic.Int32, tr.Ranks())}
	h.sends.numbers = map[Pair]int32{}
	h.first[0] = 1
	for r := range trace.Rank(tr.Ranks()) {
		h.first[r+1] = h.first[r] + slot(tr.Len(r)) + 2
	}
	slots := h.first[tr.Ranks()]
	h.timings, h.links, h.traits = make([]timing, slots), make([]links, slots), make([]traits, slots)
	h.marks, h.order = make([]mark, slots/markSpacing+1), make([]slot, slots)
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
	if steps := h.Steps(); steps > 0 {
		return h.timings[h.order[steps-1]].start
	}
	return 0
}

// Steps is the number of actions that have started.
func (h *History) Steps() replay.Step { return replay.Step(h.steps.Load()) }

// Started is the number of a rank's actions that have started.
func (h *History) Started(r trace.Rank) trace.Index {
	return min(trace.Index(h.begun[r].Load()), h.trace.Len(r))
}

// Closing names the time from the end of a rank's last action to the end of the rank.
// It is no action of the trace, and has the step during which it began.
func (h *History) Closing(r trace.Rank) trace.Ref {
	return trace.Ref{Rank: r, Index: h.trace.Len(r)}
}

// IsClosing reports whether ref is the closing of its rank.
func (h *History) IsClosing(ref trace.Ref) bool { return ref == h.Closing(ref.Rank) }

func (h *History) hasStarted(ref trace.Ref) bool {
	return ref.Index >= 0 && int32(ref.Index) < h.begun[ref.Rank].Load()
}

func (h *History) hasEnded(ref trace.Ref) bool {
	return ref.Index >= 0 && int32(ref.Index)+1 < h.begun[ref.Rank].Load()
}

// At is the action that starts at a step.
func (h *History) At(step replay.Step) (trace.Ref, bool) {
	if step < 1 || step > h.Steps() {
		return trace.Ref{}, false
	}
	return h.ref(h.order[step-1])
}

// StepAt is the last step taken at or before a time, or 0.
func (h *History) StepAt(t unit.Seconds) replay.Step {
	return replay.Step(sort.Search(int(h.Steps()), func(i int) bool { return h.timings[h.order[i]].start > t }))
}

// IndexAt is the last action that a rank started at or before a time, or -1.
func (h *History) IndexAt(r trace.Rank, t unit.Seconds) trace.Index {
	timings := h.timings[h.first[r]:]
	return trace.Index(sort.Search(int(h.Started(r)), func(i int) bool { return timings[i].start > t }) - 1)
}

// Step is the step at which an action started, if it has.
func (h *History) Step(ref trace.Ref) (replay.Step, bool) {
	if !h.hasStarted(ref) {
		return 0, false
	}
	return replay.Step(h.timings[h.slot(ref)].step), true
}

// Start is when an action started, if it has.
func (h *History) Start(ref trace.Ref) (unit.Seconds, bool) {
	if !h.hasStarted(ref) {
		return 0, false
	}
	return h.timings[h.slot(ref)].start, true
}

// End is when an action ended, if it has.
func (h *History) End(ref trace.Ref) (unit.Seconds, bool) {
	if !h.hasEnded(ref) {
		return 0, false
	}
	return h.timings[h.slot(ref)+1].start, true
}

// kind is the kind of an action that has started. A closing behaves as a finalize.
func (h *History) kind(ref trace.Ref) trace.Kind {
	if h.IsClosing(ref) {
		return trace.Finalize
	}
	return h.trace.Kind(ref)
}

// Partner is the receive that took what an action sends, or, for the Receiver side, the send
// that it took. Only point-to-point actions have partners, once they are matched.
func (h *History) Partner(ref trace.Ref, side replay.Side) (trace.Ref, bool) {
	if !h.hasStarted(ref) || !h.kind(ref).IsPointToPoint() {
		return trace.Ref{}, false
	}
	return h.ref(slot(h.links[h.slot(ref)].partners[side].Load()))
}

// Completer is the wait, test or closing that saw complete the request which an action posted.
func (h *History) Completer(post trace.Ref) (trace.Ref, bool) {
	if !h.hasStarted(post) || !leavesRequest(h.kind(post)) {
		return trace.Ref{}, false
	}
	return h.ref(slot(h.links[h.slot(post)].next.Load()))
}

// Request is the action that posted the request which a wait or test saw complete. Of several,
// it is the last to be seen.
func (h *History) Request(wait trace.Ref) (trace.Ref, bool) {
	if !h.hasStarted(wait) || !h.kind(wait).IsCompletion() {
		return trace.Ref{}, false
	}
	return h.ref(slot(h.links[h.slot(wait)].partners[0].Load()))
}

// Cause is the action whose start set off the chain of messages that ended this one. It is the
// action itself if that never blocked, or has not ended.
func (h *History) Cause(ref trace.Ref) trace.Ref {
	if h.hasEnded(ref) && !leavesRequest(h.kind(ref)) {
		if cause, blocked := h.ref(slot(h.links[h.slot(ref)].next.Load())); blocked {
			return cause
		}
	}
	return ref
}

// leavesRequest reports whether a later action completes what this one posts. It then never blocks.
func leavesRequest(k trace.Kind) bool { return k.PostsRequest() || k.IsOneSided() }
