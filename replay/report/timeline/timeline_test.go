package timeline

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rankstep/replay/history"
	"rankstep/replay/history/historytest"
	"rankstep/replay/replaytest"
	"rankstep/replay/report"
	"rankstep/replay/report/critical"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Rank 1 waits until 3, the message travels until 4.5, and rank 1 computes until 6.
const worked = "0 compute 3; 0 send 1 0 Large; 1 irecv 0 0 Large; 1 wait 0 1 0; 1 compute 1.5"

func TestWorkedByHand(t *testing.T) {
	h := historytest.Of(t, worked)
	path := critical.Find(h)
	f := Draw(h, path, View{To: 6, Columns: 3, Rows: 5})
	for i, want := range [][]Cell{
		{{1, 0, 0, true}, {0.5, 0.5, 0, true}, {0, 0.25, 0, false}},
		{{0, 0, 1, false}, {0, 0.5, 0.5, true}, {0.75, 0.25, 0, true}},
	} {
		if !slices.Equal(f.Rows[i].Cells, want) {
			t.Errorf("rank %d: %v, want %v", i, f.Rows[i].Cells, want)
		}
	}
	both := Draw(h, path, View{To: 6, Columns: 1, Rows: 1}).Rows[0]
	if want := (Cell{4.5 / 12, 3.0 / 12, 3.0 / 12, true}); both.Cells[0] != want ||
		both.Ranks.String() != "0-1" || both.Labels != nil {
		t.Errorf("as one group: %+v, want %v", both, want)
	}
	labels := Draw(h, nil, View{From: 2, To: 6, Columns: 8, Rows: 2}).Rows[1].Labels
	if want := []Label{{trace.Ref{Rank: 1, Index: 1}, "wait", 0, 5},
		{trace.Ref{Rank: 1, Index: 2}, "compute", 5, 3}}; !slices.Equal(labels, want) {
		t.Errorf("labels %v, want %v", labels, want)
	}
}

func TestMessageIsFoundFromEachOfItsActions(t *testing.T) {
	h := historytest.Of(t, worked)
	want := Message{trace.Ref{Index: 1}, trace.Ref{Rank: 1}, trace.Ref{Rank: 1, Index: 1}, 3, 4.5}
	for _, ref := range []trace.Ref{want.Send, want.Receive, want.Completer} {
		if got := Messages(h, ref); len(got) != 1 || got[0] != want {
			t.Errorf("from %v: %v, want %v", ref, got, want)
		}
	}
	if got := Messages(h, trace.Ref{}); got != nil {
		t.Errorf("a computation has %v", got)
	}
}

func TestBothFillsAgree(t *testing.T) {
	historytest.Each(t, 60, func(t *testing.T, h *history.History) {
		random, ranks := rand.New(rand.NewPCG(1, 2)), report.Ranks{Count: h.Trace().Ranks()}
		for range 20 {
			v := View{Columns: 1 + random.IntN(40)}.Fit(h.Now()).Zoom(math.Pow(1000, random.Float64()),
				h.Now()*unit.Seconds(random.Float64()), h.Now())
			swept, read := Row{Ranks: ranks, Cells: make([]Cell, v.Columns)},
				Row{Ranks: ranks, Cells: make([]Cell, v.Columns)}
			newActionFiller(h, v).fill(&swept)
			newMeterFiller(h, v, math.MaxInt, 0).fill(&read)
			if !sameCells(swept.Cells, read.Cells, 1e-5) {
				t.Fatalf("%+v:\n%v\n%v", v, swept.Cells, read.Cells)
			}
		}
	})
}

func TestSpreadIsFair(t *testing.T) {
	for count := 1; count < 100; count++ {
		ranks := slices.Collect(sampleOrder(report.Ranks{First: 7, Count: count}))
		if count%2 == 0 && ranks[0]%2 == ranks[1]%2 {
			t.Errorf("a sample of %d ranks begins with %v", count, ranks[:2])
		}
		slices.Sort(ranks)
		if len(slices.Compact(ranks)) != count || ranks[0] != 7 || int(ranks[count-1]) != 6+count {
			t.Errorf("%d ranks from 7 are %v", count, ranks)
		}
	}
}

// Slack can move half a column's time at each edge, of which a quarter at most is misplaced.
func TestSlackBlursLittle(t *testing.T) {
	h := historytest.Run(historytest.Workload(t, replaytest.Wavefront, 4, 40_000))
	v := View{Columns: 100}.Fit(h.Now())
	exact, blurred := Row{Ranks: report.Ranks{Count: 4}, Cells: make([]Cell, 100)},
		Row{Ranks: report.Ranks{Count: 4}, Cells: make([]Cell, 100)}
	newActionFiller(h, v).fill(&exact)
	newMeterFiller(h, v, 1000, slackColumns(4)).fill(&blurred) // too little to read many actions
	if blurred.Measured != 4 || !sameCells(exact.Cells, blurred.Cells, 0.25) {
		t.Errorf("%d ranks give\n%v, want\n%v", blurred.Measured, blurred.Cells, exact.Cells)
	}
}

func sameCells(a, b []Cell, tolerance float32) bool {
	near := func(x, y float32) bool { return max(x-y, y-x) <= tolerance }
	return slices.EqualFunc(a, b, func(a, b Cell) bool {
		return near(a.Computing, b.Computing) && near(a.Communicating, b.Communicating) && near(a.Waiting, b.Waiting)
	})
}

func TestViewStaysWithinTheReplay(t *testing.T) {
	whole := View{Columns: 10}.Fit(8)
	for _, c := range []struct {
		name     string
		got      View
		from, to unit.Seconds
	}{
		{"zoom keeps its point in place", whole.Zoom(2, 2, 8), 1, 5},
		{"zooming out stops", whole.Zoom(2, 2, 8).Zoom(0.1, 2, 8), 0, 8},
		{"panning", whole.Zoom(2, 2, 8).Pan(5, 8), 3, 7},
		{"panning stops at the end", whole.Zoom(2, 2, 8).Pan(99, 8), 4, 8},
		{"and at the start", whole.Zoom(2, 2, 8).Pan(-99, 8), 0, 4},
		{"a hidden time comes to the middle", whole.Zoom(4, 0, 8).Reveal(5, 8), 4, 6},
	} {
		if c.got.From != c.from || c.got.To != c.to {
			t.Errorf("%s: %v to %v, want %v to %v", c.name, c.got.From, c.got.To, c.from, c.to)
		}
	}
	if deepest := whole.Zoom(1e300, 7, 8); deepest.Time(0) >= deepest.Time(1) {
		t.Errorf("columns have no width in %+v", deepest)
	}
	if got := []int{whole.Column(-1), whole.Column(0.8), whole.Column(8),
		whole.Column(9)}; !slices.Equal(got, []int{-1, 1, 9, 10}) {
		t.Errorf("columns %v", got)
	}
}

// Each frame shows another place, so that little of it is in the cache.
func BenchmarkDraw(b *testing.B) {
	for _, ranks := range []int{49, 256, 4096} {
		b.Run(fmt.Sprint(ranks, " ranks"), func(b *testing.B) {
			h := historytest.Run(historytest.Workload(b, replaytest.Halo, ranks, 10e6))
			path, random := critical.Find(h), rand.New(rand.NewPCG(1, 2))
			for _, zoom := range []float64{1, 4, 16, 64, 256, 65536} {
				b.Run(fmt.Sprint("zoom ", zoom), func(b *testing.B) {
					var f Frame
					for b.Loop() {
						f = Draw(h, path, View{Columns: 200, Rows: 50}.Fit(h.Now()).Zoom(zoom,
							h.Now()*unit.Seconds(random.Float64()), h.Now()))
					}
					b.ReportMetric(float64(f.Rows[0].Measured), "ranks/row")
				})
			}
		})
	}
}
