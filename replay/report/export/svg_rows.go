package export

import (
	"math"

	"rankstep/replay/history"
	"rankstep/replay/report"
	"rankstep/replay/report/timeline"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// usage is how the chosen ranks spend the window.
func (p *part) usage() (sum history.Usage) {
	for _, r := range p.ranks {
		meter := p.Meter(r)
		before := meter.Until(p.from)
		sum = sum.Plus(meter.Until(p.to).Minus(before))
	}
	return sum
}

// indices are the first and last action of a rank in the window. The last may be its closing.
func (p *part) indices(r trace.Rank) (first, last trace.Index) {
	return max(0, p.IndexAt(r, p.from)), min(p.IndexAt(r, p.to)+1, p.Closing(r).Index)
}

// drawActivity draws each action if they are few, and otherwise the shares of each slice of time.
func (p *picture) drawActivity() {
	p.legend = append(p.legend, legendEntry{name: "computing", colour: computingColour},
		legendEntry{name: "communicating", colour: communicatingColour},
		legendEntry{name: "waiting", colour: waitingColour})
	if p.from == p.to {
		return
	}
	actions := 0
	for _, r := range p.ranks {
		first, last := p.indices(r)
		actions += int(last - first)
	}
	if !p.grouped() && actions <= maxActions {
		for _, r := range p.ranks {
			p.drawActions(r)
		}
		return
	}
	for row := range p.rows {
		p.drawShares(row)
	}
	text := "Colours are stacked by their share of each " + ((p.to - p.from) / columns).Short()
	if p.grouped() {
		text += ", over up to " + wording.Counted(len(p.rows[0]), "rank") + " a row"
	}
	p.omissions = append(p.omissions, text+".")
}

func (p *picture) drawActions(r trace.Rank) {
	top, bottom := p.y(p.rowOf[r], 0), p.y(p.rowOf[r], 1)
	bar := func(from, to unit.Seconds, colour string) {
		// Ends are rounded, and not widths, so that neighbours meet.
		if left, right := math.Round(10*p.x(from))/10, math.Round(10*p.x(to))/10; left < right {
			p.rect(point{left, top}, point{right, bottom}, colour)
		}
	}
	if start, started := p.Start(trace.Ref{Rank: r}); started {
		bar(0, start, communicatingColour) // in MPI_Init
	}
	first, last := p.indices(r)
	for index := first; index <= last; index++ {
		span, _ := p.Span(trace.Ref{Rank: r, Index: index})
		bar(span.Start, span.Met, waitingColour)
		bar(span.Met, span.Local, communicatingColour)
		bar(span.Local, span.End, computingColour)
		if x := p.x(span.Start); x > plotLeft && p.x(span.End)-x > 20 {
			p.line(point{x, top}, point{x, bottom}, `stroke="#ffffff"`)
		}
	}
}

// frame is the timeline of one rank, which is exact, whereas that of a group may rest on a sample.
func (p *picture) frame(r trace.Rank) timeline.Row {
	view := p.view
	view.Ranks = report.Ranks{First: r, Count: 1}
	return timeline.Draw(p.History, nil, view).Rows[0]
}

// drawShares stacks computing, communicating and waiting in each column of a row. The tallest layer is drawn first.
func (p *picture) drawShares(row int) {
	var layers [3][columns]float64
	for _, r := range p.rows[row] {
		for column, cell := range p.frame(r).Cells {
			layers[0][column] += float64(cell.Computing + cell.Communicating + cell.Waiting)
			layers[1][column] += float64(cell.Computing + cell.Communicating)
			layers[2][column] += float64(cell.Computing)
		}
	}
	for i, colour := range []string{waitingColour, communicatingColour, computingColour} {
		bottom := p.y(row, 1)
		p.printf(`<path fill="%s" d="M%d %.1f`, colour, plotLeft, bottom)
		height := 0.0
		for column, sum := range layers[i] {
			if share := math.Round(100*sum/float64(len(p.rows[row]))) / 100; share != height {
				p.printf("H%.0fV%.1f", p.x(p.view.Time(column)), p.y(row, 1-share))
				height = share
			}
		}
		p.printf(`H%.0fV%.1fz"/>`+"\n", p.right, bottom)
	}
}

// drawCalls names the actions that have room for it.
func (p *picture) drawCalls() {
	f := font{min(18, math.Floor(0.5*p.pitch)), inkColour, "start"}
	if f.size < 12 || p.grouped() {
		return
	}
	const padding = 5
	for row, ranks := range p.rows {
		for _, label := range p.frame(ranks[0]).Labels {
			span, _ := p.Span(label.Action)
			at := point{p.x(span.Start) + padding, p.y(row, 0) + 0.65*f.size}
			room, site := p.x(span.End)-at.x-padding, p.site(label.Action)
			switch {
			case f.width(label.Name) > room:
			case site != "" && f.width(label.Name+" "+site) <= room:
				p.text(at, f, f.cut(label.Name+" "+site, room+padding))
			case site != "" && f.width(site) <= room && p.pitch >= 4*f.size:
				p.text(at, f, label.Name)
				p.text(point{at.x, at.y + 1.1*f.size}, f, f.cut(site, room+padding))
			default:
				p.text(at, f, label.Name)
			}
		}
	}
}

// site is the place of an action in the program, or "".
func (p *part) site(ref trace.Ref) string {
	if ref.Index >= p.Trace().Len(ref.Rank) {
		return ""
	}
	return p.Trace().Site(ref).String()
}
