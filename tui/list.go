package tui

import (
	"fmt"

	"rankstep/tui/draw"
)

// A window is the visible part of a list of any length. It holds no rows.
type window struct {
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
		w.top = clamp(w.top, cursor+margin+1-height, cursor-margin)
	}
	w.scroll(0)
}

func (w *window) scroll(by int) { w.top = clamp(w.top+by, 0, w.total-w.height) }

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
func (w *window) distance(key string) (int, bool) {
	switch page := max(w.height-1, 1); key {
	case "up", "k":
		return -1, true
	case "down", "j":
		return 1, true
	case "pgup":
		return -page, true
	case "pgdown":
		return page, true
	case "home":
		return -w.total, true
	case "end":
		return w.total, true
	}
	return 0, false
}

// target is the row to which an input moves the cursor, and whether it moves it.
func (w *window) target(in input, cursor int) (int, bool) {
	if w.total == 0 {
		return 0, false
	}
	if in.key == click {
		row := w.top + in.y - w.rows.Y
		return row, w.rows.Contains(in.x, in.y) && row < w.total
	}
	by, ok := w.distance(in.key)
	return clamp(cursor+by, 0, w.total-1), ok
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
	l.cursor = clamp(l.cursor, 0, total-1)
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

// borderRows is what the frame of a pane takes of its height.
const borderRows = 2

// A pager scrolls through lines of text.
type pager struct{ window }

func (p *pager) handle(in input) bool {
	by, ok := p.distance(in.key)
	p.scroll(by)
	return ok
}

func (p *pager) draw(pane draw.Area, border draw.Border, lines []draw.Line) {
	p.show(-1, pane.H-borderRows, len(lines))
	p.box(pane, border).Inset(1).Lines(lines[p.top : p.top+p.visible()])
}

// textWidth is the room for text in a pane.
func textWidth(pane draw.Area) int { return pane.W - 4 }

// clamp limits v to a range. The low end wins if the range is empty.
func clamp(v, low, high int) int { return max(low, min(v, high)) }
