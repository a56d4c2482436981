package views

import (
	"fmt"
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/report"
	"rankstep/replay/report/traffic"
	"rankstep/trace"
	"rankstep/trace/table"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

// The panes of the Traffic view.
const (
	heatPane = iota
	sizesPane
	linksPane
)

// busiestLinks is how many links the view lists.
const busiestLinks = 100

// A trafficTab shows who sends how much to whom, in what sizes, and over which links.
type trafficTab struct {
	*Host
	panes
	grid         grid
	sizes, links widget.List

	byMessages, toCursor, withoutCollectives bool
	// senders and receivers are the ranks to which the map is zoomed.
	senders, receivers report.Ranks

	// Counting may take longer than a frame, so it runs in the background. Only that work uses the tally.
	tally    *traffic.Tally
	tallied  *history.History
	counting latestAnswer[trafficQuestion, trafficCounts]
	counts   trafficCounts
}

type trafficQuestion struct {
	history  *history.History
	upTo     replay.Position
	revision int
	finished bool
	view     traffic.View
}

type trafficCounts struct {
	matrix traffic.Matrix
	sizes  traffic.Histogram
	links  []traffic.Link
}

var (
	toggleToCursor    = keymap.Bind("to this step", "t")
	toggleCollectives = keymap.Bind("no collectives", "o")
)

func (t *trafficTab) Hints() []key.Binding {
	return []key.Binding{
		keymap.As(keymap.Vary, either(t.byMessages, "bytes", "messages")),
		either(t.toCursor, keymap.As(toggleToCursor, "whole run"), toggleToCursor),
		either(t.withoutCollectives, keymap.As(toggleCollectives, "with collectives"), toggleCollectives),
		scaleHint, paneHint, keymap.Arrows("pair", keymap.Left, keymap.Up, keymap.Down, keymap.Right),
		stepHint, zoomPaneHint,
	}
}

func (t *trafficTab) Handle(in widget.Input) bool {
	switch {
	case in.Is(keymap.Vary):
		t.byMessages = !t.byMessages
	case in.Is(toggleToCursor):
		t.toCursor = !t.toCursor
	case in.Is(toggleCollectives):
		t.withoutCollectives = !t.withoutCollectives
	case in.Is(keymap.Plus, keymap.Enter):
		t.zoom(0.5)
	case in.Is(keymap.Minus):
		t.zoom(2)
	case in.Is(keymap.Fit):
		t.senders, t.receivers = report.Ranks{}, report.Ranks{}
	default:
		return t.panes.handle(in) || t.panes.pass(in, t.grid.handle, t.sizes.Handle, t.links.Handle)
	}
	return true
}

// zoom scales the runs of ranks that the map shows, around the pair at the cursor.
func (t *trafficTab) zoom(factor float64) {
	m := t.counts.matrix
	if m.Cells == nil || factor < 1 && m.Senders.Size == 1 && m.Receivers.Size == 1 && t.grid.numeric {
		return
	}
	ranks := t.Session.Header().Ranks
	scale := func(g report.Grouping, along *widget.List) report.Ranks {
		centre, n := g.At(along.Cursor).First, max(int(float64(g.Count)*factor), 2)
		scaled := report.Ranks{First: centre - trace.Rank(n/2), Count: n}.Group(ranks, along.Height)
		along.Cursor = scaled.Index(centre)
		return scaled.Ranks
	}
	t.senders, t.receivers = scale(m.Senders, &t.grid.rows), scale(m.Receivers, &t.grid.columns)
}

func (t *trafficTab) Draw(body draw.Area) {
	widget.Settle(body, func() { t.drawPanes(body) }, &t.sizes.Window, &t.links.Window)
}

func (t *trafficTab) drawPanes(body draw.Area) {
	const sideWidth, leastSideHeight, numberWidth = 46, 5, 6
	ranks := t.Session.Header().Ranks
	heat, side := body.CutLeft(draw.Clamp((ranks+2)*numberWidth, body.W/2, body.W-sideWidth))
	sizes, links := widget.Stack(side, min(t.sizes.Total+widget.BorderRows+1, side.H*2/3))
	if body.W < widget.WideScreen {
		heat, side = widget.Stack(body, min(ranks+widget.BorderRows+2, body.H-leastSideHeight))
		sizes, links = beside(side, widget.Divide(side.W+1, t.sizes.Least, t.links.Least))
	}
	areas := t.panes.arrange(body, heat, sizes, links)
	if areas[heatPane].H > 0 {
		heat = areas[heatPane]
	}
	labelWidth := 2*len(fmt.Sprint(ranks)) + 1
	cells, _ := gridAndCaption(heat)
	rows, columns := gridRoom(cells, labelWidth)
	current := t.recount(rows, columns)
	t.drawHeat(areas[heatPane], labelWidth, current)
	t.drawSizes(areas[sizesPane])
	t.drawLinks(areas[linksPane])
}

// recount brings the counts up to date, and reports whether that was done in time.
func (t *trafficTab) recount(rows, columns int) (current bool) {
	h := t.Session.History()
	if h != t.tallied {
		t.tally, t.tallied = traffic.New(h), h
	}
	q := trafficQuestion{history: h, upTo: replay.Last, revision: t.Revision, finished: h.Done(), view: traffic.View{
		Senders: t.senders, Receivers: t.receivers, Rows: rows, Columns: columns, Collectives: !t.withoutCollectives}}
	q.view.Comm = t.Session.Layout().Comm
	if t.toCursor {
		q.upTo = t.Session.Header().Position
	}
	tally := t.tally
	t.counts, current = t.counting.get(q, t.Wake, func() trafficCounts {
		tally.Seek(q.upTo)
		all := q.view.Collectives
		return trafficCounts{tally.Matrix(q.view), tally.Sizes(all), tally.Links(all, busiestLinks)}
	})
	return current && (q.finished || t.toCursor)
}

// measure is the size of a volume in what the view counts.
func (t *trafficTab) measure(v traffic.Volume) int64 {
	return either(t.byMessages, v.Messages, int64(v.Bytes))
}

// measureText is that size as short text.
func (t *trafficTab) measureText(v traffic.Volume) string {
	return either(t.byMessages, wording.Count(v.Messages), unit.RoundBytes(v.Bytes))
}

func volumeText(v traffic.Volume) string {
	return wording.Counted(int(v.Messages), "message") + ", " + unit.ExactBytes(v.Bytes)
}

// spelling is the most exact way of writing the map's values that fits in an area, and the width that
// it takes. That is 0 if none fits.
func (t *trafficTab) spelling(a draw.Area, labelWidth int) (func(traffic.Volume) string, int) {
	m := t.counts.matrix
	if m.Cells == nil {
		return nil, 0
	}
	_, room := gridRoom(a, labelWidth)
	room /= m.Receivers.Len()
	for _, spell := range []func(traffic.Volume) string{
		func(v traffic.Volume) string { return wording.Count(t.measure(v)) },
		func(v traffic.Volume) string { return shortNumber(t.measure(v), either(t.byMessages, 1000.0, 1024)) },
	} {
		width := len(fmt.Sprint(m.Receivers.At(m.Receivers.Len() - 1).First))
		for i := 0; i < len(m.Cells) && width < room; i++ {
			for _, v := range m.Cells[i] {
				width = max(width, len(spell(v)))
			}
		}
		if width < room {
			return spell, width
		}
	}
	return nil, 0
}

func (t *trafficTab) drawHeat(pane draw.Area, labelWidth int, current bool) {
	border := t.panes.border(heatPane, either(t.byMessages, "Messages", "Bytes")+" sent")
	border.Title = border.Title.Join(" on ", plain(t.Session.Layout().Comm))
	border.Title = border.Title.Add(draw.Faint, either(t.toCursor, " up to this step", " in the whole run")+
		either(t.withoutCollectives, ", without collectives", ""))
	m := t.counts.matrix
	a, caption := gridAndCaption(pane)
	spell, textWidth := t.spelling(a, labelWidth)
	switch {
	case !current:
		border.Note = faint("counting…")
	case m.Total.Messages > 0 && textWidth == 0:
		border.Note = shadeLegend(t.measureText(m.Most)).Join("  ", border.Note)
	}
	pane.Box(border)
	if m.Cells == nil {
		ranks := t.Session.Header().Ranks
		t.grid.fit(a, ranks, ranks, labelWidth, 0) // so that keys count before the first numbers come
		return
	}
	t.grid.fit(a, m.Senders.Len(), m.Receivers.Len(), labelWidth, textWidth)
	top, left := t.grid.rows.Top, t.grid.columns.Top
	t.grid.draw(a, border.Focused,
		func(row int) string { return m.Senders.At(top + row).String() },
		func(column int) string { return fmt.Sprint(m.Receivers.At(left + column).First) },
		func(row, column int) gridCell {
			v := m.Cells[top+row][left+column]
			cell := gridCell{share: fraction(t.measure(v), t.measure(m.Most)), empty: v.Messages == 0}
			if t.grid.numeric && !cell.empty {
				cell.text = spell(v)
			}
			return cell
		})
	from, to := t.grid.rows.Cursor, t.grid.columns.Cursor
	end := caption.Line(0, 0, title(fmt.Sprintf("%v → %v  ", m.Senders.At(from), m.Receivers.At(to))).
		Add(draw.Plain, volumeText(m.Cells[from][to])))
	if total := faint("all shown: " + volumeText(m.Total)); end+2+total.Width() <= caption.W {
		caption.Right(0, total)
	}
}

var sizeColumns = []table.Column{
	{Title: "size", Right: true}, {Title: "messages", Right: true}, {Title: "bytes", Right: true}, {Spare: 1},
}

func (t *trafficTab) drawSizes(pane draw.Area) {
	h, border := t.counts.sizes, t.panes.border(sizesPane, "Message sizes")
	classes := slices.DeleteFunc(slices.Clone(h.Classes), func(c traffic.SizeClass) bool { return c.Messages == 0 })
	most, eager := int64(0), 0
	for _, class := range classes {
		most, eager = max(most, t.measure(class.Volume)), eager+count(class.Eager)
	}
	var rows []draw.Row
	for _, class := range classes {
		ink := either(class.Eager, draw.Blue, draw.Magenta)
		bar := draw.Text(ink, draw.Bar(fraction(t.measure(class.Volume), most), pane.W-t.sizes.Least-table.Gap))
		rows = append(rows, draw.Row{faint("≥ " + unit.RoundBytes(class.Least)), plain(wording.Count(class.Messages)),
			plain(unit.RoundBytes(class.Bytes)), bar})
	}
	rows = slices.Insert(rows, eager, nil) // room for the limit, which spans the columns
	t.sizes.Draw(pane, border, sizeColumns, len(rows), func(i int) draw.Row { return rows[i] })
	limit := t.sizes.Rows.Row(eager - t.sizes.Top).Inset(2)
	limit.Fill(draw.Faint, "┄")
	limit.Put(0, 0, draw.Warning, "eager limit "+unit.ExactBytes(h.EagerLimit)+" ")
}

func (t *trafficTab) drawLinks(pane draw.Area) {
	links, border := t.counts.links, t.panes.border(linksPane, "Busiest links")
	if len(links) == 0 {
		notice(pane, border, "No link is used.")
		return
	}
	columns := []table.Column{
		{Title: "link"}, {Title: "carried", Right: true}, {Title: "busy", Right: true}, {Spare: 1},
	}
	t.links.Draw(pane, border, columns, len(links), func(i int) draw.Row {
		share := float64(links[i].Busy / links[0].Busy)
		bar := draw.Text(draw.Blue, draw.Bar(share, pane.W-t.links.Least-table.Gap))
		return draw.Row{plain(links[i].Name), plain(t.measureText(links[i].Volume)), plain(links[i].Busy.Short()), bar}
	})
}
