package traffic_test

import (
	"context"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/history/historytest"
	"rankstep/replay/replaytest"
	"rankstep/replay/report"
	"rankstep/replay/report/traffic"
)

type volume = traffic.Volume

func all(h *history.History) *traffic.Tally {
	t := traffic.New(h)
	t.Seek(replay.Last)
	return t
}

const worked = "0 send 1 0 100 6; 0 send 2 0 0 6; 0 bcast 3 0 6; 1 recv 0 0 100 6; 1 send 2 0 99 6; 1 bcast 3 0 6;" +
	"2 recv 0 0 0 6; 2 recv 1 0 99 6; 2 bcast 3 0 6"

func TestMatrix(t *testing.T) {
	tally := all(historytest.Of(t, worked))
	for _, c := range []struct {
		view traffic.View
		want [][][2]int
	}{
		{traffic.View{Rows: 9, Columns: 9}, [][][2]int{{{}, {1, 100}, {1, 0}}, {{}, {}, {1, 99}}, {{}, {}, {}}}},
		{traffic.View{Rows: 2, Columns: 2, Collectives: true}, [][][2]int{{{2, 103}, {3, 102}}, {{}, {}}}},
		{traffic.View{Rows: 1, Columns: 1, Senders: report.Ranks{First: 1, Count: 1},
			Receivers: report.Ranks{First: 7, Count: 1}}, [][][2]int{{{1, 99}}}},
	} {
		got := tally.Matrix(c.view).Cells
		if !slices.EqualFunc(got, c.want, func(row []volume, want [][2]int) bool {
			return slices.EqualFunc(row, want,
				func(v volume, w [2]int) bool { return [2]int{int(v.Messages), int(v.Bytes)} == w })
		}) {
			t.Errorf("%+v: %v, want %v", c.view, got, c.want)
		}
	}
}

func TestBusiest(t *testing.T) {
	tally := all(historytest.Of(t, worked))
	if got, want := tally.Pairs(true, 1),
		(traffic.Pair{From: 0, To: 1, Volume: volume{Messages: 2, Bytes: 103}}); len(got) != 1 || got[0] != want {
		t.Errorf("pairs %v, want %v", got, want)
	}
	// Rank 0 sends 106 bytes in 4 messages with envelopes of 16, at a million bytes a second.
	if l := tally.Links(true, 9); len(l) != 4 || l[0].Name != "host0_link_UP" ||
		l[0].Bytes != 106 || !historytest.Near(l[0].Busy, 170e-6) {
		t.Errorf("links %+v", l)
	}
}

func TestEagerLimitSplitsItsClass(t *testing.T) {
	tally := all(historytest.Of(t, worked, func(c *replay.Config) { c.Settings.EagerLimit = 100 }))
	classes := tally.Sizes(false).Classes
	want := []traffic.SizeClass{
		{Least: 32, Most: 63, Eager: true},
		{Least: 64, Most: 99, Eager: true, Volume: volume{Messages: 1, Bytes: 99}},
		{Least: 100, Most: 127, Volume: volume{Messages: 1, Bytes: 100}},
	}
	if len(classes) != 9 || classes[0].Most != 0 || classes[0].Messages != 1 || !slices.Equal(classes[6:], want) {
		t.Errorf("classes %+v", classes)
	}
}

func TestBytesSentAreReceived(t *testing.T) {
	historytest.Each(t, 60, func(t *testing.T, h *history.History) {
		e := historytest.Again(h)
		arrived := make([]volume, h.Trace().Ranks())
		e.Observe(func(ev replay.Event) {
			if ev.Kind == replay.Arrived {
				v := &arrived[ev.Message.Send().Peer]
				v.Messages, v.Bytes = v.Messages+1, v.Bytes+ev.Message.Bytes()
			}
		})
		e.Run(context.Background())
		tally := all(h)
		if _, received := tally.ByRank(true); !slices.Equal(received, arrived) {
			t.Errorf("sent %v, but %v arrived", received, arrived)
		}
		if m := tally.Matrix(traffic.View{Rows: 3, Columns: 4, Collectives: true}); m.Total != tally.Total(true) {
			t.Errorf("the matrix holds %v of %v", m.Total, tally.Total(true))
		}
	})
}

func TestEveryRouteGivesTheSameTally(t *testing.T) {
	h := historytest.Run(historytest.Workload(t, replaytest.Solver, 16, 200_000))
	var positions []replay.Position
	var sent []int64
	e, count := historytest.Again(h), int64(0)
	e.Observe(func(ev replay.Event) {
		if ev.Kind == replay.Posted && ev.Side == replay.Sender {
			count++
		}
	})
	for ; !e.Done(); e.Next() {
		positions, sent = append(positions, e.Position()), append(sent, count)
	}
	if count < 100_000 {
		t.Fatalf("%d messages do not pass several stops", count)
	}
	views := func(t *traffic.Tally) []any {
		return []any{t.Matrix(traffic.View{Rows: 16, Columns: 16, Collectives: true}), t.Sizes(true), t.Links(true, 99)}
	}
	moving, random := traffic.New(h), rand.New(rand.NewPCG(1, 2))
	for range 100 {
		i, fresh := random.IntN(len(positions)), traffic.New(h)
		moving.Seek(positions[i])
		fresh.Seek(positions[i])
		if got := moving.Total(true).Messages; got != sent[i] || !reflect.DeepEqual(views(moving), views(fresh)) {
			t.Fatalf("at %v: %d messages, want %d, or views that differ from those of a new tally",
				positions[i], got, sent[i])
		}
	}
}

func BenchmarkTally(b *testing.B) {
	h := historytest.Run(historytest.Workload(b, replaytest.Halo, 16384, 10e6))
	tally := all(h)
	b.Run("seek all", func(b *testing.B) {
		for b.Loop() {
			all(h)
		}
	})
	b.Run("step and frame", func(b *testing.B) {
		at := replay.Position{Step: h.Steps() / 2}
		tally.Seek(at)
		tally.Links(true, 10)
		for b.Loop() {
			at.Step--
			tally.Seek(at)
			tally.Matrix(traffic.View{Rows: 50, Columns: 100, Collectives: true})
			tally.Sizes(true)
			tally.Links(true, 10)
		}
	})
}
