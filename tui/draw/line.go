package draw

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// A Span is a run of text in one style.
type Span struct {
	Text  string
	Style Style
}

// A Line is a row of spans. The zero Line is empty.
type Line []Span

// Text makes a line of one span.
func Text(style Style, text string) Line { return Line{{text, style}} }

// Add appends a span.
func (l Line) Add(style Style, text string) Line { return append(l, Span{text, style}) }

// Join appends another line, after a faint separator if neither is empty.
func (l Line) Join(separator string, other Line) Line {
	if l.Width() > 0 && other.Width() > 0 {
		l = l.Add(Faint, separator)
	}
	return append(l, other...)
}

// Width is the number of cells that the line takes.
func (l Line) Width() (width int) {
	for _, span := range l {
		width += Width(span.Text)
	}
	return width
}

// Width is the number of cells that the text takes.
func Width(text string) (width int) {
	for _, w := range glyphs(text) {
		width += w
	}
	return width
}

// Wrap breaks the line at spaces and newlines into lines of at most the given width.
// A longer word is broken where it must be.
func (l Line) Wrap(width int) []Line {
	width = max(width, 2) // the widest glyph
	lines, used := []Line{nil}, 0
	put := func(style Style, text string, w int) {
		lines[len(lines)-1] = lines[len(lines)-1].Add(style, text)
		used += w
	}
	newline := func() { lines, used = append(lines, nil), 0 }
	for _, span := range l {
		for i, paragraph := range strings.Split(span.Text, "\n") {
			if i > 0 {
				newline()
			}
			for piece := range strings.SplitAfterSeq(paragraph, " ") {
				word, spaced := strings.CutSuffix(piece, " ")
				w := Width(word)
				if w > 0 && used > 0 && used+w > width {
					newline()
				}
				if w <= width {
					put(span.Style, word, w)
				} else {
					for glyph, w := range glyphs(word) {
						if used+w > width {
							newline()
						}
						put(span.Style, glyph, w)
					}
				}
				if spaced && used < width {
					put(span.Style, " ", 1)
				}
			}
		}
	}
	return lines
}

// glyphs yields what each cell or pair of cells shows, and its width. A tab becomes a
// space, and anything else that a terminal would obey and not show becomes a mark.
func glyphs(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for text != "" {
			glyph, width, size := firstGlyph(text)
			if !yield(glyph, width) {
				return
			}
			text = text[size:]
		}
	}
}

const unprintable = "\uFFFD"

func firstGlyph(text string) (glyph string, width, size int) {
	r, size := utf8.DecodeRuneInString(text)
	switch next, _ := utf8.DecodeRuneInString(text[size:]); {
	case r == '\t':
		return " ", 1, size
	case narrow(r) && (size == len(text) || narrow(next)):
		return text[:size], 1, size
	case r == utf8.RuneError || !unicode.IsGraphic(r):
		return unprintable, 1, size
	}
	glyph, width = ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	if width < 1 || width > 2 || !utf8.ValidString(glyph) {
		return unprintable, 1, size
	}
	return glyph, width, len(glyph)
}

// narrow reports whether r is known to fill one cell alone: ASCII, and the lines and
// blocks that most of a frame is made of.
func narrow(r rune) bool { return ' ' <= r && r <= '~' || '─' <= r && r <= '▟' }
