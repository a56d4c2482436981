package views

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rankstep/replay/debug/view"
	"rankstep/replay/diagnose"
	"rankstep/trace"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
	"rankstep/tui/widget"
)

// An explanation sets out a finding: what is wrong, where, how to fix it, and what follows from it.
type explanation struct {
	width int
	trace *trace.Trace
	rows  []detailRow
}

// A detailRow is a line of an explanation. Enter jumps to its place, if it has one.
type detailRow struct {
	line  draw.Line
	place *diagnose.Place
}

func (e *explanation) finding(f diagnose.Finding) {
	const mostBehind = 50
	e.text(nil, title(f.Message))
	inCycle := map[trace.Ref]bool{}
	for _, w := range f.Cycle {
		inCycle[w.Ref] = true
	}
	others := slices.DeleteFunc(slices.Clone(f.Places), func(p diagnose.Place) bool { return inCycle[p.Ref] })
	if len(f.Cycle) > 0 {
		e.cycle(f.Cycle)
	} else {
		e.places(others)
	}
	if f.Hint != "" {
		e.gap()
		e.text(draw.Text(draw.Good|draw.Bold, "Hint  "), plain(f.Hint))
	}
	if len(f.Cycle) > 0 {
		e.places(others)
	}
	if len(f.Behind) > 0 {
		e.gap()
		e.text(nil, faint("Only stuck behind it:"))
		for i := range min(len(f.Behind), mostBehind) {
			e.wait(nil, &f.Behind[i])
		}
		if more := len(f.Behind) - mostBehind; more > 0 {
			e.text(nil, faint("and "+wording.Counted(more, "more rank")))
		}
	}
	for _, c := range f.Consequences {
		e.gap()
		e.text(faint("As a result  "), plain(c.Message))
		e.places(c.Places)
	}
}

func (e *explanation) gap() { e.rows = append(e.rows, detailRow{}) }

func (e *explanation) text(label, text draw.Line) {
	for _, line := range widget.Hanging(label, text, e.width) {
		e.rows = append(e.rows, detailRow{line: line})
	}
}

// places quotes each line of source, and below it the lines of the trace that it made.
func (e *explanation) places(places []diagnose.Place) {
	if len(places) > 0 {
		e.gap()
	}
	var order []trace.SourcePosition
	made := map[trace.SourcePosition][]*diagnose.Place{}
	for i, p := range places {
		if made[p.Program] == nil {
			order = append(order, p.Program)
		}
		made[p.Program] = append(made[p.Program], &places[i])
	}
	for _, position := range order {
		var indent draw.Line
		if first := made[position][0]; first.Code != "" {
			e.text(e.site(*first), plain(code(*first)))
			indent = plain("  ")
		}
		for _, p := range made[position] {
			e.place(indent, p)
		}
	}
}

// place shows a line of the trace and the part that it plays.
func (e *explanation) place(indent draw.Line, p *diagnose.Place) {
	line, label := indent.Join("", e.quote(*p)), draw.Text(draw.Warning, p.Label)
	labelled := slices.Concat(indent, faint(e.traceLine(*p))).Join("  ", label)
	switch {
	case p.Code != "" && labelled.Width() <= e.width: // below its source, the trace's text matters least
		line, label = labelled.Join("  ", faint(p.Text)), nil
	case line.Width()+2+label.Width() <= e.width:
		line, label = line.Join("  ", label), nil
	}
	e.rows = append(e.rows, detailRow{line, p})
	if label.Width() > 0 {
		e.text(indent.Add(draw.Faint, "  ╰ "), label)
	}
}

// site names a place's line of source, if it has one.
func (e *explanation) site(p diagnose.Place) draw.Line {
	if !p.InProgram() {
		return nil
	}
	return draw.Text(draw.Accent, fmt.Sprintf("%s:%d  ", filepath.Base(p.Program.File), p.Program.Line))
}

// code is a place's line of source, without the spaces that align it.
func code(p diagnose.Place) string { return strings.Join(strings.Fields(p.Code), " ") }

func (e *explanation) traceLine(p diagnose.Place) string {
	if len(e.trace.Inputs()) > 1 && !(e.trace.FilePerRank() && view.IsAction(e.trace, p)) {
		return shortPlace(p.File, p.Line, 24)
	}
	return fmt.Sprint("line ", p.Line)
}

// quote shows a line of the trace. It names the line of source too, unless that can be quoted above it.
func (e *explanation) quote(p diagnose.Place) draw.Line {
	place := e.traceLine(p)
	switch {
	case p.Code != "":
		return faint(place + "  " + p.Text)
	case p.InProgram():
		return e.site(p).Add(draw.Plain, p.Text).Add(draw.Faint, "  "+place)
	}
	return draw.Text(draw.Accent, place).Add(draw.Plain, "  "+p.Text)
}

// cycle draws who waits for whom: each rank points to the one below it, and the last to the first.
//
//	╭─▶ rank 1  recv from rank 3
//	│     ↓     line 13  1 recv 3 0 16 0
//	╰── rank 3  recv from rank 1
func (e *explanation) cycle(cycle []diagnose.Wait) {
	e.gap()
	for i := range cycle {
		edge, below := "│   ", "│     ↓"
		switch last := i == len(cycle)-1; {
		case i == 0 && last:
			edge, below = "╭─▶ ", "╰─────╯"
		case i == 0:
			edge = "╭─▶ "
		case last:
			edge, below = "╰── ", ""
		}
		indent := e.wait(draw.Text(draw.Bad, edge), &cycle[i])
		p := cycle[i].Place
		quote := either(p.Code != "", e.site(p).Add(draw.Plain, code(p)), e.quote(p))
		e.rows = append(e.rows, detailRow{line: draw.Text(draw.Bad, widget.Pad(below, indent)).Join("", quote)})
	}
}

// wait says what a rank waits in, and returns the column at which that text starts.
func (e *explanation) wait(edge draw.Line, wait *diagnose.Wait) int {
	name := edge.Add(draw.Bold, fmt.Sprintf("rank %d  ", wait.Ref.Rank))
	e.rows = append(e.rows, detailRow{name.Add(draw.Plain, wait.What), &wait.Place})
	return name.Width()
}
