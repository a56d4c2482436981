package assemble

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"rankstep/trace"
	"rankstep/trace/full/write"
	"rankstep/trace/record/journal"
	"rankstep/trace/record/symbols"
)

// locations has the location lines of one rank.
type locations struct {
	modules []journal.Module
	lines   map[uint64][]byte // by return address
	// callers are the modules that have called MPI, and so belong to the program.
	callers []journal.Module
}

func moduleAt(modules []journal.Module, address uint64) (journal.Module, bool) {
	for _, m := range slices.Backward(modules) {
		if m.Low <= address && address < m.High {
			return m, true
		}
	}
	return journal.Module{}, false
}

// location is the line for the call that returns to an address. It is empty if the code is in no file.
func (w *rankWriter) location(returnAddress uint64) []byte {
	l := &w.locations
	line, known := l.lines[returnAddress]
	if known {
		return line
	}
	var at trace.SourcePosition
	if m, found := moduleAt(l.modules, returnAddress); found {
		at = w.position(m, returnAddress-1)
		if !slices.Contains(l.callers, m) {
			l.callers = append(l.callers, m)
		}
	}
	w.summary.MissingLines = w.summary.MissingLines || at.Line == 0 && returnAddress != 0 // 0: no line made it
	l.lines[returnAddress] = write.AppendLocation(nil, w.rank, at)
	return l.lines[returnAddress]
}

// faultLocation is the line for the instruction at which the rank got a signal, if that is in the program.
func (w *rankWriter) faultLocation(address uint64) []byte {
	if m, found := moduleAt(w.locations.callers, address); found {
		return write.AppendLocation(nil, w.rank, w.position(m, address))
	}
	return nil
}

// exitLocation is the line for the program's call of exit. After main returns, the caller is code with no source.
func (w *rankWriter) exitLocation(address uint64) []byte {
	if m, found := moduleAt(w.locations.callers, address); !found || w.position(m, address).Line == 0 {
		return nil
	}
	return w.faultLocation(address)
}

// position is the source line of an address. Failing that it is its function, or else its place in its file.
func (w *rankWriter) position(m journal.Module, address uint64) trace.SourcePosition {
	var at symbols.Location
	if m.Changed() {
		w.summary.ChangedFile = m.Path
	} else {
		at = w.Locate(m.Path, address-m.Bias)
	}
	if at.File != "" && at.Line > 0 {
		return trace.SourcePosition{File: at.File, Line: at.Line}
	}
	return trace.SourcePosition{File: cmp.Or(at.Function, fmt.Sprintf("%s+%#x", filepath.Base(m.Path), address-m.Bias))}
}
