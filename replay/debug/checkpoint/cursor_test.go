package checkpoint

import (
	"context"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"rankstep/replay"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracefile"
)

func engines(t *testing.T, program replaytest.Trace) func() *replay.Engine {
	tr, err := tracefile.Parse("t.txt", program.String())
	if err != nil {
		t.Fatal(err)
	}
	return func() *replay.Engine { return replay.MustNew(tr, replay.DefaultConfig(tr.Ranks())) }
}

func never() error { return nil }

func TestSeekAgreesWithOneRunWithinTheBudget(t *testing.T) {
	newEngine := engines(t, replaytest.Halo(16, 500))
	type state struct {
		position replay.Position
		work     replay.Work
		rank     replay.RankState
	}
	stateOf := func(e *replay.Engine) state { return state{e.Position(), e.Work(), e.Rank(3)} }
	var states []state
	e := newEngine()
	for !e.Done() {
		e.RunTo(replay.Last, 997)
		states = append(states, stateOf(e))
	}

	const budget = 100_000
	e = newEngine()
	checkpoints := NewCheckpoints(e, budget)
	cursor := NewCursor(e, checkpoints, never)
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SampledFrom(states).Draw(t, "state")
		cursor.Seek(want.position)
		if got := stateOf(e); got.position != want.position || got.rank != want.rank {
			t.Fatalf("got %+v, want %+v", got, want)
		}
		// The fewest that are kept near the cursor may pass their share.
		if size := checkpoints.Size(); size > budget && len(checkpoints.near) > fewestNear ||
			checkpoints.gridBytes > budget-budget/nearShare {
			t.Fatalf("the checkpoints hold %d bytes", size)
		}
	})
	if checkpoints.spacing == firstSpacing {
		t.Error("the budget was never reached")
	}
}

func TestTheSpareAgreesAndCanBeInterrupted(t *testing.T) {
	newEngine := engines(t, replaytest.Halo(16, 200))
	plain := NewCursor(newEngine(), NewCheckpoints(newEngine(), 1<<20), never)
	plain.Seek(replay.Last)
	end := plain.Engine().Position()

	var interrupt error
	e := newEngine()
	cursor := NewCursor(e, plain.checkpoints, func() error { return interrupt })
	cursor.longestCopy, cursor.largeState = 0, 0
	rapid.Check(t, func(t *rapid.T) {
		target := replay.Position{
			Step: replay.Step(rapid.Int64Range(0, int64(end.Step)).Draw(t, "step")),
			Move: rapid.Int64Range(0, 3).Draw(t, "move"),
		}
		if rapid.Bool().Draw(t, "one step back") {
			target = replay.Position{Step: max(e.Position().Step-1, 0)}
		}
		if rapid.Bool().Draw(t, "interrupted") {
			from := e.Position()
			interrupt = context.Canceled
			if err := cursor.Seek(target); err != nil && target.Before(from) && e.Position() != from {
				t.Fatalf("an interrupt on the way from %v to %v ends at %v", from, target, e.Position())
			}
			interrupt = nil
		}
		plain.Seek(target)
		cursor.Seek(target)
		want := plain.Engine()
		if e.Position() != want.Position() || e.Now() != want.Now() || e.Rank(3) != want.Rank(3) {
			t.Fatalf("got %v at %v, want %v at %v", e.Position(), e.Now(), want.Position(), want.Now())
		}
		if e.Position() == target && !reflect.DeepEqual(cursor.Events(), plain.Events()) {
			t.Fatalf("got the events %+v, want %+v", cursor.Events(), plain.Events())
		}
	})
	if cursor.Generation() == 0 {
		t.Error("it was never restored")
	}
}

func TestGridStaysEven(t *testing.T) {
	newEngine := engines(t, replaytest.Halo(16, 3000))
	checkpoints := NewCheckpoints(newEngine(), 200_000)
	for lookahead := NewLookahead(newEngine(), checkpoints); !lookahead.History().Done(); {
		lookahead.Advance()
	}
	grid := checkpoints.grid
	mean := grid[len(grid)-1].Work() / replay.Work(len(grid)-1)
	for i := range grid[1:] {
		if gap := grid[i+1].Work() - grid[i].Work(); gap > 2*mean {
			t.Errorf("gap %d is %d, and the mean %d", i, gap, mean)
		}
	}
}

// A held step back must replay little more than it passes, however far apart the grid is.
func TestSteppingBackIsCheap(t *testing.T) {
	e := engines(t, replaytest.Halo(16, 1000))()
	checkpoints := NewCheckpoints(e, 8<<20)
	checkpoints.spacing = replay.Unlimited
	cursor := NewCursor(e, checkpoints, never)
	cursor.Seek(replay.Last)
	const steps = 2000
	var replayed replay.Work
	for range steps {
		target := replay.Position{Step: e.Position().Step - 1}
		from := checkpoints.before(target).Work()
		cursor.Seek(target)
		replayed += e.Work() - from
	}
	if mean := replayed / steps; mean > 2*nearSpacing {
		t.Errorf("a step back replays %d units of work", mean)
	}
}
