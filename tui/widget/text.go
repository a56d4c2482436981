package widget

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/replay/debug/view"
	"rankstep/tui/draw"
)

// ErrorLine shows an error. Its lines stay aligned, because one may hold a caret that points into another.
func ErrorLine(err error) draw.Line {
	return draw.Text(draw.Bad|draw.Bold, "✗ ").Add(draw.Bad, strings.ReplaceAll(err.Error(), "\n", "\n  "))
}

// Percent spells a share from 0 to 1.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// Spinner is a frame of the animation that shows work going on.
func Spinner(tick int) string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[tick%len(frames)])
}

// Gauge shows a share from 0 to 1 of the given width.
func Gauge(share float64, width int) draw.Line {
	width = max(width, 0)
	filled := draw.Clamp(int(share*float64(width)), 0, width)
	return draw.Text(draw.Accent, strings.Repeat("━", filled)).Add(draw.Faint, strings.Repeat("─", width-filled))
}

// Hint names a key and what it does.
func Hint(b key.Binding) draw.Line {
	return draw.Text(draw.Accent, b.Help().Key).Add(draw.Faint, " "+b.Help().Desc)
}

// HintLine lists as many of the hints as fit.
func HintLine(width int, hints ...key.Binding) (line draw.Line) {
	for _, h := range hints {
		if longer := line.Join("  ", Hint(h)); longer.Width() <= width {
			line = longer
		}
	}
	return line
}

// Hanging wraps a text beside a label, and indents the lines that follow as far.
func Hanging(label, text draw.Line, width int) []draw.Line {
	indent := label.Width()
	lines := text.Wrap(width - indent)
	for i, line := range lines {
		lines[i] = append(label[:len(label):len(label)], line...)
		label = draw.Text(draw.Plain, strings.Repeat(" ", indent))
	}
	return lines
}

// Pad fills a text with spaces up to a width.
func Pad(text string, width int) string {
	return text + strings.Repeat(" ", max(width-draw.Width(text), 0))
}

// SheetLines sets out named values, with the names in the given style.
func SheetLines(sheet view.Details, names draw.Style, width int) (lines []draw.Line) {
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
			lines = append(lines, draw.Text(draw.Bold, section.Title))
		}
		for _, field := range section.Fields {
			name := field.Name
			if draw.Width(name) > nameWidth {
				lines, name = append(lines, draw.Text(names, "  "+name)), ""
			}
			lines = append(lines, Hanging(draw.Text(names, "  "+Pad(name, nameWidth+2)),
				draw.Text(draw.Plain, field.Value), width)...)
		}
	}
	return lines
}

// Shorten fits a path in a width. It leaves out folders first, and then the middle of the name.
func Shorten(path string, width int) string {
	for rest := path; draw.Width(path) > width; path = "…/" + rest {
		var found bool
		_, rest, found = strings.Cut(rest, "/")
		if !found {
			return shortenName([]rune(filepath.Base(path)), width)
		}
	}
	return path
}

func shortenName(name []rune, width int) string {
	switch {
	case len(name) <= width:
		return string(name)
	case width < 5:
		return ""
	}
	return string(name[:width/2]) + "…" + string(name[len(name)-(width-1)/2:])
}
