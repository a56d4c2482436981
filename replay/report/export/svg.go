package export

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay/report/timeline"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// The layout of a picture, in pixels.
const (
	pictureWidth, pictureHeight = 1600, 900
	margin                      = 40
	headingWidth                = pictureWidth - 2*margin
	plotLeft, plotRight         = 160, 1560
	plotTop, plotBottom         = 146, 740
	legendMiddle                = 826
	failureWidth                = 520 // right of the time axis, for where ranks stopped
	tallestRow                  = 150
	noteHeight                  = 30
)

// These limits bound the size of a picture.
const (
	maxRows     = 32
	columns     = 350  // slices of time, when actions are too many to draw each
	maxActions  = 3000 // that are drawn each
	maxMessages = 400  // that are all drawn
	fewMessages = 60   // the sample of more
	maxStrokes  = 200  // of a critical path that is drawn as a line
	maxNoteRows = 8    // for all notes
	rowsPerNote = 4
)

var (
	titleFont = font{38, inkColour, "start"}
	noteFont  = font{21, faintColour, "start"}
	smallFont = font{18, faintColour, "start"}
)

// A picture draws the timeline of a part as SVG.
type picture struct {
	*part
	canvas
	view timeline.View
	// rows has the ranks of each row, and rowOf the row of each chosen rank.
	rows  [][]trace.Rank
	rowOf []int
	stops []stop
	// The plot begins at top, each row takes pitch, and the time axis ends at right.
	top, pitch, right float64
	legend            []legendEntry
	// omissions tell what has been summed or left out.
	omissions []string
}

// A legendEntry explains a colour of bars, or else the attributes of a line.
type legendEntry struct{ name, colour, line string }

func writeSVG(out *stream, p *part, caption Caption) {
	notes := wrapNotes(caption.Notes)
	pic := newPicture(p, len(notes), p.findStops(caption))
	pic.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="Helvetica, Arial, sans-serif">`+"\n", pictureWidth, pictureHeight)
	pic.drawHeading(notes)
	pic.group("axes", func() { pic.drawTimeAxis(); pic.drawRankAxis() })
	pic.group("activity", pic.drawActivity)
	pic.group("messages", pic.drawMessages)
	pic.group("critical-path", pic.drawCriticalPath)
	pic.group("calls", pic.drawCalls)
	pic.group("failure", func() { pic.drawStops(caption) })
	pic.group("legend", pic.drawLegend)
	out.text(pic.String()).text("</svg>").end()
}

// wrapNotes sets notes in rows. A long one leaves a row for each that follows it.
func wrapNotes(notes []string) (rows []string) {
	notes = notes[:min(len(notes), maxNoteRows)]
	for i, note := range notes {
		room := maxNoteRows - len(rows) - len(notes[i+1:])
		rows = append(rows, noteFont.wrap(note, headingWidth, min(room, rowsPerNote))...)
	}
	return rows
}

func newPicture(p *part, noteRows int, stops []stop) *picture {
	pic := &picture{part: p, rowOf: make([]int, len(p.chosen)), stops: stops, right: plotRight,
		view: timeline.View{From: p.from, To: p.to, Columns: columns, Rows: 1}}
	pic.rows = slices.Collect(slices.Chunk(p.ranks, max(1, (len(p.ranks)+maxRows-1)/maxRows)))
	for row, ranks := range pic.rows {
		for _, r := range ranks {
			pic.rowOf[r] = row
		}
	}
	pic.top = float64(plotTop + noteRows*noteHeight)
	pic.pitch = min(tallestRow, (plotBottom-pic.top)/float64(len(pic.rows)))
	pic.top = (pic.top + plotBottom - pic.pitch*float64(len(pic.rows))) / 2
	if len(stops) > 0 {
		pic.right -= failureWidth
	}
	return pic
}

// x is where a time lies, kept within the plot.
func (p *picture) x(t unit.Seconds) float64 {
	if t <= p.from {
		return plotLeft
	}
	return plotLeft + (p.right-plotLeft)*min(1, float64((t-p.from)/(p.to-p.from)))
}

// y is a height in the bar of a row, from 0 at its top to 1 at its bottom.
func (p *picture) y(row int, share float64) float64 {
	return p.top + p.pitch*(float64(row)+0.1+0.8*share)
}

// grouped reports whether a row holds several ranks.
func (p *picture) grouped() bool { return len(p.rows[0]) > 1 }

// rowsPerText is how many rows one line of text needs.
func (p *picture) rowsPerText(f font) int { return int(math.Ceil(1.25 * f.size / p.pitch)) }

func (p *picture) drawHeading(notes []string) {
	name := titleFont.cut(shortName(p.Trace().Name()), headingWidth/2)
	title := name + ": " + wording.Counted(len(p.chosen), "rank") + ", " + p.Now().Short()
	p.printf("<title>")
	p.escaped(title)
	p.printf("</title>\n")
	p.rect(point{}, point{pictureWidth, pictureHeight}, "#ffffff")
	p.text(point{margin, 54}, titleFont, title)
	p.text(point{margin, 102}, noteFont, noteFont.cut(p.subtitle(), headingWidth))
	for i, note := range notes {
		f := font{noteFont.size, failureColour, "start"}
		p.text(point{margin, float64(102 + (i+1)*noteHeight)}, f, note)
	}
}

// shortName is a file with the folder that holds it, which tells apart the many that are called trace.txt.
func shortName(path string) string {
	return filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path))
}

// subtitle tells what is shown, and how those ranks spend that time.
func (p *picture) subtitle() string {
	text := "All ranks"
	if len(p.ranks) < len(p.chosen) {
		text = "Only " + rankset.Named(p.ranks...)
	}
	if p.from > 0 || p.to < p.Now() {
		text += ", for " + (p.to - p.from).Short() + " from " + p.from.Short()
	}
	used := p.usage()
	if used.Total() <= 0 {
		return text + ": no time passes"
	}
	share := func(t unit.Seconds) string { return strconv.FormatFloat(float64(t/used.Total())*100, 'f', 1, 64) }
	return text + ": " + share(used.Computing) + "% computing, " + share(used.Communicating) + "% communicating, " +
		share(used.Waiting) + "% waiting"
}

func (p *picture) drawTimeAxis() {
	bottom := p.top + p.pitch*float64(len(p.rows))
	name, perSecond := "s", 1.0
	if p.to > 0 {
		name = p.to.Unit()
		perSecond = map[string]float64{"s": 1, "ms": 1e3, "µs": 1e6, "ns": 1e9}[name]
	}
	f := font{20, inkColour, "middle"}
	for _, tick := range ticks(float64(p.from)*perSecond, float64(p.to)*perSecond) {
		x := p.x(unit.Seconds(tick / perSecond))
		p.line(point{x, p.top}, point{x, bottom + 8}, `stroke="`+gridColour+`"`)
		text := strconv.FormatFloat(tick, 'g', 12, 64)
		p.text(point{min(x, pictureWidth-f.width(text)/2), bottom + 22}, f, text)
	}
	p.line(point{plotLeft, bottom}, point{p.right, bottom}, `stroke="`+faintColour+`"`)
	p.text(point{(plotLeft + p.right) / 2, bottom + 50}, f, "simulated time ("+name+")")
}

// ticks lists the multiples, within a range, of a step of 1, 2 or 5 times a power of ten. There are at most nine.
func ticks(from, to float64) []float64 {
	const most = 8 // steps
	if to-from <= 1e-10*to {
		return []float64{from}
	}
	step := math.Pow(10, math.Floor(math.Log10((to-from)/most)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (to-from)/step > most {
			step *= factor
		}
	}
	var all []float64
	for n := max(0, math.Ceil(from/step-1e-6)); n <= to/step+1e-6; n++ {
		all = append(all, n*step)
	}
	return all
}

func (p *picture) drawRankAxis() {
	f := font{20, inkColour, "end"}
	for row := 0; row < len(p.rows); row += p.rowsPerText(f) {
		ranks := p.rows[row]
		text := rankset.Range(ranks[0], ranks[len(ranks)-1])
		if !p.grouped() {
			text = "rank " + text
		}
		fitted := f
		fitted.size *= min(1, (plotLeft-20)/f.width(text))
		p.text(point{plotLeft - 12, p.y(row, 0.5)}, fitted, text)
	}
	if p.grouped() {
		p.text(point{plotLeft - 12, p.top - 12}, font{smallFont.size, faintColour, "end"}, "ranks")
	}
}

func (p *picture) drawLegend() {
	x, f := float64(margin), font{20, inkColour, "start"}
	for _, e := range p.legend {
		if e.line != "" {
			p.line(point{x, legendMiddle}, point{x + 32, legendMiddle}, e.line)
		} else {
			p.rect(point{x, legendMiddle - 10}, point{x + 32, legendMiddle + 10}, e.colour)
		}
		p.text(point{x + 42, legendMiddle}, f, e.name)
		x += 42 + f.width(e.name) + 30
	}
	for i, line := range slices.Collect(slices.Chunk(p.omissions, 2)) {
		p.text(point{margin, float64(legendMiddle + 32 + 23*i)}, smallFont, strings.Join(line, " "))
	}
}
