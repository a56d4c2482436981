package view

import (
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// horizon is how many of a rank's coming actions are searched for the other end of a message.
const horizon = 2000

// mostForecasts is how many of the oldest unmatched ends between two ranks get a forecast.
const mostForecasts = 200

// forecast says which coming action of a peer will match an unmatched send or receive.
type forecast struct {
	end *replay.End
	// partner has index -1 if none was found.
	partner trace.Ref
	// unsure is set if an any-source receive comes first, since that may take another message.
	unsure bool
	// never is set if the rest of the peer's trace is known to hold no partner.
	never bool
}

// channel names the unmatched sends of a rank to a peer, or its unmatched receives that the peer may match.
type channel struct {
	rank, peer trace.Rank
	side       replay.Side
}

// forecastFor takes a message that has only one end.
func (b *Builder) forecastFor(m *replay.Message) forecast {
	side := replay.Sender
	if m.Has[replay.Receiver] {
		side = replay.Receiver
	}
	own := &m.Ends[side]
	if own.Peer != trace.AnySource && !m.InCollective() {
		forecasts := cached(&b.forecasts, channel{own.Action.Rank, own.Peer, side}, b.forecastChannel)
		if i := slices.IndexFunc(forecasts, func(f forecast) bool { return *f.end == *own }); i >= 0 {
			return forecasts[i]
		}
	}
	return forecast{partner: trace.Ref{Rank: own.Peer, Index: -1}}
}

// forecastChannel matches the oldest ends of a channel with the peer's coming actions. It reads the trace
// and not the history, so that it also covers the lines that a deadlock keeps the replay from reaching.
func (b *Builder) forecastChannel(c channel) []forecast {
	ends := b.oldestEnds(c)
	forecasts, unmatched := make([]forecast, len(ends)), make([]int, len(ends))
	for i, end := range ends {
		forecasts[i], unmatched[i] = forecast{end: end, partner: trace.Ref{Rank: c.peer, Index: -1}}, i
	}
	firstUnsure := len(ends) // the oldest end that an any-source receive has matched
	from, length := b.Engine.Rank(c.peer).Action.Index+1, b.trace.Len(c.peer)
	var a trace.Action
	for ref := (trace.Ref{Rank: c.peer, Index: from}); ref.Index < min(length, from+horizon); ref.Index++ {
		if len(unmatched) == 0 {
			break
		}
		if !b.trace.Kind(ref).IsPointToPoint() {
			continue
		}
		b.trace.Decode(ref, &a)
		peer := [...]trace.Rank{a.Recv.Peer, a.Send.Peer}[c.side]
		if peer != c.rank && peer != trace.AnySource {
			continue
		}
		at := slices.IndexFunc(unmatched, func(i int) bool {
			if c.side == replay.Sender {
				return a.RecvEnvelope(c.peer).Matches(ends[i].Envelope(replay.Sender))
			}
			return ends[i].Envelope(replay.Receiver).Matches(a.SendEnvelope(c.peer))
		})
		if at < 0 {
			continue
		}
		i := unmatched[at]
		if peer == trace.AnySource || ends[i].Peer == trace.AnySource {
			firstUnsure = min(firstUnsure, i)
		}
		forecasts[i].partner, forecasts[i].unsure = ref, i >= firstUnsure
		unmatched = slices.Delete(unmatched, at, at+1)
	}
	// A process that was stopped or died may have had the partner still to come.
	seenAll := length <= from+horizon && !b.trace.Cut(c.peer) && !b.trace.EndsEarly(c.peer)
	for _, i := range unmatched {
		forecasts[i].unsure = i >= firstUnsure
		forecasts[i].never = seenAll && i < firstUnsure
	}
	return forecasts
}

// oldestEnds lists the ends of a channel that get a forecast, in the order of their posting.
func (b *Builder) oldestEnds(c channel) []*replay.End {
	name, source := queueName{c.rank, c.side}, c.peer
	if c.side == replay.Sender {
		name.receiver, source = c.peer, c.rank
	}
	q := cached(&b.queues, name, b.openQueue)
	for q.read < q.length && len(q.bySource[source])+len(q.bySource[trace.AnySource]) < mostForecasts {
		if from, belongs := q.source(q.read); belongs {
			q.bySource[from] = append(q.bySource[from], q.read)
		}
		q.read++
	}
	oldest := func(indices []int) []int { return indices[:min(len(indices), mostForecasts)] }
	indices := slices.Concat(oldest(q.bySource[source]), oldest(q.bySource[trace.AnySource]))
	slices.Sort(indices)
	var ends []*replay.End
	for _, i := range oldest(indices) {
		ends = append(ends, q.end(i))
	}
	return ends
}

// queueName names the unmatched sends to a rank, or its unmatched receives.
type queueName struct {
	receiver trace.Rank
	side     replay.Side
}

// queue sorts unmatched ends by source, as far as they have been read from a list in the order of their posting.
type queue struct {
	bySource     map[trace.Rank][]int // indices in the list
	read, length int
	source       func(int) (_ trace.Rank, belongs bool)
	end          func(int) *replay.End
}

func (b *Builder) openQueue(name queueName) *queue {
	q := &queue{bySource: map[trace.Rank][]int{}}
	if name.side == replay.Sender {
		inbox := b.inboxOf(name.receiver)
		q.length = len(inbox)
		q.source = func(i int) (trace.Rank, bool) { return inbox[i].Action.Rank, true }
		q.end = func(i int) *replay.End { return b.Engine.Message(inbox[i].ID).Send() }
		return q
	}
	requests := b.requestsOf(name.receiver)
	q.length, q.source = requests.Len(), requests.UnmatchedSource
	q.end = func(i int) *replay.End { return requests.At(i).Messages[replay.Receiver].Receive() }
	return q
}

// forecastClause says where the other end of an unmatched message will come from.
func (b *Builder) forecastClause(m *replay.Message) string {
	f := b.forecastFor(m)
	does, could, lacks := "sends", "may send", "send"
	if m.Has[replay.Sender] {
		does, could, lacks = "receives it", "may receive it", "receive"
	}
	if f.unsure {
		does = could
	}
	switch {
	case f.partner.Index >= 0:
		at := b.Places.OfAll([]trace.Rank{f.partner.Rank}, func(trace.Rank) trace.Ref { return f.partner })
		return fmt.Sprintf("; rank %d %s at %s", f.partner.Rank, does, at.Lines())
	case f.never:
		return fmt.Sprintf("; rank %d has no such %s ahead", f.partner.Rank, lacks)
	}
	return ""
}

// messagesOf has, by side, the pending messages that an action posted.
func (b *Builder) messagesOf(ref trace.Ref) (messages [2]*replay.Message) {
	for _, request := range b.requestsOf(ref.Rank).PostedBy(ref) {
		for side, m := range request.Messages {
			// The messages of a final barrier name the rank's last action, which did not post them.
			if m != nil && !(m.InCollective() && b.trace.Kind(ref).IsPointToPoint()) {
				messages[side] = m
			}
		}
	}
	// A buffered send has no request any more, but its message may still wait at the receiver.
	to := b.trace.Action(ref).Send.Peer
	if messages[replay.Sender] == nil && b.trace.Kind(ref).IsPointToPoint() && b.isRank(to) {
		for _, send := range b.inboxOf(to) {
			if send.Action == ref {
				messages[replay.Sender] = b.Engine.Message(send.ID)
			}
		}
	}
	return messages
}

// Expected is the action that will match a pending send or receive, if the trace tells.
func (b *Builder) Expected(ref trace.Ref) (trace.Ref, bool) {
	for _, m := range b.messagesOf(ref) {
		if m != nil && !m.Matched() {
			partner := b.forecastFor(m).partner
			return partner, partner.Index >= 0
		}
	}
	return trace.Ref{}, false
}

// Awaited is the action that posted the first unfinished request of a wait, if its rank is in that wait.
func (b *Builder) Awaited(wait trace.Ref) (trace.Ref, bool) {
	for request := range b.requestsOf(wait.Rank).All() {
		if request.Awaited && !request.Finished && b.Engine.Rank(wait.Rank).Action == wait {
			return request.Action, true
		}
	}
	return trace.Ref{}, false
}
