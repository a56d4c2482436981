package report_test

import (
	"io"
	"path/filepath"
	"slices"
	"testing"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/history/historytest"
	"rankstep/replay/report"
	"rankstep/replay/report/critical"
	"rankstep/replay/report/export"
	"rankstep/replay/report/stats"
	"rankstep/replay/report/timeline"
	"rankstep/replay/report/why"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

func TestGroup(t *testing.T) {
	for _, c := range []struct {
		chosen   report.Ranks
		total, n int
		want     []string
	}{
		{report.Ranks{}, 3, 9, []string{"0", "1", "2"}},
		{report.Ranks{}, 7, 3, []string{"0-2", "3-5", "6"}},
		{report.Ranks{First: 6, Count: 4}, 8, 2, []string{"4-5", "6-7"}},
		{report.Ranks{First: -3, Count: 99}, 4, 0, []string{"0-3"}},
	} {
		g := c.chosen.Group(c.total, c.n)
		var got []string
		for i := range g.Len() {
			got = append(got, g.At(i).String())
			if last := g.At(i).End() - 1; g.Index(last) != i {
				t.Errorf("rank %d lies in group %d of %+v, not %d", last, g.Index(last), g, i)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v of %d in %d groups: %v, want %v", c.chosen, c.total, c.n, got, c.want)
		}
	}
}

func TestTop(t *testing.T) {
	weights := []float64{2, 0, 5, 2, 1, 7, 2}
	for limit, want := range map[int][]int{0: {}, 3: {5, 2, 0}, 9: {5, 2, 0, 3, 6, 4}} {
		top := report.NewTop[int](limit)
		for i, weight := range weights {
			top.Offer(i, weight)
		}
		if !slices.Equal(top.Items(), want) {
			t.Errorf("top %d: %v, want %v", limit, top.Items(), want)
		}
	}
}

// Recordings and faulty traces hold actions and endings that random programs lack.
func TestEveryAnalysisOnRecordings(t *testing.T) {
	for _, pattern := range []string{"apps/*/trace.txt", "tracer/*/trace.txt", "faults/*.txt", "reports/*.txt"} {
		paths, _ := filepath.Glob(filepath.Join(tracetest.Shared(t, "cases"), pattern))
		if len(paths) == 0 {
			t.Errorf("no trace fits %s", pattern)
		}
		for _, path := range paths {
			tr, err := tracefile.Load([]string{path}, tracefile.Options{})
			if err != nil {
				continue // some are meant to be unreadable
			}
			t.Run(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path), func(t *testing.T) {
				analyse(t, historytest.Run(replay.MustNew(tr, replay.DefaultConfig(tr.Ranks()))))
			})
		}
	}
}

func analyse(t *testing.T, h *history.History) {
	path := critical.Find(h)
	s := stats.Of(h, path)
	if s.Completed && s.Critical.Length != s.Time {
		t.Errorf("the critical path has length %v in a replay of %v", s.Critical.Length, s.Time)
	}
	frame := timeline.Draw(h, path, timeline.View{Columns: 1, Rows: len(s.Ranks)}.Fit(s.Time))
	for _, r := range s.Ranks {
		if !historytest.Near(r.Total(), r.Clock) {
			t.Errorf("rank %d has parts %+v and clock %v", r.Rank, r.Usage, r.Clock)
		}
		if miss := float64(frame.Rows[r.Rank].Cells[0].Waiting)*float64(s.Time) - float64(r.Waiting); max(miss,
			-miss) > 1e-6*float64(s.Time) {
			t.Errorf("the timeline has %g s more waiting for rank %d", miss, r.Rank)
		}
	}
	for _, format := range export.Formats {
		if err := export.Write(io.Discard, h, format, export.Selection{}, export.Caption{}); err != nil {
			t.Error(err)
		}
	}
	for step := h.Steps(); step > 0; step -= 1 + h.Steps()/100 {
		ref, _ := h.At(step)
		x, err := why.Explain(t.Context(), h, ref, func(replay.Position) *replay.Engine { return historytest.Again(h) })
		sum := x.Span.Start
		for _, p := range x.Parts {
			sum += p.Time
		}
		if err != nil || !historytest.Near(sum, x.Span.End) {
			t.Fatalf("step %d: error %v, parts that end at %g:\n%v", step, err, sum, x)
		}
	}
}
