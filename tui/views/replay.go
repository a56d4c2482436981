package views

import (
	"fmt"
	"slices"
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
	rankRoom     listRoom
	requests     requestList
	source       sourceListing
	details      widget.Pager
	// listed is the rank whose trace was last drawn.
	listed trace.Rank
	// hasSource is set if a source file was found for the trace searched.
	hasSource bool
	searched  *trace.Trace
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
	if in.Is(keymap.Edit) && (t.panes.focus == TracePane || t.panes.focus == sidePane) {
		t.Run(either(t.panes.focus == sidePane && t.hasSource, "edit source", "edit trace"))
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
	if t.hasSource {
		return t.source.handle(in)
	}
	return t.details.Handle(in)
}

// stepRank selects a neighbour of the selected rank, even one that is folded into its row.
func (t *replayTab) stepRank(by int) {
	rank := draw.Clamp(int(t.Session.Selected().Rank)+by, 0, t.Session.Header().Ranks-1)
	t.Session.SelectRank(trace.Rank(rank))
}

func (t *replayTab) Draw(body draw.Area) {
	source := t.Session.SourceText(t.Session.Selected())
	if tr := t.Session.Trace(); tr != t.searched {
		t.searched, t.hasSource = tr, t.Session.HasSource()
	}
	areas := t.panes.arrange(body, t.layout(body, source)...)
	t.drawRanks(areas[RanksPane])
	t.drawTrace(areas[TracePane])
	if t.hasSource {
		t.source.draw(areas[sidePane], t.panes.border(sidePane, "Source"), source)
	} else if len(areas) > sidePane && areas[sidePane].H > 0 {
		name, lines := Inspect(t.Session, widget.TextWidth(areas[sidePane]))
		t.details.Draw(areas[sidePane], t.panes.border(sidePane, name), lines)
	}
	t.requests.draw(areas[requestsPane], &t.panes)
}

// layout gives each pane the rows that it needs. A need never shrinks, so that panes keep their place as one steps.
func (t *replayTab) layout(body draw.Area, source view.Source) []draw.Area {
	const (
		columnsWithSource, columnsWithInspector = 190, 170
		firstRankRows                           = 16 // many ranks often fold into few rows
		frame                                   = widget.BorderRows
	)
	rankRows := min(t.rankRoom.fit(firstRankRows, t.Session.Ranks(0, 0).Total), t.Session.Trace().Ranks())
	ranks := widget.Need{Most: frame + 1 + rankRows}
	ranks.Least = min(ranks.Most, body.H/2+1)
	lines := widget.Need{Least: frame + 3, Most: body.H}
	requests := widget.Need{Least: frame + 1, Most: frame + t.requests.need()}
	sideWidth := body.W * 3 / 5

	switch {
	case body.W >= either(t.hasSource, columnsWithSource, columnsWithInspector):
		left, right := body.CutLeft(body.W * 23 / 40)
		side := widget.Need{Least: t.source.need(source, right.W), Most: body.H}
		l, r := widget.StackAll(left, ranks, requests), widget.StackAll(right, lines, side)
		return []draw.Area{l[0], r[0], l[1], r[1]}
	case t.hasSource:
		lines.Least = max(lines.Least, t.source.need(source, sideWidth))
		rows := widget.StackAll(body, ranks, lines, requests)
		left, right := beside(rows[1], body.W-sideWidth+1)
		return []draw.Area{rows[0], left, rows[2], right}
	case body.W >= widget.WideScreen:
		ranks.Most = max(ranks.Most, body.H-requests.Most, body.H/3) // the trace stands beside them
		rows := widget.StackAll(body, ranks, requests)
		left, right := rows[0].CutLeft(body.W * 11 / 20)
		return []draw.Area{left, right, rows[1]}
	}
	return widget.StackAll(body, ranks, lines, requests)
}

// A listRoom is the rows that a list of changing length asks for. It doubles when the list outgrows it, which is rare.
type listRoom int

func (r *listRoom) fit(least, length int) int {
	*r = max(*r, listRoom(least))
	for int(*r) < length {
		*r *= 2
	}
	return int(*r)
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
	view.Died: draw.Bad | draw.Bold, view.Stopped: draw.Warning,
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
		if r.Since > 0 {
			since = faint("+" + r.Since.Short())
		}
		state := changeMark(r.Changed).Add(stateStyles[r.State], " "+string(r.State))
		rows[i] = draw.Row{label, plain(r.Clock.String()), since, state, actionLine(r.Kind, r.Action),
			faint(r.Places.Lines())}
	}
	border := t.panes.border(RanksPane, "Ranks")
	columns := slices.Clone(rankColumns)
	if slices.ContainsFunc(ranks.Rows, func(r view.RankRow) bool { return r.Places.InSource() }) {
		columns[len(columns)-1].Spare = 0 // a line of the source is worth cutting the action for
	}
	t.ranks.Table(pane, border, columns, rows, ranks.Selected)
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
	if len(lines.Rows) > 0 && !t.Session.Trace().FilePerRank() {
		border.Title = border.Title.Join("  ", faint(widget.Shorten(lines.Rows[0].Place.File, pane.W/2)))
	}
	t.lines.Table(pane, border, traceColumns, rows, lines.Selected)
}

// Inspect decodes the selected action, field by field.
func Inspect(session *command.Interpreter, width int) (title string, lines []draw.Line) {
	sheet := session.Inspect(session.Selected())
	return sheet.Title, widget.SheetLines(sheet, draw.Faint, width)
}
