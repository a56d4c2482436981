package tui

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/lesson"
	"rankstep/tui/widget"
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
		tick := int(time.Since(d.began) / (80 * time.Millisecond))
		keys.Line(1, 0, draw.Text(draw.Accent, widget.Spinner(tick)).Add(draw.Plain, " "+header.Motion+"  ").
			Add(draw.Accent, "any key").Add(draw.Faint, " stops it"))
		return
	}
	screen.Clear()
	d.drawHeader(top.Inset(1), header)
	tabs, body := body.CutTop(1)
	d.drawTabs(tabs, header)
	if header.WhatIf != "" {
		outcome := draw.Text(draw.Magenta, header.WhatIf).Join(": ", draw.Text(draw.Plain, header.Outcome))
		lines := widget.Hanging(draw.Text(draw.Magenta|draw.Bold, "what if "), outcome, body.W-2)
		var rows draw.Area
		rows, body = body.CutTop(min(len(lines), 2))
		rows.Inset(1).Lines(lines)
	}

	status := d.status(body.W - 2)
	rows := min(statusRows, body.H/5)
	if d.message != nil && !d.command.Open {
		rows = max(rows, min(len(status), body.H/2))
	}
	body, below := body.CutBottom(rows)
	d.statusHeight = below.H
	below.Inset(1).Lines(status)

	if d.lesson != nil {
		body = d.lesson.place(body)
	}
	if d.overlay != nil {
		d.overlay.draw(body, d.view())
	} else {
		d.view().Draw(body)
	}
	d.drawKeys(keys.Inset(1))
}

func (d *debugger) status(width int) []draw.Line {
	if d.command.Open {
		return []draw.Line{usageLine(d.command.Text()), d.command.ChoiceLine(width)}
	}
	narration := draw.Text(draw.Plain, d.session.Narration()).Wrap(width)
	if d.hidden().Narration {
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
			return draw.Text(draw.Bold, c.Usage()).Add(draw.Plain, "  "+c.Help)
		}
	}
	return widget.HintLine(math.MaxInt, widget.CompleteKey, widget.HistoryKeys, keymap.As(keymap.Enter, "run"),
		keymap.As(keymap.Escape, "cancel"))
}

func (d *debugger) drawKeys(a draw.Area) {
	switch {
	case d.prompt.Open:
		d.prompt.Draw(a)
	case d.overlay != nil:
		a.Line(0, 0, widget.HintLine(a.W, d.withLesson(d.overlay.hints())...))
	default:
		hints := d.withLesson(d.view().Hints())
		always := a.Right(0, widget.HintLine(a.W, keymap.As(keymap.TypeCommand, "command"), keymap.Help, keymap.Quit))
		a.Line(0, 0, widget.HintLine(always-2, hints...))
	}
}

func (d *debugger) withLesson(hints []key.Binding) []key.Binding {
	if d.lesson == nil {
		return hints
	}
	return d.lesson.player.Hints(hints)
}

// hidden names the parts of the screen that a lesson keeps blank.
func (d *debugger) hidden() lesson.Hidden {
	if d.lesson == nil {
		return lesson.Hidden{}
	}
	return d.lesson.player.Page().Hidden
}

// drawHeader keeps the step at any width. As room runs out, it drops the product's name,
// the number of ranks, the step of the failure, and part of the trace's name.
func (d *debugger) drawHeader(a draw.Area, h view.Header) {
	const gap = "   "
	total := "?"
	if h.Total != view.Unknown {
		total = fmt.Sprint(h.Total)
	}
	place := draw.Text(draw.Faint, "step ").Add(draw.Bold, h.Position.String()).Add(draw.Plain, "/"+total).
		Add(draw.Faint, gap+"t ").Add(draw.Bold, h.Now.String()).Add(draw.Plain, " s")
	if h.Estimate {
		place = place.Add(draw.Warning, " estimate")
	}
	// The step is given the width of a late one, so that the name does not change with it.
	room := a.W - place.Width() - max(len(total+".1")-len(h.Position.String()), 0) - len(gap) - 2
	if room-verdictLine(h).Width() < draw.Width(filepath.Base(h.Name)) {
		h.FailsAt = nil
	}
	verdict := verdictLine(h)
	if past := d.session.History(); past.Done() && past.Failure() == nil && a.W >= widget.WideScreen {
		verdict = draw.Text(draw.Faint, "ends at "+past.Now().String()+" s").Join(gap, verdict)
	}
	if d.hidden().Verdict {
		verdict = nil
	}
	room -= verdict.Width()

	name := draw.Text(draw.Bold, widget.Shorten(h.Name, room))
	if longer := name.Join("  ", draw.Text(draw.Faint, wording.Counted(h.Ranks, "rank"))); longer.Width() <= room {
		name = longer
	}
	if longer := draw.Text(draw.Accent|draw.Bold, "rankstep").Join("  ", name); longer.Width() <= room {
		name = longer
	}
	_, rest := a.CutLeft(a.Line(0, 0, name.Join(gap, place)) + 2)
	rest.Right(0, verdict)
}

func verdictLine(h view.Header) draw.Line {
	if h.FailsAt != nil {
		h.Summary += " at step " + h.FailsAt.String()
	}
	var line draw.Line
	switch h.Verdict {
	case "":
		return draw.Text(draw.Faint, "checking…")
	case "clean":
		return draw.Text(draw.Good, "✓ "+h.Summary)
	case "risky":
		line = draw.Text(draw.Warning|draw.Bold, "! "+h.Summary)
	case "inconclusive":
		line = draw.Text(draw.Warning|draw.Bold, "? "+h.Summary)
	default:
		line = draw.Text(draw.Bad|draw.Bold, "✗ "+h.Summary)
	}
	return line.Add(draw.Faint, " ("+keymap.Finding.Help().Key+")")
}

// drawTabs names the views, and beside them shows how far the replay has come.
func (d *debugger) drawTabs(a draw.Area, h view.Header) {
	const allNames = 68
	x := 0
	for i := range d.tabs {
		t := &d.tabs[i]
		number, name := " "+t.Help().Key+" ", t.Help().Desc+" "
		label := draw.Text(draw.Accent, number)
		switch {
		case i == d.current:
			label = draw.Text(draw.Accent|draw.Reverse|draw.Bold, number+name)
		case a.W >= allNames:
			label = label.Add(draw.Plain, name)
		}
		t.label = a.Sub(x, 0, label.Width(), 1)
		x = a.Line(x, 0, label)
	}

	const margin, leastGauge = 2, 8
	if width := a.W - x - margin - 1; width >= leastGauge && h.Total > 0 {
		a.Line(x+margin, 0, widget.Gauge(float64(h.Position.Step)/float64(h.Total), width))
	}
}
