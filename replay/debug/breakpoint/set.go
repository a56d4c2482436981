package breakpoint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay/debug/condition"
	"rankstep/trace"
)

// Set is the breakpoints of a session. The zero value is empty.
type Set struct {
	list    []*Breakpoint
	lastID  int
	subject condition.Subject
}

// All lists the breakpoints, oldest first.
func (s *Set) All() []*Breakpoint { return s.list }

// Add numbers a breakpoint and keeps it.
func (s *Set) Add(b *Breakpoint) {
	s.lastID++
	b.ID, s.list = s.lastID, append(s.list, b)
}

// Delete removes some breakpoints.
func (s *Set) Delete(gone ...*Breakpoint) {
	s.list = slices.DeleteFunc(slices.Clone(s.list), func(b *Breakpoint) bool { return slices.Contains(gone, b) })
}

// Named reads a list of numbers, in which "last" is the newest. An empty list or "all" is all.
func (s *Set) Named(text string) ([]*Breakpoint, error) {
	if text == "" || text == "all" {
		return s.list, nil
	}
	var named []*Breakpoint
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		i := slices.IndexFunc(s.list, func(b *Breakpoint) bool { return strconv.Itoa(b.ID) == word })
		if word == "last" {
			i = len(s.list) - 1
		}
		if i < 0 {
			return nil, fmt.Errorf("there is no breakpoint %s", word)
		}
		named = append(named, s.list[i])
	}
	return named, nil
}

// On lists the breakpoints that were set on one line of the trace.
func (s *Set) On(ref trace.Ref) []*Breakpoint {
	elsewhere := func(b *Breakpoint) bool { return b.on != traceLine || b.line != ref }
	return slices.DeleteFunc(slices.Clone(s.list), elsewhere)
}

// Marks reports whether an enabled breakpoint names an action, by its line, source line or kind.
func (s *Set) Marks(tr *trace.Trace, ref trace.Ref) bool {
	return slices.ContainsFunc(s.list, func(b *Breakpoint) bool {
		return !b.Disabled && b.on != anyAction && b.covers(tr, ref)
	})
}

// AnyEnabled reports whether any breakpoint is enabled.
func (s *Set) AnyEnabled() bool {
	return slices.ContainsFunc(s.list, func(b *Breakpoint) bool { return !b.Disabled })
}

// Hit counts a hit for each breakpoint that fits a start, and returns the first of them that
// stops there, or nil. Temporary ones that stop are deleted.
func (s *Set) Hit(tr *trace.Trace, start condition.Start) (stop *Breakpoint) {
	s.subject.Reset(tr, start)
	for _, b := range s.list {
		if b.Disabled || !b.covers(tr, start.Ref) || b.condition != nil && !b.condition.Holds(&s.subject) {
			continue
		}
		b.Hits++
		if b.Ignore > 0 {
			b.Ignore--
			continue
		}
		if stop == nil {
			stop = b
		}
		if b.Temporary {
			s.Delete(b)
		}
	}
	return stop
}

// Follow carries the breakpoints on trace lines over to an edited trace. It deletes, and
// returns, those for which moved reports no action.
func (s *Set) Follow(moved func(trace.Ref) (trace.Ref, bool)) (lost []*Breakpoint) {
	for _, b := range s.list {
		if b.on != traceLine {
			continue
		}
		var ok bool
		b.line, ok = moved(b.line)
		if !ok {
			lost = append(lost, b)
		}
	}
	s.Delete(lost...)
	return lost
}
