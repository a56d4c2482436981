// Package scene turns the state of an engine into the debugger's views: ranks, requests and
// queues, the sentence on the last step, and the sheet of one action.
//
// All of it follows from the position alone, so every route to a position shows the same.
package scene

import (
	"fmt"

	"rankstep/replay"
	"rankstep/replay/debug/inspector"
	"rankstep/replay/debug/view"
	"rankstep/replay/history"
	"rankstep/trace"
)

// Stage is what all scenes of one replay share.
type Stage struct {
	Engine *replay.Engine
	Places view.Places
	// Collectives is called only when a view needs the index.
	Collectives func() *inspector.Index
}

// Scene is one position of a replay. It is good until the engine moves.
type Scene struct {
	Stage
	trace *trace.Trace
	// events are those of the last move, if the position lies inside a step.
	events []replay.Event

	// These are worked out when first needed.
	states     []replay.RankState
	arrived    map[inspector.Instance]int
	entries    []int // by rank: how many rows of the requests pane come before its own
	unexpected []int // by receiver
	// sent has, by sender, the unexpected messages whose send has completed.
	sent     map[trace.Rank][]*replay.Message
	requests map[trace.Rank][]replay.Request
}

// New looks at the engine's present position.
func New(stage Stage, lastMove []replay.Event) *Scene {
	return &Scene{
		Stage: stage, trace: stage.Engine.Trace(), events: lastMove,
		arrived: map[inspector.Instance]int{}, requests: map[trace.Rank][]replay.Request{},
	}
}

func (s *Scene) allStates() []replay.RankState {
	if s.states == nil {
		s.states = make([]replay.RankState, s.trace.Ranks())
		for r := range s.states {
			s.states[r] = s.Engine.Rank(trace.Rank(r))
		}
	}
	return s.states
}

// Summary is an action in a few words.
func Summary(tr *trace.Trace, ref trace.Ref) string {
	a := tr.Action(ref)
	return trace.Printable(a.Summary(ref.Rank))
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
	arrived, known := s.arrived[c]
	if !known {
		states := s.allStates()
		for place := range c.Members() {
			if ref, ok := c.Call(place); ok && states[ref.Rank].Action.Index >= ref.Index {
				arrived++
			}
		}
		s.arrived[c] = arrived
	}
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
