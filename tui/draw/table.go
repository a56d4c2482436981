package draw

import (
	"cmp"
	"slices"
	"strings"

	"rankstep/trace/table"
)

// A Row holds one cell per column.
type Row []Line

// leastLoose is the width below which a column of prose is not cut.
const leastLoose = 12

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

func fitColumns(columns []table.Column, rows []Row, room int) []int {
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(cell.Width(), room))
		}
	}
	excess := -table.Gap - room
	for i, c := range columns {
		if widths[i] > 0 || c.Min > 0 {
			widths[i] = max(widths[i], c.Min, Width(c.Title))
			excess += widths[i] + table.Gap
		}
	}
	for i, c := range columns {
		if cut := min(excess, widths[i]-leastLoose); c.Loose && cut > 0 {
			widths[i], excess = widths[i]-cut, excess-cut
		}
	}
	for excess > 0 {
		spare, widest := 0, 0
		for i, c := range columns {
			if widths[i] > 0 {
				spare = max(spare, c.Spare)
			}
			if widths[i] >= widths[widest] {
				widest = i
			}
		}
		switch {
		case spare > 0:
			for i, c := range columns {
				if c.Spare == spare && widths[i] > 0 {
					widths[i], excess = 0, excess-widths[i]-table.Gap
				}
			}
		case widths[widest] <= 1:
			return widths
		default:
			widths[widest]--
			excess--
		}
	}
	if i := slices.IndexFunc(columns, func(c table.Column) bool { return c.Loose }); i >= 0 && widths[i] > 0 {
		widths[i] -= excess // what is left over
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
