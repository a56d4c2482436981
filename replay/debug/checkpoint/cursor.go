package checkpoint

import (
	"rankstep/replay"
)

// slice is the work between two yields: under a millisecond.
const slice replay.Work = 10_000

// jumpPayoff is how many times its own cost of replay must follow a checkpoint that a jump leaves on its way.
const jumpPayoff = 16

// Cursor is an engine that can go to any position.
type Cursor struct {
	engine      *replay.Engine
	checkpoints *Checkpoints
	yield       func() error
	events      []replay.Event
	eventsAt    replay.Position
	generation  int
	// longestCopy is the most that it spends between two yields on making or restoring a checkpoint.
	longestCopy replay.Work
	// spare does in the background what takes longer. It is nil until then.
	spare *spare
	// largeState is the cost of a snapshot from which the spare gets ready for the next step back.
	largeState replay.Work
}

// NewCursor takes over an engine of the replay that the checkpoints belong to. Between slices
// of work it calls yield, whose error ends the motion and is returned by it.
func NewCursor(e *replay.Engine, checkpoints *Checkpoints, yield func() error) *Cursor {
	return &Cursor{engine: e, checkpoints: checkpoints, yield: yield,
		longestCopy: replay.Unlimited, largeState: replay.Unlimited}
}

// StayResponsive keeps large states from delaying an interrupt. The cursor then leaves their checkpoints of the grid
// to a lookahead, restores them in the background, and after a step back prepares the next.
func (c *Cursor) StayResponsive() { c.longestCopy, c.largeState = 40*slice, 8*slice }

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
	if e.Position().Before(target) {
		return c.approach(target, true)
	}
	oneStep := target.Move == 0 && e.Position() == replay.Position{Step: target.Step + 1}
	err := c.goBack(target)
	if err == nil && oneStep && target.Step > 0 && e.SnapshotCost() > c.largeState {
		c.sendSpareTo(replay.Position{Step: target.Step - 1}, false)
	}
	return err
}

func (c *Cursor) goBack(target replay.Position) error {
	from, jump := c.checkpoints.before(target), !c.checkpoints.oneInterval(target, c.engine.Position())
	switch {
	case c.spare != nil && c.spare.target == target:
	case max(from.Cost(), c.engine.SnapshotCost()) > c.longestCopy:
		c.sendSpareTo(target, jump)
	default:
		c.restore(from)
		return c.approach(target, jump)
	}
	return c.swapWithSpare()
}

// approach goes forwards to the target. A checkpoint at each halfway point makes the next steps back cheap. After a
// jump there may be none, so it leaves only the last of those checkpoints, and those that hardly slow it down.
func (c *Cursor) approach(target replay.Position, jump bool) error {
	e := c.engine
	if err := c.skipAhead(target); err != nil {
		return err
	}
	for half, ok := halfway(e.Position(), target); ok && !e.Done(); half, ok = halfway(e.Position(), target) {
		began := e.Work()
		if err := c.runTo(half); err != nil {
			return err
		}
		left, cost := e.Work()-began, e.SnapshotCost() // the second half is about as long as the first
		if cost <= c.longestCopy && (!jump || left < 2*nearGap(e) || left >= jumpPayoff*cost) {
			c.checkpoints.keepNear(e)
		}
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
func (c *Cursor) skipAhead(target replay.Position) error {
	best := c.checkpoints.before(target)
	switch {
	case !c.engine.Position().Before(best.Position()) || best.Work()-c.engine.Work() <= best.Cost():
	case best.Cost() > c.longestCopy:
		c.sendSpare(best, nowhere, func(*Cursor) error { return nil })
		return c.swapWithSpare()
	default:
		c.restore(best)
	}
	return nil
}

func (c *Cursor) runTo(target replay.Position) error {
	for e := c.engine; !e.Done() && e.Position().Before(target); {
		if err := c.skipAhead(target); err != nil { // the lookahead may have passed by since
			return err
		}
		e.RunTo(target, slice)
		if err := c.endSlice(); err != nil {
			return err
		}
	}
	return nil
}

// endSlice leaves a checkpoint if one is due, and yields.
func (c *Cursor) endSlice() error {
	c.checkpoints.extend(c.engine, c.longestCopy)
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
	c.checkpoints.extend(c.engine, c.longestCopy)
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
	c.checkpoints.extend(e, c.longestCopy)
	return nil
}
