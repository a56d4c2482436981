package wording

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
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

// PrintableJSON makes encoded JSON safe for a terminal, with the same values. It escapes the control
// characters and invisible ones that encoding/json leaves as they are.
func PrintableJSON(encoded string) string {
	var safe strings.Builder
	safe.Grow(len(encoded))
	for _, r := range encoded {
		if r < ' ' || unicode.IsGraphic(r) { // below a space there is only layout
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	return safe.String()
}

// Shorten cuts text to about n bytes, for a message.
func Shorten(text []byte, n int) string {
	if len(text) <= n {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:n]), "") + "…"
}
