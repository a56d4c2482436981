package draw

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A cell shows one glyph. The cell after a wide glyph has no text.
type cell struct {
	text  string
	style Style
}

var blank = cell{text: " "}

// A Canvas is the grid of one frame. It is reused from frame to frame.
type Canvas struct {
	width, height int
	cells         []cell
}

// Area is the whole canvas at the given size. It keeps what was painted, unless the size is new.
func (c *Canvas) Area(width, height int) Area {
	width, height = max(width, 0), max(height, 0)
	if width != c.width || height != c.height {
		*c = Canvas{width, height, slices.Repeat([]cell{blank}, width*height)}
	}
	return Area{canvas: c, W: width, H: height}
}

func (c *Canvas) row(y int) []cell { return c.cells[y*c.width : (y+1)*c.width] }

// set replaces a cell, and blanks the other half of a wide glyph that was there.
func (c *Canvas) set(x, y int, to cell) {
	row := c.row(y)
	if row[x].text == "" {
		row[x-1] = blank
	}
	if x+1 < len(row) && row[x+1].text == "" {
		row[x+1] = blank
	}
	row[x] = to
}

// Frame is the canvas as terminal output, one line per row.
func (c *Canvas) Frame(theme *Theme) string {
	var out strings.Builder
	out.Grow(2 * len(c.cells))
	for y := range c.height {
		if y > 0 {
			out.WriteByte('\n')
		}
		row := c.row(y)
		for len(row) > 0 && row[len(row)-1] == blank {
			row = row[:len(row)-1]
		}
		open := ""
		for _, cell := range row {
			if start := theme[cell.style]; start != open {
				if open != "" {
					out.WriteString(ansi.ResetStyle)
				}
				out.WriteString(start)
				open = start
			}
			out.WriteString(cell.text)
		}
		if open != "" {
			out.WriteString(ansi.ResetStyle)
		}
	}
	return out.String()
}
