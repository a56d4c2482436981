package tui

import (
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/replay/debug/command"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/views"
	"rankstep/tui/widget"
)

// An overlay is a page of text in place of the view: help, the inspector, or a command's output.
type overlay struct {
	content func(width int) (title string, lines []draw.Line)
	// live says that the content follows the replay, so that the overlay stays open while it moves.
	live  bool
	pager widget.Pager
}

// draw keeps the view in sight above a text that is short enough.
func (o *overlay) draw(body draw.Area, covered views.View) {
	const leastView = 12
	name, lines := o.content(widget.TextWidth(body))
	if left := body.H - len(lines) - widget.BorderRows; left >= leastView && !o.live {
		if widget.SharesEdges(body) {
			left++
		}
		var above draw.Area
		above, body = widget.Stack(body, left)
		covered.Draw(above)
	}
	o.pager.Draw(body, draw.Border{Title: draw.Text(draw.Accent|draw.Bold, name), Focused: true}, lines)
}

var (
	closeOverlay = keymap.As(keymap.Escape, "close")
	pageOverlay  = keymap.Bind("page", " ")
)

func (o *overlay) hints() []key.Binding {
	hints := []key.Binding{closeOverlay}
	if o.pager.Total > o.pager.Height {
		hints = append(hints, keymap.Arrows("scroll", keymap.Up, keymap.Down), pageOverlay)
	}
	if o.live {
		hints = append(hints, keymap.Step, keymap.Back, keymap.Match, keymap.Why, keymap.Edit)
	}
	return hints
}

// handleOverlay scrolls or closes the overlay. Other keys keep their meaning.
func (d *debugger) handleOverlay(in widget.Input) bool {
	switch {
	case in.Is(closeOverlay, keymap.Quit, keymap.Enter), in.Is(keymap.Help) && d.lastLine == "help":
		d.overlay = nil
		return true
	case in.Is(pageOverlay):
		in.Key = keymap.Key(keymap.PageDown.Keys()[0])
	}
	return d.overlay.pager.Handle(in)
}

func inspectOverlay(session *command.Interpreter) *overlay {
	return &overlay{live: true, content: func(width int) (string, []draw.Line) { return views.Inspect(session, width) }}
}

func textOverlay(name, text string) *overlay {
	return fixedOverlay(name, func(width int) (lines []draw.Line) {
		for row := range strings.SplitSeq(text, "\n") {
			// The rest of a table's row goes on under its last column that begins in the left half.
			gap := strings.LastIndex(row[:draw.Clamp(width/2, 0, len(row))], "  ")
			column := 0
			if gap >= 0 {
				column = gap + 2
			}
			lines = append(lines, widget.Hanging(draw.Text(draw.Plain, row[:column]),
				draw.Text(draw.Plain, row[column:]), width)...)
		}
		return lines
	})
}

// fixedOverlay lays its content out once for each width.
func fixedOverlay(name string, layout func(width int) []draw.Line) *overlay {
	var lines []draw.Line
	laidOut := 0
	return &overlay{content: func(width int) (string, []draw.Line) {
		if width != laidOut {
			lines, laidOut = layout(width), width
		}
		return name, lines
	}}
}
