package balance

import (
	"cmp"
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// Imbalance is an envelope on which, over the whole trace, one side has more calls than the other.
type Imbalance struct {
	// end is one of those without a partner: the most suspect, or else the last.
	pass.End
	Suspicion int
	Excess    int
	line      int
	// Pooled is set if wildcard receives take some of its sends.
	Pooled bool
}

// What the replay showed of an end.
const (
	LeftUnmatched = iota + 1
	mismatched    // it met an end that it does not fit
)

// Find counts the sends and receives of every envelope, and returns those that differ in
// the order of their lines. A replay left some ends unmatched, and had others meet ends that they do not fit.
func Find(p *pass.Pass, unmatched, metWrongly []pass.End) []*Imbalance {
	open := countEnds(p)
	suspect := func(e pass.End, level int) {
		if b := open[e.Envelope]; b != nil && b.Side == e.Side && b.Suspicion < level {
			b.End, b.Suspicion = e, level
		}
	}
	for _, e := range unmatched {
		suspect(e, LeftUnmatched)
	}
	for _, e := range metWrongly {
		suspect(e, mismatched)
	}
	all := make([]*Imbalance, 0, len(open))
	for _, b := range open {
		_, b.line = p.Trace.Line(b.Ref)
		all = append(all, b)
	}
	slices.SortFunc(all, func(a, b *Imbalance) int {
		if a.line != b.line {
			return cmp.Compare(a.line, b.line)
		}
		return pass.CompareEnds(a.End, b.End)
	})
	if slices.ContainsFunc(all, (*Imbalance).HasWildcard) {
		settleWildcards(all, open)
	}
	return slices.DeleteFunc(all, func(b *Imbalance) bool { return b.Excess == 0 })
}

// countEnds reads all ranks side by side and forgets an envelope whenever its sides are equal, so
// that a tag for each iteration does not cost memory for each iteration.
func countEnds(p *pass.Pass) map[trace.Envelope]*Imbalance {
	const perRound = 256
	open := map[trace.Envelope]*Imbalance{}
	var spare []*Imbalance
	rounds := int64(p.Trace.Actions()/(perRound*p.Trace.Ranks()) + 1)
	for round := range rounds {
		for r := range p.Ranks() {
			length := int64(p.Trace.Len(r))
			first, limit := trace.Index(length*round/rounds), trace.Index(length*(round+1)/rounds)
			for ref, a := range p.Scan(trace.Ref{Rank: r, Index: first}, limit, pass.HasEnds) {
				if replay.CheckArguments(p.Trace, a) != nil || replay.Rejected(a) {
					continue
				}
				for e := range pass.EndsOf(ref, a) {
					switch b := open[e.Envelope]; {
					case b == nil:
						if len(spare) == 0 {
							spare = append(spare, new(Imbalance))
						}
						b, spare = spare[len(spare)-1], spare[:len(spare)-1]
						b.End, b.Excess, open[e.Envelope] = e, 1, b
					case b.Side == e.Side:
						b.End = e
						b.Excess++
					case b.Excess > 1:
						b.Excess--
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
func settleWildcards(all []*Imbalance, open map[trace.Envelope]*Imbalance) {
	p := pool{open: open, taken: map[*Imbalance][]*assignment{}, full: map[*Imbalance]bool{}}
	for suspicion := range mismatched + 1 {
		for _, send := range all {
			if send.Side == replay.Sender && send.Suspicion == suspicion {
				send.Excess -= p.place(send, send.Excess)
			}
		}
	}
}

// pool is a flow from sends to wildcard receives. One that takes any tag and one that takes
// any source may both fit a send, so a first choice must be open to change.
type pool struct {
	open  map[trace.Envelope]*Imbalance
	taken map[*Imbalance][]*assignment
	// full has the receives that are being freed, or cannot be.
	full map[*Imbalance]bool
}

// assignment is some sends of one envelope that a kind of receive takes.
type assignment struct {
	send *Imbalance
	n    int
}

// place finds receives for up to n sends, and returns for how many it did.
func (p *pool) place(send *Imbalance, n int) (placed int) {
	var receives []*Imbalance
	takers := send.Receives()
	for _, c := range takers[1:] {
		if receive := p.open[c]; receive != nil {
			send.Pooled, receives = true, append(receives, receive)
		}
	}
	slices.SortStableFunc(receives, func(a, b *Imbalance) int { return cmp.Compare(a.Suspicion, b.Suspicion) })
	for _, receive := range receives {
		if placed == n || p.full[receive] {
			continue
		}
		p.full[receive] = true
		p.free(receive, n-placed)
		if got := min(n-placed, receive.Excess); got > 0 {
			p.taken[receive] = append(p.taken[receive], &assignment{send, got})
			placed, receive.Excess, p.full[receive] = placed+got, receive.Excess-got, false
		}
	}
	return placed
}

// free moves sends elsewhere until n of the receives have none.
func (p *pool) free(receive *Imbalance, n int) {
	for _, d := range p.taken[receive] {
		if receive.Excess >= n {
			return
		}
		moved := p.place(d.send, min(n-receive.Excess, d.n))
		d.n, receive.Excess = d.n-moved, receive.Excess+moved
	}
}
