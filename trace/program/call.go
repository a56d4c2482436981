package program

import (
	"math"
	"regexp"
	"strings"
)

// A Span is the lines from First to Last. The zero value has none.
type Span struct{ First, Last int }

// Has reports whether a line is in the span.
func (s Span) Has(line int) bool { return s.First <= line && line <= s.Last }

// longestCall is how many lines a call is followed in either direction.
const longestCall = 16

// notCode matches the strings and comments on a line of C or Fortran. In C, "!" is an operator, so it begins a comment
// only after Fortran's "&".
var notCode = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|/\*.*?\*/|//.*|&\s*!.*`)

// Call is the lines of the call that has a part on the given line. Compilers differ on which line they name.
func (f File) Call(line int) Span {
	open := 0
	first := max(line-longestCall, 1)
	// A line goes on in the next if it leaves a parenthesis open, or ends in Fortran's "&".
	for n := first; n <= min(line+longestCall, f.Len()); n++ {
		code := strings.TrimSpace(notCode.ReplaceAllStringFunc(f.lines[n-1], func(text string) string {
			if text[0] == '&' {
				return "&"
			}
			return ""
		}))
		open = max(open+strings.Count(code, "(")-strings.Count(code, ")"), 0)
		if strings.HasSuffix(code, ";") || strings.HasSuffix(code, "*/") {
			open = 0
		}
		switch {
		case open > 0 || strings.HasSuffix(code, "&"):
		case n >= line:
			return Span{first, n}
		default:
			first = n + 1
		}
	}
	return Span{line, line}
}

// Quote is the lines of a span, without the indentation that they share.
func (f File) Quote(span Span) []string {
	var lines []string
	shared := math.MaxInt
	for n := span.First; n <= span.Last; n++ {
		line := strings.TrimRight(f.Line(n), " ")
		if line != "" {
			shared = min(shared, len(line)-len(strings.TrimLeft(line, " ")))
		}
		lines = append(lines, line)
	}
	for i, line := range lines {
		lines[i] = line[min(shared, len(line)):]
	}
	return lines
}
