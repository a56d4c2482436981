package views

import (
	"fmt"
	"strconv"
	"strings"

	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

// A grid is a sender-by-receiver matrix with a cursor. It prints the values, or else shades the cells.
type grid struct {
	rows, columns         widget.List
	labelWidth, cellWidth int
	// numeric says that the cells show their text.
	numeric bool
	cells   draw.Area
}

// A gridCell is one value of a grid.
type gridCell struct {
	// share is the value as a part of the largest.
	share float64
	text  string
	// empty shows a dot in place of the value, and marked makes the text stand out.
	empty, marked bool
}

const gridCorner = "from╲to"

// The shades, and the styles of numbers, stand for the quarters of the largest value.
var (
	shades       = []string{"░", "▒", "▓", "█"}
	numberStyles = []draw.Style{draw.Plain, draw.Plain, draw.Blue, draw.Blue | draw.Bold}
)

func (g *grid) handle(in widget.Input) bool {
	if in.Click {
		column := g.columns.Top + (in.X-g.cells.X)/max(g.cellWidth, 1)
		if !g.cells.Contains(in.X, in.Y) || column >= g.columns.Total {
			return false
		}
		g.columns.Cursor = column
	}
	switch {
	case in.Is(keymap.Home):
		g.columns.Cursor = 0
	case in.Is(keymap.End):
		g.columns.Cursor = g.columns.Total - 1
	case in.Is(keymap.PageUp, keymap.PageDown): // along the diagonal, where most traffic is
		by, _ := g.rows.Distance(in)
		g.columns.Cursor += by
	}
	by := in.Sideways()
	g.columns.Cursor = draw.Clamp(g.columns.Cursor+by, 0, g.columns.Total-1)
	return g.rows.Handle(in) || by != 0
}

// gridAndCaption divides the inside of a pane, whose frame may then tell how the grid fits.
func gridAndCaption(pane draw.Area) (cells, caption draw.Area) {
	return pane.Sub(2, 1, widget.TextWidth(pane), pane.H-widget.BorderRows).CutBottom(1)
}

// extent says how much of the grid is in sight, unless all is.
func (g *grid) extent() draw.Line {
	if g.rows.Visible() == g.rows.Total && g.columns.Visible() == g.columns.Total {
		return nil
	}
	return faint(fmt.Sprintf("%d×%d of %d×%d", g.rows.Visible(), g.columns.Visible(), g.rows.Total, g.columns.Total))
}

// gridRoom is how many rows and shaded columns fit in an area.
func gridRoom(a draw.Area, labelWidth int) (rows, columns int) {
	return max(a.H-1, 0), max(a.W-max(labelWidth, draw.Width(gridCorner))-1, 0)
}

// fit scrolls the grid to its cursor. The widths are those of the longest row label and of the longest
// value or column label. With a textWidth of 0 the cells are shaded.
func (g *grid) fit(a draw.Area, rows, columns, labelWidth, textWidth int) {
	height, room := gridRoom(a, labelWidth)
	g.labelWidth, g.numeric = max(labelWidth, draw.Width(gridCorner)), textWidth > 0
	g.cellWidth = draw.Clamp(room/max(columns, 1), textWidth+1, textWidth+3)
	g.rows.Cursor, g.columns.Cursor = draw.Clamp(g.rows.Cursor, 0, rows-1), draw.Clamp(g.columns.Cursor, 0, columns-1)
	g.rows.Show(g.rows.Cursor, height, rows)
	g.columns.Show(g.columns.Cursor, room/g.cellWidth, columns)
	g.cells = a.Sub(g.labelWidth+1, 1, room, height)
	g.rows.Rows = g.cells
}

// draw paints the visible cells. The functions count rows and columns from the first visible one.
func (g *grid) draw(a draw.Area, focused bool, rowLabel, columnLabel func(int) string,
	cell func(row, column int) gridCell,
) {
	labels := a.Sub(0, 0, g.labelWidth, a.H)
	labels.Right(0, faint(gridCorner))
	heading, free := a.Sub(g.labelWidth+1, 0, a.W, 1), 0
	for x := range g.columns.Visible() {
		label, at := columnLabel(x), x*g.cellWidth
		if g.numeric {
			at += g.cellWidth - len(label)
		}
		if at >= free && at+len(label) <= heading.W {
			atCursor := g.columns.Top+x == g.columns.Cursor
			free = heading.Put(at, 0, either(atCursor, draw.Accent|draw.Bold, draw.Faint), label) + 1
		}
	}
	for y := range g.rows.Visible() {
		style := draw.Faint
		if g.rows.Top+y == g.rows.Cursor {
			style = draw.Accent | draw.Bold
		}
		labels.Right(y+1, draw.Text(style, rowLabel(y)))
		for x := range g.columns.Visible() {
			atCursor := g.rows.Top+y == g.rows.Cursor && g.columns.Top+x == g.columns.Cursor
			g.drawCell(g.place(y, x), cell(y, x), atCursor)
		}
	}
	cursor := g.place(g.rows.Cursor-g.rows.Top, g.columns.Cursor-g.columns.Top)
	if g.numeric {
		cursor.Sub(1, 0, cursor.W, 1).Emphasise(either(focused, draw.Reverse, draw.Underline))
	} else {
		cursor.Put(cursor.W/2, 0, draw.Bold|either(focused, draw.Reverse, draw.Plain), "+")
	}
}

func (g *grid) place(row, column int) draw.Area {
	return g.cells.Sub(column*g.cellWidth, row, g.cellWidth, 1)
}

func (g *grid) drawCell(a draw.Area, c gridCell, atCursor bool) {
	quarter := draw.Clamp(int(c.share*float64(len(shades))), 0, len(shades)-1)
	switch {
	case c.marked:
		a.Right(0, draw.Text(draw.Bad|draw.Bold, c.text))
	case c.empty:
		a.Put(either(g.numeric, a.W-1, a.W/2), 0, either(atCursor, draw.Plain, draw.Faint), "·")
	case g.numeric:
		a.Right(0, draw.Text(numberStyles[quarter], c.text))
	default:
		a.Fill(draw.Blue, shades[quarter])
	}
}

// shortNumber spells a number in at most four cells, such as 1.5K, in powers of 1,000 or of 1,024.
func shortNumber(n int64, step float64) string {
	value, prefixes := float64(n), " KMGTPE"
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	for value >= 999.5 {
		value, prefixes = value/step, prefixes[1:]
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', count(value < 9.95), 64), ".0") + prefixes[:1]
}

// shadeLegend says what the darkest shade stands for.
func shadeLegend(largest string) draw.Line {
	return draw.Text(draw.Blue, strings.Join(shades, "")).Add(draw.Faint, " up to "+largest)
}
