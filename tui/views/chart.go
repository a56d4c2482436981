package views

import (
	"math"
	"slices"
	"strconv"

	"rankstep/replay/report/timeline"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/tui/draw"
)

// Each use of time has its own pattern as well as its own colour.
var (
	computing     = draw.Span{Text: "▇", Style: draw.Green}
	communicating = draw.Span{Text: "▒", Style: draw.Blue}
	waiting       = draw.Span{Text: "░", Style: draw.Yellow}
	idle          = draw.Span{Text: " "}
)

// criticalGlyph is a line through a bar.
const criticalGlyph = "━"

func chartLegend(withPath bool) draw.Line {
	legend := draw.Line{computing}.Add(draw.Faint, " compute  ").Join("", draw.Line{communicating}).
		Add(draw.Faint, " communicate  ").Join("", draw.Line{waiting}).Add(draw.Faint, " wait")
	if withPath {
		legend = legend.Add(draw.Plain, "  ").Add(draw.Reverse, criticalGlyph).Add(draw.Faint, " critical path")
	}
	return legend
}

// look is the pattern of what takes most of a cell's time.
func look(c timeline.Cell) draw.Span {
	switch most := max(c.Computing, c.Communicating, c.Waiting); most {
	case 0:
		return idle
	case c.Computing:
		return computing
	case c.Waiting:
		return waiting
	}
	return communicating
}

// A chart is a frame of the timeline, with the view that it shows and its place on the screen.
type chart struct {
	timeline.Frame
	view       timeline.View
	axis, bars draw.Area
	// pitch is the distance between two bars, in rows.
	pitch int
}

func (c *chart) draw(labels draw.Area, selected trace.Rank, moments ...unit.Seconds) {
	for i, row := range c.Rows {
		y, style := i*c.pitch, draw.Faint
		if row.Ranks.Contains(selected) {
			style = draw.Bold
			labels.Put(0, y, draw.Accent, "▸")
		}
		labels.Sub(0, 0, labels.W-1, labels.H).Right(y, draw.Text(style, row.Ranks.String()))
		c.drawBar(c.bars.Row(y), row, moments)
	}
}

// drawMoment draws a line through the chart at a time.
func (c *chart) drawMoment(at unit.Seconds, head, line string) {
	column := c.view.Column(at)
	c.axis.Put(column, 0, draw.Bold, head)
	c.bars.Sub(column, 0, 1, (len(c.Rows)-1)*c.pitch+1).Fill(draw.Bold, line)
}

func (c *chart) drawLetter(rank trace.Rank, at unit.Seconds, letter string) {
	if c.Groups.Contains(rank) {
		c.bars.Put(c.view.Column(at), c.Groups.Index(rank)*c.pitch, draw.Bold|draw.Reverse, letter)
	}
}

// drawBar paints one row of the timeline, with the names of the actions that have room for one.
// It leaves out a name that the line of a moment would cross.
func (c *chart) drawBar(a draw.Area, row timeline.Row, moments []unit.Seconds) {
	for x, cell := range row.Cells {
		if l := look(cell); cell.Critical {
			a.Put(x, 0, l.Style|draw.Reverse, criticalGlyph)
		} else {
			a.Put(x, 0, l.Style, l.Text)
		}
	}
	for _, label := range row.Labels {
		// A cell of pattern stays after the name, to show the use of time without colour.
		first := label.Column + 1
		if len(label.Name) < label.Width-1 && !crosses(c.view, moments, first, first+len(label.Name)) {
			for i, letter := range label.Name {
				cell := row.Cells[min(first+i, len(row.Cells)-1)]
				a.Put(first+i, 0, look(cell).Style|either(cell.Critical, draw.Reverse, draw.Plain), string(letter))
			}
		}
	}
}

// drawAxis marks round times, with as many digits as tell them apart. It leaves out one
// that the head of a moment would turn into another number.
func drawAxis(a draw.Area, v timeline.View, moments ...unit.Seconds) {
	const columnsPerMark = 14
	step := roundUp(float64(v.To-v.From) * columnsPerMark / float64(v.Columns))
	scale, symbol := 1.0, " s"
	for _, smaller := range []string{" ms", " µs", " ns"} {
		if float64(v.To)*scale < 1 {
			scale, symbol = scale*1000, smaller
		}
	}
	decimals := max(0, -int(math.Floor(math.Log10(step*scale)+1e-9)))
	first, free := math.Ceil(float64(v.From)/step), 0
	for i := range v.Columns/columnsPerMark + 1 {
		at := (first + float64(i)) * step
		label := "▏" + strconv.FormatFloat(at*scale, 'f', decimals, 64) + symbol
		x := v.Column(unit.Seconds(at))
		if end := x + draw.Width(label); x >= free && end <= a.W && !crosses(v, moments, x+1, end) {
			free = a.Put(x, 0, draw.Faint, label) + 1
		}
	}
}

// crosses reports whether one of the moments lies in the columns from first up to end.
func crosses(v timeline.View, moments []unit.Seconds, first, end int) bool {
	return slices.ContainsFunc(moments, func(t unit.Seconds) bool { return first <= v.Column(t) && v.Column(t) < end })
}

// roundUp is the least of 1, 2 or 5 times a power of ten that is at least x.
func roundUp(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= x {
			return factor * power
		}
	}
	return 10 * power
}
