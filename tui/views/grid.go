package views

import (
	"strings"

	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

// A grid is a sender-by-receiver matrix with a cursor. It prints the values where they
// fit, and otherwise shades the cells.
type grid struct {
	rows, columns         widget.List
	labelWidth            int
	cellWidth, cellHeight int
	// numeric says that the cells are wide enough for their text.
	numeric bool
	cells   draw.Area
}

// A gridCell is one value of a grid.
type gridCell struct {
	// share is the value as a part of the largest.
	share  float64
	text   string
	marked bool
}

const gridCorner = "from╲to"

// shades stand for the quarters of the largest value.
var shades = []string{"░", "▒", "▓", "█"}

func (g *grid) handle(in widget.Input) bool {
	if in.Click {
		column := g.columns.Top + (in.X-g.cells.X)/max(g.cellWidth, 1)
		if !g.cells.Contains(in.X, in.Y) || column >= g.columns.Total {
			return false
		}
		g.columns.Cursor, in.Y = column, g.cells.Y+(in.Y-g.cells.Y)/g.cellHeight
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

// gridRoom is how many rows and shaded columns fit in an area.
func gridRoom(a draw.Area, labelWidth int) (rows, columns int) {
	return max(a.H-1, 0), max(a.W-max(labelWidth, draw.Width(gridCorner))-1, 0)
}

// fit scrolls the grid to its cursor. The widths are those of the longest row label and value.
func (g *grid) fit(a draw.Area, rows, columns, labelWidth, textWidth int) {
	height, room := gridRoom(a, labelWidth)
	g.labelWidth = max(labelWidth, draw.Width(gridCorner))
	g.numeric, g.cellHeight = columns*(textWidth+2) <= room, draw.Clamp(height/max(rows, 1), 1, 4)
	g.cellWidth = draw.Clamp(room/max(columns, 1), 1, max(3*g.cellHeight, count(g.numeric)*(textWidth+2)))
	g.rows.Cursor, g.columns.Cursor = draw.Clamp(g.rows.Cursor, 0, rows-1), draw.Clamp(g.columns.Cursor, 0, columns-1)
	g.rows.Show(g.rows.Cursor, height/g.cellHeight, rows)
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
			at += g.cellWidth - 1 - len(label)
		}
		if at >= free && at+len(label) <= heading.W {
			free = heading.Put(at, 0, draw.Faint, label) + 1
		}
	}
	for y := range g.rows.Visible() {
		style := draw.Faint
		if g.rows.Top+y == g.rows.Cursor {
			style = draw.Accent | draw.Bold
		}
		labels.Right(y*g.cellHeight+1, draw.Text(style, rowLabel(y)))
		for x := range g.columns.Visible() {
			g.drawCell(g.place(y, x), cell(y, x))
		}
	}
	cursor := g.place(g.rows.Cursor-g.rows.Top, g.columns.Cursor-g.columns.Top)
	if g.numeric {
		cursor.Sub(1, cursor.H-1, cursor.W-2, 1).Emphasise(either(focused, draw.Reverse, draw.Underline))
	} else {
		cursor.Put(cursor.W/2, (cursor.H-1)/2, draw.Bold|either(focused, draw.Reverse, draw.Plain), "+")
	}
}

func (g *grid) place(row, column int) draw.Area {
	return g.cells.Sub(column*g.cellWidth, row*g.cellHeight, g.cellWidth, g.cellHeight)
}

// drawCell paints a tile. If the value is printed, the tile is above it, or else a strip beside it.
func (g *grid) drawCell(a draw.Area, c gridCell) {
	tile, text := a, draw.Area{}
	switch {
	case g.numeric && a.H > 1:
		tile, text = a.Sub(0, 0, a.W-1, a.H).CutBottom(1)
	case g.numeric:
		text, tile = a.CutLeft(a.W - 1)
	}
	switch {
	case c.marked:
		tile.Fill(draw.Bad|draw.Bold, "≠")
		text.Right(0, draw.Text(draw.Bad|draw.Bold, c.text))
	case c.share == 0 && g.numeric:
		text.Right(0, faint("·"))
	case c.share == 0:
		tile.Put(tile.W/2, (tile.H-1)/2, draw.Faint, "·")
	default:
		tile.Fill(draw.Blue, shades[draw.Clamp(int(c.share*float64(len(shades))), 0, len(shades)-1)])
		text.Right(0, plain(c.text))
	}
}

// shadeLegend says what the darkest shade stands for.
func shadeLegend(largest string) draw.Line {
	return draw.Text(draw.Blue, strings.Join(shades, "")).Add(draw.Faint, " up to "+largest)
}
