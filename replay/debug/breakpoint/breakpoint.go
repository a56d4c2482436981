// Package breakpoint holds the breakpoints of a session, and tells which of them fit the start
// of an action. They belong to the trace and not to an engine, so they work in both directions.
package breakpoint

import (
	"errors"
	"fmt"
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
	source    Location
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
	b.on, b.line, b.source = traceLine, location.Ref, location
	if location.InSource() {
		b.on = sourceLine
	}
	return b, err
}

// Spec is the text that Parse reads, with whole names of files.
func (b *Breakpoint) Spec(places view.Places) string {
	return b.text(places.Argument, b.source.argument())
}

// Name is the breakpoint in short, for people.
func (b *Breakpoint) Name(places view.Places) string {
	return b.text(places.Line, b.source.site.String())
}

func (b *Breakpoint) text(line func(trace.Ref) string, source string) string {
	var where string
	switch b.on {
	case traceLine:
		where = line(b.line)
	case sourceLine:
		where = source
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
		return b.source.Covers(tr, ref)
	case actionKind:
		return b.spelling.Covers(tr, ref)
	}
	return true
}
