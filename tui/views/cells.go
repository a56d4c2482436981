package views

import (
	"fmt"
	"path/filepath"
	"strings"

	"rankstep/trace"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
	"rankstep/tui/widget"
)

// Shorthands for the three styles that most cells have.

func plain(text string) draw.Line { return draw.Text(draw.Plain, text) }

func faint(text string) draw.Line { return draw.Text(draw.Faint, text) }

func title(text string) draw.Line { return draw.Text(draw.Bold, text) }

// mark is a glyph where a condition holds, and a space elsewhere.
func mark(on bool, style draw.Style, glyph string) draw.Line {
	if on {
		return draw.Text(style, glyph)
	}
	return plain(" ")
}

// notice fills a pane that has nothing to list with the reason.
func notice(pane draw.Area, border draw.Border, text string) {
	inside := pane.Box(border).Inset(1)
	inside.Lines(faint(text).Wrap(inside.W))
}

// either chooses between two values. Both are evaluated.
func either[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

// shortPlace is FILE:LINE, with the file's base name fitted in a width.
func shortPlace(file string, line, width int) string {
	return wording.Place(widget.Shorten(filepath.Base(file), width), line)
}

// count is 1 if the condition holds, and otherwise 0.
func count(condition bool) int { return either(condition, 1, 0) }

// fraction is a value as a share of the largest, which may be 0.
func fraction(value, largest int64) float64 { return float64(value) / float64(max(largest, 1)) }

// changeMark flags what the last step changed.
func changeMark(changed bool) draw.Line { return mark(changed, draw.Accent|draw.Bold, "•") }

// rankLabel names the ranks of a folded row, and counts them if the list is long.
func rankLabel(label string, ranks, width int) draw.Line {
	if len(label) <= width {
		return plain(label)
	}
	tally := fmt.Sprintf("… (%d)", ranks)
	cut := strings.LastIndex(label[:max(width-draw.Width(tally), 0)], ",")
	return plain(label[:cut+1]).Add(draw.Faint, tally)
}

// actionLine colours the name of an action by its kind. A text that does not begin with that name stays plain.
func actionLine(kind trace.Kind, text string) draw.Line {
	name := text[:strings.IndexAny(text+" ", " ,:")]
	spelling, known := trace.ParseSpelling(name)
	arguments, named := text[len(name):], known && spelling.Kind == kind
	switch {
	case named && kind.IsCollective():
		return draw.Text(draw.Magenta, name).Add(draw.Plain, arguments)
	case named && (kind.IsPointToPoint() || kind.IsOneSided() || kind.IsCompletion() || kind.IsProbe()):
		return draw.Text(draw.Cyan, name).Add(draw.Plain, arguments)
	}
	return plain(text)
}
