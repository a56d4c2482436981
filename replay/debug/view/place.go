package view

import (
	"path/filepath"
	"strconv"
	"strings"

	"rankstep/replay/debug/quote"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// Places names the lines of one trace for display: each file by a short and printable name.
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

// Of is the place of an action without its text, or the zero place if ref names none.
func (p Places) Of(ref trace.Ref) trace.Place {
	if !Exists(p.trace, ref) {
		return trace.Place{}
	}
	place := p.At(p.trace.Line(ref))
	place.Rank = ref.Rank
	return place
}

// PlaceList is the first few places of a row that stands for several ranks.
type PlaceList struct {
	Places []trace.Place
	// More is set if there are others.
	More bool
	// OneLine is set if all have the same number.
	OneLine bool
}

// mostPlaces is how many a list spells out.
const mostPlaces = 3

// OfAll lists the lines of one action for each of some ranks. It leaves out a ref that names none.
func (p Places) OfAll(ranks []trace.Rank, action func(trace.Rank) trace.Ref) (list PlaceList) {
	list.OneLine = true
	for _, r := range ranks {
		ref := action(r)
		if !Exists(p.trace, ref) {
			continue
		}
		list.More = len(list.Places) == mostPlaces
		if !list.More {
			list.Places = append(list.Places, p.Of(ref))
		}
		_, line := p.trace.Line(ref)
		list.OneLine = list.OneLine && line == list.Places[0].Line
		if list.More && !list.OneLine {
			break
		}
	}
	return list
}

// String is "ring.txt:19 ring.txt:21", each as a command takes it.
func (l PlaceList) String() string { return l.join(" ", trace.Place.String) }

// Lines leaves out the files: "line 19" or "lines 19,21". Ranks with a file each may all be at one line.
func (l PlaceList) Lines() string {
	switch {
	case len(l.Places) == 0:
		return ""
	case l.OneLine:
		return "line " + strconv.Itoa(l.Places[0].Line)
	}
	return "lines " + l.join(",", func(p trace.Place) string { return strconv.Itoa(p.Line) })
}

func (l PlaceList) join(separator string, name func(trace.Place) string) string {
	var parts []string
	for _, p := range l.Places {
		parts = append(parts, name(p))
	}
	if l.More {
		parts = append(parts, "…")
	}
	return strings.Join(parts, separator)
}

// At names a line of one of the trace's files.
func (p Places) At(path string, line int) trace.Place {
	return trace.Place{File: wording.Printable(p.name(path)), Line: line}
}

// Argument is the line of an action as a command takes it, whatever its file is called.
func (p Places) Argument(ref trace.Ref) string {
	if !Exists(p.trace, ref) {
		return ""
	}
	path, line := p.trace.Line(ref)
	return quote.Line(p.name(path), line)
}

func (p Places) name(path string) string {
	if p.ambiguous {
		return path
	}
	return filepath.Base(path)
}

// Exists reports whether ref names an action of the trace.
func Exists(tr *trace.Trace, ref trace.Ref) bool {
	return ref.Rank >= 0 && int(ref.Rank) < tr.Ranks() && ref.Index >= 0 && ref.Index < tr.Len(ref.Rank)
}
