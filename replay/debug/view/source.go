package view

import (
	"rankstep/trace"
	"rankstep/trace/program"
)

// Source is where an action is in the program's text.
type Source struct {
	Site trace.Site
	// File has no lines if it was not found.
	File program.File
	// At has the lines of the call. A computation runs from the call After to the call At. Either is empty if it is
	// unknown or in another file.
	After, At program.Span
}

// SourceOf finds a site in the program's text.
func SourceOf(text *program.Text, site trace.Site) Source {
	s := Source{Site: site}
	if file, found := text.File(site.At); found {
		s.File, s.At = file, file.Call(site.At.Line)
	}
	if file, found := text.File(site.After); found && (s.File.Len() == 0 || site.After.File == site.At.File) {
		s.File, s.After = file, file.Call(site.After.Line)
	}
	return s
}

// Extent runs from the first marked line to the last.
func (s Source) Extent() program.Span {
	switch {
	case s.After.First == 0:
		return s.At
	case s.At.First == 0:
		return s.After
	}
	return program.Span{First: min(s.After.First, s.At.First), Last: max(s.After.Last, s.At.Last)}
}

// InCall reports whether a line belongs to the call, or to one of the two that bound a computation.
func (s Source) InCall(line int) bool { return s.At.Has(line) || s.After.Has(line) }

// Mark is the sign beside a line: "▶" at a call, and a bracket from the call before a computation to the call after
// it. Where the computation leads back to an earlier line, as in a loop, the bracket is open between its ends.
func (s Source) Mark(line int) string {
	switch {
	case !s.Site.Computing && s.At.Has(line):
		return "▶"
	case line == s.After.Last && line == s.At.First:
		return "↻"
	case line == s.After.Last:
		return "╭"
	case line == s.At.First:
		return "╰"
	case s.After.Last > 0 && s.After.Last < line && line < s.At.First:
		return "│"
	}
	return " "
}
