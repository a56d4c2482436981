package debug

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay"
	"rankstep/replay/debug/breakpoint"
	"rankstep/replay/debug/condition"
	"rankstep/replay/debug/travel"
	"rankstep/replay/debug/view"
	"rankstep/replay/history"
	"rankstep/replay/unit"
	"rankstep/trace"
)

// direction is a modifier on a motion or a search.
type direction int

const (
	forwards  direction = 1
	backwards direction = -1
)

func (d direction) word(ahead, behind string) string {
	if d == forwards {
		return ahead
	}
	return behind
}

// towards makes a command of a motion and a direction.
func towards(d direction, motion func(*Session, direction, string) (Result, error)) handler {
	return func(s *Session, args string) (Result, error) { return motion(s, d, args) }
}

func (s *Session) position() replay.Position { return s.Engine().Position() }

func (s *Session) followCursor() {
	if actor := s.scene().Actor(); actor.Index >= 0 {
		s.Select(actor)
	} else {
		s.SelectRank(s.selected.Rank)
	}
}

// land ends every motion.
func (s *Session) land(err error) (Result, error) {
	if err != nil {
		return Result{}, err
	}
	s.followCursor()
	switch e := s.Engine(); {
	case e.Failure() != nil:
		return Result{Stop: AtFailure}, nil
	case e.Done():
		return Result{Stop: AtEnd}, nil
	case e.Position() == replay.Position{}:
		return Result{Stop: AtStart}, nil
	}
	return Result{Stop: Arrived}, nil
}

func (s *Session) seek(p replay.Position) (Result, error) { return s.land(s.cursor.Seek(p)) }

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

// parseRank reads an optional rank, which is the selected one by default.
func (s *Session) parseRank(text string) (trace.Rank, error) {
	if text == "" {
		return s.selected.Rank, nil
	}
	r, err := strconv.Atoi(text)
	if err != nil || r < 0 || r >= s.Trace().Ranks() {
		return 0, fmt.Errorf("expected a rank from 0 to %d, not %q", s.Trace().Ranks()-1, text)
	}
	return trace.Rank(r), nil
}

func (s *Session) step(d direction, args string) (Result, error) {
	n, err := parseCount(args)
	if err != nil || n == 0 {
		return s.land(err)
	}
	here := s.position()
	if d == backwards && here.Move > 0 {
		n-- // the start of this step is the first stop
	}
	return s.seek(replay.Position{Step: max(0, here.Step+replay.Step(n)*replay.Step(d))})
}

// ownAction is a rank's first action to start after the cursor, or its last to start before it.
func (s *Session) ownAction(d direction, r trace.Rank) trace.Ref {
	e := s.Engine()
	ref := e.Rank(r).Action
	if d == forwards || ref == e.Latest() && e.Position().Move == 0 && !e.Done() {
		ref.Index += trace.Index(d)
	}
	return ref
}

func (s *Session) next(d direction, args string) (Result, error) {
	return s.nextOf(d, args, "action", func(kind trace.Kind) bool { return !s.hides(kind) })
}

func (s *Session) nextCollective(d direction, args string) (Result, error) {
	return s.nextOf(d, args, "collective", trace.Kind.IsCollective)
}

func (s *Session) nextOf(d direction, args, what string, fits func(trace.Kind) bool) (Result, error) {
	r, err := s.parseRank(args)
	if err != nil {
		return Result{}, err
	}
	for ref := s.ownAction(d, r); view.Exists(s.Trace(), ref); ref.Index += trace.Index(d) {
		if fits(s.Trace().Kind(ref)) {
			return s.seekAction(ref)
		}
	}
	s.SelectRank(r)
	return say("Rank %d has no %s %s.", r, d.word("later", "earlier"), what)
}

// seekAction goes to the start of an action and selects it. If it never starts, that is the end.
func (s *Session) seekAction(ref trace.Ref) (Result, error) {
	result, err := s.land(s.reach(ref))
	if s.Select(ref); err == nil && !s.scene().Started(ref) {
		result.Text = fmt.Sprintf("The replay stops before %v.", s.stage.Places.Of(ref))
	}
	return result, err
}

func (s *Session) reach(ref trace.Ref) error {
	e := s.Engine()
	if s.scout == nil && e.Rank(ref.Rank).Action.Index < ref.Index {
		_, err := s.cursor.Scan(replay.Last, travel.BySteps, func() bool { return e.Latest() == ref })
		return err
	}
	h, err := s.scoutUntil(func(h *history.History) bool { return h.Started(ref.Rank) > ref.Index })
	if err != nil {
		return err
	}
	if step, started := h.Step(ref); started {
		return s.cursor.Seek(replay.Position{Step: step})
	}
	return s.cursor.Seek(replay.Last)
}

// move goes by the least that the engine can do.
func (s *Session) move(d direction, args string) (Result, error) {
	return s.moveUntil(d, args, func() bool { return true })
}

// message goes to where a message is sent or arrives, or an action starts.
func (s *Session) message(d direction, args string) (Result, error) {
	return s.moveUntil(d, args, func() bool {
		return s.position().Move == 0 || slices.ContainsFunc(s.cursor.Events(), func(e replay.Event) bool {
			return e.Kind == replay.Arrived || e.Kind == replay.Posted && e.Side == replay.Sender
		})
	})
}

func (s *Session) moveUntil(d direction, args string, counts func() bool) (Result, error) {
	n, err := parseCount(args)
	for ; n > 0 && err == nil; err = errors.Join(err, s.breathe()) {
		if d == forwards && s.Engine().Done() || d == backwards && s.position() == (replay.Position{}) {
			break
		}
		if d == forwards {
			s.cursor.Move()
		} else {
			err = s.cursor.Previous()
		}
		if counts() {
			n--
		}
	}
	return s.land(err)
}

// proceed runs to a breakpoint, or else to a failure or an end.
func (s *Session) proceed(d direction, _ string) (Result, error) {
	origin := s.position()
	hit, err := s.findBreakpoint(d)
	switch {
	case err != nil:
		return Result{}, err
	case hit != nil:
		s.followCursor()
		return Result{Stop: AtBreakpoint, Text: fmt.Sprintf("Breakpoint %d, hit %d: %s", hit.ID, hit.Hits, hit.Spec(s.stage.Places))}, nil
	case d == backwards:
		return s.seek(replay.Position{})
	}
	if err = s.cursor.Seek(replay.Last); err == nil && s.Failure() != nil && origin.Before(s.Failure().Position) {
		err = s.seekFailure()
	}
	return s.land(err)
}

// seekFailure goes from the end of a replay that failed to the first position that shows the failure.
func (s *Session) seekFailure() error {
	if err := s.cursor.Seek(s.Failure().Position); err != nil || s.Failure() != nil {
		return err
	}
	return s.cursor.Seek(replay.Last)
}

// stepsPerBreath is how many steps of the history are read in about a millisecond.
const stepsPerBreath = 4096

// findBreakpoint moves the cursor to the next start at which a breakpoint stops, if there is one.
func (s *Session) findBreakpoint(d direction) (hit *breakpoint.Breakpoint, err error) {
	if !s.breakpoints.Armed() {
		return nil, nil
	}
	tr, e, here := s.Trace(), s.Engine(), s.position()
	step := here.Step + replay.Step(d)
	h := s.History()
	if d == backwards {
		if h, err = s.past(); err != nil {
			return nil, err
		}
		if here.Move > 0 {
			step = here.Step
		}
	}
	// What the history holds is read from it, which is many times faster than a replay.
	undo := s.doing(func() string { return "looking for a breakpoint: " + s.progress(step) })
	for ; h != nil && step >= 1 && step <= h.Steps() && err == nil; step += replay.Step(d) {
		ref, _ := h.At(step)
		start, _ := h.Start(ref)
		if hit = s.breakpoints.Meet(tr, condition.Start{Ref: ref, Step: step, Time: start}); hit != nil {
			break
		}
		if step%stepsPerBreath == 0 {
			err = s.breathe()
		}
	}
	switch undo(); {
	case hit != nil:
		return hit, s.cursor.Seek(replay.Position{Step: step})
	case err != nil || d == backwards:
		return nil, err
	case step-1 > here.Step:
		if err = s.cursor.Seek(replay.Position{Step: step - 1}); err != nil {
			return nil, err
		}
	}
	_, err = s.cursor.Scan(replay.Last, travel.BySteps, func() bool {
		hit = s.breakpoints.Meet(tr, condition.Start{Ref: e.Latest(), Step: e.Position().Step, Time: e.Now()})
		return hit != nil
	})
	return hit, err
}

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
	if _, err := s.cursor.Scan(replay.Last, travel.ByMoves, func() bool {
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
