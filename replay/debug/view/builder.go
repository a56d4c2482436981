package view

import (
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// Context is what all positions of one replay share.
type Context struct {
	Engine *replay.Engine
	Places Places
	// Findings gives the report on the trace, or nil until that is known. It is called only at a failure.
	Findings func() *diagnose.Report
}

// Builder makes the views of the engine's present position. They depend on the position and the findings,
// not on how the position was reached. Call Show each time that the engine has moved.
type Builder struct {
	Context
	trace *trace.Trace
	// events are those of the last move, if the position lies inside a step.
	events []replay.Event

	// lifetimes is by communicator. It is nil until it is needed, and holds for every position.
	lifetimes []lifetime

	// These are caches, filled when first needed. The lists are empty until then.
	states        []replay.RankState
	rankRows      RankRows
	pendingCounts pendingCounts
	missing       map[trace.CollectiveID][]trace.Rank
	lacking       map[trace.Rank][]trace.Rank
	requests      map[trace.Rank]*replay.RequestList
	sendsFirst    map[trace.Rank][]int32
	queues        map[queueName]*queue
	forecasts     map[channel][]forecast
}

// NewBuilder takes an engine that has made no move.
func NewBuilder(c Context) *Builder { return &Builder{Context: c, trace: c.Engine.Trace()} }

// Show turns to the engine's present position. It invalidates all earlier results, because
// the lists that have an entry for each rank are reused.
func (b *Builder) Show(lastMove []replay.Event) {
	b.events, b.states, b.pendingCounts.starts = lastMove, b.states[:0], b.pendingCounts.starts[:0]
	b.missing, b.lacking, b.requests = nil, nil, nil
	b.sendsFirst, b.queues, b.forecasts = nil, nil, nil
}

// cached looks a key up in a map that may be nil, and computes its value if it is not there yet.
func cached[K comparable, V any](m *map[K]V, key K, compute func(K) V) V {
	if value, known := (*m)[key]; known {
		return value
	}
	if *m == nil {
		*m = map[K]V{}
	}
	value := compute(key)
	(*m)[key] = value
	return value
}

// zeroed is a list of n zero values, in the memory of an old one.
func zeroed[T any](old []T, n int) []T { return append(old[:0], make([]T, n)...) }

func (b *Builder) isRank(r trace.Rank) bool { return r >= 0 && int(r) < b.trace.Ranks() }

func (b *Builder) allStates() []replay.RankState {
	if len(b.states) == 0 {
		b.states = zeroed(b.states, b.trace.Ranks())
		for r := range b.states {
			b.states[r] = b.Engine.Rank(trace.Rank(r))
		}
	}
	return b.states
}

func (b *Builder) lacks(r trace.Rank) []trace.Rank { return cached(&b.lacking, r, b.Engine.Lacks) }

func (b *Builder) requestsOf(r trace.Rank) *replay.RequestList {
	return cached(&b.requests, r, b.Engine.Requests)
}

// inboxOf lists a rank's unexpected messages, oldest first.
func (b *Builder) inboxOf(r trace.Rank) []replay.UnexpectedSend {
	c := b.countPending()
	return c.unexpected[c.unexpectedFrom[r]:c.unexpectedFrom[r+1]]
}

// Summary is an action in a few words.
func Summary(tr *trace.Trace, ref trace.Ref) string { return wording.Printable(tr.Summary(ref)) }

// Mention is an action and its place: "recv ← 5 tag 4 at ring.txt:19".
func (b *Builder) Mention(ref trace.Ref) string {
	if !Exists(b.trace, ref) {
		return "no action"
	}
	return fmt.Sprintf("%s at %s", Summary(b.trace, ref), b.Places.Name(ref))
}

// Doing says what a rank is doing, and where.
func (b *Builder) Doing(r trace.Rank) string {
	state := b.Engine.Rank(r)
	if state.Action.Index < 0 || state.Activity == replay.Done {
		return b.action(state)
	}
	return fmt.Sprintf("%s in %s at %s", b.stateOf(state), b.summarySoFar(state), b.Places.Name(state.Action))
}

// missingFrom lists the members that have not entered the collective of a call, in rising order.
func (b *Builder) missingFrom(call trace.Ref) []trace.Rank {
	return cached(&b.missing, b.trace.CollectiveOf(call), func(id trace.CollectiveID) []trace.Rank {
		return sortedSet(b.Engine.MissingFrom(id))
	})
}

// attendance is how many members have entered the collective of a call, and how many it has.
func (b *Builder) attendance(call trace.Ref) (arrived, size int) {
	size = b.trace.Comm(b.trace.CommOf(call)).Size()
	return size - len(b.missingFrom(call)), size
}

// Occupied reports whether any member is inside a collective.
func (b *Builder) Occupied(id trace.CollectiveID) bool {
	states := b.allStates()
	return slices.ContainsFunc(b.trace.Comm(id.Comm).Members(), func(r trace.Rank) bool {
		if !states[r].InCollective {
			return false // this test is much cheaper than finding the call
		}
		ref, made := b.trace.Call(id, r)
		return made && states[r].Action == ref
	})
}

// Started reports whether an action has started.
func (b *Builder) Started(ref trace.Ref) bool {
	return ref.Index <= b.Engine.Rank(ref.Rank).Action.Index
}

// Actor is the action that the last step or move belongs to. At the end of a replay that
// failed, it is the one in error. Its index is -1 at step 0.
func (b *Builder) Actor() trace.Ref {
	if f := b.Engine.Failure(); f != nil && Exists(b.trace, f.Action) && f.Reason != replay.BadLine {
		return f.Action
	}
	if event, ok := b.headline(); ok && event.Action.Index >= 0 {
		return event.Action
	}
	return b.Engine.Latest()
}

// changed reports whether the last step or move touched a message.
func (b *Builder) changed(m *replay.Message) bool {
	for _, event := range b.events {
		if event.Message != nil && event.Message.ID == m.ID {
			return true
		}
	}
	return m.Has[replay.Sender] && b.justStarted(m.Send().Action) ||
		m.Has[replay.Receiver] && b.justStarted(m.Receive().Action)
}

func (b *Builder) justStarted(ref trace.Ref) bool {
	return ref.Index >= 0 && ref == b.Engine.Latest() && b.Engine.Position().Move == 0 && !b.Engine.Done()
}
