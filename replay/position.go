package replay

import (
	"cmp"
	"fmt"
	"math"
)

// Step counts the actions that have started. After the last of them, one more step lets what
// is still running end or get stuck.
type Step int64

// Position is a step and the number of moves since it began. A move is the least that the
// engine can do between two pauses and that an observer can see: a message of a collective
// is posted, a message arrives, a computation ends.
type Position struct {
	Step Step
	Move int64
}

// Last lies after every position of every replay.
var Last = Position{Step: math.MaxInt64}

// Compare orders positions as the replay passes them.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Step, q.Step), cmp.Compare(p.Move, q.Move))
}

// Before reports whether the replay passes p before q.
func (p Position) Before(q Position) bool {
	return p.Step < q.Step || p.Step == q.Step && p.Move < q.Move
}

// String is "27" or "27.3".
func (p Position) String() string {
	if p.Move == 0 {
		return fmt.Sprint(p.Step)
	}
	return fmt.Sprintf("%d.%d", p.Step, p.Move)
}
