package views

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/tui/draw"
	"rankstep/tui/widget"
)

// A sourceListing shows the program's text around the selected action. It wraps the lines of a call, and cuts others.
type sourceListing struct {
	// window counts lines of the file.
	window widget.Window
	// scrolled is set if the user has moved the window since site was selected.
	scrolled bool
	site     trace.Site
	// tallest is the most rows that a call has needed in a pane of this width.
	tallest, width int
}

func (l *sourceListing) handle(in widget.Input) bool {
	by, ok := l.window.Distance(in)
	l.window.Scroll(by)
	l.scrolled = l.scrolled || ok
	return ok
}

// need is the height of a pane that has room for any call shown so far.
func (l *sourceListing) need(source view.Source, width int) int {
	if width != l.width {
		l.tallest, l.width = 0, width
	}
	if !source.Site.Computing && source.File.Len() > 0 {
		l.tallest = max(l.tallest, len(sourceRows(source, source.At.First, source.At.Last, width)))
	}
	return l.tallest + widget.BorderRows
}

func (l *sourceListing) draw(pane draw.Area, border draw.Border, source view.Source) {
	border.Title = border.Title.Join("  ", faint(widget.Shorten(source.Site.String(), pane.W-len("+ Source   +"))))
	if source.File.Len() == 0 {
		notice(pane, border, "This action has no source here.")
		return
	}
	height := pane.H - widget.BorderRows
	if height <= 0 {
		return
	}
	l.scrolled, l.site = l.scrolled && l.site == source.Site, source.Site
	l.window.Height, l.window.Total = height, source.File.Len()
	rows := l.rows(source, pane.W, height)
	inside := pane.Box(border)
	for y, row := range rows[:min(height, len(rows))] {
		inside.Line(0, y, row)
	}
}

// rows keeps the window where it is while that shows all the marked lines, and otherwise centres them.
func (l *sourceListing) rows(source view.Source, width, height int) []draw.Line {
	extent, w := source.Extent(), &l.window
	if !l.scrolled {
		marked := len(sourceRows(source, extent.First, min(extent.Last, extent.First+height), width))
		if marked > height {
			w.Top = extent.First - 1
			return bothEnds(source, width, height)
		}
		if above := extent.First - 1 - w.Top; above < 0 || above+marked > height {
			w.Top = extent.First - 1 - (height-marked)/2
		}
		wrapped := marked - (extent.Last - extent.First + 1)
		w.Top = draw.Clamp(w.Top, 0, w.Total+wrapped-height)
	}
	return sourceRows(source, w.Top+1, min(w.Top+height, w.Total), width)
}

// bothEnds shows marked lines that do not all fit: the start of a call, or the start and the end of a computation, in
// the order in which they run.
func bothEnds(source view.Source, width, height int) []draw.Line {
	from, to := source.After, source.At
	if from.First == 0 || to.First == 0 || from == to || height < 3 {
		first := source.Extent().First
		return sourceRows(source, first, min(first+height, source.File.Len()), width)
	}
	tail := sourceRows(source, to.First, to.Last, width)
	tail = tail[:min(len(tail), (height-1)/2)]
	end := to.First - 1
	if to.First < from.First { // a loop: the lines that lead up to the call ran too
		end = source.File.Len()
		lead := max((height-1)/2-len(tail), 0)
		tail = append(sourceRows(source, max(to.First-lead, 1), to.First-1, width), tail...)
	}
	head := sourceRows(source, from.First, min(from.First+height, end), width)
	head = head[:min(len(head), height-1-len(tail))]
	return slices.Concat(head, []draw.Line{draw.Text(draw.Accent, "┆")}, tail)
}

// sourceRows sets some lines of the file, each with its mark and number, for a pane of a given width.
func sourceRows(source view.Source, first, last, width int) (rows []draw.Line) {
	digits := len(strconv.Itoa(source.File.Len()))
	room := width - len("|> ") - digits - len(" |")
	for n := first; n <= last; n++ {
		text := source.File.Line(n)
		parts := []draw.Line{plain(text)}
		if source.InCall(n) {
			style := either(source.Site.Computing, draw.Plain, draw.Bold)
			parts = []draw.Line{draw.Text(style, text)}
			if draw.Width(text) > room {
				parts = draw.Text(style, strings.Join(strings.Fields(text), " ")).Wrap(room)
			}
		}
		mark, number := source.Mark(n), strconv.Itoa(n)
		for _, part := range parts {
			gutter := draw.Text(draw.Accent|draw.Bold, mark).Add(draw.Faint, fmt.Sprintf(" %*s ", digits, number))
			rows = append(rows, append(gutter, part...))
			mark, number = either(mark == "╭", "│", " "), ""
		}
	}
	return rows
}
