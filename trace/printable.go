package trace

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes text from a trace safe for a terminal. Tabs become spaces, and
// control characters, invisible ones and invalid bytes become U+FFFD.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case !unicode.IsGraphic(r):
			return utf8.RuneError
		}
		return r
	}, strings.ToValidUTF8(text, string(utf8.RuneError)))
}

// shorten cuts text to about n bytes, for a message.
func shorten(text []byte, n int) string {
	if len(text) <= n {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:n]), "") + "…"
}
