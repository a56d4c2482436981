// Package draw paints text on a grid of cells and turns the grid into one frame.
//
// Everything is clipped to an [Area] and control characters become visible
// marks, so no caller can overflow the screen or send a trace's bytes to the
// terminal. Escape sequences are made once per style, not once per call.
package draw

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// A Style is at most one ink, combined by | with any attributes.
type Style uint8

// The inks come from the terminal's own palette, which suits its background.
const (
	Plain Style = iota
	Red
	Green
	Yellow
	Blue
	Magenta
	Cyan

	inkMask Style = 7
)

// The attributes also show without colour.
const (
	Bold Style = 8 << iota
	Faint
	Reverse
	Underline

	styles = int(Underline) << 1
)

// What the inks mean on every screen.
const (
	Accent  = Cyan
	Good    = Green
	Warning = Yellow
	Bad     = Red
)

// A Theme holds the escape sequence that starts each style.
type Theme [styles]string

// NewTheme prepares every style. Without colour it keeps the attributes.
func NewTheme(colour bool) *Theme {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.ANSI)
	var theme Theme
	for i := range theme {
		s := Style(i)
		look := renderer.NewStyle().Bold(s&Bold != 0).Faint(s&Faint != 0 && s&Bold == 0).
			Reverse(s&Reverse != 0).Underline(s&Underline != 0)
		if ink := s & inkMask; colour && ink != Plain {
			look = look.Foreground(lipgloss.ANSIColor(ink))
		}
		theme[i], _, _ = strings.Cut(look.Render("x"), "x")
	}
	return &theme
}
