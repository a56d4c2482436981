package tui

import (
	"fmt"
	"path/filepath"
	"slices"

	"rankstep/replay/debug/view"
	"rankstep/replay/report/stats"
	"rankstep/replay/unit"
	"rankstep/tui/draw"
)

// A costList shows where some kind of time goes, summed in several ways, one below the other.
type costList struct {
	list  list
	costs []cost
	whole unit.Seconds
}

// A cost is one sum. The first of each way of summing says which way that is.
type cost struct {
	by, name string
	stats.Sum
}

func costsBy[T any](by string, items []T, describe func(T) (string, stats.Sum)) []cost {
	costs := make([]cost, len(items))
	for i, item := range items {
		costs[i].name, costs[i].Sum = describe(item)
		costs[i].by = either(i == 0, "by "+by, "")
	}
	return costs
}

// breakdown has the sums that waiting and the critical path share.
func breakdown(b stats.Breakdown, ranks []stats.RankSum) []cost {
	return slices.Concat(
		costsBy("action", b.Actions, func(s stats.Sum) (string, stats.Sum) { return s.Worst.Action, s }),
		costsBy("source", b.Sources, func(s stats.Sum) (string, stats.Sum) { return s.Worst.Source, s }),
		costsBy("rank", ranks, func(r stats.RankSum) (string, stats.Sum) { return fmt.Sprint("rank ", r.Rank), r.Sum }),
		costsBy("line", b.Lines, func(c stats.Case) (string, stats.Sum) {
			return fmt.Sprintf("%s:%d", shorten(filepath.Base(c.File), 14), c.Line), stats.Sum{State: c.State, Time: c.Time, Count: 1, Worst: c}
		}))
}

func (t *timelineTab) drawCosts(waits, path draw.Area) {
	waitsBorder, pathBorder := t.panes.border(waitsPane, "Wait states"), t.panes.border(pathPane, "Critical path")
	s := t.session.Stats()
	if s == nil {
		t.waits, t.path = costList{}, costList{}
		notice(waits, waitsBorder, "Known once the replay in the background has ended.")
		notice(path, pathBorder, "")
		return
	}
	if s != t.summed {
		states := costsBy("state", s.Waits.States, func(s stats.Sum) (string, stats.Sum) { return "", s })
		t.waits = costList{costs: append(states, breakdown(s.Waits.Breakdown, s.Waits.Ranks)...), whole: s.Total.Waiting}
		t.path = costList{costs: breakdown(s.Critical.Breakdown, s.Critical.Ranks), whole: s.Critical.Length}
		t.summed = s
	}
	if s.LoadBalance != nil {
		waitsBorder.Note = waitsBorder.Note.Join("  ", faint("load balance "+percent(*s.LoadBalance)))
		pathBorder.Note = pathBorder.Note.Join("  ", faint("communication efficiency "+percent(*s.Communication)))
	}
	t.waits.draw(waits, waitsBorder)
	t.path.draw(path, pathBorder)
}

func (l *costList) handle(in input, d *debugger) bool {
	switch {
	case len(l.costs) == 0:
		return false
	case in.key == "v":
		next := slices.IndexFunc(l.costs[l.list.cursor+1:], func(c cost) bool { return c.by != "" })
		l.list.cursor = either(next < 0, 0, l.list.cursor+1+next)
		l.list.top = l.list.cursor
	case in.key == "enter":
		d.goTo(l.costs[l.list.cursor].Worst.Ref, view.TimelineScreen)
	default:
		return l.list.handle(in)
	}
	return true
}

var costColumns = []draw.Column{{Min: 9}, {}, {}, {Right: true}, {Right: true}, {Min: 8, Spare: 1}, {Right: true, Spare: 3}, {Spare: 2}}

func (l *costList) draw(pane draw.Area, border draw.Border) {
	border.Title = border.Title.Add(draw.Faint, "  "+l.whole.Short())
	if len(l.costs) == 0 {
		notice(pane, border, "None.")
		return
	}
	l.list.draw(pane, border, costColumns, len(l.costs), func(i int) draw.Row {
		c := l.costs[i]
		name, state := plain(c.name), draw.Text(waiting.Style, c.State.String())
		if c.State == 0 {
			state = nil
		} else if c.name == "" {
			name, state = state, nil
		}
		worst := fmt.Sprintf("worst: rank %d line %d", c.Worst.Rank, c.Worst.Line)
		part := float64(c.Time / l.whole)
		return draw.Row{draw.Text(draw.Accent, c.by), name, state, plain(c.Time.Short()), plain(percent(part)),
			draw.Text(draw.Blue, draw.Bar(part, 8)), faint("×" + unit.Count(c.Count)), faint(worst)}
	})
}
