package tui

import (
	"slices"
	"strings"

	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/tui/draw"
)

// An overlay is a page of text in place of the view: help, the inspector, or a command's output.
type overlay struct {
	content func(width int) (title string, lines []draw.Line)
	// live says that the content follows the replay, so that the overlay stays open while it moves.
	live  bool
	pager pager
}

// draw keeps the view in sight above a text that is short enough.
func (o *overlay) draw(body draw.Area, covered tab) {
	const leastView = 12
	name, lines := o.content(textWidth(body))
	if left := body.H - len(lines) - borderRows; left >= leastView && !o.live {
		var above draw.Area
		above, body = stack(body, left+count(sharesEdges(body)))
		covered.draw(above)
	}
	o.pager.draw(body, draw.Border{Title: draw.Text(draw.Accent|draw.Bold, name), Focused: true}, lines)
}

func (o *overlay) hints() []hint {
	hints := []hint{{"esc", "close"}}
	if o.pager.total > o.pager.height {
		hints = append(hints, hint{"↑↓", "scroll"}, hint{"space", "page"})
	}
	if o.live {
		hints = append(hints, hint{"n", "step"}, hint{"p", "back"}, hint{"m", "match"}, hint{"w", "why"}, hint{"e", "edit"})
	}
	return hints
}

// handleOverlay scrolls or closes the overlay. Other keys keep their meaning.
func (d *debugger) handleOverlay(in input) bool {
	switch {
	case in.key == "esc", in.key == "q", in.key == "enter", in.key == "?" && d.held == "help":
		d.overlay = nil
		return true
	case in.key == " ":
		in.key = "pgdown"
	}
	return d.overlay.pager.handle(in)
}

// inspect decodes the selected action, field by field.
func inspect(session *command.Interpreter, width int) (title string, lines []draw.Line) {
	sheet := session.Inspect(session.Selected())
	return sheet.Title, sheetLines(sheet, draw.Faint, width)
}

func inspectOverlay(session *command.Interpreter) *overlay {
	return &overlay{live: true, content: func(width int) (string, []draw.Line) { return inspect(session, width) }}
}

func textOverlay(name, text string) *overlay {
	return fixedOverlay(name, func(width int) (lines []draw.Line) {
		for row := range strings.SplitSeq(text, "\n") {
			// The rest of a table's row goes on under its last column that begins in the left half.
			gap := strings.LastIndex(row[:clamp(width/2, 0, len(row))], "  ")
			column := either(gap < 0, 0, gap+2)
			lines = append(lines, hanging(plain(row[:column]), plain(row[column:]), width)...)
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

// screenKeys are the keys that the screen keeps for itself.
var screenKeys = []hint{
	{"1…6", "choose a view"},
	{"↑↓ jk", "select"},
	{"←→ hl", "change rank"},
	{"tab", "next pane"},
	{"z", "zoom the pane"},
	{"esc", "back"},
	{":", "type a command"},
	{"/", "search"},
	{"ctrl+o", "open a trace"},
}

// helpOverlay shows every key at a glance, and below them every command.
func helpOverlay() *overlay {
	var commands view.Details
	var keys []keyGroup
	for _, c := range command.Table {
		if n := len(keys); n == 0 || keys[n-1].title != c.Group {
			keys = append(keys, keyGroup{title: c.Group})
			commands.Sections = append(commands.Sections, view.Section{Title: c.Group})
		}
		last := len(keys) - 1
		commands.Sections[last].Add(":"+c.Usage(), "%s", c.Help)
		for _, k := range c.Keys {
			keys[last].hints = append(keys[last].hints, hint{k.Key, k.Label})
		}
	}
	keys = slices.DeleteFunc(keys, func(g keyGroup) bool { return len(g.hints) == 0 })
	keys = slices.Insert(keys, 1, keyGroup{"The screen", screenKeys})
	return fixedOverlay("Keys, and below them commands", func(width int) []draw.Line {
		return slices.Concat(keyColumns(keys, width), []draw.Line{nil}, sheetLines(commands, draw.Accent, width))
	})
}

type keyGroup struct {
	title string
	hints []hint
}

// keyColumns sets groups of keys side by side, each in the column that is shortest so far.
func keyColumns(groups []keyGroup, width int) (lines []draw.Line) {
	const leastWidth = 25
	columns := make([][]draw.Line, clamp(width/leastWidth, 1, len(groups)))
	columnWidth := width / len(columns)
	for _, group := range groups {
		shortest := &columns[0]
		for i := range columns {
			if len(columns[i]) < len(*shortest) {
				shortest = &columns[i]
			}
		}
		if len(*shortest) > 0 {
			*shortest = append(*shortest, nil)
		}
		*shortest = append(*shortest, title(group.title))
		keyWidth := 0
		for _, h := range group.hints {
			keyWidth = max(keyWidth, draw.Width(h.key))
		}
		for _, h := range group.hints {
			*shortest = append(*shortest, hanging(draw.Text(draw.Accent, pad(h.key, keyWidth+1)), plain(h.does), columnWidth-1)...)
		}
	}
	for i, column := range columns {
		for y, line := range column {
			if y == len(lines) {
				lines = append(lines, nil)
			}
			lines[y] = append(lines[y].Add(draw.Plain, pad("", i*columnWidth-lines[y].Width())), line...)
		}
	}
	return lines
}
