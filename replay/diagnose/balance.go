package diagnose

import (
	"cmp"
	"iter"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// channel is what a send and a receive must share. A receive's may hold wildcards.
type channel struct {
	src, dst trace.Rank
	tag      trace.Tag
}

func channelOf(owner trace.Rank, side replay.Side, peer trace.Rank, tag trace.Tag) channel {
	if side == replay.Sender {
		return channel{owner, peer, tag}
	}
	return channel{peer, owner, tag}
}

// rank is the one at a side of the channel.
func (c channel) rank(side replay.Side) trace.Rank {
	if side == replay.Sender {
		return c.src
	}
	return c.dst
}

func (c channel) wildcard() bool { return c.src == trace.AnySource || c.tag == trace.AnyTag }

// takers lists the channels of the receives that fit a send on this one, the exact one first.
func (c channel) takers() [4]channel {
	return [...]channel{c, {c.src, c.dst, trace.AnyTag}, {trace.AnySource, c.dst, c.tag}, {trace.AnySource, c.dst, trace.AnyTag}}
}

// takes reports whether a receive on this channel fits a send on another.
func (c channel) takes(send channel) bool {
	takers := send.takers()
	return slices.Contains(takers[:], c)
}

// fits reports whether two ends could meet.
func (e end) fits(other end) bool {
	if e.side == replay.Sender {
		e, other = other, e
	}
	return e.side != other.side && e.takes(other.channel)
}

func (e end) peer() trace.Rank { return e.rank(1 - e.side) }

func sidesOf(a *trace.Action) [2]*trace.Side {
	return [...]*trace.Side{replay.Sender: &a.Send, replay.Receiver: &a.Recv}
}

// endsOf yields the send and the receive of a point-to-point action, where it has them.
func endsOf(ref trace.Ref, a *trace.Action) iter.Seq[end] {
	return func(yield func(end) bool) {
		for i, s := range sidesOf(a) {
			side := replay.Side(i)
			if s.Peer != trace.NullPeer && !yield(end{ref, side, channelOf(ref.Rank, side, s.Peer, s.Tag)}) {
				return
			}
		}
	}
}

// endsAfter yields the later sends and receives of a rank.
func (x *examination) endsAfter(ref trace.Ref) iter.Seq[end] {
	return func(yield func(end) bool) {
		for ref, a := range x.after(ref, trace.Kind.IsPointToPoint) {
			for e := range endsOf(ref, a) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

func (x *examination) endsOfRank(r trace.Rank) iter.Seq[end] {
	return x.endsAfter(trace.Ref{Rank: r, Index: -1})
}

// imbalance is a channel on which, over the whole trace, one side has more calls than the other.
type imbalance struct {
	// end is one of those without a partner: the first that the replay left loose, or the last.
	end
	excess int
	loose  bool
	// owner is the finding that accounts for it.
	owner *Finding
}

// imbalances counts the sends and receives of every channel, and returns those that differ in
// the order of their lines.
func (x *examination) imbalances(t *trial) []*imbalance {
	open := x.countEnds()
	wild := map[trace.Rank]bool{}
	for c := range open {
		if c.wildcard() {
			wild[c.dst] = true
		}
	}
	for _, e := range t.loose {
		if b := open[e.channel]; b != nil && b.side == e.side && !b.loose {
			b.end, b.loose = e, true
		}
	}
	all := make([]*imbalance, 0, len(open))
	for _, b := range open {
		all = append(all, b)
	}
	slices.SortFunc(all, func(a, b *imbalance) int {
		_, lineA := x.tr.Line(a.ref)
		_, lineB := x.tr.Line(b.ref)
		return cmp.Or(cmp.Compare(lineA, lineB), compareRefs(a.ref, b.ref), cmp.Compare(a.side, b.side))
	})
	settleWildcards(all, open)
	// Among wildcards, a count cannot tell which call is left over unless the replay agrees.
	return slices.DeleteFunc(all, func(b *imbalance) bool { return b.excess == 0 || wild[b.dst] && !b.loose })
}

// countEnds reads all ranks side by side and forgets a channel whenever it is level, so
// that a tag for each iteration does not cost memory for each iteration.
func (x *examination) countEnds() map[channel]*imbalance {
	const perRound = 256
	open := map[channel]*imbalance{}
	var spare []*imbalance
	rounds := int64(x.tr.Actions()/(perRound*x.tr.Ranks()) + 1)
	for round := range rounds {
		for r := range x.ranks() {
			length := int64(x.tr.Len(r))
			first, limit := trace.Index(length*round/rounds), trace.Index(length*(round+1)/rounds)
			for ref, a := range x.scan(trace.Ref{Rank: r, Index: first}, limit, trace.Kind.IsPointToPoint) {
				if replay.CheckArguments(a, x.tr.Ranks(), 0) != nil {
					continue
				}
				for e := range endsOf(ref, a) {
					switch b := open[e.channel]; {
					case b == nil:
						if len(spare) == 0 {
							spare = append(spare, new(imbalance))
						}
						b, spare = spare[len(spare)-1], spare[:len(spare)-1]
						b.end, b.excess, open[e.channel] = e, 1, b
					case b.side == e.side:
						b.end = e
						b.excess++
					case b.excess > 1:
						b.excess--
					default:
						delete(open, e.channel)
						spare = append(spare, b)
					}
				}
			}
		}
	}
	return open
}

// settleWildcards sets spare sends against the wildcard receives that fit them. The sends
// that the replay left loose come last, so that it is they that remain.
func settleWildcards(all []*imbalance, open map[channel]*imbalance) {
	for _, loose := range [...]bool{false, true} {
		for wildness := 1; wildness < 4; wildness++ {
			for _, send := range all {
				if send.side != replay.Sender || send.loose != loose {
					continue
				}
				if receive := open[send.takers()[wildness]]; receive != nil {
					n := min(send.excess, receive.excess)
					send.excess -= n
					receive.excess -= n
				}
			}
		}
	}
}
