package tui

import (
	"strings"

	"rankstep/tui/draw"
)

// A grid is a sender-by-receiver matrix with a cursor. It prints the values where they
// fit, and otherwise shades the cells.
type grid struct {
	rows, columns list
	labelWidth    int
	cellWidth     int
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
	if in.key == click {
		column := g.columns.top + (in.x-g.cells.X)/max(g.cellWidth, 1)
		if !g.cells.Contains(in.x, in.y) || column >= g.columns.total {
			return false
		}
		g.columns.cursor = column
	}
	switch in.key {
	case "home":
		g.columns.cursor = 0
	case "end":
		g.columns.cursor = g.columns.total - 1
	case "pgup", "pgdown": // along the diagonal, where most traffic is
		by, _ := g.rows.distance(in.key)
		g.columns.cursor += by
	}
	by := sideways(in.key)
	g.columns.cursor = clamp(g.columns.cursor+by, 0, g.columns.total-1)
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
	if g.numeric = columns*(textWidth+2) <= room; g.numeric {
		g.cellWidth = textWidth + 2
	} else {
		g.cellWidth = clamp(room/max(columns, 1), 1, 3)
	}
	g.rows.cursor, g.columns.cursor = clamp(g.rows.cursor, 0, rows-1), clamp(g.columns.cursor, 0, columns-1)
	g.rows.show(g.rows.cursor, height, rows)
	g.columns.show(g.columns.cursor, room/g.cellWidth, columns)
	g.cells = a.Sub(g.labelWidth+1, 1, room, height)
	g.rows.rows = g.cells
}

// draw paints the visible cells. The functions count rows and columns from the first visible one.
func (g *grid) draw(a draw.Area, rowLabel, columnLabel func(int) string, cell func(row, column int) gridCell) {
	labels := a.Sub(0, 0, g.labelWidth, a.H)
	labels.Right(0, faint(gridCorner))
	heading, free := a.Sub(g.labelWidth+1, 0, a.W, 1), 0
	for x := range g.columns.visible() {
		label, at := columnLabel(x), x*g.cellWidth
		if g.numeric {
			at += g.cellWidth - len(label)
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
		labels.Right(y+1, draw.Text(style, rowLabel(y)))
		for x := range g.columns.visible() {
			g.drawCell(g.cells.Sub(x*g.cellWidth, y, g.cellWidth, 1), cell(y, x))
		}
	}
	cursor := g.cells.Sub((g.columns.cursor-g.columns.top)*g.cellWidth, g.rows.cursor-g.rows.top, g.cellWidth, 1)
	if !g.numeric {
		cursor.Clear()
		cursor.Put(cursor.W/2, 0, draw.Bold, "+")
	}
	cursor.Emphasise(draw.Reverse)
}

func (g *grid) drawCell(a draw.Area, c gridCell) {
	shade := shades[clamp(int(c.share*float64(len(shades))), 0, len(shades)-1)]
	switch {
	case c.marked && g.numeric:
		a.Right(0, draw.Text(draw.Bad|draw.Bold, "≠"+c.text))
	case c.marked:
		a.Put(a.W/2, 0, draw.Bad|draw.Bold, "≠")
	case c.share == 0 && g.numeric:
		a.Put(a.W-1, 0, draw.Faint, "·")
	case c.share == 0:
		a.Put(a.W/2, 0, draw.Faint, "·")
	case g.numeric:
		a.Right(0, draw.Text(draw.Blue, shade).Add(draw.Plain, c.text))
	default:
		a.Fill(draw.Blue, shade)
	}
}

// shadeLegend says what the darkest shade stands for.
func shadeLegend(largest string) draw.Line {
	return draw.Text(draw.Blue, strings.Join(shades, "")).Add(draw.Faint, " up to "+largest)
}
