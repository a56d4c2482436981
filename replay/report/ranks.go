// Package report holds what the analyses of a recorded replay share. Each analysis is a
// subpackage that turns a [rankstep/replay/history.History] into plain values: timeline,
// traffic, critical, stats and why. Package export writes the history for other tools.
package report

import (
	"rankstep/trace"
	"rankstep/trace/rankset"
)

// Ranks is a run of consecutive ranks. Where it chooses ranks, the zero value chooses all.
type Ranks struct {
	First trace.Rank
	Count int
}

// End is the rank after the last.
func (r Ranks) End() trace.Rank { return r.First + trace.Rank(r.Count) }

// Contains reports whether a rank lies in the run.
func (r Ranks) Contains(rank trace.Rank) bool { return r.First <= rank && rank < r.End() }

// String is "4" or "4-7".
func (r Ranks) String() string { return rankset.Range(r.First, r.End()-1) }

// Grouping divides a run of ranks into groups of one size. The last group may be smaller.
type Grouping struct {
	Ranks
	Size int
}

// Group divides the chosen ranks, of the given total, into at most n groups, and at least one.
// A run that goes past the last rank is moved back until it fits.
func (r Ranks) Group(total, n int) Grouping {
	if r.Count <= 0 || r.Count > total {
		r.Count = total
	}
	r.First = max(0, min(r.First, trace.Rank(total-r.Count)))
	return Grouping{r, max(1, (r.Count-1)/max(n, 1)+1)}
}

// Len is the number of groups.
func (g Grouping) Len() int { return (g.Count + g.Size - 1) / g.Size }

// At is the group with an index.
func (g Grouping) At(i int) Ranks {
	return Ranks{g.First + trace.Rank(i*g.Size), min(g.Size, g.Count-i*g.Size)}
}

// Index is the number of the group that holds a rank of the run.
func (g Grouping) Index(rank trace.Rank) int { return int(uint32(rank-g.First) / uint32(g.Size)) }
