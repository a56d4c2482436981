package export

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"rankstep/trace/wording"
)

// The colours of activities have hues of Okabe and Ito's palette for colour-blind readers. They differ in lightness
// too, and are light enough to bear black text.
const (
	computingColour     = "#cde7f8"
	communicatingColour = "#35b08f"
	waitingColour       = "#f2b63c"
	failureColour       = "#9c2f00"
	crashColour         = "#7a1fa2"
	inkColour           = "#111111"
	faintColour         = "#555555"
	gridColour          = "#dddddd"
)

// A canvas collects SVG elements. Its unit is the pixel.
type canvas struct{ strings.Builder }

type point struct{ x, y float64 }

// A font is how a text is set. Its anchor is "start", "middle" or "end".
type font struct {
	size           float64
	colour, anchor string
}

// glyphWidth is the mean width of a character as a share of the font's size. It allows for a wide typeface, since
// the viewer chooses which.
const glyphWidth = 0.58

func (f font) width(text string) float64 {
	return float64(ansi.StringWidth(text)) * f.size * glyphWidth
}

// characters is how many fit in a width.
func (f font) characters(width float64) int { return int(width / (f.size * glyphWidth)) }

// cut shortens a text to a width, and bounds its bytes, of which combining marks could add any number.
func (f font) cut(text string, width float64) string {
	characters := f.characters(width)
	return ansi.Truncate(wording.Printable(wording.Shorten([]byte(text), 4*characters)), characters, "…")
}

// wrap breaks a text into at most so many lines of a width, and cuts the last if it must.
func (f font) wrap(text string, width float64, most int) (lines []string) {
	for text = f.cut(text, width*float64(most+1)); len(lines) < most-1 && f.width(text) > width; {
		line := ansi.Truncate(text, f.characters(width), "")
		if space := strings.LastIndex(line, " "); space > 0 {
			line = line[:space]
		}
		lines, text = append(lines, line), strings.TrimLeft(text[len(line):], " ")
	}
	return append(lines, f.cut(text, width))
}

func (c *canvas) printf(format string, values ...any) { fmt.Fprintf(c, format, values...) }

func (c *canvas) escaped(text string) {
	_ = xml.EscapeText(c, []byte(text)) // a Builder cannot fail
}

// text sets a line whose middle is at the height of a point.
func (c *canvas) text(at point, f font, text string) {
	c.printf(`<text x="%.1f" y="%.1f" font-size="%.0f" fill="%s" text-anchor="%s">`,
		at.x, at.y+0.35*f.size, f.size, f.colour, f.anchor)
	c.escaped(text)
	c.printf("</text>\n")
}

func (c *canvas) rect(from, to point, colour string) {
	c.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`+"\n",
		from.x, from.y, to.x-from.x, to.y-from.y, colour)
}

// line draws with the stroke that its attributes give.
func (c *canvas) line(from, to point, attributes string) {
	c.printf(`<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" %s/>`+"\n", from.x, from.y, to.x, to.y, attributes)
}

// group names what draw adds, so that an editor can select it as one.
func (c *canvas) group(id string, draw func()) {
	c.printf(`<g id="%s">`+"\n", id)
	draw()
	c.printf("</g>\n")
}
