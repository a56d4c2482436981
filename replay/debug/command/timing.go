package command

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rankstep/replay/debug"
	"rankstep/replay/history"
	"rankstep/replay/report/stats"
	"rankstep/replay/report/why"
	"rankstep/trace"
)

func (in *Interpreter) why(ref trace.Ref) (Result, error) {
	explanation, err := in.Explain(ref)
	switch {
	case errors.Is(err, why.ErrNotReached):
		return say("%s", in.notReached(ref))
	case err != nil:
		return Result{}, err
	}
	return page(paragraphs(in.quote(ref), explanation.String()))
}

// onStats makes a command that prints some of the statistics.
func onStats(text func(*stats.Stats) string) handler {
	return func(in *Interpreter, _ string) (Result, error) {
		summary, err := in.AwaitStats()
		if err != nil {
			return Result{}, err
		}
		return page(text(summary))
	}
}

func (in *Interpreter) stats(args string) (Result, error) {
	if !slices.Contains([]string{"", "--verbose", "-v", "verbose"}, args) {
		return Result{}, fmt.Errorf("expected --verbose or nothing, not %q", args)
	}
	summary, err := in.AwaitConclusion()
	switch {
	case err != nil:
		return Result{}, err
	case args == "":
		return page(summary.Summary())
	}
	return page(summary.Text())
}

func (in *Interpreter) traffic(args string) (Result, error) {
	comm, err := in.commFilter(args)
	switch {
	case err != nil:
		return Result{}, err
	case comm != "":
		return in.trafficOn(comm)
	}
	return onStats((*stats.Stats).TrafficText)(in, "")
}

// worst goes to the nth longest wait, or to the longest in one wait state or of one rank.
func (in *Interpreter) worst(args string) (Result, error) {
	summary, err := in.AwaitStats()
	if err != nil {
		return Result{}, err
	}
	cases, nth := summary.Waits.Lines, int64(1)
	if rank, ok := strings.CutPrefix(args, "rank "); ok {
		var r trace.Rank
		r, err = in.parseRank(strings.TrimSpace(rank))
		cases = nil
		for _, sum := range summary.Waits.Ranks {
			if sum.Rank == r {
				cases = append(cases, sum.Worst)
			}
		}
	} else if slices.Contains(waitStates(in), args) {
		cases = nil
		for _, sum := range summary.Waits.States {
			if sum.State.String() == strings.ReplaceAll(args, "-", " ") {
				cases = append(cases, sum.Worst)
			}
		}
	} else {
		nth, err = parseCount(args)
	}
	if err != nil {
		return Result{}, fmt.Errorf("expected a number, rank RANK or one of %s", strings.Join(waitStates(in), ", "))
	}
	if nth < 1 || int(nth) > len(cases) {
		return say("There is no such wait.")
	}
	longestFirst := func(a, b stats.Case) int { return cmp.Compare(b.Time, a.Time) }
	c := slices.SortedStableFunc(slices.Values(cases), longestFirst)[nth-1]
	result, err := in.until(c.Ref)
	result.Text = fmt.Sprintf("Rank %d waits %s here: %v.", c.Rank, c.Time.Short(), c.State)
	if c.For != nil {
		result.Text = fmt.Sprintf("Rank %d waits %s here for rank %d: %v.", c.Rank, c.Time.Short(), *c.For, c.State)
	}
	return result, err
}

func waitStates(*Interpreter) (names []string) {
	for state := history.LateSender; state <= history.WaitAtCollective; state++ {
		names = append(names, strings.ReplaceAll(state.String(), " ", "-"))
	}
	return names
}

// nextCritical goes to the next or previous action on the critical path.
func (in *Interpreter) nextCritical(d debug.Direction, _ string) (Result, error) {
	segment, ok, err := in.NextCritical(d)
	switch {
	case err != nil:
		return Result{}, err
	case !ok:
		return say("The critical path %s here.", byDirection(d, "ends", "begins"))
	}
	result, err := stopped(in.SeekAction(segment.Action))
	result.Text = fmt.Sprintf("On the critical path from %v to %v s: %s of its %s.",
		segment.From, segment.To, (segment.To - segment.From).Short(), in.Critical().Length().Short())
	return result, err
}
