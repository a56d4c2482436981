package tui

import (
	"fmt"

	"rankstep/tui/draw"
	"rankstep/tui/keymap"
)

// A window is the visible part of a list of any length. It holds no rows.
type window struct {
	// top is the first row shown, height the room for rows, and total the length of the list.
	top, height, total int
	// rows is where the rows were last drawn, for the mouse.
	rows draw.Area
}

// show scrolls as little as it can to keep the cursor visible, with some rows around it.
func (w *window) show(cursor, height, total int) {
	w.height, w.total = max(height, 0), total
	if cursor >= 0 {
		if cursor < w.top-height || cursor >= w.top+2*height {
			w.top = cursor - height/2 // after a jump, show both sides
		}
		margin := min(max(height-1, 0)/3, 5)
		w.top = draw.Clamp(w.top, cursor+margin+1-height, cursor-margin)
	}
	w.scroll(0)
}

// scroll moves the window down, as far as the list goes.
func (w *window) scroll(by int) { w.top = draw.Clamp(w.top+by, 0, w.total-w.height) }

// visible is the number of rows on the screen.
func (w *window) visible() int { return min(w.height, w.total-w.top) }

// extent says which rows are shown, unless all are.
func (w *window) extent() draw.Line {
	if w.total <= w.height || w.height == 0 {
		return nil
	}
	return draw.Text(draw.Faint, fmt.Sprintf("%d–%d of %d", w.top+1, w.top+w.visible(), w.total))
}

// distance is how many rows a key moves the cursor, and whether it is such a key.
func (w *window) distance(in input) (int, bool) {
	page := max(w.height-1, 1)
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
		return -w.total, true
	case in.Is(keymap.End):
		return w.total, true
	}
	return 0, false
}

// target is the row to which an input moves the cursor, and whether it moves it.
func (w *window) target(in input, cursor int) (int, bool) {
	if w.total == 0 {
		return 0, false
	}
	if in.click {
		row := w.top + in.y - w.rows.Y
		return row, w.rows.Contains(in.x, in.y) && row < w.total
	}
	by, ok := w.distance(in)
	return draw.Clamp(cursor+by, 0, w.total-1), ok
}

// table fills a pane with the visible rows.
func (w *window) table(pane draw.Area, border draw.Border, columns []draw.Column, rows []draw.Row, cursor int) {
	w.fill(w.box(pane, border), columns, rows, cursor, border.Focused)
}

// box frames a pane, with a note of the rows that it shows.
func (w *window) box(pane draw.Area, border draw.Border) draw.Area {
	border.Note = border.Note.Join("  ", w.extent())
	return pane.Box(border)
}

// fill draws the visible rows with a mark at the cursor, which is bright in the focused pane.
func (w *window) fill(a draw.Area, columns []draw.Column, rows []draw.Row, cursor int, focused bool) {
	a.Sub(2, 0, a.W-3, a.H).Table(columns, rows)
	_, w.rows = a.CutTop(titleRows(columns))
	if cursor < 0 {
		return
	}
	if row := w.rows.Row(cursor - w.top); focused {
		row.Put(0, 0, draw.Accent, "▸")
		row.Emphasise(draw.Bold)
	} else {
		row.Put(0, 0, draw.Faint, "▹")
	}
}

func titleRows(columns []draw.Column) int {
	if draw.Titled(columns) {
		return 1
	}
	return 0
}

// A list is a window with a cursor of its own.
type list struct {
	window
	cursor int
}

// handle moves the cursor, and reports whether the input was one that does so.
func (l *list) handle(in input) bool {
	row, ok := l.target(in, l.cursor)
	if ok {
		l.cursor = row
	}
	return ok
}

// fit makes the list as long as total, in a pane of the given outer size.
func (l *list) fit(pane draw.Area, columns []draw.Column, total int) {
	l.cursor = draw.Clamp(l.cursor, 0, total-1)
	l.show(l.cursor, rowsIn(pane, columns), total)
}

// draw fills a pane, asking only for the rows that are visible.
func (l *list) draw(pane draw.Area, border draw.Border, columns []draw.Column, total int, row func(i int) draw.Row) {
	l.fit(pane, columns, total)
	rows := make([]draw.Row, l.visible())
	for i := range rows {
		rows[i] = row(l.top + i)
	}
	l.table(pane, border, columns, rows, min(l.cursor, total-1))
}

// rowsIn is how many rows of a table fit in a pane.
func rowsIn(pane draw.Area, columns []draw.Column) int {
	return max(pane.H-borderRows-titleRows(columns), 0)
}

// A pager scrolls through lines of text.
type pager struct{ window }

// handle scrolls, and reports whether the input was one that does so.
func (p *pager) handle(in input) bool {
	by, ok := p.distance(in)
	p.scroll(by)
	return ok
}

// draw fills a pane with the visible lines.
func (p *pager) draw(pane draw.Area, border draw.Border, lines []draw.Line) {
	p.show(-1, pane.H-borderRows, len(lines))
	p.box(pane, border).Inset(1).Lines(lines[p.top : p.top+p.visible()])
}
