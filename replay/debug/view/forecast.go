package view

import (
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// horizon is how many of a rank's coming actions are searched for the other end of a message.
const horizon = 2000

// mostRivals is the place in a queue beyond which a message gets no forecast.
const mostRivals = 200

// outlook is what the coming actions of a peer hold for a message that has one end.
type outlook struct {
	end *replay.End
	// partner is the action that will post the other end. Its index is -1 if none was found.
	partner trace.Ref
	// unsure is set if an any-source receive lies on the way, which may take another message.
	unsure bool
	// final is set if the peer's whole trace was searched.
	final bool
}

// channel names the unmatched sends of a rank to a peer, or its receives that the peer can meet.
type channel struct {
	rank, peer trace.Rank
	side       replay.Side
}

func (b *Builder) lookAhead(m *replay.Message) outlook {
	side := replay.Sender
	if m.Has[replay.Receiver] {
		side = replay.Receiver
	}
	own := &m.Ends[side]
	if own.Peer != trace.AnySource && !m.InCollective() {
		outlooks := kept(&b.outlooks, channel{own.Action.Rank, own.Peer, side}, b.foresee)
		if i := slices.IndexFunc(outlooks, func(o outlook) bool { return o.end == own }); i >= 0 {
			return outlooks[i]
		}
	}
	return outlook{partner: trace.Ref{Rank: own.Peer, Index: -1}}
}

// foresee matches the oldest ends of a channel with the peer's coming actions. It reads the trace
// and not the history, so that it also tells of the lines that a deadlock keeps the replay from reaching.
func (b *Builder) foresee(c channel) []outlook {
	rivals := b.rivals(c)
	outlooks, open := make([]outlook, len(rivals)), make([]int, len(rivals))
	for i, rival := range rivals {
		outlooks[i], open[i] = outlook{end: rival, partner: trace.Ref{Rank: c.peer, Index: -1}}, i
	}
	doubted := len(rivals) // a wildcard has met this rival, which puts all after it in doubt too
	from, end := b.Engine.Rank(c.peer).Action.Index+1, b.trace.Len(c.peer)
	var a trace.Action
	for ref := (trace.Ref{Rank: c.peer, Index: from}); ref.Index < min(end, from+horizon) && len(open) > 0; ref.Index++ {
		if !b.trace.Kind(ref).IsPointToPoint() {
			continue
		}
		b.trace.Decode(ref, &a)
		other := [...]*trace.Side{&a.Recv, &a.Send}[c.side]
		if other.Peer != c.rank && other.Peer != trace.AnySource {
			continue
		}
		at := slices.IndexFunc(open, func(i int) bool {
			return rivals[i].Tag == other.Tag || rivals[i].Tag == trace.AnyTag || other.Tag == trace.AnyTag
		})
		if at < 0 {
			continue
		}
		taken := open[at]
		if other.Peer == trace.AnySource || rivals[taken].Peer == trace.AnySource {
			doubted = min(doubted, taken)
		}
		outlooks[taken].partner, outlooks[taken].unsure = ref, taken >= doubted
		open = slices.Delete(open, at, at+1)
	}
	for _, i := range open {
		o := &outlooks[i]
		o.unsure = i >= doubted
		o.final = end <= from+horizon && !b.trace.Cut(c.peer) && !o.unsure
	}
	return outlooks
}

// rivals lists the oldest ends of a channel, in order.
func (b *Builder) rivals(c channel) []*replay.End {
	name, source := queueName{c.rank, c.side}, c.peer
	if c.side == replay.Sender {
		name.receiver, source = c.peer, c.rank
	}
	q := kept(&b.queues, name, b.sortOut)
	places := q.appendPlaces(q.appendPlaces(nil, source), trace.AnySource)
	slices.Sort(places)
	rivals := make([]*replay.End, min(len(places), mostRivals))
	for i := range rivals {
		rivals[i] = q.ends[places[i]].End
	}
	return rivals
}

// queueName is that of the unmatched sends to a rank, or of its unmatched receives.
type queueName struct {
	receiver trace.Rank
	side     replay.Side
}

// queue has the oldest ends from each source, in order.
type queue struct {
	ends     []queued
	bySource map[trace.Rank]*chain
}

type queued struct {
	*replay.End
	before int // the place of the last end from the same source
}

type chain struct{ last, count int }

func (q *queue) appendPlaces(places []int, source trace.Rank) []int {
	if c := q.bySource[source]; c != nil {
		for n, at := 0, c.last; n < c.count; n, at = n+1, q.ends[at].before {
			places = append(places, at)
		}
	}
	return places
}

func (q *queue) add(source trace.Rank, end *replay.End) {
	if c := kept(&q.bySource, source, func(trace.Rank) *chain { return new(chain) }); c.count < mostRivals {
		q.ends = append(q.ends, queued{end, c.last})
		c.last, c.count = len(q.ends)-1, c.count+1
	}
}

func (b *Builder) sortOut(name queueName) *queue {
	q := new(queue)
	if name.side == replay.Sender {
		b.count()
		q.ends = make([]queued, 0, b.pendingCounts.unexpected[name.receiver])
		for m := range b.Engine.Unexpected(name.receiver) {
			q.add(m.Send().Action.Rank, m.Send())
		}
		return q
	}
	for _, request := range b.requestsOf(name.receiver) {
		if m := request.Messages[replay.Receiver]; m != nil && !m.Matched() && !m.InCollective() {
			q.add(m.Receive().Peer, m.Receive())
		}
	}
	return q
}

// forecast is a clause on where the other end of an unmatched message will come from.
func (b *Builder) forecast(m *replay.Message) string {
	o := b.lookAhead(m)
	does, could, lacks := "sends", "may send", "send"
	if m.Has[replay.Sender] {
		does, could, lacks = "receives it", "may receive it", "receive"
	}
	if o.unsure {
		does = could
	}
	switch {
	case o.partner.Index >= 0:
		return fmt.Sprintf("; rank %d %s at line %d", o.partner.Rank, does, b.Places.Of(o.partner).Line)
	case o.final:
		return fmt.Sprintf("; rank %d has no such %s ahead", o.partner.Rank, lacks)
	}
	return ""
}

// messagesOf has, by side, the pending messages that an action posted.
func (b *Builder) messagesOf(ref trace.Ref) (messages [2]*replay.Message) {
	for _, request := range b.requestsOf(ref.Rank) {
		for side, m := range request.Messages {
			// The messages of a final barrier go by the rank's last action, but are not its own.
			if m != nil && request.Action == ref && !(m.InCollective() && b.trace.Kind(ref).IsPointToPoint()) {
				messages[side] = m
			}
		}
	}
	if to := b.trace.Action(ref).Send.Peer; messages[replay.Sender] == nil && b.trace.Kind(ref).IsPointToPoint() && to >= 0 && int(to) < b.trace.Ranks() {
		for m := range b.Engine.Unexpected(to) {
			if m.Send().Action == ref {
				messages[replay.Sender] = m
			}
		}
	}
	return messages
}

// Expected is the action that will meet a pending send or receive, if the trace tells.
func (b *Builder) Expected(ref trace.Ref) (trace.Ref, bool) {
	for _, m := range b.messagesOf(ref) {
		if m != nil && !m.Matched() {
			partner := b.lookAhead(m).partner
			return partner, partner.Index >= 0
		}
	}
	return trace.Ref{}, false
}

// Awaited is the action that posted the first request which holds up a wait that its rank is in.
func (b *Builder) Awaited(wait trace.Ref) (trace.Ref, bool) {
	for _, request := range b.requestsOf(wait.Rank) {
		if request.Awaited && !request.Finished && b.Engine.Rank(wait.Rank).Action == wait {
			return request.Action, true
		}
	}
	return trace.Ref{}, false
}
