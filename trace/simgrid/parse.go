package simgrid

import (
	"bytes"
	"fmt"
	"slices"

	"rankstep/trace"
	"rankstep/trace/simgrid/quirk"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/source"
)

// A fault is what is wrong with a line.
type fault struct {
	field    string // its name
	expected string
	found    []byte // nil if the field is missing
}

// A lineParser reads the part of a line after the rank. It is reused from line to line.
type lineParser struct {
	options *parseOptions
	units   trace.Units

	// The line, split.
	rank     trace.Rank
	name     []byte
	fields   [][]byte
	text     []byte // from the name to the last field
	trailing int    // spaces at the end: the recorder leaves one for each empty field
	restored []int  // the places in fields of zeros that the recorder dropped
	zeros    int    // leading fields "0" that are left out of fields, in a reduce-scatter

	// What was made of it.
	action   trace.Action
	location bool // the line is a source position, not an action
	source   trace.SourcePosition
	layout   *syntax.Layout
	members  int                       // the length of the layout's lists
	used     [][]byte                  // the fields that the layout was laid over
	written  [syntax.MaxRoles][][]byte // those that each of its roles took
	extra    [][]byte                  // those that no role took
	totals   [2]int64
	unit     int64
	notes
	ownRank bool // the same text may mean something else on another rank
	fault   fault

	sendCounts, recvCounts []int64
}

func newParser(r *parseOptions) *lineParser { return &lineParser{options: r, units: r.units()} }

// notes are what one line adds to the knowledge of the whole trace.
type notes struct {
	assumed set[trace.AssumptionKind]
	quirks  set[quirk.Kind]
	hints   dialectHint
}

// split cuts the line into its name and fields, and drops a comment.
func (p *lineParser) split(line []byte) {
	i := bytes.IndexByte(line, '#')
	if i >= 0 && (!hasPrefixFold(line, "location") || i > 0 && source.IsBlank(line[i-1])) {
		line = bytes.TrimRight(line[:i], " \t")
		p.quirks.add(quirk.TrailingComment)
	}
	p.trailing = len(line) - len(bytes.TrimRight(line, " "))
	p.name, p.fields, p.restored, p.zeros = nil, p.fields[:0], p.restored[:0], 0
	countZeros := false
	end := 0
	for i := 0; i < len(line) && len(p.fields) < 2*trace.MaxRanks+8; i++ {
		if source.IsBlank(line[i]) {
			continue
		}
		start := i
		for i++; i < len(line) && !source.IsBlank(line[i]); i++ {
		}
		end = i
		switch field := line[start:end]; {
		case p.name == nil:
			p.name = field
			countZeros = len(line) > 1<<20 && hasPrefixFold(bytes.TrimLeft(field, "iI"), "reducescatter")
		case countZeros && len(p.fields) == 0 && isZero(field) && i < len(line)-4:
			p.zeros++
		default:
			p.fields = append(p.fields, field)
		}
	}
	p.text = line[:end]
}

func isZero(field []byte) bool { return len(field) == 1 && field[0] == '0' }

func hasPrefixFold(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && bytes.EqualFold(text[:len(prefix)], []byte(prefix))
}

// parse reads a line that starts at its action name, and reports whether it is valid.
func (p *lineParser) parse(rank trace.Rank, line []byte) bool {
	p.rank, p.notes, p.ownRank, p.location, p.layout = rank, notes{}, false, false, syntax.BareLayout
	p.split(line)
	p.extra = nil
	if p.name == nil {
		return p.fail("action", "an action name", nil)
	}
	kind, known := syntax.KindSpelt(p.name)
	if len(p.options.skip) > 0 && slices.ContainsFunc(p.options.skip, p.isNamed) {
		p.action.Reset(trace.Skipped, p.rank)
		p.assumed.add(trace.AssumedSkipped)
		p.quirks.add(quirk.UnknownAction)
		return true
	}
	if !known {
		if p.isNamed("location") {
			return p.parseLocation()
		}
		kind, known = syntax.KindNamed(string(p.name))
		if !known {
			return p.fail("action", "an action name", p.name)
		}
	}
	p.action.Kind = kind
	p.noteHints(kind)
	p.restoreZeros(kind)
	if !p.choose(kind) {
		return false
	}
	if i := slices.IndexFunc(p.extra, fullSyntax.Match); i >= 0 {
		return p.fail("extra", "no argument or result of a full trace", p.extra[i])
	}
	p.finish(&p.action)
	return true
}

func (p *lineParser) isNamed(name string) bool { return bytes.EqualFold(p.name, []byte(name)) }

func (p *lineParser) fail(field, expected string, found []byte) bool {
	p.fault = fault{field, expected, found}
	return false
}

// parseLocation takes the last field for the line number, since the file name may hold blanks.
func (p *lineParser) parseLocation() bool {
	p.location = true
	p.hints |= hintTagged | hintRecorded
	if len(p.fields) == 1 && isZero(p.fields[0]) {
		p.source = trace.SourcePosition{} // the call was not compiled to tell its place
		return true
	}
	if len(p.fields) < 2 {
		return p.fail("source position", "a file name and a line number", nil)
	}
	last := p.fields[len(p.fields)-1]
	line, ok := syntax.ParseWhole(last)
	if !ok {
		return p.fail("source line", "a line number", last)
	}
	file := bytes.Trim(p.text[len(p.name):len(p.text)-len(last)], " \t")
	p.source = trace.SourcePosition{File: string(file), Line: int(line)}
	return true
}

// fill lays a layout over the fields, with lists of the given length, and sets the action from them.
func (p *lineParser) fill(l *syntax.Layout, members int) bool {
	a, fields := &p.action, p.fields
	a.Reset(a.Kind, p.rank)
	// Another layout may have been tried before.
	p.assumed, p.extra = 0, nil
	clear(p.written[:len(l.Roles)])
	if len(l.Roles) == 0 {
		p.layout, p.members, p.used, p.extra = l, 0, fields, fields
		return true
	}
	a.Send.Type, a.Recv.Type = p.options.defaultType, p.options.defaultType
	endsInTypes := l.Roles[len(l.Roles)-1] == syntax.RoleRecvType
	if p.options.dialect == syntax.Untagged && endsInTypes && len(fields) > l.Required && p.endsAfterEmptyField() {
		// The send type was MPI_BYTE, which these releases write as nothing.
		if !p.set(syntax.RoleRecvType, fields[len(fields)-1]) {
			return p.fail(syntax.RoleRecvType.Name(), syntax.ExpectedType, fields[len(fields)-1])
		}
		fields, p.written[len(l.Roles)-1] = fields[:len(fields)-1], fields[len(fields)-1:]
	}
	p.layout, p.members, p.used = l, members, fields
	for i, r := range l.Roles {
		width := 1
		if r.IsList() {
			width = members
		}
		if len(fields) < width {
			if i >= l.Required {
				return true
			}
			if r.IsList() {
				return p.fail(r.Name(), fmt.Sprintf("one number for each of the %d ranks", members), nil)
			}
			return p.fail(r.Name(), r.Expected(), nil)
		}
		for _, field := range fields[:width] {
			if !p.set(r, field) {
				return p.fail(r.Name(), p.expectation(r, field), field)
			}
		}
		p.written[i], fields = fields[:width], fields[width:]
	}
	p.extra = fields
	return true
}

// endsAfterEmptyField reports whether the fields are one space apart, but for two before the last.
func (p *lineParser) endsAfterEmptyField() bool {
	gap := len(p.text) - len(p.fields[len(p.fields)-1]) - 2
	return bytes.Index(p.text, []byte("  ")) == gap
}
