package debug

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"rankstep/replay"
	"rankstep/replay/debug/breakpoint"
	"rankstep/replay/debug/checkpoint"
	"rankstep/replay/debug/view"
	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/unit"
)

func (s *Session) goTo(args string) (Result, error) {
	if p, ok := parsePosition(args); ok {
		result, err := s.seek(p)
		if err == nil && s.position() != p {
			result.Text = fmt.Sprintf("There is no position %v.%s", p, mark(p.Move > 0, " A time needs its unit: "+args+"s."))
		}
		return result, err
	}
	switch word, number, _ := strings.Cut(args, " "); {
	case args == "":
		return Result{Prompt: "goto "}, s.needsScreen("goto needs a step, start, end, a time or FILE:LINE")
	case args == "start":
		return s.seek(replay.Position{})
	case args == "end":
		return s.seek(replay.Last)
	case args == "selected":
		return s.until("")
	case word == "collective":
		return s.seekCollective(strings.TrimSpace(number))
	case s.bookmarkNamed(args) >= 0:
		return s.land(s.revisit(s.bookmarks[s.bookmarkNamed(args)].spot))
	case strings.Contains(args, ":"):
		return s.until(args)
	}
	t, err := unit.ParseSeconds(args)
	if err != nil || !(t >= 0) {
		return Result{}, fmt.Errorf("cannot go to %q: give a step, start, end, a time such as 1.5s, FILE:LINE or a bookmark", args)
	}
	return s.land(s.seekTime(t))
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

// seekTime goes to the last position at or before a time.
func (s *Session) seekTime(t unit.Seconds) error {
	// A time that was copied from a clock stands for all that rounds to it.
	if microseconds := float64(t) * 1e6; math.Abs(microseconds-math.Round(microseconds)) < 1e-6 && t > 0 {
		t += 0.5e-6
	}
	h, err := s.scoutUntil(func(h *history.History) bool { return h.Now() > t })
	if err != nil {
		return err
	}
	last := replay.Position{Step: h.StepAt(t)}
	if err := s.cursor.Seek(last); err != nil {
		return err
	}
	if _, err := s.cursor.Scan(replay.Last, checkpoint.ByMoves, func() bool {
		if s.Engine().Now() <= t {
			last = s.position()
		}
		return s.Engine().Now() > t
	}); err != nil {
		return err
	}
	return s.cursor.Seek(last)
}

// until goes to the start of a line, which is the selected one by default.
func (s *Session) until(args string) (Result, error) {
	ref, err := s.parseLine(args)
	if err != nil {
		return Result{}, err
	}
	return s.seekAction(ref)
}

// parseLine reads an optional FILE:LINE, which is the selected action by default. A line of the
// traced program stands for the selected rank's first action from there, or else another rank's.
func (s *Session) parseLine(text string) (trace.Ref, error) {
	tr := s.Trace()
	if text == "" {
		if !view.Exists(tr, s.selected) {
			return s.selected, fmt.Errorf("rank %d has no action", s.selected.Rank)
		}
		return s.selected, nil
	}
	location, err := breakpoint.Locate(tr, text, tr.File(s.selected.Rank))
	for i := 0; err == nil && location.Source.Line > 0 && i < tr.Ranks(); i++ {
		r := trace.Rank((int(s.selected.Rank) + i) % tr.Ranks())
		for ref := (trace.Ref{Rank: r}); ref.Index < tr.Len(r); ref.Index++ {
			if tr.Source(ref) == location.Source {
				return ref, nil
			}
		}
	}
	return location.Ref, err
}
