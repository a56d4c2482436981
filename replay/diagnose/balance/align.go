package balance

import (
	"cmp"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// call is what tells one call on an envelope from the others.
type call struct {
	bytes datatype.Bytes
	index trace.Index
	progress
}

// progress counts what a rank has done before a call that its peer takes part in.
type progress struct {
	collectives int32
	// replies are the messages that go the other way between the two.
	replies int32
}

func (l progress) minus(other progress) progress {
	return progress{l.collectives - other.collectives, l.replies - other.replies}
}

func involvesOthers(k trace.Kind) bool { return k.IsPointToPoint() || k.IsCollective() }

// callsOn lists the calls on one side of an envelope, and counts the progress of that whole rank.
func callsOn(p *pass.Pass, c pass.End, side replay.Side) (calls []call, passed progress) {
	for ref, a := range p.Actions(c.Rank(side), involvesOthers) {
		if a.Kind.IsCollective() {
			passed.collectives++
			continue
		}
		before := passed
		for e := range pass.EndsOf(ref, a) {
			switch {
			case e.Side == side && e.Envelope == c.Envelope:
				calls = append(calls, call{p.Data(e).Bytes(), ref.Index, before})
			case e.Side != side && e.Peer() == c.Rank(1-side):
				passed.replies++
			}
		}
	}
	return calls, passed
}

// Locate finds the first call whose partner is missing, and counts the calls on its side.
//
// Messages match in order, so after a skipped call every later one takes its neighbour's
// partner, and the replay leaves the last one unmatched. The real gap is where sizes and
// progress line up best on both sides of it, and otherwise where the other rank pauses longest.
func Locate(p *pass.Pass, b *Imbalance) (ref trace.Ref, calls int) {
	long, longEnd := callsOn(p, b.End, b.Side)
	short, shortEnd := callsOn(p, b.End, 1-b.Side)
	if len(long) <= len(short) { // some are invalid
		return b.Ref, len(long)
	}
	var best gap
	if len(short) > 0 {
		first, last := long[0].minus(short[0].progress), long[len(long)-1].minus(short[len(short)-1].progress)
		// Of two lags that fit alike the earlier wins, so the likeliest come first.
		lags := []progress{{0, first.replies}, {0, last.replies}, first, last}
		if kind := p.Trace.Kind(b.Ref); !kind.PostsRequest() && !pass.IsExchange(kind) {
			lags = slices.Insert(lags, 0, progress{}) // ranks that block take turns
		}
		for i, lag := range slices.Compact(lags) {
			if g := bestGap(long, short, lag, longEnd.replies == shortEnd.replies); i == 0 || g.cost < best.cost {
				best = g
			}
		}
	}
	return trace.Ref{Rank: b.Ref.Rank, Index: long[best.at].index}, len(long)
}

// LocateAmongWildcards finds the spare send among those that wildcard receives share. It is in the first
// segment between collectives from which on the receiver has too few receives. That reads the whole trace.
func LocateAmongWildcards(p *pass.Pass, b *Imbalance) trace.Ref {
	type segment struct {
		surplus int
		send    *trace.Ref
	}
	var segments []segment
	for r := range p.Ranks() {
		n := 0
		for ref, a := range p.Actions(r, involvesOthers) {
			if a.Kind.IsCollective() {
				n++
				continue
			}
			segments = append(segments, make([]segment, max(0, n+1-len(segments)))...)
			s := &segments[n]
			if a.Comm != b.Comm {
				continue
			}
			if r == b.Dest && a.Recv.Peer != trace.NullPeer {
				s.surplus--
			}
			if a.Send.Peer != b.Dest {
				continue
			}
			s.surplus++
			if a.Send.Tag == b.Tag && (s.send == nil || *s.send != b.Ref) {
				s.send = new(ref)
			}
		}
	}
	var odd *trace.Ref
	behind := 0
	for _, s := range segments {
		if behind <= 0 {
			odd = s.send
		}
		behind += s.surplus
		if behind <= 0 {
			odd = nil
		}
	}
	return *cmp.Or(odd, &b.Ref)
}

// gap is a place at which the shorter side may lack its calls.
type gap struct {
	at int
	// cost weighs the differences between the partners that remain.
	cost int
}

// bestGap expects the longer side to be ahead of the shorter by lag. Replies only break ties,
// and only if none of them is missing too.
func bestGap(long, short []call, lag progress, repliesWhole bool) gap {
	differences := func(a, b call) (n int) {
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
	const significant = 1.4 // a skipped call about doubles the spacing
	best, longest := gap{cost: slices.Min(costs)}, significant
	for i, cost := range costs {
		if cost != best.cost {
			continue
		}
		if p := pause(long, short, i); p > longest {
			best.at, longest = i, p
		} else if longest == significant {
			best.at = i
		}
	}
	return best
}

// pause is how many times its usual spacing the shorter side goes without a call before its ith.
func pause(long, short []call, i int) float64 {
	if i == 0 || i == len(short) || len(short) < 3 {
		return 0
	}
	spacing := func(calls []call, first, last int) float64 {
		return float64(calls[last].index-calls[first].index) / float64(last-first)
	}
	own := spacing(short, i-1, i) / spacing(short, 0, len(short)-1)
	return own / max(1, spacing(long, i-1, i)/spacing(long, 0, len(long)-1))
}
