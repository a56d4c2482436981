package diagnose

import (
	"cmp"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// imbalance is a channel on which, over the whole trace, one side has more calls than the other.
type imbalance struct {
	// end is one of those without a partner: the most suspect, or else the last.
	end
	suspicion int
	excess    int
	line      int
	// pooled is set if wildcard receives take some of its sends.
	pooled bool
}

// What the replay showed of an end.
const (
	leftLoose = iota + 1
	misplaced // it met an end that it does not fit
)

// imbalances counts the sends and receives of every channel, and returns those that differ in
// the order of their lines. A replay left some ends unmatched, and had others meet ends that they do not fit.
func (x *pass) imbalances(unmatched, mismatched []end) []*imbalance {
	open := x.countEnds()
	suspect := func(e end, level int) {
		if b := open[e.Envelope]; b != nil && b.side == e.side && b.suspicion < level {
			b.end, b.suspicion = e, level
		}
	}
	for _, e := range unmatched {
		suspect(e, leftLoose)
	}
	for _, e := range mismatched {
		suspect(e, misplaced)
	}
	all := make([]*imbalance, 0, len(open))
	for _, b := range open {
		_, b.line = x.tr.Line(b.ref)
		all = append(all, b)
	}
	slices.SortFunc(all, func(a, b *imbalance) int {
		if a.line != b.line {
			return cmp.Compare(a.line, b.line)
		}
		return compareEnds(a.end, b.end)
	})
	if slices.ContainsFunc(all, (*imbalance).HasWildcard) {
		settleWildcards(all, open)
	}
	return slices.DeleteFunc(all, func(b *imbalance) bool { return b.excess == 0 })
}

// countEnds reads all ranks side by side and forgets a channel whenever it is level, so
// that a tag for each iteration does not cost memory for each iteration.
func (x *pass) countEnds() map[trace.Envelope]*imbalance {
	const perRound = 256
	open := map[trace.Envelope]*imbalance{}
	var spare []*imbalance
	rounds := int64(x.tr.Actions()/(perRound*x.tr.Ranks()) + 1)
	for round := range rounds {
		for r := range x.ranks() {
			length := int64(x.tr.Len(r))
			first, limit := trace.Index(length*round/rounds), trace.Index(length*(round+1)/rounds)
			for ref, a := range x.scan(trace.Ref{Rank: r, Index: first}, limit, trace.Kind.IsPointToPoint) {
				if replay.CheckArguments(x.tr, a) != nil {
					continue
				}
				for e := range endsOf(ref, a) {
					switch b := open[e.Envelope]; {
					case b == nil:
						if len(spare) == 0 {
							spare = append(spare, new(imbalance))
						}
						b, spare = spare[len(spare)-1], spare[:len(spare)-1]
						b.end, b.excess, open[e.Envelope] = e, 1, b
					case b.side == e.side:
						b.end = e
						b.excess++
					case b.excess > 1:
						b.excess--
					default:
						delete(open, e.Envelope)
						spare = append(spare, b)
					}
				}
			}
		}
	}
	return open
}

// settleWildcards sets as many spare sends as can be against the wildcard receives that fit
// them. The suspect sends come last, so that it is they that remain.
func settleWildcards(all []*imbalance, open map[trace.Envelope]*imbalance) {
	p := pool{open: open, taken: map[*imbalance][]*draw{}, full: map[*imbalance]bool{}}
	for suspicion := range misplaced + 1 {
		for _, send := range all {
			if send.side == replay.Sender && send.suspicion == suspicion {
				send.excess -= p.place(send, send.excess)
			}
		}
	}
}

// pool is a flow from sends to wildcard receives. One that takes any tag and one that takes
// any source may both fit a send, so a first choice must be open to change.
type pool struct {
	open  map[trace.Envelope]*imbalance
	taken map[*imbalance][]*draw
	// full has the receives that are being freed, or cannot be.
	full map[*imbalance]bool
}

// draw is some sends of one channel that a kind of receive takes.
type draw struct {
	send *imbalance
	n    int
}

// place finds receives for up to n sends, and returns for how many it did.
func (p *pool) place(send *imbalance, n int) (placed int) {
	var receives []*imbalance
	takers := send.Receives()
	for _, c := range takers[1:] {
		if receive := p.open[c]; receive != nil {
			send.pooled, receives = true, append(receives, receive)
		}
	}
	slices.SortStableFunc(receives, func(a, b *imbalance) int { return cmp.Compare(a.suspicion, b.suspicion) })
	for _, receive := range receives {
		if placed == n || p.full[receive] {
			continue
		}
		p.full[receive] = true
		p.free(receive, n-placed)
		if got := min(n-placed, receive.excess); got > 0 {
			p.taken[receive] = append(p.taken[receive], &draw{send, got})
			placed, receive.excess, p.full[receive] = placed+got, receive.excess-got, false
		}
	}
	return placed
}

// free moves sends elsewhere until n of the receives have none.
func (p *pool) free(receive *imbalance, n int) {
	for _, d := range p.taken[receive] {
		if receive.excess >= n {
			return
		}
		moved := p.place(d.send, min(n-receive.excess, d.n))
		d.n, receive.excess = d.n-moved, receive.excess+moved
	}
}
