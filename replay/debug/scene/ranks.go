package scene

import (
	"fmt"
	"math"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/trace/rankset"
)

// Layout says which ranks the ranks pane shows, and how.
type Layout struct {
	// Only lists, in rising order, the ranks to show. It is nil for all.
	Only []trace.Rank
	// Pinned ranks come first, each in a row of its own, whatever Only says.
	Pinned []trace.Rank
	// Unfolded gives every rank a row of its own.
	Unfolded bool
}

// Shows reports whether a rank has a row.
func (l Layout) Shows(r trace.Rank) bool {
	_, listed := slices.BinarySearch(l.Only, r)
	return l.Only == nil || listed || l.pins(r)
}

func (l Layout) pins(r trace.Rank) bool {
	_, pinned := slices.BinarySearch(l.Pinned, r)
	return pinned
}

// Roll is the rows of the ranks pane.
type Roll struct {
	scene  *Scene
	pinned int
	rows   []run
	// By rank: its row or -1, and the next rank of that row.
	rowOf []int32
	next  []trace.Rank
	looks map[look]int32
}

type run struct {
	first, last trace.Rank
	count       int
}

// look is what the ranks of one row share. It holds no float or padding, so that it hashes fast.
type look struct {
	microseconds int64
	amount       uint64
	counts       [2]int64
	peers        [2]trace.Rank
	tags         [2]trace.Tag
	key          trace.Key
	root         trace.Rank
	requests     int32
	collective   int32
	types        [2]datatype.ID
	kind         trace.Kind
	activity     replay.Activity
	closing      bool
	unmet        bool
	begun, fails bool
}

// Roll folds the ranks into rows, in time that grows with their number. It replaces the roll before.
func (s *Scene) Roll(layout Layout) *Roll {
	states, roll := s.allStates(), &s.roll
	roll.scene, roll.pinned, roll.rows = s, len(layout.Pinned), roll.rows[:0]
	roll.rowOf, roll.next = zeroed(roll.rowOf, len(states)), zeroed(roll.next, len(states))
	add := func(r trace.Rank) {
		roll.rowOf[r] = int32(len(roll.rows))
		roll.rows = append(roll.rows, run{r, r, 1})
	}
	for _, r := range layout.Pinned {
		add(r)
	}
	unmet := s.unmet()
	if roll.looks == nil {
		roll.looks = map[look]int32{}
	}
	rows := roll.looks
	clear(rows)
	var action trace.Action
	for i := range states {
		switch r := trace.Rank(i); {
		case layout.pins(r):
		case !layout.Shows(r):
			roll.rowOf[r] = -1
		case layout.Unfolded:
			add(r)
		default:
			key := s.lookOf(&states[r], &action)
			key.unmet = unmet != nil && unmet[r] && key.activity == replay.Waits && !states[r].InCollective
			if row, seen := rows[key]; seen {
				run := &roll.rows[row]
				roll.rowOf[r], roll.next[run.last] = row, r
				run.last, run.count = r, run.count+1
			} else {
				rows[key] = int32(len(roll.rows))
				add(r)
			}
		}
	}
	return roll
}

// unmet tells, by rank, whether it has posted a send or receive that needs a partner and has
// none. It is nil if no rank waits outside a collective.
func (s *Scene) unmet() []bool {
	if !slices.ContainsFunc(s.states, func(r replay.RankState) bool { return r.Activity == replay.Waits && !r.InCollective }) {
		return nil
	}
	unmet := make([]bool, len(s.states))
	for m := range s.Engine.Messages() {
		if !m.Has[replay.Sender] {
			unmet[m.Receive().Action.Rank] = true
		} else if !m.Has[replay.Receiver] && m.Protocol == replay.Rendezvous {
			unmet[m.Send().Action.Rank] = true
		}
	}
	return unmet
}

func (s *Scene) lookOf(state *replay.RankState, a *trace.Action) look {
	l := look{microseconds: int64(math.Round(float64(state.Clock) * 1e6)), activity: state.Activity, closing: state.Closing}
	if state.Action.Index < 0 || state.Activity == replay.Done {
		return l
	}
	s.trace.Decode(state.Action, a)
	l.begun, l.fails = true, s.fails(state.Action)
	l.kind, l.amount, l.root, l.requests = a.Kind, math.Float64bits(a.Amount), a.Root, a.Requests
	for i, side := range [...]*trace.Side{&a.Send, &a.Recv} {
		l.counts[i], l.peers[i], l.tags[i], l.types[i] = side.Count, side.Peer, side.Tag, side.Type
	}
	if a.Kind.IsCollective() {
		l.collective = int32(s.Collectives().Of(state.Action).Number())
	} else if a.Kind.IsCompletion() {
		l.key = a.Key
	}
	return l
}

// fails reports whether an action is the one whose error stopped the replay.
func (s *Scene) fails(ref trace.Ref) bool {
	f := s.Engine.Failure()
	return f != nil && f.Reason != replay.Deadlock && f.Reason != replay.BadLine && f.Action == ref
}

// Window cuts rows from the roll.
func (roll *Roll) Window(selected trace.Rank, first, n int) view.Window[view.RankRow] {
	s := roll.scene
	actor := s.Actor()
	return view.Cut(len(roll.rows), int(roll.rowOf[selected]), first, n, func(i int) view.RankRow {
		run := roll.rows[i]
		ranks := make([]trace.Rank, run.count)
		for j, r := 0, run.first; j < run.count; j, r = j+1, roll.next[r] {
			ranks[j] = r
		}
		state := s.states[run.first]
		row := view.RankRow{
			Rank: run.first, Label: rankset.Label(ranks), Count: run.count, Clock: state.Clock,
			State: s.stateOf(state), Action: s.action(state), Places: s.Places.OfAll(ranks, func(r trace.Rank) trace.Ref { return s.states[r].Action }),
			Pinned: i < roll.pinned, Changed: actor.Index >= 0 && int(roll.rowOf[actor.Rank]) == i && !s.Engine.Done(),
		}
		if state.Activity != replay.Done {
			row.Since = s.Engine.Now() - state.Clock
		}
		if state.Action.Index >= 0 {
			row.Kind = s.trace.Kind(state.Action)
		}
		return row
	})
}

func (s *Scene) stateOf(state replay.RankState) view.State {
	switch f := s.Engine.Failure(); {
	case s.fails(state.Action):
		return view.Failed
	case state.Activity == replay.Done:
		return view.Done
	case state.Activity == replay.Unreadable:
		return view.Unreadable
	case state.Activity == replay.Computes || state.Activity == replay.Sleeps:
		return view.Running
	case state.Activity == replay.Ready:
		return view.Ready
	case f != nil && f.Reason == replay.Deadlock:
		return view.Stuck
	case !state.InCollective && len(s.lacks(state.Action.Rank)) > 0:
		return view.Blocked
	}
	return view.Waiting
}

// action is the text of the ranks pane for what a rank is in.
func (s *Scene) action(state replay.RankState) string {
	switch {
	case state.Activity == replay.Done:
		return "finished"
	case state.Activity == replay.Unreadable:
		return "cannot read its next line"
	case state.Action.Index < 0:
		return "not started"
	case state.Closing && state.Activity == replay.Waits:
		return "ends, once its pending requests complete"
	case state.InCollective && s.trace.Kind(state.Action).IsCollective():
		arrived, size := s.attendance(state.Action)
		return fmt.Sprintf("%s, %d of %d here", Summary(s.trace, state.Action), arrived, size)
	}
	return Summary(s.trace, state.Action)
}
