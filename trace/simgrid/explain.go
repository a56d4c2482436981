package simgrid

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/source"
	"rankstep/trace/wording"
)

// fullSyntax finds a word that only a full trace has. To pass over it would change the meaning of its line.
var fullSyntax = regexp.MustCompile(`(^|\s)(=>|inplace(\s|$)|` +
	`(comm|req|[sr]?types?|[sr]tag|op|[sr]?displs|color|key|win|thread|[sr]?raw)=)`)

const fullHint = `This is written as in a full trace, whose first line must be "# rankstep trace 1".`

var processName = regexp.MustCompile(`^p\d+$`)

// explain reads a bad line again, to say what is wrong with it.
func (c *collector) explain(bad *source.BadLine) *trace.LineError {
	text := c.cache.Line(bad.File, bad.Line)
	for first, rest := cutGlued(text); rest != nil && c.isValid(first); first, rest = cutGlued(text) {
		text = rest
	}
	e := &trace.LineError{Place: trace.Place{Rank: trace.NoRank, File: bad.File.Name, Line: int(bad.Line)}}
	e.Text = wording.Shorten(bytes.TrimSpace(text), 200)
	rank, rest, _ := source.SplitRank(text)
	switch {
	case rank < 0:
		first, _, _ := bytes.Cut(bytes.ReplaceAll(bytes.TrimLeft(text, " \t"), []byte("\t"), []byte(" ")), []byte(" "))
		e.Field, e.Expected, e.Found = "rank", trace.ExpectedRank, wording.Shorten(first, 40)
		e.Hint = `A line is "RANK ACTION FIELDS", with blanks between them, such as "0 compute 1e6". ` +
			"A comment starts with #."
		if processName.Match(first) {
			e.Hint = "Processes named p0, p1 and so on belong to SimGrid's MSG replay, which is not an MPI trace."
		}
	case c.files[c.FileIndex(rank)] != bad.File:
		e.Rank, e.Field, e.Found = rank, "rank", fmt.Sprint(rank)
		e.Expected = fmt.Sprintf("all lines of this rank in one file, but %s has some too",
			wording.Printable(c.File(rank)))
		return e
	default:
		p := newParser(&c.options)
		p.parse(rank, rest)
		e.Rank, e.Field, e.Expected, e.Found = rank, p.fault.field, p.fault.expected, wording.Shorten(p.fault.found, 40)
		e.Hint = p.hint()
	}
	code, _, _ := bytes.Cut(text, []byte("#"))
	if kind, known := trace.ParseKind(e.Found); fullSyntax.Match(code) || source.IsDeclaration(code) {
		e.Hint = fullHint
	} else if known && kind.FullOnly() {
		e.Hint += " Or, if this is a full trace, its first line must be \"# rankstep trace 1\"."
	}
	if bad.Unterminated {
		e.Hint = strings.TrimSpace(source.CutOffHint + " " + e.Hint)
	}
	return e
}

func (c *collector) isValid(line []byte) bool {
	rank, rest, _ := source.SplitRank(line)
	return newParser(&c.options).parse(rank, rest)
}

// hint helps with the line that the parser has just refused.
func (p *lineParser) hint() string {
	switch {
	case p.name == nil:
		return ""
	case p.location:
		return `The line is written "location FILE LINE".`
	case p.fault.field == "action":
		skip := fmt.Sprintf("A custom action can be passed over with --skip %s.",
			wording.Printable(wording.Shorten(p.name, 40)))
		if nearest, ok := trace.NearestKind(string(p.name)); ok && !nearest.FullOnly() {
			return fmt.Sprintf("Did you mean %s? %s", nearest, skip)
		}
		return skip
	}
	l := syntax.LayoutOf(p.action.Kind, p.options.dialect)
	return fmt.Sprintf("In the %s dialect the line is written %q.",
		p.options.dialect, strings.TrimSpace(string(p.name)+" "+l.Text))
}
