package tui

import (
	"fmt"
	"path/filepath"

	"rankstep/replay/debug/view"
	"rankstep/replay/report/stats"
	"rankstep/replay/unit"
	"rankstep/tui/draw"
)

// A costList shows where some kind of time goes, summed in one of several ways.
type costList struct {
	list list
	// way counts the presses of the key that chooses a grouping.
	way   int
	shown costGrouping
}

// A costGrouping is one way to sum up a time, with the longest first.
type costGrouping struct {
	by    string
	total int
	at    func(i int) (name string, sum stats.Sum)
}

func grouping[T any](by string, items []T, sum func(T) (string, stats.Sum)) costGrouping {
	return costGrouping{by, len(items), func(i int) (string, stats.Sum) { return sum(items[i]) }}
}

// breakdown has the groupings that waiting and the critical path share.
func breakdown(b stats.Breakdown) []costGrouping {
	ways := []costGrouping{
		grouping("action", b.Actions, func(s stats.Sum) (string, stats.Sum) { return s.Worst.Action, s }),
		grouping("trace line", b.Lines, func(c stats.Case) (string, stats.Sum) {
			return fmt.Sprintf("%s:%d", shorten(filepath.Base(c.File), 16), c.Line), stats.Sum{State: c.State, Time: c.Time, Count: 1, Worst: c}
		}),
	}
	if len(b.Sources) > 0 {
		ways = append(ways, grouping("source line", b.Sources, func(s stats.Sum) (string, stats.Sum) { return s.Worst.Source, s }))
	}
	return ways
}

func (t *timelineTab) drawCosts(waits, path draw.Area) {
	waitsBorder, pathBorder := t.panes.border(waitsPane, "Wait states"), t.panes.border(pathPane, "Critical path")
	s := t.session.Stats()
	if s == nil {
		t.waits.shown, t.path.shown = costGrouping{}, costGrouping{}
		notice(waits, waitsBorder, "Known once the replay in the background has ended.")
		notice(path, pathBorder, "")
		return
	}
	t.waits.draw(waits, waitsBorder, s.Total.Waiting, append([]costGrouping{
		grouping("state", s.Waits.States, func(s stats.Sum) (string, stats.Sum) { return "", s }),
		grouping("rank", s.Waits.Ranks, rankSum),
	}, breakdown(s.Waits.Breakdown)...))
	t.path.draw(path, pathBorder, s.Critical.Length, append(breakdown(s.Critical.Breakdown), grouping("rank", s.Critical.Ranks, rankSum)))
}

func rankSum(r stats.RankSum) (string, stats.Sum) { return fmt.Sprint("rank ", r.Rank), r.Sum }

func (l *costList) handle(in input, d *debugger) bool {
	switch {
	case in.key == "v":
		l.way, l.list.cursor = l.way+1, 0
	case in.key == "enter" && l.list.cursor < l.shown.total:
		_, sum := l.shown.at(l.list.cursor)
		d.goTo(sum.Worst.Ref, view.TimelineScreen)
	default:
		return l.list.handle(in)
	}
	return true
}

var costColumns = []draw.Column{{}, {Right: true}, {Right: true}, {Min: 8, Spare: 2}, {Right: true, Spare: 3}, {Spare: 1}}

func (l *costList) draw(pane draw.Area, border draw.Border, whole unit.Seconds, ways []costGrouping) {
	l.shown = ways[l.way%len(ways)]
	border.Title = border.Title.Add(draw.Faint, fmt.Sprintf("  %s, by %s", whole.Short(), l.shown.by))
	if l.shown.total == 0 {
		notice(pane, border, "None.")
		return
	}
	l.list.draw(pane, border, costColumns, l.shown.total, func(i int) draw.Row {
		name, sum := l.shown.at(i)
		label := plain(name)
		if sum.State != 0 {
			label = label.Join("  ", draw.Text(draw.Yellow, sum.State.String()))
		}
		worst := fmt.Sprintf("worst: rank %d line %d", sum.Worst.Rank, sum.Worst.Line)
		if sum.Worst.For != nil {
			worst += fmt.Sprint(", for rank ", *sum.Worst.For)
		}
		part := float64(sum.Time / whole)
		return draw.Row{label, plain(sum.Time.Short()), plain(percent(part)), draw.Text(draw.Blue, draw.Bar(part, 8)),
			faint("×" + unit.Count(sum.Count)), faint(worst)}
	})
}
