package view

import (
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// Context is what all scenes of one replay share.
type Context struct {
	Engine *replay.Engine
	Places Places
}

// Builder is one position of a replay. Once the engine has moved, it must be shown again.
type Builder struct {
	Context
	trace *trace.Trace
	// events are those of the last move, if the position lies inside a step.
	events []replay.Event

	// These are worked out when first needed. The lists are empty until then.
	states        []replay.RankState
	roll          RankRows
	pendingCounts pendingCounts
	arrived       map[trace.CollectiveID]int
	lacking       map[trace.Rank][]trace.Rank
	requests      map[trace.Rank][]replay.Request
	inboxes       map[trace.Rank][]*replay.Message
	entries       map[part][]entry
	queues        map[queueName]*queue
	outlooks      map[channel][]outlook
}

// Show turns the scene to the engine's present position. All that was read from it before is
// void, since its lists are used again: they are as long as the ranks, and every step needs them.
func (b *Builder) Show(lastMove []replay.Event) {
	b.events, b.states, b.pendingCounts.starts = lastMove, b.states[:0], b.pendingCounts.starts[:0]
	b.arrived, b.lacking, b.requests, b.inboxes, b.entries, b.queues, b.outlooks = nil, nil, nil, nil, nil, nil, nil
}

// NewBuilder looks at the position of an engine that has made no move.
func NewBuilder(c Context) *Builder { return &Builder{Context: c, trace: c.Engine.Trace()} }

// kept is the value of a key in a map that may be nil. It is worked out if it is not there yet.
func kept[K comparable, V any](m *map[K]V, key K, work func(K) V) V {
	value, known := (*m)[key]
	if !known {
		if value = work(key); *m == nil {
			*m = map[K]V{}
		}
		(*m)[key] = value
	}
	return value
}

// zeroed is a list of n zero values, in the memory of an old one.
func zeroed[T any](old []T, n int) []T { return append(old[:0], make([]T, n)...) }

func (b *Builder) allStates() []replay.RankState {
	if len(b.states) == 0 {
		b.states = zeroed(b.states, b.trace.Ranks())
		for r := range b.states {
			b.states[r] = b.Engine.Rank(trace.Rank(r))
		}
	}
	return b.states
}

func (b *Builder) lacks(r trace.Rank) []trace.Rank { return kept(&b.lacking, r, b.Engine.Lacks) }

func (b *Builder) requestsOf(r trace.Rank) []replay.Request {
	return kept(&b.requests, r, b.Engine.Requests)
}

// inboxOf lists a rank's unexpected messages, oldest first.
func (b *Builder) inboxOf(r trace.Rank) []*replay.Message {
	return kept(&b.inboxes, r, func(r trace.Rank) []*replay.Message {
		b.count()
		return slices.AppendSeq(make([]*replay.Message, 0, b.pendingCounts.unexpected[r]), b.Engine.Unexpected(r))
	})
}

// Summary is an action in a few words.
func Summary(tr *trace.Trace, ref trace.Ref) string {
	a := tr.Action(ref)
	return wording.Printable(a.Summary(ref.Rank))
}

// Mention is an action and its place: "recv ← 5 tag 4 at ring.txt:19".
func (b *Builder) Mention(ref trace.Ref) string {
	if !Exists(b.trace, ref) {
		return "no action"
	}
	return fmt.Sprintf("%s at %v", Summary(b.trace, ref), b.Places.Of(ref))
}

// Doing says what a rank is doing, and where.
func (b *Builder) Doing(r trace.Rank) string {
	state := b.Engine.Rank(r)
	if state.Action.Index < 0 || state.Activity == replay.Done {
		return b.action(state)
	}
	return fmt.Sprintf("%s in %s", b.stateOf(state), b.Mention(state.Action))
}

// attendance is how many members have entered the collective of a call, and how many it has.
func (b *Builder) attendance(call trace.Ref) (arrived, size int) {
	id := b.trace.CollectiveOf(call)
	members := b.trace.Comm(id.Comm).Members()
	arrived = kept(&b.arrived, id, func(id trace.CollectiveID) (n int) {
		states := b.allStates()
		for _, r := range members {
			if ref, made := b.trace.Call(id, r); made && states[r].Action.Index >= ref.Index {
				n++
			}
		}
		return n
	})
	return arrived, len(members)
}

// Occupied reports whether any member is inside a collective.
func (b *Builder) Occupied(id trace.CollectiveID) bool {
	states := b.allStates()
	return slices.ContainsFunc(b.trace.Comm(id.Comm).Members(), func(r trace.Rank) bool {
		ref, made := b.trace.Call(id, r)
		return made && states[r].Action == ref && states[r].InCollective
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
	return m.Has[replay.Sender] && b.justStarted(m.Send().Action) || m.Has[replay.Receiver] && b.justStarted(m.Receive().Action)
}

func (b *Builder) justStarted(ref trace.Ref) bool {
	return ref.Index >= 0 && ref == b.Engine.Latest() && b.Engine.Position().Move == 0 && !b.Engine.Done()
}
