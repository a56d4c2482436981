package tui

import (
	"strings"

	"rankstep/tui/draw"
	"rankstep/tui/keymap"
)

// A grid is a sender-by-receiver matrix with a cursor. It prints the values where they
// fit, and otherwise shades the cells.
type grid struct {
	rows, columns         list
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

func (g *grid) handle(in input) bool {
	if in.click {
		column := g.columns.top + (in.x-g.cells.X)/max(g.cellWidth, 1)
		if !g.cells.Contains(in.x, in.y) || column >= g.columns.total {
			return false
		}
		g.columns.cursor, in.y = column, g.cells.Y+(in.y-g.cells.Y)/g.cellHeight
	}
	switch {
	case in.Is(keymap.Home):
		g.columns.cursor = 0
	case in.Is(keymap.End):
		g.columns.cursor = g.columns.total - 1
	case in.Is(keymap.PageUp, keymap.PageDown): // along the diagonal, where most traffic is
		by, _ := g.rows.distance(in)
		g.columns.cursor += by
	}
	by := in.Sideways()
	g.columns.cursor = draw.Clamp(g.columns.cursor+by, 0, g.columns.total-1)
	return g.rows.handle(in) || by != 0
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
	g.rows.cursor, g.columns.cursor = draw.Clamp(g.rows.cursor, 0, rows-1), draw.Clamp(g.columns.cursor, 0, columns-1)
	g.rows.show(g.rows.cursor, height/g.cellHeight, rows)
	g.columns.show(g.columns.cursor, room/g.cellWidth, columns)
	g.cells = a.Sub(g.labelWidth+1, 1, room, height)
	g.rows.rows = g.cells
}

// draw paints the visible cells. The functions count rows and columns from the first visible one.
func (g *grid) draw(a draw.Area, focused bool, rowLabel, columnLabel func(int) string,
	cell func(row, column int) gridCell,
) {
	labels := a.Sub(0, 0, g.labelWidth, a.H)
	labels.Right(0, faint(gridCorner))
	heading, free := a.Sub(g.labelWidth+1, 0, a.W, 1), 0
	for x := range g.columns.visible() {
		label, at := columnLabel(x), x*g.cellWidth
		if g.numeric {
			at += g.cellWidth - 1 - len(label)
		}
		if at >= free && at+len(label) <= heading.W {
			free = heading.Put(at, 0, draw.Faint, label) + 1
		}
	}
	for y := range g.rows.visible() {
		style := draw.Faint
		if g.rows.top+y == g.rows.cursor {
			style = draw.Accent | draw.Bold
		}
		labels.Right(y*g.cellHeight+1, draw.Text(style, rowLabel(y)))
		for x := range g.columns.visible() {
			g.drawCell(g.place(y, x), cell(y, x))
		}
	}
	cursor := g.place(g.rows.cursor-g.rows.top, g.columns.cursor-g.columns.top)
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
