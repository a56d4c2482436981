// Package scene turns the state of an engine into the debugger's views: ranks, requests and
// queues, the sentence on the last step, and the sheet of one action.
//
// All of it follows from the position alone, so every route to a position shows the same.
package scene

import (
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/replay/debug/inspector"
	"rankstep/replay/debug/view"
	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// Stage is what all scenes of one replay share.
type Stage struct {
	Engine *replay.Engine
	Places view.Places
	// Collectives is called only when a view needs the index.
	Collectives func() *inspector.Index
}

// Scene is one position of a replay. Once the engine has moved, it must be shown again.
type Scene struct {
	Stage
	trace *trace.Trace
	// events are those of the last move, if the position lies inside a step.
	events []replay.Event

	// These are worked out when first needed. The lists are empty until then.
	states   []replay.RankState
	roll     Roll
	census   census
	arrived  map[inspector.Instance]int
	lacking  map[trace.Rank][]trace.Rank
	requests map[trace.Rank][]replay.Request
	inboxes  map[trace.Rank][]*replay.Message
	entries  map[part][]entry
	queues   map[queueName]*queue
	outlooks map[channel][]outlook
}

// Show turns the scene to the engine's present position. All that was read from it before is
// void, since its lists are used again: they are as long as the ranks, and every step needs them.
func (s *Scene) Show(lastMove []replay.Event) {
	s.events, s.states, s.census.starts = lastMove, s.states[:0], s.census.starts[:0]
	s.arrived, s.lacking, s.requests, s.inboxes, s.entries, s.queues, s.outlooks = nil, nil, nil, nil, nil, nil, nil
}

// New looks at the position of an engine that has made no move.
func New(stage Stage) *Scene { return &Scene{Stage: stage, trace: stage.Engine.Trace()} }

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

func (s *Scene) allStates() []replay.RankState {
	if len(s.states) == 0 {
		s.states = zeroed(s.states, s.trace.Ranks())
		for r := range s.states {
			s.states[r] = s.Engine.Rank(trace.Rank(r))
		}
	}
	return s.states
}

func (s *Scene) lacks(r trace.Rank) []trace.Rank { return kept(&s.lacking, r, s.Engine.Lacks) }

func (s *Scene) requestsOf(r trace.Rank) []replay.Request {
	return kept(&s.requests, r, s.Engine.Requests)
}

// inboxOf lists a rank's unexpected messages, oldest first.
func (s *Scene) inboxOf(r trace.Rank) []*replay.Message {
	return kept(&s.inboxes, r, func(r trace.Rank) []*replay.Message {
		s.count()
		return slices.AppendSeq(make([]*replay.Message, 0, s.census.unexpected[r]), s.Engine.Unexpected(r))
	})
}

// Summary is an action in a few words.
func Summary(tr *trace.Trace, ref trace.Ref) string {
	a := tr.Action(ref)
	return wording.Printable(a.Summary(ref.Rank))
}

// Mention is an action and its place: "recv ← 5 tag 4 at ring.txt:19".
func (s *Scene) Mention(ref trace.Ref) string {
	if !view.Exists(s.trace, ref) {
		return "no action"
	}
	return fmt.Sprintf("%s at %v", Summary(s.trace, ref), s.Places.Of(ref))
}

// Doing says what a rank is doing, and where.
func (s *Scene) Doing(r trace.Rank) string {
	state := s.Engine.Rank(r)
	if state.Action.Index < 0 || state.Activity == replay.Done {
		return s.action(state)
	}
	return fmt.Sprintf("%s in %s", s.stateOf(state), s.Mention(state.Action))
}

// Moment is the scene as the inspector of collectives needs it. The history may be nil.
func (s *Scene) Moment(h *history.History) inspector.Moment {
	return inspector.Moment{Engine: s.Engine, History: h, Places: s.Places, Doing: s.Doing}
}

// attendance is how many members have come to the collective of a call, and how many it has.
func (s *Scene) attendance(call trace.Ref) (arrived, size int) {
	c := s.Collectives().Of(call)
	arrived = kept(&s.arrived, c, func(c inspector.Instance) (n int) {
		states := s.allStates()
		for place := range c.Members() {
			if ref, ok := c.Call(place); ok && states[ref.Rank].Action.Index >= ref.Index {
				n++
			}
		}
		return n
	})
	return arrived, len(c.Members())
}

// Occupied reports whether any member is inside a collective.
func (s *Scene) Occupied(c inspector.Instance) bool {
	states := s.allStates()
	for place := range c.Members() {
		if ref, ok := c.Call(place); ok && states[ref.Rank].Action == ref && states[ref.Rank].InCollective {
			return true
		}
	}
	return false
}

// Started reports whether an action has started.
func (s *Scene) Started(ref trace.Ref) bool { return ref.Index <= s.Engine.Rank(ref.Rank).Action.Index }

// Actor is the action that the last step or move belongs to. At the end of a replay that
// failed, it is the one in error. Its index is -1 at step 0.
func (s *Scene) Actor() trace.Ref {
	if f := s.Engine.Failure(); f != nil && view.Exists(s.trace, f.Action) && f.Reason != replay.BadLine {
		return f.Action
	}
	if event, ok := s.headline(); ok && event.Action.Index >= 0 {
		return event.Action
	}
	return s.Engine.Latest()
}

// changed reports whether the last step or move touched a message.
func (s *Scene) changed(m *replay.Message) bool {
	for _, event := range s.events {
		if event.Message != nil && event.Message.ID == m.ID {
			return true
		}
	}
	return m.Has[replay.Sender] && s.justStarted(m.Send().Action) || m.Has[replay.Receiver] && s.justStarted(m.Receive().Action)
}

func (s *Scene) justStarted(ref trace.Ref) bool {
	return ref.Index >= 0 && ref == s.Engine.Latest() && s.Engine.Position().Move == 0 && !s.Engine.Done()
}
