package view

import (
	"fmt"
	"hash/maphash"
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
	// Comm names the communicator to which collectives and traffic are limited. It is empty for all.
	Comm string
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
	list    []rankRow
	// By rank: its row or -1, and the next rank of that row.
	rowOf    []int32
	next     []trace.Rank
	rowByKey map[rowKey]int32
}

// rankRow is a list of ranks, linked by RankRows.next.
type rankRow struct {
	first, last trace.Rank
	count       int
}

// rowKey is what the ranks of one row share. It holds no float or padding, so that it hashes fast.
type rowKey struct {
	microseconds int64
	amount       uint64
	summary      uint64 // a hash, in an action that has details and in a rank that is done
	counts       [2]int64
	peers        [2]trace.Rank
	tags         [2]trace.Tag
	request      trace.Key
	root         trace.Rank
	requests     int32
	comm         trace.CommID
	collective   int32
	types        [2]datatype.ID
	kind         trace.Kind
	activity     replay.Activity
	closing      bool
	blocked      bool
	begun, fails bool
}

var summarySeed = maphash.MakeSeed()

// RankRows folds the ranks into rows, in time that grows with their number. It invalidates the last result.
func (b *Builder) RankRows(layout Layout) *RankRows {
	states, rows := b.allStates(), &b.rankRows
	rows.builder, rows.pinned, rows.list = b, len(layout.Pinned), rows.list[:0]
	rows.rowOf, rows.next = zeroed(rows.rowOf, len(states)), zeroed(rows.next, len(states))
	add := func(r trace.Rank) {
		rows.rowOf[r] = int32(len(rows.list))
		rows.list = append(rows.list, rankRow{r, r, 1})
	}
	for _, r := range layout.Pinned {
		add(r)
	}
	if rows.rowByKey == nil {
		rows.rowByKey = map[rowKey]int32{}
	}
	clear(rows.rowByKey)
	var action trace.Action
	failed := b.failedRank()
	for i := range states {
		switch r := trace.Rank(i); {
		case layout.pins(r):
		case !layout.Shows(r):
			rows.rowOf[r] = -1
		case layout.Unfolded:
			add(r)
		default:
			key := b.rowKeyOf(&states[r], &action)
			key.blocked, key.fails = b.blocked(states[r]), r == failed
			if row, seen := rows.rowByKey[key]; seen {
				folded := &rows.list[row]
				rows.rowOf[r], rows.next[folded.last] = row, r
				folded.last, folded.count = r, folded.count+1
			} else {
				rows.rowByKey[key] = int32(len(rows.list))
				add(r)
			}
		}
	}
	return rows
}

// blocked reports whether a rank waits, outside a collective, for another rank to act.
func (b *Builder) blocked(r replay.RankState) bool {
	return r.Activity == replay.Waits && !r.InCollective && b.Engine.LacksAny(r.Action.Rank)
}

func (b *Builder) rowKeyOf(state *replay.RankState, a *trace.Action) rowKey {
	microseconds := int64(math.Round(float64(state.Clock) * 1e6))
	key := rowKey{microseconds: microseconds, activity: state.Activity, closing: state.Closing}
	if state.Activity == replay.Done {
		_, text := b.ending(state.Action.Rank)
		key.summary = maphash.String(summarySeed, text)
		return key
	}
	if state.Action.Index < 0 {
		return key
	}
	b.trace.Decode(state.Action, a)
	key.begun = true
	key.comm = a.Comm
	if a.HasDetails() {
		key.summary = maphash.String(summarySeed, b.summarySoFar(*state))
	}
	key.kind, key.amount, key.root, key.requests = a.Kind, math.Float64bits(a.Amount), a.Root, a.Requests
	for i, side := range [...]*trace.Side{&a.Send, &a.Recv} {
		key.counts[i], key.peers[i], key.tags[i], key.types[i] = side.Count, side.Peer, side.Tag, side.Type
	}
	if a.Kind.IsCollective() {
		key.collective = b.trace.CollectiveOf(state.Action).N
	} else if a.Kind.IsCompletion() {
		key.request = a.Key
	}
	return key
}

// failedRank is the rank whose error stopped the replay, or trace.NoRank.
func (b *Builder) failedRank() trace.Rank {
	f := b.Engine.Failure()
	if f == nil || f.Reason == replay.Deadlock || f.Reason == replay.BadLine {
		return trace.NoRank
	}
	return b.Findings().Culprit(f).Rank
}

// Window is a part of the rows.
func (rows *RankRows) Window(selected trace.Rank, first, n int) Window[RankRow] {
	b := rows.builder
	actor := b.Actor()
	return Cut(len(rows.list), int(rows.rowOf[selected]), first, n, func(i int) RankRow {
		folded := rows.list[i]
		ranks := make([]trace.Rank, folded.count)
		for j, r := 0, folded.first; j < folded.count; j, r = j+1, rows.next[r] {
			ranks[j] = r
		}
		state := b.states[folded.first]
		row := RankRow{
			Rank: folded.first, Label: rankset.Label(ranks), Count: folded.count, Clock: state.Clock,
			State: b.stateOf(state), Action: b.action(state),
			Places:  b.Places.OfAll(ranks, func(r trace.Rank) trace.Ref { return b.states[r].Action }),
			Pinned:  i < rows.pinned,
			Changed: actor.Index >= 0 && int(rows.rowOf[actor.Rank]) == i && !b.Engine.Done(),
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
	case state.Action.Rank == b.failedRank():
		return Failed
	case state.Activity == replay.Done:
		ended, _ := b.ending(state.Action.Rank)
		return ended
	case state.Activity == replay.Unreadable:
		return Unreadable
	case state.Activity == replay.Computes || state.Activity == replay.Sleeps:
		return Running
	case state.Activity == replay.Ready:
		return Ready
	case f != nil && f.Reason == replay.Deadlock:
		return Stuck
	case b.blocked(state):
		return Blocked
	}
	return Waiting
}

// action is the text of the ranks pane for what a rank is in.
func (b *Builder) action(state replay.RankState) string {
	switch {
	case state.Activity == replay.Done:
		_, text := b.ending(state.Action.Rank)
		return text
	case state.Activity == replay.Unreadable:
		return "cannot read its next line"
	case state.Action.Index < 0:
		return "not started"
	case state.Closing && state.Activity == replay.Waits:
		return "ends, once its pending requests complete"
	case state.InCollective && b.trace.Kind(state.Action).IsCollective():
		arrived, size := b.attendance(state.Action)
		return fmt.Sprintf("%s, %d of %d here", b.summarySoFar(state), arrived, size)
	}
	return b.summarySoFar(state)
}

// summarySoFar is the action that a rank is in. While the rank waits there, the call has no result yet, so that of the
// recorded run is left out, unless it tells of a failure.
func (b *Builder) summarySoFar(state replay.RankState) string {
	a := b.trace.Action(state.Action)
	if d := a.Details(); state.Activity == replay.Waits && d.Outcome != trace.Stuck && d.Error == "" {
		return b.callSummary(state.Action)
	}
	return Summary(b.trace, state.Action)
}

// ending is the state and the text of a rank that has no action left.
func (b *Builder) ending(r trace.Rank) (State, string) {
	last := trace.Ref{Rank: r, Index: b.trace.Len(r) - 1}
	if last.Index >= 0 && (b.trace.Kind(last) == trace.End || b.trace.Kind(last) == trace.Abort) {
		if a := b.trace.Action(last); a.Dies() {
			return Died, Summary(b.trace, last)
		}
		return Stopped, Summary(b.trace, last)
	}
	if b.trace.Full() && b.trace.EndsEarly(r) {
		return Stopped, "its trace stops here"
	}
	return Done, "finished"
}

// endsEarly reports whether a rank died or was stopped in the recorded run.
func (b *Builder) endsEarly() bool {
	for r := range trace.Rank(b.trace.Ranks()) {
		if state, _ := b.ending(r); state != Done {
			return true
		}
	}
	return false
}
