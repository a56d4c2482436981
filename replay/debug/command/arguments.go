package command

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay"
	"rankstep/replay/debug/breakpoint"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/trace/rankset"
)

// parseCount reads an optional number of repetitions.
func parseCount(text string) (int64, error) {
	if text == "" {
		return 1, nil
	}
	n, err := strconv.ParseUint(text, 10, 60)
	if err != nil {
		return 0, fmt.Errorf("expected a count, not %q", text)
	}
	return int64(n), nil
}

// parseNumber reads the number of one of so many things, such as "a rank", which count from first.
func parseNumber(text, thing string, first, count int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < first || n >= first+count {
		return 0, fmt.Errorf("expected %s from %d to %d, not %q", thing, first, first+count-1, text)
	}
	return n, nil
}

// parseRank reads an optional rank, which is the selected one by default.
func (in *Interpreter) parseRank(text string) (trace.Rank, error) {
	if text == "" {
		return in.Selected().Rank, nil
	}
	r, err := parseNumber(text, "a rank", 0, in.Trace().Ranks())
	return trace.Rank(r), err
}

// parseRanks reads a set such as "0-3,8", "all" or "comm row2", and lists it in rising order.
func (in *Interpreter) parseRanks(text string) ([]trace.Rank, error) {
	if name, found := cutComm(text); found {
		id, err := in.parseComm(name)
		return slices.Sorted(slices.Values(in.Trace().Comm(id).Members())), err
	}
	set, err := rankset.Parse(text)
	if err != nil {
		return nil, err
	}
	return set.Ranks(in.Trace().Ranks())
}

// parsePosition reads "27" or "27.3".
func parsePosition(text string) (replay.Position, bool) {
	stepText, moveText, inside := strings.Cut(text, ".")
	step, err := strconv.ParseUint(stepText, 10, 60)
	var move uint64
	if inside && err == nil {
		move, err = strconv.ParseUint(moveText, 10, 60)
	}
	return replay.Position{Step: replay.Step(step), Move: int64(move)}, err == nil
}

// parseLine reads an optional FILE:LINE, which is the selected action by default. A line of the
// traced program stands for the selected rank's first action from there, or else another rank's.
func (in *Interpreter) parseLine(text string) (trace.Ref, error) {
	return in.parsePass(text, func(trace.Ref) bool { return true })
}

// parseNextPass is parseLine, but takes the rank's first action from a line of the program that has yet to start.
func (in *Interpreter) parseNextPass(text string) (trace.Ref, error) {
	views := in.Views()
	return in.parsePass(text, func(ref trace.Ref) bool { return !views.Started(ref) })
}

// parsePass takes, of a rank's passes through a line of the program, the first that fits, or else the last.
func (in *Interpreter) parsePass(text string, fits func(trace.Ref) bool) (trace.Ref, error) {
	tr, selected := in.Trace(), in.Selected()
	if text == "" {
		if !view.Exists(tr, selected) {
			return selected, fmt.Errorf("rank %d has no action", selected.Rank)
		}
		return selected, nil
	}
	location, err := breakpoint.Locate(tr, text, tr.File(selected.Rank))
	if err != nil || !location.InSource() {
		return location.Ref, err
	}
	pass, found := location.Ref, false
	for i := 0; !found && i < tr.Ranks(); i++ {
		r := trace.Rank((int(selected.Rank) + i) % tr.Ranks())
		for ref := (trace.Ref{Rank: r}); ref.Index < tr.Len(r); ref.Index++ {
			if !location.Covers(tr, ref) {
				continue
			}
			if fits(ref) {
				return ref, nil
			}
			pass, found = ref, true
		}
	}
	return pass, nil
}

// parsed makes a handler of a parser for the argument and a command that takes what it has read.
func parsed[T any](parse func(*Interpreter, string) (T, error), run func(*Interpreter, T) (Result, error)) handler {
	return func(in *Interpreter, args string) (Result, error) {
		value, err := parse(in, args)
		if err != nil {
			return Result{}, err
		}
		return run(in, value)
	}
}

// onLine makes a handler of a command that takes an optional FILE:LINE.
func onLine(run func(*Interpreter, trace.Ref) (Result, error)) handler {
	return parsed((*Interpreter).parseLine, run)
}
