package views

import (
	"fmt"
	"strconv"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/replay/history"
	"rankstep/replay/report"
	"rankstep/replay/report/critical"
	"rankstep/replay/report/stats"
	"rankstep/replay/report/timeline"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

// The panes of the Timeline view.
const (
	chartPane = iota
	waitsPane
	pathPane
)

// A timelineTab shows every rank's time as a bar, and below it where that time is lost.
// Its pointer picks a moment; it goes with the replay whenever that moves.
type timelineTab struct {
	*Host
	panes
	waits, path costList
	summed      *stats.Stats // what those list

	view    timeline.View
	pointer unit.Seconds
	// followed and followedTime are where the replay was when the pointer was last brought to it.
	followed     replay.Position
	followedTime unit.Seconds
	// magnified is set while the view is the user's choice and not the whole run.
	magnified, ungrouped, pathHidden bool
	// ranks scrolls the rows while they are ungrouped.
	ranks widget.Window

	// The chart is kept while only the replay moves, and may lag a frame behind the view.
	chart    chart
	charting latestAnswer[chartQuestion, chart]
}

type chartQuestion struct {
	history  *history.History
	revision int
	finished bool
	path     *critical.Path
	view     timeline.View
}

var (
	panLeft    = keymap.Bind("pan left", append(keymap.PageUp.Keys(), "shift+left")...)
	panRight   = keymap.Bind("pan right", append(keymap.PageDown.Keys(), "shift+right")...)
	togglePath = keymap.Bind("hide path", "x")
	// inspectPointed stands in for Enter, which here moves the replay.
	inspectPointed = keymap.Bind("inspect", "i")
)

func (t *timelineTab) Hints() []key.Binding {
	tab := t.panes.next("timeline", "waits", "critical path")
	walk := keymap.Pair(keymap.CriticalPrevious, keymap.CriticalNext, "walk the path")
	if t.panes.focus != chartPane {
		return []key.Binding{
			keymap.As(keymap.Enter, "worst case"), tab, keymap.As(keymap.Vary, "next grouping"), zoomPaneHint, walk,
		}
	}
	hints := []key.Binding{scaleHint, keymap.Arrows("point", keymap.Left, keymap.Right), keymap.Enter, tab, keymap.Fit}
	if t.chart.Groups.Size > 1 || t.ungrouped {
		hints = append(hints, keymap.As(keymap.Vary, either(t.ungrouped, "group ranks", "single ranks")))
	}
	path := either(t.pathHidden, keymap.As(togglePath, "show path"), togglePath)
	return append(hints, keymap.Pair(panLeft, panRight, "pan"), walk, path, inspectPointed, keymap.Why)
}

func (t *timelineTab) Handle(in widget.Input) bool {
	end := t.Session.History().Now()
	switch {
	case in.Is(keymap.Plus):
		t.view, t.magnified = t.view.Zoom(2, t.pointer, end), true
	case in.Is(keymap.Minus):
		t.view = t.view.Zoom(0.5, t.pointer, end)
		t.magnified = t.view.From > 0 || t.view.To < end
	case in.Is(keymap.Fit):
		t.magnified = false
	case in.Is(togglePath):
		t.pathHidden = !t.pathHidden
	case in.Is(inspectPointed):
		t.Run("inspect")
	default:
		return t.panes.handle(in) || t.panes.pass(in, t.handleChart,
			func(in widget.Input) bool { return t.waits.handle(in, t.Host) },
			func(in widget.Input) bool { return t.path.handle(in, t.Host) })
	}
	return true
}

func (t *timelineTab) handleChart(in widget.Input) bool {
	end, rank := t.Session.History().Now(), t.Session.Selected().Rank
	column := (t.view.To - t.view.From) / unit.Seconds(max(t.view.Columns, 1))
	switch {
	case in.Is(keymap.Left, keymap.Right):
		t.pointer += column * unit.Seconds(in.Sideways())
	case in.Is(panLeft, panRight):
		by := either(in.Is(panLeft), -1, 1) * t.view.Columns / 4
		t.view, t.pointer = t.view.Pan(by, end), t.pointer+column*unit.Seconds(by)
	case in.Is(keymap.Home):
		t.pointer = 0
	case in.Is(keymap.End):
		t.pointer = end
	case in.Is(keymap.Up):
		rank -= trace.Rank(max(t.chart.Groups.Size, 1))
	case in.Is(keymap.Down):
		rank += trace.Rank(max(t.chart.Groups.Size, 1))
	case in.Click:
		row := (in.Y - t.chart.bars.Y) / max(t.chart.pitch, 1)
		if !t.chart.bars.Contains(in.X, in.Y) || row >= len(t.chart.Rows) {
			return false
		}
		t.pointer, rank = t.view.Time(in.X-t.chart.bars.X)+column/2, t.chart.Groups.At(row).First
	case in.Is(keymap.Vary):
		t.ungrouped = !t.ungrouped
	case in.Is(keymap.Enter):
		pointed := t.Session.Selected()
		t.Run("goto " + strconv.FormatFloat(float64(t.pointer), 'f', -1, 64) + "s")
		t.Session.SelectRank(pointed.Rank)
		return true
	default:
		return false
	}
	t.pointAt(trace.Rank(draw.Clamp(int(rank), 0, t.Session.Header().Ranks-1)), max(0, min(t.pointer, end)))
	return true
}

// pointAt moves the pointer, and selects the action under it.
func (t *timelineTab) pointAt(rank trace.Rank, at unit.Seconds) {
	h := t.Session.History()
	t.pointer = at
	if t.view.Column(at) < 0 {
		t.view = t.view.Pan(-1, h.Now())
	} else if t.view.Column(at) >= t.view.Columns {
		t.view = t.view.Pan(1, h.Now())
	}
	t.view = t.view.Reveal(at, h.Now())
	t.Session.SelectRank(rank)
	if index := min(h.IndexAt(rank, at), h.Started(rank)-1); index >= 0 {
		t.Session.Select(trace.Ref{Rank: rank, Index: index})
	}
}

func (t *timelineTab) Draw(body draw.Area) {
	widget.Settle(body, func() { t.drawPanes(body) }, &t.waits.list.Window, &t.path.list.Window)
}

func (t *timelineTab) drawPanes(body draw.Area) {
	header := t.Session.Header()
	rows := 2 * header.Ranks // with a gap after each bar, if that leaves enough for the lists
	if rows+chartMargins > body.H*2/3 {
		rows = min(header.Ranks, max(body.H*4/5-chartMargins, 1))
	}
	chart, below := widget.Stack(body, rows+chartMargins)
	waits, path := below.CutLeft(widget.Divide(below.W, t.waits.list.Least, t.path.list.Least))
	if body.W < max(widget.WideScreen, t.waits.list.Least+t.path.list.Least) {
		waits, path = share(below, t.panes.focus == pathPane)
	}
	areas := t.panes.arrange(body, chart, waits, path)
	if areas[chartPane].H > 0 {
		t.drawChart(areas[chartPane], header)
	}
	t.drawCosts(areas[waitsPane], areas[pathPane])
}

// chartMargins is the height of the chart's frame, axis and caption.
const chartMargins = widget.BorderRows + 2

func (t *timelineTab) drawChart(pane draw.Area, header view.Header) {
	border := t.panes.border(chartPane, "Timeline")
	border.Note = chartLegend(!t.pathHidden && t.Session.Critical() != nil).Join("  ", border.Note)
	axis, a := pane.Box(border).Inset(1).CutTop(1)
	a, caption := a.CutBottom(1)
	grouped := !t.ungrouped && header.Ranks > a.H
	labels, bars := a.CutLeft(len(fmt.Sprint(header.Ranks-1))*either(grouped, 2, 1) + count(grouped) + 3)
	t.fitView(header, bars)

	h := t.Session.History()
	q := chartQuestion{h, t.Revision, h.Done(), either(t.pathHidden, nil, t.Session.Critical()), t.view}
	t.chart, _ = t.charting.get(q, t.Wake, func() chart {
		return chart{Frame: timeline.Draw(h, q.path, q.view), view: q.view}
	})
	if len(t.chart.Rows) == 0 {
		return
	}
	_, t.chart.axis = axis.CutLeft(labels.W)
	t.chart.bars, t.chart.pitch = bars, either(2*header.Ranks <= a.H, 2, 1)
	drawAxis(t.chart.axis, t.chart.view, t.pointer, header.Now)
	t.chart.draw(labels, t.Session.Selected().Rank, t.pointer, header.Now)
	t.chart.drawMoment(t.pointer, "▽", "┊")
	t.chart.drawMoment(header.Now, "▼", "│")
	t.drawSelection(caption)
}

// drawSelection names the selected action, and marks the two ends of its messages.
func (t *timelineTab) drawSelection(caption draw.Area) {
	selected := t.Session.Selected()
	text := faint("at ").Add(draw.Bold, t.pointer.String()+" s").
		Add(draw.Plain, fmt.Sprintf("  rank %d  ", selected.Rank))
	if tr := t.Session.Trace(); view.Exists(tr, selected) {
		text = text.Join("", actionLine(tr.Kind(selected), view.Summary(tr, selected))).
			Join("  ", siteLine(tr.Site(selected)))
	}
	for _, m := range timeline.Messages(t.Session.History(), selected) {
		t.chart.drawLetter(m.Send.Rank, m.Sent, "S")
		t.chart.drawLetter(m.Completer.Rank, m.Received, "R")
		text = text.Add(draw.Faint, fmt.Sprintf("  S sent by %d at %v, R received by %d at %v",
			m.Send.Rank, m.Sent, m.Receive.Rank, m.Received))
	}
	if first := t.chart.Rows[0]; first.Measured < first.Ranks.Count {
		estimate := faint(fmt.Sprintf("estimated from %d of each row's %d ranks", first.Measured, first.Ranks.Count))
		caption, _ = caption.CutLeft(caption.Right(0, estimate) - 2)
	}
	caption.Line(0, 0, text)
}

// fitView fits the view to the room for the bars, and keeps the replay's time and the selected rank in it.
func (t *timelineTab) fitView(header view.Header, bars draw.Area) {
	end := max(t.Session.History().Now(), header.Now)
	t.view.Columns, t.view.Rows, t.view.Ranks = bars.W, bars.H, report.Ranks{}
	if t.ungrouped {
		t.ranks.Show(int(t.Session.Selected().Rank), bars.H, header.Ranks)
		t.view.Ranks = report.Ranks{First: trace.Rank(t.ranks.Top), Count: t.ranks.Visible()}
	}
	if !t.magnified {
		t.view = t.view.Fit(end)
	}
	if header.Position != t.followed || header.Now != t.followedTime {
		t.followed, t.followedTime, t.pointer = header.Position, header.Now, header.Now
		t.view = t.view.Reveal(t.pointer, end)
	}
}
