package datatype

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A SyntaxError is a mistake in a type expression.
type SyntaxError struct {
	Expression string
	Offset     int // in bytes
	Message    string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("column %d: %s", utf8.RuneCountInString(e.Expression[:e.Offset])+1, e.Message)
}

// Caret is two lines: the expression around the mistake, and a caret under it.
func (e *SyntaxError) Caret() string {
	const context = 50
	before, after := printable(e.Expression[:e.Offset]), printable(e.Expression[e.Offset:])
	if len(before) > context {
		before = "..." + before[len(before)-context:]
	}
	if len(after) > context/2 {
		after = after[:context/2] + "..."
	}
	return before + after + "\n" + strings.Repeat(" ", len(before)) + "^"
}

// printable makes each character one harmless column.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case r < ' ' || r > '~':
			return '?'
		}
		return r
	}, text)
}

func quote(word string) string { return fmt.Sprintf("%.40q", word) }

// A scanner reads the tokens of an expression. It keeps the first failure, and then finds nothing more.
type scanner struct {
	text    string
	next    int
	failure *SyntaxError
}

func (s *scanner) failAt(offset int, format string, args ...any) {
	if s.failure == nil {
		s.failure = &SyntaxError{Expression: s.text, Offset: offset, Message: fmt.Sprintf(format, args...)}
	}
	s.next = len(s.text)
}

// skipSpace returns the offset of the next token.
func (s *scanner) skipSpace() int {
	s.skip(unicode.IsSpace)
	return s.next
}

func (s *scanner) skip(while func(rune) bool) {
	s.next = len(s.text) - len(strings.TrimLeftFunc(s.text[s.next:], while))
}

func (s *scanner) accept(mark byte) bool {
	if s.skipSpace() == len(s.text) || s.text[s.next] != mark {
		return false
	}
	s.next++
	return true
}

func (s *scanner) expect(mark byte) {
	if !s.accept(mark) {
		s.failAt(s.next, "expected %q", mark)
	}
}

func (s *scanner) end() {
	if s.skipSpace() < len(s.text) {
		s.failAt(s.next, "unexpected text after the type")
	}
}

// word reads a name or a number: everything up to white space or punctuation.
func (s *scanner) word() (word string, at int) {
	at = s.skipSpace()
	s.skip(func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune("()[],", r) })
	return s.text[at:s.next], at
}

const anyNumber = math.MinInt64

func (s *scanner) number(what string, least int64) int64 {
	word, at := s.word()
	n, err := strconv.ParseInt(word, 10, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		s.failAt(at, "the %s does not fit in 64 bits", what)
	case err != nil:
		s.failAt(at, "expected the %s, a whole number", what)
	case n < least:
		s.failAt(at, "the %s must be at least %d", what, least)
	default:
		return n
	}
	return 0
}
