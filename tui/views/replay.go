package views

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

// The panes of the Replay view, in the order of the Tab key.
const (
	RanksPane = iota
	TracePane
	requestsPane
	sidePane // the program's source, or else, where there is room, the inspector

	// SourcePane is the side pane of a trace that has its source.
	SourcePane = sidePane
)

// A replayTab shows the ranks, the selected rank's trace and source, and the pending requests.
// The cursors of the first two are the session's selection.
type replayTab struct {
	*Host
	panes
	ranks, lines widget.Window
	requests     requestList
	details      widget.Pager
	// listed is the rank whose trace was last drawn.
	listed trace.Rank
	// hasSource is set once a source file has been found. Its pane then stays.
	hasSource bool
}

func (t *replayTab) Hints() []key.Binding {
	if strings.HasPrefix(t.LastLine(), "finding") && t.Session.CurrentFinding() > 0 {
		return []key.Binding{
			keymap.As(keymap.Show(view.FindingsScreen), "explain"), keymap.Back, keymap.Edit, keymap.Inspect,
			keymap.As(keymap.Show(view.CollectiveScreen), "collective"), keymap.As(keymap.Finding, "next finding"),
		}
	}
	return []key.Binding{
		keymap.Step, keymap.Back, keymap.Continue, keymap.Inspect, paneHint, keymap.Break, keymap.Finding,
		keymap.Pair(keymap.Next, keymap.Prev, "step this rank"), keymap.As(keymap.ChangeRank, "rank"),
		keymap.Match, keymap.Why, keymap.Search, keymap.Edit, zoomHint,
	}
}

func (t *replayTab) Handle(in widget.Input) bool {
	if t.panes.handle(in) {
		return true
	}
	if in.Is(keymap.Vary) {
		t.requests.scope = (t.requests.scope + 1) % requestScopes
		return true
	}
	if by := in.Sideways(); by != 0 {
		t.stepRank(by)
		return true
	}
	switch t.panes.focus {
	case RanksPane:
		row, ok := t.ranks.Target(in, t.Session.Ranks(0, 0).Selected)
		for _, r := range t.Session.Ranks(row, count(ok)).Rows {
			t.Session.SelectRank(r.Rank)
		}
		return ok
	case TracePane:
		row, ok := t.lines.Target(in, t.Session.Lines(0, 0).Selected)
		for _, r := range t.Session.Lines(row, count(ok)).Rows {
			t.Session.Select(r.Ref)
		}
		return ok
	case requestsPane:
		return t.requests.handle(in)
	}
	return t.details.Handle(in)
}

// stepRank selects a neighbour of the selected rank, even one that is folded into its row.
func (t *replayTab) stepRank(by int) {
	rank := draw.Clamp(int(t.Session.Selected().Rank)+by, 0, t.Session.Header().Ranks-1)
	t.Session.SelectRank(trace.Rank(rank))
}

func (t *replayTab) Draw(body draw.Area) {
	t.hasSource = t.hasSource || t.Session.SourceText(0).Lines.Total > 0
	areas := t.panes.arrange(body, t.layout(body)...)
	t.drawRanks(areas[RanksPane])
	t.drawTrace(areas[TracePane])
	if t.hasSource {
		t.drawSource(areas[sidePane])
	} else if len(areas) > sidePane && areas[sidePane].H > 0 {
		name, lines := Inspect(t.Session, widget.TextWidth(areas[sidePane]))
		t.details.Draw(areas[sidePane], t.panes.border(sidePane, name), lines)
	}
	t.requests.draw(areas[requestsPane], &t.panes)
}

// layout depends on the trace and not on the step, so that panes keep their place.
// On a narrow screen they are stacked, because each needs the whole width.
func (t *replayTab) layout(body draw.Area) []draw.Area {
	const twoFullColumns = 170
	var ranks, lines, requests, side draw.Area
	ranksHeight := t.Session.Header().Ranks + widget.BorderRows + 1
	if body.W >= twoFullColumns {
		left, right := body.CutLeft(body.W * 11 / 20)
		ranks, requests = widget.Stack(left, min(ranksHeight, body.H*3/5))
		lines, side = widget.Stack(right, body.H/2)
		return []draw.Area{ranks, lines, requests, side}
	}
	body, requests = widget.Stack(body, body.H-max(body.H/4, widget.BorderRows))
	if body.W >= widget.WideScreen {
		ranks, lines = body.CutLeft(body.W * 11 / 20)
		if t.hasSource {
			lines, side = widget.Stack(lines, lines.H/2)
		}
	} else {
		ranks, lines = widget.Stack(body, min(ranksHeight, body.H*3/5))
		if t.hasSource {
			lines, side = beside(lines, lines.W*11/20)
		}
	}
	return []draw.Area{ranks, lines, requests, side}[:sidePane+count(t.hasSource)]
}

// fetch scrolls a window to the selection of a list, and gets the rows that then show.
func fetch[Row any](w *widget.Window, height int, rows func(first, n int) view.Window[Row]) view.Window[Row] {
	extent := rows(0, 0)
	w.Show(extent.Selected, height, extent.Total)
	return rows(w.Top, w.Visible())
}

var stateStyles = map[view.State]draw.Style{
	view.Running: draw.Good, view.Waiting: draw.Blue, view.Blocked: draw.Warning, view.Done: draw.Faint,
	view.Stuck: draw.Bad | draw.Bold, view.Failed: draw.Bad | draw.Bold, view.Unreadable: draw.Bad | draw.Bold,
}

var rankColumns = view.RankColumns.Screen()

func (t *replayTab) drawRanks(pane draw.Area) {
	const longestLabel = 18
	ranks := fetch(&t.ranks, widget.RowsIn(pane, rankColumns), t.Session.Ranks)
	rows := make([]draw.Row, len(ranks.Rows))
	for i, r := range ranks.Rows {
		label := rankLabel(r.Label, r.Count, longestLabel)
		if r.Pinned {
			label = label.Add(draw.Accent, "*")
		}
		var since draw.Line
		if r.Since > 0 && r.State != view.Done {
			since = faint("+" + r.Since.Short())
		}
		state := changeMark(r.Changed).Add(stateStyles[r.State], " "+string(r.State))
		rows[i] = draw.Row{label, plain(r.Clock.String()), since, state, actionLine(r.Kind, r.Action),
			faint(r.Places.Lines())}
	}
	border := t.panes.border(RanksPane, "Ranks")
	t.ranks.Table(pane, border, rankColumns, rows, ranks.Selected)
}

var traceColumns = view.LineColumns.Screen()

func (t *replayTab) drawTrace(pane draw.Area) {
	if rank := t.Session.Selected().Rank; rank != t.listed {
		t.listed, t.lines.Top = rank, t.Session.Lines(view.Follow, widget.RowsIn(pane, traceColumns)).First
	}
	lines := fetch(&t.lines, widget.RowsIn(pane, traceColumns), t.Session.Lines)
	border := t.panes.border(TracePane, fmt.Sprintf("Rank %d", t.Session.Selected().Rank))
	rows := make([]draw.Row, len(lines.Rows))
	for i, r := range lines.Rows {
		digits := max(len(strconv.Itoa(lines.Rows[len(rows)-1].Place.Line)), 2)
		gutter := mark(r.Breakpoint, draw.Bad, "●").Join("", mark(r.Critical, draw.Magenta, "┃")).
			Join("", mark(r.Current, draw.Good|draw.Bold, "▶"))
		var start draw.Line
		if r.Started {
			start = plain(r.Start.String())
		}
		rows[i] = draw.Row{gutter.Add(draw.Faint, fmt.Sprintf(" %*d", digits, r.Place.Line)), start,
			actionLine(r.Kind, r.Action)}
	}
	if len(lines.Rows) > 0 {
		border.Title = border.Title.Join("  ", faint(widget.Shorten(lines.Rows[0].Place.File, pane.W/2)))
	}
	t.lines.Table(pane, border, traceColumns, rows, lines.Selected)
}

// Inspect decodes the selected action, field by field.
func Inspect(session *command.Interpreter, width int) (title string, lines []draw.Line) {
	sheet := session.Inspect(session.Selected())
	return sheet.Title, widget.SheetLines(sheet, draw.Faint, width)
}
