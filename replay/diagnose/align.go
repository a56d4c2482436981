package diagnose

import (
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/trace"
)

// mark is what tells one call on a channel from the others.
type mark struct {
	bytes datatype.Bytes
	index trace.Index
	// phase counts the collectives that its rank has called before it.
	phase int32
}

// marks lists the calls on one side of a channel.
func (x *examination) marks(c channel, side replay.Side) (marks []mark) {
	var phase int32
	wanted := func(k trace.Kind) bool { return k.IsPointToPoint() || k.IsCollective() }
	for ref, a := range x.actions(c.rank(side), wanted) {
		if s := sidesOf(a)[side]; a.Kind.IsCollective() {
			phase++
		} else if channelOf(ref.Rank, side, s.Peer, s.Tag) == c {
			marks = append(marks, mark{s.Bytes(), ref.Index, phase})
		}
	}
	return marks
}

// odd finds the first call whose partner is missing, and counts the calls on its side.
//
// Messages match in order, so after a skipped call every later one takes its neighbour's
// partner, and the replay leaves the last one loose. The real gap is where sizes and
// collectives line up best on both sides of it, and otherwise where the other rank pauses longest.
func (x *examination) odd(b *imbalance) (ref trace.Ref, calls int) {
	long, short := x.marks(b.channel, b.side), x.marks(b.channel, 1-b.side)
	excess := len(long) - len(short)
	if excess <= 0 { // some are invalid
		return b.ref, len(long)
	}
	best := gap{}
	if len(short) > 0 {
		best = bestGap(long, short, 0)
		for _, lag := range [...]int32{long[0].phase - short[0].phase, long[len(long)-1].phase - short[len(short)-1].phase} {
			if g := bestGap(long, short, lag); g.cost < best.cost {
				best = g
			}
		}
	}
	return trace.Ref{Rank: b.ref.Rank, Index: long[best.at].index}, len(long)
}

// gap is a place at which the shorter side may lack its calls.
type gap struct {
	at int
	// cost counts the differences between the partners that remain.
	cost int
}

// bestGap expects the longer side to be lag collectives ahead of the shorter.
func bestGap(long, short []mark, lag int32) gap {
	differences := func(a, b mark) (n int) {
		if a.bytes != b.bytes {
			n++
		}
		if a.phase-b.phase != lag {
			n++
		}
		return n
	}
	excess := len(long) - len(short)
	costs := make([]int, len(short)+1)
	for i := range short {
		costs[0] += differences(long[i+excess], short[i])
	}
	for i := range short {
		costs[i+1] = costs[i] + differences(long[i], short[i]) - differences(long[i+excess], short[i])
	}
	const telling = 1.4 // a skipped call about doubles the spacing
	best, longest := gap{cost: slices.Min(costs)}, telling
	for i, cost := range costs {
		if cost != best.cost {
			continue
		}
		if p := pause(long, short, i); p > longest {
			best.at, longest = i, p
		} else if longest == telling {
			best.at = i
		}
	}
	return best
}

// pause is how many times its usual spacing the shorter side goes without a call before its ith.
func pause(long, short []mark, i int) float64 {
	if i == 0 || i == len(short) || len(short) < 3 {
		return 0
	}
	spacing := func(marks []mark, first, last int) float64 {
		return float64(marks[last].index-marks[first].index) / float64(last-first)
	}
	own := spacing(short, i-1, i) / spacing(short, 0, len(short)-1)
	return own / max(1, spacing(long, i-1, i)/spacing(long, 0, len(long)-1))
}
