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
	w := wrapper{width: max(width, 2), lines: []Line{nil}} // 2 is the widest glyph
	for _, span := range l {
		for text := span.Text; text != ""; {
			end := strings.IndexAny(text, " \n")
			if end < 0 {
				w.word = w.word.Add(span.Style, text) // the next span may go on with it
				break
			}
			w.word = w.word.Add(span.Style, text[:end])
			w.placeWord()
			if text[end] == '\n' {
				w.newLine()
			} else if w.used < w.width {
				w.put(Span{" ", span.Style}, 1)
			}
			text = text[end+1:]
		}
	}
	w.placeWord()
	return w.lines
}

type wrapper struct {
	width, used int
	lines       []Line
	word        Line
}

func (w *wrapper) newLine() { w.lines, w.used = append(w.lines, nil), 0 }

func (w *wrapper) put(span Span, width int) {
	if w.used+width > w.width {
		w.newLine()
	}
	last := &w.lines[len(w.lines)-1]
	*last, w.used = append(*last, span), w.used+width
}

func (w *wrapper) placeWord() {
	width := w.word.Width()
	if w.used > 0 && w.used+width > w.width {
		w.newLine()
	}
	for _, span := range w.word {
		if width <= w.width {
			w.put(span, Width(span.Text))
			continue
		}
		for glyph, cells := range glyphs(span.Text) {
			w.put(Span{glyph, span.Style}, cells)
		}
	}
	w.word = w.word[:0]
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
