package tui

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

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
			keys[last].hints = append(keys[last].hints, keymap.OfCommand(k))
		}
	}
	keys = slices.DeleteFunc(keys, func(g keyGroup) bool { return len(g.hints) == 0 })
	keys = slices.Insert(keys, 1, keyGroup{"The screen", keymap.Screen()})
	return fixedOverlay("Keys, and below them commands", func(width int) []draw.Line {
		return slices.Concat(keyColumns(keys, width), []draw.Line{nil}, widget.SheetLines(commands, draw.Accent, width))
	})
}

type keyGroup struct {
	title string
	hints []key.Binding
}

// keyColumns sets groups of keys side by side, each in the column that is shortest so far.
func keyColumns(groups []keyGroup, width int) (lines []draw.Line) {
	const leastWidth = 25
	columns := make([][]draw.Line, draw.Clamp(width/leastWidth, 1, len(groups)))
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
		*shortest = append(*shortest, draw.Text(draw.Bold, group.title))
		keyWidth := 0
		for _, h := range group.hints {
			keyWidth = max(keyWidth, draw.Width(h.Help().Key))
		}
		for _, h := range group.hints {
			name := draw.Text(draw.Accent, widget.Pad(h.Help().Key, keyWidth+1))
			*shortest = append(*shortest, widget.Hanging(name, draw.Text(draw.Plain, h.Help().Desc), columnWidth-1)...)
		}
	}
	for i, column := range columns {
		for y, line := range column {
			if y == len(lines) {
				lines = append(lines, nil)
			}
			lines[y] = append(lines[y].Add(draw.Plain, widget.Pad("", i*columnWidth-lines[y].Width())), line...)
		}
	}
	return lines
}
