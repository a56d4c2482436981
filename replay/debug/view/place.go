package view

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rankstep/replay/debug/quote"
	"rankstep/replay/diagnose"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// Places names where the actions of one trace are, in short and printable text that commands take.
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

// Name is where an action is, for a person who knows its rank: "halo.c:36" if the source is known, and else its line
// of the trace. It is empty if ref names none.
func (p Places) Name(ref trace.Ref) string {
	if !Exists(p.trace, ref) {
		return ""
	}
	return p.trace.Where(ref)
}

// Line names one action exactly, by its line of the trace: "ring.txt:19" or "rank 3 line 19".
func (p Places) Line(ref trace.Ref) string {
	if Exists(p.trace, ref) && p.trace.FilePerRank() {
		return fmt.Sprintf("rank %d %s", ref.Rank, p.trace.LineName(ref))
	}
	return p.Argument(ref)
}

// NameAlone is Name for a person who is not told the rank.
func (p Places) NameAlone(ref trace.Ref) string {
	if Exists(p.trace, ref) && !p.trace.Site(ref).Known() {
		return p.Line(ref)
	}
	return p.Name(ref)
}

// PlaceList is the first few different places of a row that stands for several ranks.
type PlaceList struct {
	Names []string
	// Numbers has those that are lines of the trace.
	Numbers []string
	More    bool
}

// mostPlaces is how many a list spells out.
const mostPlaces = 3

// OfAll lists the places of one action for each of some ranks. It leaves out a ref that names none.
func (p Places) OfAll(ranks []trace.Rank, action func(trace.Rank) trace.Ref) (list PlaceList) {
	type place struct {
		site trace.Site
		line uint32
	}
	var seen []place
	for _, r := range ranks {
		ref := action(r)
		if !Exists(p.trace, ref) {
			continue
		}
		at := place{site: p.trace.Site(ref)}
		if !at.site.Known() {
			at.line = p.trace.LineNumber(ref)
		}
		if slices.Contains(seen, at) {
			continue
		}
		if len(seen) == mostPlaces {
			list.More = true
			break
		}
		seen, list.Names = append(seen, at), append(list.Names, p.Name(ref))
		if !at.site.Known() {
			list.Numbers = append(list.Numbers, fmt.Sprint(at.line))
		}
	}
	return list
}

// String is "halo.c:36 halo.c:38" or "ring.txt:19 ring.txt:21", each as a command takes it.
func (l PlaceList) String() string { return l.join(l.Names, " ") }

// InSource reports whether any of the places is in the program's source.
func (l PlaceList) InSource() bool { return len(l.Numbers) < len(l.Names) }

// Lines is the shorter form for the screen, which leaves out the trace's files: "halo.c:36" or "lines 19,21".
func (l PlaceList) Lines() string {
	if len(l.Names) == 0 || l.InSource() {
		return l.String()
	}
	return wording.Agree(len(l.Numbers), "line ", "lines ") + l.join(l.Numbers, ",")
}

func (l PlaceList) join(parts []string, separator string) string {
	if l.More {
		return strings.Join(parts, separator) + separator + "…"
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

// IsAction reports whether the place of a finding is an action's, and not a line that could not be read.
func IsAction(tr *trace.Trace, p diagnose.Place) bool {
	return Exists(tr, p.Ref) && int(tr.LineNumber(p.Ref)) == p.Line
}

// Exists reports whether ref names an action of the trace.
func Exists(tr *trace.Trace, ref trace.Ref) bool {
	return ref.Rank >= 0 && int(ref.Rank) < tr.Ranks() && ref.Index >= 0 && ref.Index < tr.Len(ref.Rank)
}
