package breakpoint

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay/debug/quote"
	"rankstep/trace"
)

// Location is a line of the trace, or a site in the traced program.
type Location struct {
	Ref  trace.Ref
	site trace.Site
	// noCall is set for a line of the program that the trace gives for computations alone.
	noCall bool
}

// InSource reports whether the location is in the traced program. If not, it is the action at Ref.
func (l Location) InSource() bool { return l.site.Known() }

// Covers reports whether an action happens at a location in the traced program.
func (l Location) Covers(tr *trace.Trace, ref trace.Ref) bool {
	if l.noCall {
		return tr.Source(ref) == l.site.At
	}
	return tr.Site(ref) == l.site
}

// argument is the text that Locate reads for a location in the traced program.
func (l Location) argument() string {
	if l.site.Computing || l.site.At.Line == 0 {
		return l.site.String()
	}
	return quote.Line(l.site.At.File, l.site.At.Line)
}

// ErrNoLocation is returned for text that has none of the forms of a location.
var ErrNoLocation = errors.New("expected FILE:LINE")

var lineOfRank = regexp.MustCompile(`^(?:rank (\d+) )?line (\d+)$`)

// Locate reads a place in any form in which one is shown: FILE:LINE, where FILE is any ending of a path that fits one
// file, "rank R line N", or a [trace.Site]. Without a file or a rank, or with the "-" of standard input, the line is
// one in the given file.
func Locate(tr *trace.Trace, text, file string) (Location, error) {
	if m := lineOfRank.FindStringSubmatch(text); m != nil {
		text = m[2]
		if m[1] != "" {
			rank, err := strconv.Atoi(m[1])
			if err != nil || rank >= tr.Ranks() {
				return Location{}, fmt.Errorf("there is no rank %s", m[1])
			}
			file = tr.File(trace.Rank(rank))
		}
	}
	location, err := locateLine(tr, text, file)
	if err == nil {
		return location, nil
	}
	name := strings.Replace(text, "->", "→", 1)
	if site, found := findSite(tr, func(s trace.Site) bool { return s.String() == name }); found {
		return Location{site: site}, nil
	}
	if strings.Contains(name, "→") {
		err = fmt.Errorf("no computation lies between the calls %s", name)
	} else if strings.HasPrefix(name, "before ") || strings.HasPrefix(name, "after ") {
		err = fmt.Errorf("no computation at an end of the trace lies %s", name)
	}
	return Location{}, err
}

// findSite is the first site of an action that fits.
func findSite(tr *trace.Trace, fits func(trace.Site) bool) (trace.Site, bool) {
	if len(tr.Sources()) == 0 {
		return trace.Site{}, false
	}
	tried := map[trace.Site]bool{{}: true}
	for rank := range trace.Rank(tr.Ranks()) {
		for i := range tr.Len(rank) {
			site := tr.Site(trace.Ref{Rank: rank, Index: i})
			if tried[site] {
				continue
			}
			if fits(site) {
				return site, true
			}
			tried[site] = true
		}
	}
	return trace.Site{}, false
}

func locateLine(tr *trace.Trace, text, file string) (Location, error) {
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
	fitting := slices.DeleteFunc(tr.Sources(), func(s trace.SourcePosition) bool {
		return !trace.HasPathEnding(s.File, file)
	})
	if len(fitting) == 0 {
		return Location{}, err
	}
	slices.SortStableFunc(fitting, func(a, b trace.SourcePosition) int {
		return max(a.Line-line, line-a.Line) - max(b.Line-line, line-b.Line)
	})
	switch {
	case fitting[0].Line != line:
		return Location{}, fmt.Errorf("no action comes from %s:%d; the nearest line that has one is %d",
			file, line, fitting[0].Line)
	case len(fitting) > 1 && fitting[1].Line == line:
		return Location{}, fmt.Errorf("%s fits both %s and %s", file, fitting[0].File, fitting[1].File)
	}
	call := trace.Site{At: fitting[0]}
	_, called := findSite(tr, func(s trace.Site) bool { return s == call })
	return Location{site: call, noCall: !called}, nil
}
