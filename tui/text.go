package tui

import (
	"fmt"
	"path/filepath"
	"strings"

	"rankstep/replay/debug/view"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
)

func plain(text string) draw.Line { return draw.Text(draw.Plain, text) }
func faint(text string) draw.Line { return draw.Text(draw.Faint, text) }
func title(text string) draw.Line { return draw.Text(draw.Bold, text) }

// errorLine keeps the lines of a message aligned, since one may point into another.
func errorLine(err error) draw.Line {
	return draw.Text(draw.Bad|draw.Bold, "✗ ").Add(draw.Bad, strings.ReplaceAll(err.Error(), "\n", "\n  "))
}

// mark is a glyph where a condition holds, and a space elsewhere.
func mark(on bool, style draw.Style, glyph string) draw.Line {
	if on {
		return draw.Text(style, glyph)
	}
	return plain(" ")
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func spinner(tick int) string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[tick%len(frames)])
}

// gauge shows a share from 0 to 1 of the given width.
func gauge(share float64, width int) draw.Line {
	width = max(width, 0)
	filled := clamp(int(share*float64(width)), 0, width)
	return draw.Text(draw.Accent, strings.Repeat("━", filled)).Add(draw.Faint, strings.Repeat("─", width-filled))
}

// A hint names a key and what it does.
type hint struct{ key, does string }

func (h hint) line() draw.Line { return draw.Text(draw.Accent, h.key).Add(draw.Faint, " "+h.does) }

// steppingHints are for a view with nothing to show, whose own keys do nothing.
func steppingHints() []hint { return []hint{{"n", "step"}, {"p", "back"}, {"c", "continue"}} }

// hintLine lists as many of the hints as fit.
func hintLine(hints []hint, width int) (line draw.Line) {
	for _, h := range hints {
		if longer := line.Join("  ", h.line()); longer.Width() <= width {
			line = longer
		}
	}
	return line
}

// hanging wraps a text beside a label, and indents the lines that follow as far.
func hanging(label, text draw.Line, width int) []draw.Line {
	indent := label.Width()
	lines := text.Wrap(width - indent)
	for i, line := range lines {
		lines[i] = append(label[:len(label):len(label)], line...)
		label = plain(strings.Repeat(" ", indent))
	}
	return lines
}

// pad fills a text with spaces up to a width.
func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(width-draw.Width(text), 0))
}

// sheetLines sets out named values, with the names in the given style.
func sheetLines(sheet view.Details, names draw.Style, width int) (lines []draw.Line) {
	nameWidth := 0
	for _, section := range sheet.Sections {
		for _, field := range section.Fields {
			nameWidth = max(nameWidth, draw.Width(field.Name))
		}
	}
	nameWidth = min(nameWidth, width/3)
	for i, section := range sheet.Sections {
		if i > 0 {
			lines = append(lines, nil)
		}
		if section.Title != "" {
			lines = append(lines, title(section.Title))
		}
		for _, field := range section.Fields {
			name := field.Name
			if draw.Width(name) > nameWidth {
				lines, name = append(lines, draw.Text(names, "  "+name)), ""
			}
			lines = append(lines, hanging(draw.Text(names, "  "+pad(name, nameWidth+2)), plain(field.Value), width)...)
		}
	}
	return lines
}

// notice fills a pane that has nothing to list with the reason.
func notice(pane draw.Area, border draw.Border, text string) {
	inside := pane.Box(border).Inset(1)
	inside.Lines(faint(text).Wrap(inside.W))
}

func either[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

// shorten fits a path in a width. It leaves out folders first, and then the middle of the name.
func shorten(path string, width int) string {
	for rest := path; draw.Width(path) > width; path = "…/" + rest {
		var found bool
		if _, rest, found = strings.Cut(rest, "/"); !found {
			name := []rune(filepath.Base(path))
			if len(name) <= width || width < 5 {
				return either(len(name) <= width, string(name), "")
			}
			return string(name[:width/2]) + "…" + string(name[len(name)-(width-1)/2:])
		}
	}
	return path
}

// shortPlace is FILE:LINE, with the file's base name fitted in a width.
func shortPlace(file string, line, width int) string {
	return wording.Place(shorten(filepath.Base(file), width), line)
}

// count is 1 if the condition holds, and otherwise 0.
func count(condition bool) int { return either(condition, 1, 0) }
