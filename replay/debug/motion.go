package debug

import (
	"fmt"
	"slices"
	"strconv"

	"rankstep/replay"
	"rankstep/replay/debug/checkpoint"
	"rankstep/replay/debug/view"
	"rankstep/replay/history"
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

// followCursor takes note that a command has moved the cursor.
func (s *Session) followCursor() {
	s.wanted = nil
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
		_, err := s.cursor.Scan(replay.Last, checkpoint.BySteps, func() bool { return e.Latest() == ref })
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

// moveUntil goes to the nth position that counts. Every start of a step must.
func (s *Session) moveUntil(d direction, args string, counts func() bool) (Result, error) {
	n, err := parseCount(args)
	if err == nil && d == backwards {
		return s.land(s.moveBack(n, counts))
	}
	for ; n > 0 && err == nil && !s.Engine().Done(); err = s.breathe() {
		if s.cursor.Move(); counts() {
			n--
		}
	}
	return s.land(err)
}

// widestStretch bounds, in steps or moves, what moveBack replays at once and so the positions that it holds.
const widestStretch = 1 << 16

// moveBack replays ever longer stretches before the cursor, since only a replay tells what
// positions they have.
func (s *Session) moveBack(n int64, counts func() bool) error {
	end := s.position()
	for width := min(n, widestStretch); n > 0 && end != (replay.Position{}); width = min(2*width, widestStretch) {
		from := replay.Position{Step: end.Step, Move: max(end.Move-width, 0)}
		if end.Move == 0 {
			from.Step = max(end.Step-replay.Step(width), 0)
		}
		counted, err := s.countBetween(from, end, counts)
		if err != nil {
			return err
		}
		if n -= int64(len(counted)); n <= 0 {
			return s.cursor.Seek(counted[-n])
		}
		end = from
	}
	return s.cursor.Seek(end)
}

// countBetween lists the positions that count, from one on and before another.
func (s *Session) countBetween(from, end replay.Position, counts func() bool) (counted []replay.Position, err error) {
	for err = s.cursor.Seek(from); err == nil && s.position().Before(end); err = s.breathe() {
		here := s.position()
		if counts() {
			counted = append(counted, here)
		}
		if here.Step == end.Step && here.Move+1 == end.Move {
			break // the cursor may be where it is to go
		}
		s.cursor.Move()
	}
	return counted, err
}
