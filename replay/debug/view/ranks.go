package view

import (
	"fmt"
	"math"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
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

// RankRows is the rows of the ranks pane.
type RankRows struct {
	builder *Builder
	pinned  int
	rows    []run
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
	comm         trace.CommID
	collective   int32
	types        [2]datatype.ID
	kind         trace.Kind
	activity     replay.Activity
	closing      bool
	unmet        bool
	begun, fails bool
}

// RankRows folds the ranks into rows, in time that grows with their number. It replaces the roll before.
func (b *Builder) RankRows(layout Layout) *RankRows {
	states, roll := b.allStates(), &b.roll
	roll.builder, roll.pinned, roll.rows = b, len(layout.Pinned), roll.rows[:0]
	roll.rowOf, roll.next = zeroed(roll.rowOf, len(states)), zeroed(roll.next, len(states))
	add := func(r trace.Rank) {
		roll.rowOf[r] = int32(len(roll.rows))
		roll.rows = append(roll.rows, run{r, r, 1})
	}
	for _, r := range layout.Pinned {
		add(r)
	}
	unmet := b.unmet()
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
			key := b.lookOf(&states[r], &action)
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
func (b *Builder) unmet() []bool {
	if !slices.ContainsFunc(b.states, func(r replay.RankState) bool { return r.Activity == replay.Waits && !r.InCollective }) {
		return nil
	}
	unmet := make([]bool, len(b.states))
	for m := range b.Engine.Messages() {
		if !m.Has[replay.Sender] {
			unmet[m.Receive().Action.Rank] = true
		} else if !m.Has[replay.Receiver] && m.Protocol == replay.Rendezvous {
			unmet[m.Send().Action.Rank] = true
		}
	}
	return unmet
}

func (b *Builder) lookOf(state *replay.RankState, a *trace.Action) look {
	l := look{microseconds: int64(math.Round(float64(state.Clock) * 1e6)), activity: state.Activity, closing: state.Closing}
	if state.Action.Index < 0 || state.Activity == replay.Done {
		return l
	}
	b.trace.Decode(state.Action, a)
	l.begun, l.fails = true, b.fails(state.Action)
	l.comm = a.Comm
	l.kind, l.amount, l.root, l.requests = a.Kind, math.Float64bits(a.Amount), a.Root, a.Requests
	for i, side := range [...]*trace.Side{&a.Send, &a.Recv} {
		l.counts[i], l.peers[i], l.tags[i], l.types[i] = side.Count, side.Peer, side.Tag, side.Type
	}
	if a.Kind.IsCollective() {
		l.collective = b.trace.CollectiveOf(state.Action).N
	} else if a.Kind.IsCompletion() {
		l.key = a.Key
	}
	return l
}

// fails reports whether an action is the one whose error stopped the replay.
func (b *Builder) fails(ref trace.Ref) bool {
	f := b.Engine.Failure()
	return f != nil && f.Reason != replay.Deadlock && f.Reason != replay.BadLine && f.Action == ref
}

// Window cuts rows from the roll.
func (roll *RankRows) Window(selected trace.Rank, first, n int) Window[RankRow] {
	b := roll.builder
	actor := b.Actor()
	return Cut(len(roll.rows), int(roll.rowOf[selected]), first, n, func(i int) RankRow {
		run := roll.rows[i]
		ranks := make([]trace.Rank, run.count)
		for j, r := 0, run.first; j < run.count; j, r = j+1, roll.next[r] {
			ranks[j] = r
		}
		state := b.states[run.first]
		row := RankRow{
			Rank: run.first, Label: rankset.Label(ranks), Count: run.count, Clock: state.Clock,
			State: b.stateOf(state), Action: b.action(state), Places: b.Places.OfAll(ranks, func(r trace.Rank) trace.Ref { return b.states[r].Action }),
			Pinned: i < roll.pinned, Changed: actor.Index >= 0 && int(roll.rowOf[actor.Rank]) == i && !b.Engine.Done(),
		}
		if state.Activity != replay.Done {
			row.Since = b.Engine.Now() - state.Clock
		}
		if state.Action.Index >= 0 {
			row.Kind = b.trace.Kind(state.Action)
		}
		return row
	})
}

func (b *Builder) stateOf(state replay.RankState) State {
	switch f := b.Engine.Failure(); {
	case b.fails(state.Action):
		return Failed
	case state.Activity == replay.Done:
		return Done
	case state.Activity == replay.Unreadable:
		return Unreadable
	case state.Activity == replay.Computes || state.Activity == replay.Sleeps:
		return Running
	case state.Activity == replay.Ready:
		return Ready
	case f != nil && f.Reason == replay.Deadlock:
		return Stuck
	case !state.InCollective && len(b.lacks(state.Action.Rank)) > 0:
		return Blocked
	}
	return Waiting
}

// action is the text of the ranks pane for what a rank is in.
func (b *Builder) action(state replay.RankState) string {
	switch {
	case state.Activity == replay.Done:
		return "finished"
	case state.Activity == replay.Unreadable:
		return "cannot read its next line"
	case state.Action.Index < 0:
		return "not started"
	case state.Closing && state.Activity == replay.Waits:
		return "ends, once its pending requests complete"
	case state.InCollective && b.trace.Kind(state.Action).IsCollective():
		arrived, size := b.attendance(state.Action)
		return fmt.Sprintf("%s, %d of %d here", Summary(b.trace, state.Action), arrived, size)
	}
	return Summary(b.trace, state.Action)
}
