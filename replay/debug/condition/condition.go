// Package condition compiles the conditions of breakpoints, such as
// "rank in 0..7 && bytes > 64KiB", to closures that cost little beside a step of the engine.
package condition

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"rankstep/trace"
	"rankstep/trace/unit"
)

// Condition is a compiled condition.
type Condition struct {
	text  string
	holds func(*Subject) bool
}

func (c *Condition) String() string { return c.text }

// Holds reports whether the condition is true of an action. An action that both sends and
// receives is tried with each of its sides.
func (c *Condition) Holds(s *Subject) bool {
	s.second = false
	if c.holds(s) {
		return true
	}
	s.second = true
	return s.decoded && s.sides[1] != nil && c.holds(s)
}

// Error is a mistake in a condition.
type Error struct {
	Text    string
	Offset  int // in characters
	Message string
}

// Error is three lines: the message, the condition, and a caret under the mistake.
func (e *Error) Error() string {
	return fmt.Sprintf("%s\n  %s\n  %s^", e.Message, e.Text, strings.Repeat(" ", e.Offset))
}

// Compile reads a condition, which may use the names that a trace declares. An error is an *Error.
func Compile(tr *trace.Trace, text string) (*Condition, error) {
	c := compiler{trace: tr, text: text, quantities: map[int]operand{}}
	source, err := c.takeUnits()
	if err != nil {
		return nil, err
	}
	if at := loneEquals.FindStringSubmatchIndex(source); at != nil {
		return nil, c.mistake(utf8.RuneCountInString(source[:at[2]]), "write == to compare")
	}
	tree, err := parser.Parse(source)
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		if strings.Contains(syntax.Message, "EOF") {
			return nil, c.mistake(utf8.RuneCountInString(text), "the condition ends too early")
		}
		return nil, c.mistake(syntax.From, "%s", syntax.Message)
	} else if err != nil {
		return nil, c.mistake(0, "%v", err)
	}
	holds, err := c.test(tree.Node)
	if err != nil {
		return nil, err
	}
	return &Condition{text: text, holds: holds}, nil
}

var (
	loneEquals = regexp.MustCompile(`(?:^|[^=!<>])(=)(?:[^=]|$)`)
	// A number and a unit. The second group is empty for the numbers, names and ranges around them.
	quantity = regexp.MustCompile(
		`"[^"]*"|[\pL_]\w*|\.\.|(\d*\.?\d+(?:[eE][-+]?\d+)?)(?: ?(?:and|or|in|not)\b|( ?\pL+))?`)
)

// takeUnits replaces each number that has a unit, which the parser does not know, by a zero of
// the same width, and keeps its value by offset.
func (c *compiler) takeUnits() (string, error) {
	source := []rune(c.text)
	for _, at := range quantity.FindAllStringSubmatchIndex(c.text, -1) {
		if at[4] < 0 {
			continue
		}
		word, offset := c.text[at[0]:at[1]], utf8.RuneCountInString(c.text[:at[0]])
		if bytes, err := unit.ParseBytes(word); err == nil {
			c.quantities[offset] = constant(size, float64(bytes))
		} else if seconds, err := unit.ParseSeconds(word); err == nil {
			c.quantities[offset] = constant(duration, float64(seconds))
		} else {
			return "", c.mistake(offset, "%q is no size such as 64KiB and no time such as 3ms", word)
		}
		copy(source[offset:], []rune("0"+strings.Repeat(" ", utf8.RuneCountInString(word)-1)))
	}
	return string(source), nil
}
