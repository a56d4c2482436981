package widget

import (
	"fmt"
	"slices"

	"rankstep/trace/table"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
)

// A Window is the visible part of a list of any length. It holds no rows.
type Window struct {
	// Top is the first row shown, Height the room for rows, and Total the length of the list.
	Top, Height, Total int
	// Rows is where the rows were last drawn, for the mouse.
	Rows draw.Area
	// Least and Whole are the widths of a pane that cuts none of the rows drawn so far: without its spare
	// columns, and with them. They do not shrink, so that a pane that follows them keeps still while it scrolls.
	Least, Whole int
}

// Settle draws panes whose layout follows the sizes of some windows, and does so again if that has changed any.
func Settle(a draw.Area, paint func(), windows ...*Window) {
	sizes := func() (all []int) {
		for _, w := range windows {
			all = append(all, w.Least, w.Whole, w.Total)
		}
		return all
	}
	before := sizes()
	paint()
	if !slices.Equal(before, sizes()) {
		a.Clear()
		paint()
	}
}

// Show scrolls as little as it can to keep the cursor visible, with some rows around it.
func (w *Window) Show(cursor, height, total int) {
	w.Height, w.Total = max(height, 0), total
	if cursor >= 0 {
		if cursor < w.Top-height || cursor >= w.Top+2*height {
			w.Top = cursor - height/2 // after a jump, show both sides
		}
		margin := min(max(height-1, 0)/3, 5)
		w.Top = draw.Clamp(w.Top, cursor+margin+1-height, cursor-margin)
	}
	w.Scroll(0)
}

// Scroll moves the window down, as far as the list goes.
func (w *Window) Scroll(by int) { w.Top = draw.Clamp(w.Top+by, 0, w.Total-w.Height) }

// Visible is the number of rows on the screen.
func (w *Window) Visible() int { return min(w.Height, w.Total-w.Top) }

// extent says which rows are shown, unless all are.
func (w *Window) extent() draw.Line {
	if w.Total <= w.Height || w.Height == 0 {
		return nil
	}
	return draw.Text(draw.Faint, fmt.Sprintf("%d–%d of %d", w.Top+1, w.Top+w.Visible(), w.Total))
}

// Distance is how many rows a key moves the cursor, and whether it is such a key.
func (w *Window) Distance(in Input) (int, bool) {
	page := max(w.Height-1, 1)
	switch {
	case in.Is(keymap.Up):
		return -1, true
	case in.Is(keymap.Down):
		return 1, true
	case in.Is(keymap.PageUp):
		return -page, true
	case in.Is(keymap.PageDown):
		return page, true
	case in.Is(keymap.Home):
		return -w.Total, true
	case in.Is(keymap.End):
		return w.Total, true
	}
	return 0, false
}

// Target is the row to which an input moves the cursor, and whether it moves it.
func (w *Window) Target(in Input, cursor int) (int, bool) {
	if w.Total == 0 {
		return 0, false
	}
	if in.Click {
		row := w.Top + in.Y - w.Rows.Y
		return row, w.Rows.Contains(in.X, in.Y) && row < w.Total
	}
	by, ok := w.Distance(in)
	return draw.Clamp(cursor+by, 0, w.Total-1), ok
}

// Table fills a pane with the visible rows.
func (w *Window) Table(pane draw.Area, border draw.Border, columns []table.Column, rows []draw.Row, cursor int) {
	w.Fill(w.Box(pane, border), columns, rows, cursor, border.Focused)
}

// Box frames a pane, with a note of the rows that it shows.
func (w *Window) Box(pane draw.Area, border draw.Border) draw.Area {
	border.Note = border.Note.Join("  ", w.extent())
	return pane.Box(border)
}

// Fill draws the visible rows with a mark at the cursor, which is bright in the focused pane.
func (w *Window) Fill(a draw.Area, columns []table.Column, rows []draw.Row, cursor int, focused bool) {
	const margins, borders = 3, 2
	a.Sub(2, 0, a.W-margins, a.H).Table(columns, rows)
	least, whole := draw.TableWidths(columns, rows)
	w.Least, w.Whole = max(w.Least, least+margins+borders), max(w.Whole, whole+margins+borders)
	_, w.Rows = a.CutTop(titleRows(columns))
	if cursor < 0 {
		return
	}
	if row := w.Rows.Row(cursor - w.Top); focused {
		row.Put(0, 0, draw.Accent, "▸")
		row.Emphasise(draw.Bold)
	} else {
		row.Put(0, 0, draw.Faint, "▹")
	}
}

func titleRows(columns []table.Column) int {
	if table.Titled(columns) {
		return 1
	}
	return 0
}

// A List is a window with a cursor of its own.
type List struct {
	Window
	Cursor int
}

// Handle moves the cursor, and reports whether the input was one that does so.
func (l *List) Handle(in Input) bool {
	row, ok := l.Target(in, l.Cursor)
	if ok {
		l.Cursor = row
	}
	return ok
}

// Fit makes the list as long as total, in a pane of the given outer size.
func (l *List) Fit(pane draw.Area, columns []table.Column, total int) {
	l.Cursor = draw.Clamp(l.Cursor, 0, total-1)
	l.Show(l.Cursor, RowsIn(pane, columns), total)
}

// Draw fills a pane, asking only for the rows that are visible.
func (l *List) Draw(pane draw.Area, border draw.Border, columns []table.Column, total int, row func(i int) draw.Row) {
	l.Fit(pane, columns, total)
	rows := make([]draw.Row, l.Visible())
	for i := range rows {
		rows[i] = row(l.Top + i)
	}
	l.Table(pane, border, columns, rows, min(l.Cursor, total-1))
}

// RowsIn is how many rows of a table fit in a pane.
func RowsIn(pane draw.Area, columns []table.Column) int {
	return max(pane.H-BorderRows-titleRows(columns), 0)
}

// A Pager scrolls through lines of text.
type Pager struct{ Window }

// Handle scrolls, and reports whether the input was one that does so.
func (p *Pager) Handle(in Input) bool {
	by, ok := p.Distance(in)
	p.Scroll(by)
	return ok
}

// Draw fills a pane with the visible lines.
func (p *Pager) Draw(pane draw.Area, border draw.Border, lines []draw.Line) {
	p.Show(-1, pane.H-BorderRows, len(lines))
	p.Box(pane, border).Inset(1).Lines(lines[p.Top : p.Top+p.Visible()])
}
