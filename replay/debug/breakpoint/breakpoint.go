// Package breakpoint holds the breakpoints of a session, and tells which of them fit the start
// of an action. They belong to the trace and not to an engine, so they work in both directions.
package breakpoint

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay/debug/condition"
	"rankstep/replay/debug/quote"
	"rankstep/replay/debug/view"
	"rankstep/trace"
)

// Breakpoint stops a motion where a fitting action starts.
type Breakpoint struct {
	ID                  int
	Temporary, Disabled bool
	// Hits counts the fitting starts that motions have met, and Ignore is how many more to pass over.
	Hits, Ignore int

	on        target
	line      trace.Ref
	source    trace.SourcePosition
	spelling  trace.Spelling
	condition *condition.Condition
}

type target uint8

const (
	anyAction target = iota
	traceLine
	sourceLine
	actionKind
)

// OnLine is a breakpoint on one action.
func OnLine(ref trace.Ref) *Breakpoint { return &Breakpoint{on: traceLine, line: ref} }

// Parse reads "[FILE:LINE | ACTION] [if CONDITION]". A bare line number is one in the given file.
func Parse(tr *trace.Trace, text, file string) (*Breakpoint, error) {
	b := &Breakpoint{}
	where, test, conditional := quote.Cut(" "+text+" ", " if ")
	if !conditional {
		where, test, conditional = quote.Cut(" "+text, " if(")
		test = "(" + test
	}
	if conditional {
		var err error
		b.condition, err = condition.Compile(tr, strings.TrimSpace(test))
		if err != nil {
			return nil, err
		}
	}
	where = strings.TrimSpace(where)
	if where == "" {
		return b, nil
	}
	if spelling, ok := trace.ParseSpelling(where); ok {
		b.on, b.spelling = actionKind, spelling
		return b, nil
	}
	location, err := Locate(tr, where, file)
	if errors.Is(err, ErrNoLocation) {
		if near, ok := trace.NearestKind(where); ok {
			return nil, fmt.Errorf("there is no action %q; did you mean %v?", where, near)
		}
		return nil, fmt.Errorf("%q is neither FILE:LINE nor an action; a condition comes after if", where)
	}
	b.on, b.line, b.source = traceLine, location.Ref, location.Source
	if location.Source.Line > 0 {
		b.on = sourceLine
	}
	return b, err
}

// Location is a line of the trace or, if Source has a line, of the traced program.
type Location struct {
	Ref    trace.Ref
	Source trace.SourcePosition
}

// ErrNoLocation is returned for text that does not have the form FILE:LINE.
var ErrNoLocation = errors.New("expected FILE:LINE")

// Locate reads FILE:LINE, where FILE is any ending of a path that fits one file. Without FILE,
// or with the "-" of standard input, the line is one in the given file.
func Locate(tr *trace.Trace, text, file string) (Location, error) {
	colon := strings.LastIndexByte(text, ':')
	line, err := strconv.Atoi(text[colon+1:])
	if err != nil {
		return Location{}, ErrNoLocation
	}
	if colon > 0 && text[:colon] != "-" {
		file = quote.File(text[:colon])
	}
	ref, err := tr.Find(file, line)
	if _, noFile := errors.AsType[*trace.NoFileError](err); !noFile {
		return Location{Ref: ref}, err
	}
	var fitting []trace.SourcePosition
	for _, source := range tr.Sources() {
		if trace.HasPathEnding(source.File, file) {
			fitting = append(fitting, source)
		}
	}
	if len(fitting) == 0 {
		return Location{}, err
	}
	if first, last := fitting[0].File, fitting[len(fitting)-1].File; first != last {
		return Location{}, fmt.Errorf("%s fits both %s and %s", file, first, last)
	}
	nearest := slices.MinFunc(fitting, func(a, b trace.SourcePosition) int {
		return max(a.Line-line, line-a.Line) - max(b.Line-line, line-b.Line)
	})
	if nearest.Line != line {
		return Location{}, fmt.Errorf("no action comes from %s:%d; the nearest line that has one is %d",
			file, line, nearest.Line)
	}
	return Location{Source: nearest}, nil
}

// Spec is the text that Parse reads.
func (b *Breakpoint) Spec(places view.Places) string {
	var where string
	switch b.on {
	case traceLine:
		where = places.Argument(b.line)
	case sourceLine:
		where = quote.Line(b.source.File, b.source.Line)
	case actionKind:
		where = b.spelling.Name
	}
	if b.condition == nil {
		return where
	}
	return strings.TrimSpace(where + " if " + b.condition.String())
}

// covers reports whether the breakpoint is on an action, whatever its condition says.
func (b *Breakpoint) covers(tr *trace.Trace, ref trace.Ref) bool {
	switch b.on {
	case traceLine:
		return ref == b.line
	case sourceLine:
		return tr.Source(ref) == b.source
	case actionKind:
		return b.spelling.Covers(tr, ref)
	}
	return true
}
