package checkpoint

import (
	"rankstep/replay"
)

// slice is the work between two yields: under a millisecond.
const slice replay.Work = 10_000

// Cursor is an engine that can go to any position.
type Cursor struct {
	engine      *replay.Engine
	checkpoints *Checkpoints
	yield       func() error
	events      []replay.Event
	eventsAt    replay.Position
	generation  int
	maxPackCost replay.Work // the most that it spends on one checkpoint of the grid
}

// NewCursor takes over an engine of the replay that the checkpoints belong to. Between slices
// of work it calls yield, whose error ends the motion and is returned by it.
func NewCursor(e *replay.Engine, checkpoints *Checkpoints, yield func() error) *Cursor {
	return &Cursor{engine: e, checkpoints: checkpoints, yield: yield, maxPackCost: replay.Unlimited}
}

// RelyOnLookahead leaves to a lookahead in the background those checkpoints of the grid that would keep
// an interrupt waiting.
func (c *Cursor) RelyOnLookahead() { c.maxPackCost = 40 * slice }

// Engine holds the state at the cursor. It is for reading only.
func (c *Cursor) Engine() *replay.Engine { return c.engine }

// Generation changes whenever the cursor is restored, which invalidates all that was read
// from its engine, even if it then comes to the same position.
func (c *Cursor) Generation() int { return c.generation }

func (c *Cursor) restore(s *replay.Snapshot) {
	c.engine.Restore(s)
	c.generation++
}

// Events is what the last move did, if Seek or Move has put the cursor inside a step.
func (c *Cursor) Events() []replay.Event {
	if c.eventsAt != c.engine.Position() || c.eventsAt.Move == 0 {
		return nil
	}
	return c.events
}

// Seek goes to the target, or to the first position after it if there is no such position, or
// to the end.
func (c *Cursor) Seek(target replay.Position) error {
	e := c.engine
	if end, known := c.checkpoints.End(); known && end.Before(target) {
		target = end
	}
	if e.Position() == target && (target.Move == 0 || c.eventsAt == target) {
		return nil
	}
	if !e.Position().Before(target) {
		c.restore(c.checkpoints.before(target))
	}
	c.skipAhead(target)
	// A checkpoint at each halfway point makes the next steps back cheap.
	for half, ok := halfway(e.Position(), target); ok && !e.Done(); half, ok = halfway(e.Position(), target) {
		if err := c.runTo(half); err != nil {
			return err
		}
		c.checkpoints.keepNear(e)
	}
	if target.Move == 0 {
		return c.runTo(target)
	}
	err := c.runTo(replay.Position{Step: target.Step, Move: target.Move - 1})
	if err == nil && e.Position().Before(target) {
		c.Move()
	}
	return err
}

// halfway is a position about midway between two others, if they are far enough apart to tell.
func halfway(from, to replay.Position) (replay.Position, bool) {
	switch {
	case to == replay.Last:
		return to, false
	case from.Step == to.Step:
		return replay.Position{Step: to.Step, Move: from.Move + (to.Move-from.Move)/2}, to.Move-from.Move > 2
	case to.Step-from.Step == 1:
		return replay.Position{Step: to.Step}, to.Move > 0
	}
	return replay.Position{Step: from.Step + (to.Step-from.Step)/2}, from.Step < to.Step
}

// skipAhead jumps to a checkpoint before the target if that saves work.
func (c *Cursor) skipAhead(target replay.Position) {
	best := c.checkpoints.before(target)
	if c.engine.Position().Before(best.Position()) && best.Work()-c.engine.Work() > best.Cost() {
		c.restore(best)
	}
}

func (c *Cursor) runTo(target replay.Position) error {
	for e := c.engine; !e.Done() && e.Position().Before(target); {
		c.skipAhead(target) // the lookahead may have passed by since
		e.RunTo(target, slice)
		if err := c.endSlice(); err != nil {
			return err
		}
	}
	return nil
}

// endSlice leaves a checkpoint if one is due, and yields.
func (c *Cursor) endSlice() error {
	c.checkpoints.extend(c.engine, c.maxPackCost)
	return c.yield()
}

// Move makes one move forwards, and keeps its events.
func (c *Cursor) Move() {
	c.events = c.events[:0]
	c.engine.Observe(func(event replay.Event) {
		if event.Message != nil {
			message := *event.Message
			event.Message = &message
		}
		c.events = append(c.events, event)
	})
	c.engine.Next()
	c.engine.Observe(nil)
	c.eventsAt = c.engine.Position()
	c.checkpoints.extend(c.engine, c.maxPackCost)
}

// Stride is how far a scan goes between two looks at the engine.
type Stride bool

const (
	BySteps Stride = false
	ByMoves Stride = true
)

// Scan goes forwards until stop returns true, or to the end.
func (c *Cursor) Scan(stride Stride, stop func() bool) error {
	e := c.engine
	for sliceStart := e.Work(); !e.Done(); {
		next := replay.Position{Step: e.Position().Step + 1}
		if stride == ByMoves {
			e.Next()
		} else {
			e.RunTo(next, slice)
		}
		if (stride == ByMoves || e.Position() == next && !e.Done()) && stop() {
			break
		}
		if e.Work()-sliceStart >= slice {
			if err := c.endSlice(); err != nil {
				return err
			}
			sliceStart = e.Work()
		}
	}
	c.checkpoints.extend(e, c.maxPackCost)
	return nil
}
