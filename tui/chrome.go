package tui

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
)

// statusRows is the room below the view for the narration or a message.
const statusRows = 2

// draw paints the header, the view, the status and the line of keys, from top to bottom.
// A short screen gives up the status first.
func (d *debugger) draw(screen draw.Area) {
	header := d.session.Header()
	top, body := screen.CutTop(1)
	body, keys := body.CutBottom(1)
	if d.session.Moving() {
		// The engine is at passing positions, so the panes keep their last picture.
		top.Clear()
		_, status := body.CutBottom(d.statusHeight)
		status.Clear() // it tells of where the motion began
		keys.Clear()
		d.drawHeader(top.Inset(1), header)
		body.Row(0).Clear()
		d.drawTabs(body.Row(0), header)
		keys.Line(1, 0, draw.Text(draw.Accent, spinner(int(time.Since(d.began)/(80*time.Millisecond)))).
			Add(draw.Plain, " "+header.Motion+"  ").Join("", hint{"any key", "stops it"}.line()))
		return
	}
	screen.Clear()
	d.drawHeader(top.Inset(1), header)
	tabs, body := body.CutTop(1)
	d.drawTabs(tabs, header)
	if header.WhatIf != "" {
		lines := hanging(draw.Text(draw.Magenta|draw.Bold, "what if "), draw.Text(draw.Magenta, header.WhatIf).Join(": ", plain(header.Outcome)), body.W-2)
		var rows draw.Area
		rows, body = body.CutTop(min(len(lines), 2))
		rows.Inset(1).Lines(lines)
	}

	status := d.status(body.W - 2)
	rows := min(statusRows, body.H/5)
	if d.message != nil && !d.command.open {
		rows = max(rows, min(len(status), body.H/2))
	}
	body, below := body.CutBottom(rows)
	d.statusHeight = below.H
	below.Inset(1).Lines(status)

	if d.companion != nil {
		body = d.companion.place(body)
	}
	if d.overlay != nil {
		d.overlay.draw(body, d.tabs[d.current])
	} else {
		d.tabs[d.current].draw(body)
	}
	d.drawKeys(keys.Inset(1))
}

func (d *debugger) status(width int) []draw.Line {
	if d.command.open {
		return []draw.Line{usageLine(d.command.editor.Value()), d.command.choiceLine(width)}
	}
	narration := plain(d.session.Narration()).Wrap(width)
	if _, hidden := d.hidden(); hidden {
		narration = nil
	}
	if d.message == nil {
		return narration
	}
	lines := d.message.Wrap(width)
	if len(lines)+len(narration) <= statusRows {
		lines = append(lines, narration...)
	}
	return lines
}

// usageLine explains the command that a line begins with.
func usageLine(line string) draw.Line {
	name, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	for _, c := range command.Table {
		if c.Name == name || slices.Contains(c.Aliases, name) {
			return title(c.Usage()).Add(draw.Plain, "  "+c.Help)
		}
	}
	return hintLine([]hint{{"tab", "complete"}, {"↑↓", "history"}, {"enter", "run"}, {"esc", "cancel"}}, math.MaxInt)
}

func (d *debugger) drawKeys(a draw.Area) {
	switch {
	case d.prompt.open:
		d.prompt.draw(a)
	case d.overlay != nil:
		a.Line(0, 0, hintLine(d.withCompanion(d.overlay.hints()), a.W))
	default:
		hints := d.withCompanion(d.tabs[d.current].hints())
		always := a.Right(0, hintLine([]hint{{":", "command"}, {"?", "help"}, {"q", "quit"}}, a.W))
		a.Line(0, 0, hintLine(hints, always-2))
	}
}

func (d *debugger) withCompanion(hints []hint) []hint {
	if d.companion == nil {
		return hints
	}
	return d.companion.hints(hints)
}

func (d *debugger) hidden() (verdict, narration bool) {
	if d.companion == nil {
		return false, false
	}
	return d.companion.hides()
}

// drawHeader keeps the step at any width. As room runs out, it drops the product's name,
// the number of ranks, the step of the failure, and part of the trace's name.
func (d *debugger) drawHeader(a draw.Area, h view.Header) {
	const gap = "   "
	total := either(h.Total == view.Unknown, "?", fmt.Sprint(h.Total))
	place := faint("step ").Add(draw.Bold, h.Position.String()).Add(draw.Plain, "/"+total).
		Add(draw.Faint, gap+"t ").Add(draw.Bold, h.Now.String()).Add(draw.Plain, " s")
	if h.Estimate {
		place = place.Add(draw.Warning, " estimate")
	}
	// The step is given the width of a late one, so that the name does not change with it.
	room := a.W - place.Width() - max(len(total+".1")-len(h.Position.String()), 0) - len(gap) - 2
	if room-verdictLine(h).Width() < draw.Width(filepath.Base(h.Name)) {
		h.Summary, _, _ = strings.Cut(h.Summary, " at step")
	}
	verdict := verdictLine(h)
	if past := d.session.History(); past.Done() && past.Failure() == nil && a.W >= wideScreen {
		verdict = faint("ends at "+past.Now().String()+" s").Join(gap, verdict)
	}
	if hidden, _ := d.hidden(); hidden {
		verdict = nil
	}
	room -= verdict.Width()

	name := title(shorten(h.Name, room))
	if longer := name.Join("  ", faint(wording.Counted(h.Ranks, "rank"))); longer.Width() <= room {
		name = longer
	}
	if longer := draw.Text(draw.Accent|draw.Bold, "rankstep").Join("  ", name); longer.Width() <= room {
		name = longer
	}
	_, rest := a.CutLeft(a.Line(0, 0, name.Join(gap, place)) + 2)
	rest.Right(0, verdict)
}

func verdictLine(h view.Header) draw.Line {
	var line draw.Line
	switch h.Verdict {
	case "":
		return faint("checking…")
	case "clean":
		return draw.Text(draw.Good, "✓ "+h.Summary)
	case "risky":
		line = draw.Text(draw.Warning|draw.Bold, "! "+h.Summary)
	case "inconclusive":
		line = draw.Text(draw.Warning|draw.Bold, "? "+h.Summary)
	default:
		line = draw.Text(draw.Bad|draw.Bold, "✗ "+h.Summary)
	}
	return line.Add(draw.Faint, " (f)")
}

// drawTabs names the views, and beside them shows how far the replay has come and its dialect.
func (d *debugger) drawTabs(a draw.Area, h view.Header) {
	const allNames = 68
	x := 0
	for i := range d.tabs {
		t, number := &d.tabs[i], " "+strconv.Itoa(i+1)+" "
		label := draw.Text(draw.Accent, number)
		switch {
		case i == d.current:
			label = draw.Text(draw.Accent|draw.Reverse|draw.Bold, number+t.name+" ")
		case a.W >= allNames:
			label = label.Add(draw.Plain, t.name+" ")
		}
		t.label = a.Sub(x, 0, label.Width(), 1)
		x = a.Line(x, 0, label)
	}

	rest := a.Sub(x, 0, max(a.W-x-1, len(h.Dialect)), 1)
	dialect := h.Dialect + " dialect"
	if draw.Width(dialect) >= rest.W {
		dialect = h.Dialect
	}
	const margin, leastGauge = 3, 12
	width := rest.Right(0, faint(dialect)) - 2*margin
	if width >= leastGauge && h.Total > 0 {
		rest.Line(margin, 0, gauge(float64(h.Position.Step)/float64(h.Total), width))
	}
}
