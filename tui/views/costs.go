package views

import (
	"fmt"
	"slices"

	"rankstep/replay/debug/view"
	"rankstep/replay/report/stats"
	"rankstep/trace/rankset"
	"rankstep/trace/table"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

// A costList shows where some kind of time goes, summed in several ways, one below the other.
type costList struct {
	list  widget.List
	costs []cost
	whole unit.Seconds
}

// A cost is one sum. The first of each way of summing says which way that is.
type cost struct {
	by   string
	name func(worst *stats.Case) string
	*stats.Sum
}

func (l *costList) add(by string, n int, sum func(i int) *stats.Sum, name func(*stats.Case) string) {
	l.costs = slices.Grow(l.costs, n)
	for i := range n {
		l.costs = append(l.costs, cost{either(i == 0, by, ""), name, sum(i)})
	}
}

func (l *costList) addSums(by string, sums []stats.Sum, name func(*stats.Case) string) {
	l.add(by, len(sums), func(i int) *stats.Sum { return &sums[i] }, name)
}

// addBreakdown adds the sums that waiting and the critical path share.
func (l *costList) addBreakdown(b stats.Breakdown, ranks []stats.RankSum) {
	// A few sites say more than the names of actions, but single lines of a trace say less.
	l.addSums("by source", b.Sources, (*stats.Case).Place)
	l.addSums("by action", b.Actions, func(c *stats.Case) string { return c.Action })
	l.add("by rank", len(ranks), func(i int) *stats.Sum { return &ranks[i].Sum },
		func(c *stats.Case) string { return rankset.Named(c.Rank) })
	if len(b.Sources) == 0 {
		l.addSums("by line", b.LineSums(), (*stats.Case).Place)
	}
}

func (t *timelineTab) drawCosts(waits, path draw.Area) {
	waitsBorder, pathBorder := t.panes.border(waitsPane, "Wait states"), t.panes.border(pathPane, "Critical path")
	s := t.Session.Stats()
	if s == nil {
		t.waits, t.path = costList{}, costList{}
		notice(waits, waitsBorder, "Known once the replay in the background has ended.")
		notice(path, pathBorder, "")
		return
	}
	if s != t.summed {
		t.waits, t.path = costList{whole: s.Total.Waiting}, costList{whole: s.Critical.Length}
		t.waits.addSums("by state", s.Waits.States, func(*stats.Case) string { return "" })
		t.waits.addBreakdown(s.Waits.Breakdown, s.Waits.Ranks)
		t.path.addBreakdown(s.Critical.Breakdown, s.Critical.Ranks)
		t.summed = s
	}
	if s.LoadBalance != nil {
		waitsBorder.Note = waitsBorder.Note.Join("  ", faint("load balance "+widget.Percent(*s.LoadBalance)))
		pathBorder.Note = pathBorder.Note.Join("  ",
			faint("communication efficiency "+widget.Percent(*s.Communication)))
	}
	t.waits.draw(waits, waitsBorder)
	t.path.draw(path, pathBorder)
}

func (l *costList) handle(in widget.Input, h *Host) bool {
	switch {
	case len(l.costs) == 0:
		return false
	case in.Is(keymap.Vary):
		next := slices.IndexFunc(l.costs[l.list.Cursor+1:], func(c cost) bool { return c.by != "" })
		l.list.Cursor = either(next < 0, 0, l.list.Cursor+1+next)
		l.list.Top = l.list.Cursor
	case in.Is(keymap.Enter):
		h.goTo(l.costs[l.list.Cursor].Worst.Ref, view.TimelineScreen)
	default:
		return l.list.Handle(in)
	}
	return true
}

var costColumns = []table.Column{
	{Min: 9}, {}, {}, {Right: true}, {Right: true}, {Min: 8, Spare: 1}, {Right: true, Spare: 3}, {Spare: 2},
}

func (l *costList) draw(pane draw.Area, border draw.Border) {
	border.Title = border.Title.Add(draw.Faint, "  "+l.whole.Short())
	if len(l.costs) == 0 {
		notice(pane, border, "None.")
		return
	}
	l.list.Draw(pane, border, costColumns, len(l.costs), func(i int) draw.Row {
		c := l.costs[i]
		name, state := plain(c.name(&c.Worst)), draw.Text(waiting.Style, c.State.String())
		if c.State == 0 {
			state = nil
		}
		worst := fmt.Sprintf("worst: rank %d line %d", c.Worst.Rank, c.Worst.Line)
		if c.Worst.Site.Known() {
			worst = fmt.Sprintf("worst: rank %d", c.Worst.Rank)
			worst += either(c.name(&c.Worst) == c.Worst.Where, "", " "+c.Worst.Where)
		}
		part := float64(c.Time / l.whole)
		return draw.Row{draw.Text(draw.Accent, c.by), name, state, plain(c.Time.Short()), plain(widget.Percent(part)),
			draw.Text(draw.Blue, draw.Bar(part, 8)), faint("×" + wording.Count(c.Count)), faint(worst)}
	})
}
