package debug

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/report/stats"
	"rankstep/replay/report/why"
	"rankstep/trace"
)

func (s *Session) why(args string) (Result, error) {
	ref, err := s.parseLine(args)
	if err != nil {
		return Result{}, err
	}
	h, err := s.scoutUntil(func(h *history.History) bool {
		_, ended := h.End(ref)
		return ended
	})
	if err != nil {
		return Result{}, err
	}
	type answer struct {
		why.Explanation
		err error
	}
	ctx, cancel := context.WithCancel(s.run.ctx)
	defer cancel()
	r := s.run
	got, err := await(s, later(s, func() answer {
		x, err := why.Explain(ctx, h, ref, func(p replay.Position) *replay.Engine { return r.checkpoints.EngineAt(r.stage.Engine, p) })
		return answer{x, err}
	}), "replaying the action")
	if errors.Is(got.err, why.ErrNotReached) {
		return say("The replay stops before %v.", s.stage.Places.Of(ref))
	} else if err = errors.Join(err, got.err); err != nil {
		return Result{}, err
	}
	return sheet(paragraphs(s.quote(ref), got.String()))
}

func (s *Session) summary() (*stats.Stats, error) {
	if _, err := s.whole(); err != nil {
		return nil, err
	}
	return await(s, s.stats, "adding up")
}

// onStats makes a command that prints some of the statistics.
func onStats(text func(*stats.Stats) string) handler {
	return func(s *Session, _ string) (Result, error) {
		summary, err := s.summary()
		if err != nil {
			return Result{}, err
		}
		return sheet(text(summary))
	}
}

// worst goes to the nth longest wait, or to the longest in one wait state or of one rank.
func (s *Session) worst(args string) (Result, error) {
	summary, err := s.summary()
	if err != nil {
		return Result{}, err
	}
	cases, nth := summary.Waits.Lines, int64(1)
	if rank, ok := strings.CutPrefix(args, "rank "); ok {
		var r trace.Rank
		r, err = s.parseRank(strings.TrimSpace(rank))
		cases = nil
		for _, sum := range summary.Waits.Ranks {
			if sum.Rank == r {
				cases = append(cases, sum.Worst)
			}
		}
	} else if slices.Contains(waitStates(s), args) {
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
		return Result{}, fmt.Errorf("expected a number, rank RANK or one of %s", strings.Join(waitStates(s), ", "))
	}
	if nth < 1 || int(nth) > len(cases) {
		return say("There is no such wait.")
	}
	c := slices.SortedStableFunc(slices.Values(cases), func(a, b stats.Case) int { return cmp.Compare(b.Time, a.Time) })[nth-1]
	result, err := s.seekAction(c.Ref)
	result.Text = fmt.Sprintf("Rank %d waits %s here: %v.", c.Rank, c.Time.Short(), c.State)
	if c.For != nil {
		result.Text = fmt.Sprintf("Rank %d waits %s here for rank %d: %v.", c.Rank, c.Time.Short(), *c.For, c.State)
	}
	return result, err
}

func waitStates(*Session) (names []string) {
	for state := history.LateSender; state <= history.WaitAtCollective; state++ {
		names = append(names, strings.ReplaceAll(state.String(), " ", "-"))
	}
	return names
}

// walk goes to the next or previous action on the critical path.
func (s *Session) walk(d direction, _ string) (Result, error) {
	h, err := s.whole()
	if err != nil {
		return Result{}, err
	}
	path, err := await(s, s.path, "finding the critical path")
	if err != nil {
		return Result{}, err
	}
	from, neighbour := s.selected, path.Next
	if d == backwards {
		neighbour = path.Prev
	}
	if s.position() == (replay.Position{}) {
		from.Index = -1
	}
	segment, ok := neighbour(from)
	for ok && h.IsClosing(segment.Action) { // it has no line to go to
		segment, ok = neighbour(segment.Action)
	}
	if !ok {
		return say("The critical path %s here.", d.word("ends", "begins"))
	}
	result, err := s.seekAction(segment.Action)
	result.Text = fmt.Sprintf("On the critical path from %v to %v s: %s of its %s.", segment.From, segment.To, (segment.To - segment.From).Short(), path.Length().Short())
	return result, err
}
