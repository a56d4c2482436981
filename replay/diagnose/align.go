package diagnose

import (
	"cmp"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/trace"
)

// mark is what tells one call on a channel from the others.
type mark struct {
	bytes datatype.Bytes
	index trace.Index
	landmarks
}

// landmarks counts what a rank has done before a call that its peer takes part in.
type landmarks struct {
	collectives int32
	// replies are the messages that go the other way between the two.
	replies int32
}

func (l landmarks) minus(other landmarks) landmarks {
	return landmarks{l.collectives - other.collectives, l.replies - other.replies}
}

func involvesOthers(k trace.Kind) bool { return k.IsPointToPoint() || k.IsCollective() }

// marks lists the calls on one side of a channel, and counts the landmarks of that whole rank.
func (x *pass) marks(c end, side replay.Side) (marks []mark, passed landmarks) {
	for ref, a := range x.actions(c.rank(side), involvesOthers) {
		if a.Kind.IsCollective() {
			passed.collectives++
			continue
		}
		before := passed
		for e := range endsOf(ref, a) {
			switch {
			case e.side == side && e.Envelope == c.Envelope:
				marks = append(marks, mark{x.data(e).Bytes(), ref.Index, before})
			case e.side != side && e.peer() == c.rank(1-side):
				passed.replies++
			}
		}
	}
	return marks, passed
}

// odd finds the first call whose partner is missing, and counts the calls on its side.
//
// Messages match in order, so after a skipped call every later one takes its neighbour's
// partner, and the replay leaves the last one loose. The real gap is where sizes and
// landmarks line up best on both sides of it, and otherwise where the other rank pauses longest.
func (x *pass) odd(b *imbalance) (ref trace.Ref, calls int) {
	long, longEnd := x.marks(b.end, b.side)
	short, shortEnd := x.marks(b.end, 1-b.side)
	if len(long) <= len(short) { // some are invalid
		return b.ref, len(long)
	}
	var best gap
	if len(short) > 0 {
		first, last := long[0].minus(short[0].landmarks), long[len(long)-1].minus(short[len(short)-1].landmarks)
		// Of two lags that fit alike the earlier wins, so the likeliest come first.
		lags := []landmarks{{0, first.replies}, {0, last.replies}, first, last}
		if kind := x.tr.Kind(b.ref); !kind.PostsRequest() && !isExchange(kind) {
			lags = slices.Insert(lags, 0, landmarks{}) // ranks that block take turns
		}
		for i, lag := range slices.Compact(lags) {
			if g := bestGap(long, short, lag, longEnd.replies == shortEnd.replies); i == 0 || g.cost < best.cost {
				best = g
			}
		}
	}
	return trace.Ref{Rank: b.ref.Rank, Index: long[best.at].index}, len(long)
}

// oddInPool finds the spare send among those that wildcard receives share. It is in the first
// stretch between collectives from which on the receiver stays behind. That reads the whole trace.
func (x *pass) oddInPool(b *imbalance) trace.Ref {
	type stretch struct {
		surplus int
		send    *trace.Ref
	}
	var stretches []stretch
	for r := range x.ranks() {
		n := 0
		for ref, a := range x.actions(r, involvesOthers) {
			if a.Kind.IsCollective() {
				n++
				continue
			}
			stretches = append(stretches, make([]stretch, max(0, n+1-len(stretches)))...)
			s := &stretches[n]
			if r == b.Dest && a.Recv.Peer != trace.NullPeer {
				s.surplus--
			}
			if a.Send.Peer != b.Dest {
				continue
			}
			s.surplus++
			if a.Send.Tag == b.Tag && (s.send == nil || *s.send != b.ref) {
				s.send = new(ref)
			}
		}
	}
	var odd *trace.Ref
	behind := 0
	for _, s := range stretches {
		if behind <= 0 {
			odd = s.send
		}
		behind += s.surplus
		if behind <= 0 {
			odd = nil
		}
	}
	return *cmp.Or(odd, &b.ref)
}

// gap is a place at which the shorter side may lack its calls.
type gap struct {
	at int
	// cost weighs the differences between the partners that remain.
	cost int
}

// bestGap expects the longer side to be ahead of the shorter by lag. Replies only break ties,
// and only if none of them is missing too.
func bestGap(long, short []mark, lag landmarks, repliesWhole bool) gap {
	differences := func(a, b mark) (n int) {
		if a.bytes != b.bytes {
			n += len(long)
		}
		if a.collectives-b.collectives != lag.collectives {
			n += len(long)
		}
		if a.replies-b.replies != lag.replies && repliesWhole {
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
