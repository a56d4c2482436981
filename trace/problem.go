package trace

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"rankstep/trace/wording"
)

// A LineError is a line that cannot be read.
type LineError struct {
	Place           // its Rank is NoRank if the line names none
	Field    string // such as "rank", "action" or "flops"
	Expected string // such as "a whole number"
	Found    string // the field as written, or "" if it is missing
	Hint     string // a whole sentence, or ""
}

// Message says what is wrong, without the place and the hint.
func (e *LineError) Message() string {
	switch {
	case e.Field == "action" && e.Found != "":
		return fmt.Sprintf("unknown action %q", e.Found)
	case e.Field == "rank" && e.Expected == expectedRank:
		return fmt.Sprintf("the line must start with a rank, not %q", e.Found)
	case e.Found == "":
		return fmt.Sprintf("the %s field is missing: expected %s", e.Field, e.Expected)
	}
	return fmt.Sprintf("the %s field is %q: expected %s", e.Field, e.Found, e.Expected)
}

func (e *LineError) Error() string {
	text := wording.Printable(e.Place.String()) + ": " + e.Message()
	if e.Hint != "" {
		text += ". " + e.Hint
	}
	return text
}

const expectedRank = "a rank"

var processName = regexp.MustCompile(`^p\d+$`)

// explain reads a bad line again, to say what is wrong with it.
func (t *Trace) explain(f *file, line uint32, unterminated bool) *LineError {
	text := t.rawLine(f, line)
	for first, rest := cutGlued(text); rest != nil && t.isValid(first); first, rest = cutGlued(text) {
		text = rest
	}
	e := &LineError{Place: Place{Rank: NoRank, File: f.name, Line: int(line), Text: wording.Shorten(bytes.TrimSpace(text), 200)}}
	rank, rest, _ := splitRank(text)
	switch {
	case rank < 0:
		first, _, _ := bytes.Cut(bytes.ReplaceAll(bytes.TrimLeft(text, " \t"), []byte("\t"), []byte(" ")), []byte(" "))
		e.Field, e.Expected, e.Found = "rank", expectedRank, wording.Shorten(first, 40)
		e.Hint = `A line is "RANK ACTION FIELDS", with blanks between them, such as "0 compute 1e6". A comment starts with #.`
		if processName.Match(first) {
			e.Hint = "Processes named p0, p1 and so on belong to SimGrid's MSG replay, which is not an MPI trace."
		}
	case t.ranks[rank].file != f:
		e.Rank, e.Field, e.Found = rank, "rank", fmt.Sprint(rank)
		e.Expected = fmt.Sprintf("all lines of this rank in one file, but %s has some too", wording.Printable(t.ranks[rank].file.name))
		return e
	default:
		p := t.newParser(&t.reading)
		p.parse(rank, rest)
		e.Rank, e.Field, e.Expected, e.Found = rank, p.fault.field, p.fault.expected, wording.Shorten(p.fault.found, 40)
		e.Hint = p.hint()
	}
	if unterminated {
		e.Hint = strings.TrimSpace("The file ends in this line without a newline, so it may have been cut off. " + e.Hint)
	}
	return e
}

func (t *Trace) isValid(line []byte) bool {
	rank, rest, _ := splitRank(line)
	return t.newParser(&t.reading).parse(rank, rest)
}

// hint helps with the line that the parser has just refused.
func (p *lineParser) hint() string {
	switch {
	case p.name == nil:
		return ""
	case p.location:
		return `The line is written "location FILE LINE".`
	case p.fault.field == "action":
		skip := fmt.Sprintf("A custom action can be passed over with --skip %s.", wording.Printable(wording.Shorten(p.name, 40)))
		if nearest, ok := NearestKind(string(p.name)); ok {
			return fmt.Sprintf("Did you mean %s? %s", nearest, skip)
		}
		return skip
	}
	l := p.action.Kind.layout(p.reading.dialect)
	return fmt.Sprintf("In the %s dialect the line is written %q.", p.reading.dialect, strings.TrimSpace(string(p.name)+" "+l.text))
}
