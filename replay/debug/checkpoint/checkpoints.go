// Package checkpoint moves a forward-only engine both ways. Backwards is restore, then forwards.
//
// A [Checkpoints] holds snapshots within a budget of bytes. A [Cursor] is an engine that can be
// sent to any position, and a [Lookahead] is a second one that runs ahead in the background, so
// that the cursor finds checkpoints wherever it jumps.
package checkpoint

import (
	"slices"
	"sort"
	"sync"

	"rankstep/replay"
)

const (
	// The grid starts at a millisecond or two between checkpoints.
	firstSpacing replay.Work = 40_000
	// Where states are large or steps slow, the budget could put seconds between checkpoints. So at
	// a spacing of some tens of milliseconds the grid exceeds the budget instead, up to maxGridBytes.
	widestSpacing replay.Work = 400_000
	maxGridBytes              = 1 << 30
	// nearSpacing is the replay that a step back may cost without being worth a checkpoint.
	nearSpacing replay.Work = 4_000
	// gridPayoff is how many times its own cost a checkpoint of the grid must save, which keeps
	// the lookahead fast.
	gridPayoff = 4
	// nearUses is how many steps back a near checkpoint is expected to serve, and so to pay for it.
	nearUses = 8
	// nearShare divides the budget: one part in so many goes to checkpoints near the cursor.
	nearShare = 4
	// fewestNear are kept whatever their size, since holding down the key for back needs them.
	fewestNear = 4
)

// Checkpoints are snapshots of one replay: an even grid of packed ones over all that has been
// reached, which grows coarser as it fills its budget, and a few more near the cursor. It is safe
// for concurrent use.
type Checkpoints struct {
	mu         sync.Mutex
	grid, near []*replay.Snapshot // in order of position
	spacing    replay.Work
	budget     int
	gridBytes  int
	end        replay.Position // zero until an engine has come to the end
}

// Budget is the memory for the checkpoints of a trace with so many actions.
func Budget(actions int) int { return 14<<20 + 14*actions }

// NewCheckpoints starts with an engine at step 0, and keeps about budget bytes.
func NewCheckpoints(start *replay.Engine, budget int) *Checkpoints {
	first := start.Snapshot()
	return &Checkpoints{grid: []*replay.Snapshot{first}, gridBytes: first.Size(), spacing: firstSpacing, budget: budget}
}

// End is the replay's last position, if an engine has come that far.
func (c *Checkpoints) End() (replay.Position, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.end, c.end.Step > 0
}

// Size is the number of bytes held.
func (c *Checkpoints) Size() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.gridBytes + sizeOf(c.near)
}

// before is the last checkpoint before a position, or the one at step 0.
func (c *Checkpoints) before(p replay.Position) *replay.Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	best := c.grid[max(countBefore(c.grid, p)-1, 0)]
	if n := countBefore(c.near, p); n > 0 && best.Position().Before(c.near[n-1].Position()) {
		best = c.near[n-1]
	}
	return best
}

// EngineAt returns a new engine that is not far before a position. It is configured as like is.
func (c *Checkpoints) EngineAt(like *replay.Engine, p replay.Position) *replay.Engine {
	e := replay.MustNew(like.Trace(), like.Config())
	e.Restore(c.before(p))
	return e
}

// extend notes how far an engine has come, and adds to the grid if that is far enough past its
// end and costs no more than maxPackCost.
func (c *Checkpoints) extend(e *replay.Engine, maxPackCost replay.Work) {
	if c.due(e) && e.PackedCost() <= maxPackCost {
		c.add(e.PackedSnapshot())
	}
}

func (c *Checkpoints) due(e *replay.Engine) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.Done() {
		c.end = e.Position()
	}
	last := c.grid[len(c.grid)-1]
	return last.Position().Before(e.Position()) && e.Work()-last.Work() >= max(c.spacing, gridPayoff*e.PackedCost())
}

func (c *Checkpoints) add(snapshot *replay.Snapshot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := c.grid[len(c.grid)-1]; snapshot.Work()-last.Work() < c.spacing {
		return // another engine came first
	}
	c.grid, c.gridBytes = append(c.grid, snapshot), c.gridBytes+snapshot.Size()
	gridBudget := c.budget - c.budget/nearShare
	for len(c.grid) > 2 && c.gridBytes > gridBudget && (c.spacing < widestSpacing || c.gridBytes > maxGridBytes) {
		c.coarsen()
	}
}

// coarsen widens the grid's spacing by half, and drops the checkpoints that are then too close.
func (c *Checkpoints) coarsen() {
	c.spacing += c.spacing / 2
	kept := c.grid[:1]
	for i, s := range c.grid[1 : len(c.grid)-1] {
		// Without s, the gap would reach to its successor.
		if c.grid[i+2].Work()-kept[len(kept)-1].Work() > c.spacing+c.spacing/2 {
			kept = append(kept, s)
		}
	}
	kept = append(kept, c.grid[len(c.grid)-1])
	clear(c.grid[len(kept):])
	c.grid, c.gridBytes = kept, sizeOf(kept)
}

// oneInterval reports whether no checkpoint of the grid lies between two positions.
func (c *Checkpoints) oneInterval(p, q replay.Position) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return countBefore(c.grid, p) == countBefore(c.grid, q)
}

// nearGap is the least work between two checkpoints near the cursor.
func nearGap(e *replay.Engine) replay.Work { return max(nearSpacing, e.SnapshotCost()/nearUses) }

// keepNear adds a checkpoint on the cursor's way, unless one lies close behind it.
func (c *Checkpoints) keepNear(e *replay.Engine) {
	here := e.Position()
	last := c.before(replay.Position{Step: here.Step, Move: here.Move + 1})
	if e.Work()-last.Work() < nearGap(e) {
		return
	}
	snapshot := e.Snapshot()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.near = slices.Insert(c.near, countBefore(c.near, here), snapshot)
	for len(c.near) > fewestNear && sizeOf(c.near) > c.budget/nearShare {
		// What lies ahead goes first, since stepping forwards needs no checkpoint.
		drop := len(c.near) - 1
		if c.near[drop] == snapshot {
			drop = 0
		}
		c.near = slices.Delete(c.near, drop, drop+1)
	}
}

func countBefore(snapshots []*replay.Snapshot, p replay.Position) int {
	return sort.Search(len(snapshots), func(i int) bool { return !snapshots[i].Position().Before(p) })
}

func sizeOf(snapshots []*replay.Snapshot) int {
	size := 0
	for _, s := range snapshots {
		size += s.Size()
	}
	return size
}
