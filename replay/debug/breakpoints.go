package debug

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay/debug/breakpoint"
	"rankstep/replay/debug/view"
	"rankstep/trace/wording"
)

func (s *Session) setBreakpoint(args string) (Result, error) {
	if on := s.breakpoints.On(s.selected); args == "" && len(on) > 0 {
		s.breakpoints.Delete(on...)
		return say("Deleted %s.", numbered(on))
	}
	return s.addBreakpoint(args, false)
}

func (s *Session) setTemporary(args string) (Result, error) { return s.addBreakpoint(args, true) }

func (s *Session) addBreakpoint(args string, temporary bool) (Result, error) {
	ref, err := s.parseLine("")
	b := breakpoint.OnLine(ref)
	if args != "" {
		b, err = breakpoint.Parse(s.Trace(), args, s.Trace().File(s.selected.Rank))
	}
	if err != nil {
		return Result{}, err
	}
	b.Temporary = temporary
	spec := b.Spec(s.stage.Places)
	// Setting one again renews it, so that a saved script can be read twice.
	if i := slices.IndexFunc(s.breakpoints.All(), func(old *breakpoint.Breakpoint) bool { return old.Spec(s.stage.Places) == spec }); i >= 0 {
		s.breakpoints.Delete(s.breakpoints.All()[i])
	}
	s.breakpoints.Add(b)
	return say("Breakpoint %d%s: %s", b.ID, mark(temporary, ", temporary"), spec)
}

// numbered is "breakpoint 1", "breakpoints 1 and 3" or "no breakpoint".
func numbered(list []*breakpoint.Breakpoint) string {
	if len(list) == 0 {
		return "no breakpoint"
	}
	ids := make([]string, len(list))
	for i, b := range list {
		ids[i] = strconv.Itoa(b.ID)
	}
	return wording.Agree(len(ids), "breakpoint ", "breakpoints ") + wording.And(ids)
}

func (s *Session) listBreakpoints(string) (Result, error) {
	if len(s.breakpoints.All()) == 0 {
		return say("There are no breakpoints.")
	}
	rows := [][]string{{"number", "stops at", "hits", "ignores", "lasts", "state"}}
	for _, b := range s.breakpoints.All() {
		rows = append(rows, []string{
			strconv.Itoa(b.ID), b.Spec(s.stage.Places), strconv.Itoa(b.Hits),
			mark(b.Ignore > 0, fmt.Sprintf("next %d", b.Ignore)), mark(b.Temporary, "once"), mark(b.Disabled, "disabled"),
		})
	}
	return sheet(view.Table(rows))
}

// onBreakpoints makes a command that does something to each breakpoint that it names.
func onBreakpoints(done string, do func(*Session, *breakpoint.Breakpoint)) handler {
	return func(s *Session, args string) (Result, error) {
		named, err := s.breakpoints.Named(args)
		if err != nil {
			return Result{}, err
		}
		for _, b := range named {
			do(s, b)
		}
		return say("%s %s.", done, numbered(named))
	}
}

var (
	enableBreakpoints  = onBreakpoints("Enabled", func(_ *Session, b *breakpoint.Breakpoint) { b.Disabled = false })
	disableBreakpoints = onBreakpoints("Disabled", func(_ *Session, b *breakpoint.Breakpoint) { b.Disabled = true })
	deleteBreakpoints  = onBreakpoints("Deleted", func(s *Session, b *breakpoint.Breakpoint) { s.breakpoints.Delete(b) })
)

func (s *Session) ignore(args string) (Result, error) {
	words := strings.Fields(args)
	if len(words) != 2 {
		return Result{}, errors.New("ignore needs a breakpoint's number and a count")
	}
	n, err := parseCount(words[1])
	if err != nil {
		return Result{}, err
	}
	done := fmt.Sprintf("Hits to pass over: %d, for", n)
	return onBreakpoints(done, func(_ *Session, b *breakpoint.Breakpoint) { b.Ignore = int(n) })(s, words[0])
}
