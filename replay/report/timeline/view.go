package timeline

import (
	"math"

	"rankstep/replay/report"
	"rankstep/trace/unit"
)

// View is the part of a replay that a frame shows, and the room that it has.
type View struct {
	From, To      unit.Seconds
	Ranks         report.Ranks
	Columns, Rows int
}

// Time is when a column begins. For the column after the last, it is To.
func (v View) Time(column int) unit.Seconds {
	if column >= v.Columns {
		return v.To
	}
	return v.From + (v.To-v.From)*unit.Seconds(column)/unit.Seconds(v.Columns)
}

// Column is the one that holds a time: -1 before the view and Columns after it. To itself
// lies in the last column.
func (v View) Column(t unit.Seconds) int {
	switch {
	case t < v.From:
		return -1
	case t > v.To:
		return v.Columns
	case t == v.To:
		return v.Columns - 1
	}
	return min(int(v.place(t)), v.Columns-1)
}

// place is a time in columns from the left edge, kept within the view.
func (v View) place(t unit.Seconds) float64 {
	return max(0, min(1, float64((t-v.From)/(v.To-v.From)))) * float64(v.Columns)
}

// Fit shows all of a replay that lasts until end.
func (v View) Fit(end unit.Seconds) View {
	v.From, v.To = 0, max(end, narrowest(end))
	return v
}

// Zoom magnifies by a factor, or shrinks if that is below 1, and keeps the time around in its
// column. The view stays between 0 and end.
func (v View) Zoom(factor float64, around, end unit.Seconds) View {
	width := max((v.To-v.From)/unit.Seconds(factor), narrowest(end))
	if around < v.From || around > v.To || v.To <= v.From {
		return v.moveTo(around-width/2, width, end)
	}
	return v.moveTo(around-(around-v.From)/(v.To-v.From)*width, width, end)
}

// Pan moves the view later by some columns, or earlier, between 0 and end.
func (v View) Pan(columns int, end unit.Seconds) View {
	width := v.To - v.From
	return v.moveTo(v.From+width*unit.Seconds(columns)/unit.Seconds(max(v.Columns, 1)), width, end)
}

// Reveal centres the view on a time, unless it shows that time already.
func (v View) Reveal(t, end unit.Seconds) View {
	if v.From <= t && t <= v.To {
		return v
	}
	return v.Zoom(1, t, end)
}

func (v View) moveTo(from, width, end unit.Seconds) View {
	switch {
	case width >= end:
		return v.Fit(end)
	case from+width >= end:
		v.From, v.To = end-width, end
	default:
		v.From, v.To = max(from, 0), max(from, 0)+width
	}
	return v
}

// narrowest is the least width at which a float64 still tells the columns apart.
func narrowest(end unit.Seconds) unit.Seconds {
	return unit.Seconds(math.Max(1e-9, float64(end)*1e-11))
}
