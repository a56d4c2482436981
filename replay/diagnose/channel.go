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

// inbox is the channel of a receive that takes any message to a rank.
func inbox(r trace.Rank) channel { return channel{trace.AnySource, r, trace.AnyTag} }

// takers lists the channels of the receives that fit a send on this one, the exact one first.
func (c channel) takers() [4]channel {
	return [...]channel{c, {c.src, c.dst, trace.AnyTag}, {trace.AnySource, c.dst, c.tag}, inbox(c.dst)}
}

// takes reports whether a receive on this channel fits a send on another.
func (c channel) takes(send channel) bool {
	takers := send.takers()
	return slices.Contains(takers[:], c)
}

// end is one side of a point-to-point action.
type end struct {
	ref  trace.Ref
	side replay.Side
	channel
}

func endOf(m *replay.Message, side replay.Side) end {
	e := &m.Ends[side]
	return end{e.Action, side, channelOf(e.Action.Rank, side, e.Peer, e.Tag)}
}

// looseEnd is the one end of a message that is not matched.
func looseEnd(m *replay.Message) end {
	if m.Has[replay.Sender] {
		return endOf(m, replay.Sender)
	}
	return endOf(m, replay.Receiver)
}

func compareRefs(a, b trace.Ref) int {
	return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Index, b.Index))
}

func compareEnds(a, b end) int { return cmp.Or(compareRefs(a.ref, b.ref), cmp.Compare(a.side, b.side)) }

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
