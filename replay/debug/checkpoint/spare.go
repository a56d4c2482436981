package checkpoint

import (
	"context"
	"time"

	"rankstep/replay"
	"rankstep/replay/debug/future"
)

// spare is a second cursor that moves in the background.
type spare struct {
	cursor *future.Future[*Cursor]
	cancel context.CancelFunc
	// target is the position that it seeks, or nowhere.
	target replay.Position
}

var nowhere = replay.Position{Step: -1}

func (c *Cursor) sendSpareTo(target replay.Position, jump bool) {
	c.sendSpare(c.checkpoints.before(target), target, func(s *Cursor) error { return s.approach(target, jump) })
}

// sendSpare ends what the spare is doing, and has it restore a checkpoint and move on from there.
func (c *Cursor) sendSpare(from *replay.Snapshot, target replay.Position, move func(*Cursor) error) {
	tr, config, checkpoints := c.engine.Trace(), c.engine.Config(), c.checkpoints
	take := func() *Cursor { return NewCursor(replay.MustNew(tr, config), checkpoints, nil) }
	if c.spare != nil {
		c.spare.cancel()
		take = c.spare.cursor.Wait
	}
	ctx, cancel := context.WithCancel(context.Background())
	c.spare = &spare{cancel: cancel, target: target, cursor: future.New(nil, func() *Cursor {
		s := take()
		if ctx.Err() == nil {
			s.yield = ctx.Err
			s.restore(from)
			_ = move(s) // it fails only if cancelled, and then nobody takes its place
		}
		return s
	})}
	c.spare.cursor.Start()
}

// swapWithSpare yields until the spare has arrived, and takes its place. After an error the cursor is where it was.
func (c *Cursor) swapWithSpare() error {
	const pollInterval = 500 * time.Microsecond
	c.spare.target = nowhere
	defer c.spare.cancel()
	for done := c.spare.cursor.Start(); !c.spare.cursor.Ready(); {
		if err := c.yield(); err != nil {
			return err
		}
		select {
		case <-done:
		case <-time.After(pollInterval):
		}
	}
	s := c.spare.cursor.Wait()
	c.engine.Swap(s.engine)
	c.events, c.eventsAt, s.events, s.eventsAt = s.events, s.eventsAt, c.events, c.eventsAt
	c.generation++
	return nil
}
