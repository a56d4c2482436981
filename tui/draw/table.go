package draw

import (
	"cmp"
	"slices"
	"strings"

	"rankstep/trace/table"
)

// A Row holds one cell per column.
type Row []Line

// A column of prose is cut to fairLoose before any column is left out, and to leastLoose before any other is cut.
const (
	fairLoose  = 32
	leastLoose = 12
)

// Table paints rows in aligned columns, below their titles if any column has one.
// Columns without content take no room, and the widest are cut when not all fit.
func (a Area) Table(columns []table.Column, rows []Row) {
	widths := fitColumns(columns, rows, a.W)
	if table.Titled(columns) {
		titles := make(Row, len(columns))
		for i, c := range columns {
			titles[i] = Text(Faint, c.Title)
		}
		rows = append([]Row{titles}, rows...)
	}
	for y, row := range rows {
		x := 0
		for i, cell := range row {
			if widths[i] == 0 {
				continue
			}
			if place := a.Sub(x, y, widths[i], 1); columns[i].Right {
				place.Right(0, cell)
			} else {
				place.Line(0, 0, cell)
			}
			x += widths[i] + table.Gap
		}
	}
}

// TableWidths has the widths at which a table cuts nothing: without its spare columns, and with them.
func TableWidths(columns []table.Column, rows []Row) (least, whole int) {
	widths := wholeWidths(columns, rows)
	whole = span(widths)
	for i, c := range columns {
		if c.Spare > 0 {
			widths[i] = 0
		}
	}
	return span(widths), whole
}

// wholeWidths has the width that each column needs, which is 0 for one without content.
func wholeWidths(columns []table.Column, rows []Row) []int {
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], cell.Width())
		}
	}
	for i, c := range columns {
		if widths[i] > 0 || c.Min > 0 {
			widths[i] = max(widths[i], c.Min, Width(c.Title))
		}
	}
	return widths
}

// span is the width of columns and the gaps between them.
func span(widths []int) (total int) {
	for _, w := range widths {
		if w > 0 {
			total += w + table.Gap
		}
	}
	return max(total-table.Gap, 0)
}

// fitColumns cuts no column while there is room to spare.
func fitColumns(columns []table.Column, rows []Row, room int) []int {
	whole := wholeWidths(columns, rows)
	widths := make([]int, len(columns))
	spare := 0
	for i, c := range columns {
		widths[i], spare = min(whole[i], room), max(spare, c.Spare)
		if c.Loose && c.Spare > 0 {
			widths[i] = min(widths[i], leastLoose)
		} else if c.Loose {
			widths[i] = min(widths[i], fairLoose)
		}
	}
	for ; spare > 0 && span(widths) > room; spare-- {
		for i, c := range columns {
			if c.Spare == spare {
				widths[i] = 0
			}
		}
	}
	for i, c := range columns {
		if c.Loose && widths[i] > 0 {
			widths[i] = Clamp(widths[i]+room-span(widths), min(widths[i], leastLoose), whole[i])
		}
	}
	for span(widths) > room && slices.Max(widths) > 1 {
		widest := 0
		for i, w := range widths {
			if w >= widths[widest] {
				widest = i
			}
		}
		widths[widest]--
	}
	return widths
}

// Bar draws a share from 0 to 1 of the given width. Any share above zero shows.
func Bar(share float64, width int) string {
	if !(share > 0) || width <= 0 {
		return ""
	}
	return cmp.Or(strings.Repeat("▇", int(min(share, 1)*float64(width)+0.5)), "▏")
}
