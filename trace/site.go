package trace

import (
	"path/filepath"
	"strconv"

	"rankstep/trace/wording"
)

// A Site is where in the program an action happens: at a call, or for a computation between two calls. Sites can be
// compared, and be keys of a map. The zero value means that it is unknown.
type Site struct {
	// After is the call before a computation. It is unknown for a call, and for a computation that starts the trace.
	After SourcePosition
	// At is the call itself, or the call that ends the computation.
	At        SourcePosition
	Computing bool
}

// Site is where in the program the action at ref happens, if the trace has location lines.
func (t *Trace) Site(ref Ref) Site {
	if len(t.sources) == 0 || !t.isBetweenCalls(ref) {
		return Site{At: t.Source(ref)}
	}
	site := Site{After: t.nearestCall(ref, -1), At: t.nearestCall(ref, +1)}
	if own := t.Source(ref); site.At.File == "" && own != site.After {
		site.At = own // SimGrid gives a computation the position of the call that ends it
	}
	site.Computing = site != Site{}
	return site
}

// isBetweenCalls reports whether an action is a computation, or a sleep that has no position of its own.
func (t *Trace) isBetweenCalls(ref Ref) bool {
	kind := t.Kind(ref)
	return kind == Compute || kind == Sleep && t.Source(ref).File == ""
}

// nearestCall is the position of the first call in one direction from a computation. Recorders write at most a few
// computations in a row, so it looks no further than that.
func (t *Trace) nearestCall(ref Ref, direction Index) SourcePosition {
	for range 8 {
		ref.Index += direction
		if ref.Index < 0 || ref.Index >= t.Len(ref.Rank) {
			break
		}
		if !t.isBetweenCalls(ref) {
			return t.Source(ref)
		}
	}
	return SourcePosition{}
}

// Known reports whether the trace tells anything of the site.
func (s Site) Known() bool { return s != Site{} }

// String is "halo.c:36" for a call, "halo.c:31→36" for a computation between two calls, and "" if the site is unknown.
// It is printable.
func (s Site) String() string {
	switch {
	case !s.Computing:
		return s.At.Short()
	case s.After.File == "":
		return "before " + s.At.Short()
	case s.At.File == "":
		return "after " + s.After.Short()
	case s.At.File == s.After.File && s.At.Line > 0 && s.After.Line > 0:
		return s.After.Short() + "→" + strconv.Itoa(s.At.Line)
	}
	return s.After.Short() + "→" + s.At.Short()
}

// Preposition goes before the site's name in a sentence: "at ", or "" if the name begins with "before" or "after".
func (s Site) Preposition() string {
	if s.Computing && (s.After.File == "" || s.At.File == "") {
		return ""
	}
	return "at "
}

// Short is the position without the folders of its file, as printable text.
func (s SourcePosition) Short() string {
	if s.Line > 0 {
		s.File = filepath.Base(s.File)
	}
	return wording.Printable(s.String())
}

// Where names the action at ref for a person who knows its rank: by its site if that is known, and else as LineName.
func (t *Trace) Where(ref Ref) string {
	if site := t.Site(ref); site.Known() {
		return site.String()
	}
	return t.LineName(ref)
}

// LineName is "ring.txt:19", or "line 19" if each rank has a file: the rank says more than SimGrid's names for files.
func (t *Trace) LineName(ref Ref) string {
	file, line := t.Line(ref)
	if t.FilePerRank() {
		return "line " + strconv.Itoa(line)
	}
	return SourcePosition{file, line}.Short()
}

// FilePerRank reports whether the trace is split into a file for each rank.
func (t *Trace) FilePerRank() bool { return len(t.files) > 1 && len(t.files) >= t.Ranks() }
