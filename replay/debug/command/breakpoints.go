package command

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"rankstep/replay/debug/breakpoint"
	"rankstep/trace/table"
	"rankstep/trace/wording"
)

func (in *Interpreter) setBreakpoint(args string) (Result, error) {
	if on := in.Breakpoints.On(in.Selected()); args == "" && len(on) > 0 {
		in.Breakpoints.Delete(on...)
		return say("Deleted %s.", numbered(on))
	}
	return in.addBreakpoint(args, false)
}

func (in *Interpreter) setTemporary(args string) (Result, error) { return in.addBreakpoint(args, true) }

func (in *Interpreter) addBreakpoint(args string, temporary bool) (Result, error) {
	ref, err := in.parseLine("")
	b := breakpoint.OnLine(ref)
	if args != "" {
		b, err = breakpoint.Parse(in.Trace(), args, in.Trace().File(in.Selected().Rank))
	}
	if err != nil {
		return Result{}, err
	}
	b.Temporary = temporary
	spec := b.Spec(in.Places())
	// Setting one again renews it, so that a saved script can be read twice.
	for _, old := range in.Breakpoints.All() {
		if old.Spec(in.Places()) == spec {
			in.Breakpoints.Delete(old)
			break
		}
	}
	in.Breakpoints.Add(b)
	return say("Breakpoint %d%s: %s", b.ID, when(temporary, ", temporary"), b.Name(in.Places()))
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

func (in *Interpreter) listBreakpoints(string) (Result, error) {
	if len(in.Breakpoints.All()) == 0 {
		return say("There are no breakpoints.")
	}
	rows := table.New("number", "stops at", "hits", "ignores", "lasts", "state")
	for _, b := range in.Breakpoints.All() {
		rows.Add(
			strconv.Itoa(b.ID), b.Name(in.Places()), strconv.Itoa(b.Hits),
			when(b.Ignore > 0, fmt.Sprintf("next %d", b.Ignore)),
			when(b.Temporary, "once"), when(b.Disabled, "disabled"),
		)
	}
	return page(rows.String())
}

// onBreakpoints makes a command that does something to each breakpoint that it names.
func onBreakpoints(done string, do func(*breakpoint.Set, *breakpoint.Breakpoint)) handler {
	return func(in *Interpreter, args string) (Result, error) {
		named, err := in.Breakpoints.Named(args)
		if err != nil {
			return Result{}, err
		}
		for _, b := range named {
			do(&in.Breakpoints, b)
		}
		return say("%s %s.", done, numbered(named))
	}
}

var (
	enable  = onBreakpoints("Enabled", func(_ *breakpoint.Set, b *breakpoint.Breakpoint) { b.Disabled = false })
	disable = onBreakpoints("Disabled", func(_ *breakpoint.Set, b *breakpoint.Breakpoint) { b.Disabled = true })
	remove  = onBreakpoints("Deleted", func(set *breakpoint.Set, b *breakpoint.Breakpoint) { set.Delete(b) })
)

func (in *Interpreter) ignore(args string) (Result, error) {
	words := strings.Fields(args)
	if len(words) != 2 {
		return Result{}, errors.New("ignore needs a breakpoint's number and a count")
	}
	n, err := parseCount(words[1])
	if err != nil {
		return Result{}, err
	}
	done := fmt.Sprintf("Hits to pass over: %d, for", n)
	return onBreakpoints(done, func(_ *breakpoint.Set, b *breakpoint.Breakpoint) { b.Ignore = int(n) })(in, words[0])
}
