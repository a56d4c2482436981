package view

import (
	"fmt"
	"path/filepath"

	"rankstep/trace"
)

// Place is a line of a file. The zero value is no place.
type Place struct {
	// Path opens the file, and File is the name to show.
	Path, File string
	Line       int
}

func (p Place) String() string {
	if p.Line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Places names the lines of one trace.
type Places struct {
	trace *trace.Trace
	// ambiguous is set if base names do not tell the files apart.
	ambiguous bool
}

// PlacesOf names a trace's files by their base names, if those differ.
func PlacesOf(tr *trace.Trace) Places {
	paths := map[string]string{}
	for r := range trace.Rank(tr.Ranks()) {
		path := tr.File(r)
		if other, seen := paths[filepath.Base(path)]; seen && other != path {
			return Places{trace: tr, ambiguous: true}
		}
		paths[filepath.Base(path)] = path
	}
	return Places{trace: tr}
}

// Of is the line of an action, or no place if ref names none.
func (p Places) Of(ref trace.Ref) Place {
	if !Exists(p.trace, ref) {
		return Place{}
	}
	return p.At(p.trace.Line(ref))
}

// At names a line of one of the trace's files.
func (p Places) At(path string, line int) Place {
	name := path
	if !p.ambiguous {
		name = filepath.Base(path)
	}
	return Place{Path: path, File: trace.Printable(name), Line: line}
}

// Exists reports whether ref names an action of the trace.
func Exists(tr *trace.Trace, ref trace.Ref) bool {
	return ref.Rank >= 0 && int(ref.Rank) < tr.Ranks() && ref.Index >= 0 && ref.Index < tr.Len(ref.Rank)
}
