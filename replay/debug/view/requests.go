package view

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// entry is one end of a pending message, or a request that has no message.
type entry struct {
	ref     trace.Ref
	message *replay.Message
	side    replay.Side
	// finished is set if waiting for the request would not block.
	finished bool
	// unexpected is set where a message is listed under its receiver, who has not asked for it.
	unexpected bool
}

// pendingCounts counts the pending messages of all ranks.
type pendingCounts struct {
	// starts has, by rank, how many rows of the requests pane come before its own.
	starts []int
	// unexpected lists the unexpected messages. Those to a rank begin at unexpectedFrom.
	unexpected     []replay.UnexpectedSend
	unexpectedFrom []int
	// sent lists those whose send has completed. Those from a rank begin at sentFrom.
	sent     []replay.MessageID
	sentFrom []int
}

// entryAt has, of a request that both sends and receives, the message that is less far along.
func entryAt(requests *replay.RequestList, i int) entry {
	request, side := requests.At(i), requests.Side(i)
	return entry{ref: request.Action, finished: request.Finished, message: request.Messages[side], side: side}
}

// countPending counts the rows of the requests and the queues without making them.
func (b *Builder) countPending() *pendingCounts {
	c := &b.pendingCounts
	if len(c.starts) > 0 {
		return c
	}
	states := b.allStates()
	c.starts, c.sentFrom = zeroed(c.starts, len(states)+1), zeroed(c.sentFrom, len(states)+1)
	c.unexpected, c.unexpectedFrom = c.unexpected[:0], zeroed(c.unexpectedFrom, len(states)+1)
	for r := range states {
		c.unexpected = b.Engine.AppendUnexpected(c.unexpected, trace.Rank(r))
		c.unexpectedFrom[r+1] = len(c.unexpected)
	}
	for _, send := range c.unexpected {
		if !send.Pending {
			c.sentFrom[send.Action.Rank]++
		}
	}
	// A counting sort by sender: sentFrom first holds where a rank's messages end, and is counted down.
	sent := 0
	for r, state := range states {
		c.starts[r+1] = c.starts[r] + c.sentFrom[r] + state.Pending
		sent += c.sentFrom[r]
		c.sentFrom[r] = sent
	}
	c.sent, c.sentFrom[len(states)] = zeroed(c.sent, sent), sent
	for _, send := range slices.Backward(c.unexpected) {
		if from := &c.sentFrom[send.Action.Rank]; !send.Pending {
			*from--
			c.sent[*from] = send.ID
		}
	}
	return c
}

// Requests is a window on the pending requests of all ranks, and on the buffered messages that
// no receive has taken. The selection is the first row of a rank.
func (b *Builder) Requests(selected trace.Rank, first, n int) Window[RequestRow] {
	c := b.countPending()
	return cutParts(c.starts, int(selected), first, n, func(r, i int) RequestRow {
		sent := c.sent[c.sentFrom[r]:c.sentFrom[r+1]]
		if i < len(sent) {
			m := b.Engine.Message(sent[i])
			return b.requestRow(entry{ref: m.Send().Action, message: m, finished: true})
		}
		return b.requestRow(entryAt(b.requestsOf(trace.Rank(r)), i-len(sent)))
	})
}

// orderSendsFirst has the indices of a rank's own requests, its sends before its receives.
func (b *Builder) orderSendsFirst(r trace.Rank) []int32 {
	requests, order := b.requestsOf(r), make([]int32, b.states[r].Pending)
	sends, receives := 0, len(order)
	for i := range order {
		if requests.Side(i) == replay.Sender {
			order[sends] = int32(i)
			sends++
		} else {
			receives--
			order[receives] = int32(i)
		}
	}
	slices.Reverse(order[receives:])
	return order
}

// AllQueues is Queues for all ranks.
func (b *Builder) AllQueues(selected trace.Rank, first, n int) Window[QueueRow] {
	ranks := make([]trace.Rank, b.trace.Ranks())
	for r := range ranks {
		ranks[r] = trace.Rank(r)
	}
	return b.Queues(ranks, selected, first, n)
}

// Queues is a window on the sends, the receives and the unexpected messages of some ranks.
func (b *Builder) Queues(ranks []trace.Rank, selected trace.Rank, first, n int) Window[QueueRow] {
	states := b.allStates()
	starts := make([]int, len(ranks)+1)
	for i, r := range ranks {
		starts[i+1] = starts[i] + states[r].Pending + len(b.inboxOf(r))
	}
	return cutParts(starts, slices.Index(ranks, selected), first, n, func(at, i int) QueueRow {
		r := ranks[at]
		own := b.states[r].Pending
		if i < own {
			order := cached(&b.sendsFirst, r, b.orderSendsFirst)
			return b.queueRow(entryAt(b.requestsOf(r), int(order[i])))
		}
		m := b.Engine.Message(b.inboxOf(r)[i-own].ID)
		return b.queueRow(entry{ref: m.Send().Action, message: m, unexpected: true})
	})
}

// cutParts makes a window on a list whose rows are in parts, given the index at which each starts. The
// selection is the first row of a part, or none for -1.
func cutParts[Row any](starts []int, selected, first, n int, row func(part, i int) Row) Window[Row] {
	if selected >= 0 {
		from, to := starts[selected], starts[selected+1]
		if first == Follow {
			first = max(0, from-max(0, n-(to-from))/2)
		}
		selected = from
		if from == to {
			selected = -1
		}
	}
	return Cut(starts[len(starts)-1], selected, first, n, func(at int) Row {
		part := sort.SearchInts(starts, at+1) - 1
		return row(part, at-starts[part])
	})
}

func (b *Builder) queueRow(e entry) QueueRow {
	row := QueueRow{RequestRow: b.requestRow(e), Rank: e.ref.Rank, Queue: "other"}
	m := e.message
	if m == nil {
		return row
	}
	row.Queue = [...]string{"send", "receive"}[e.side]
	if e.unexpected {
		row.Queue, row.Rank = "unexpected", m.Send().Peer
	}
	row.Age = b.Engine.Now() - m.Ends[e.side].Posted
	if !m.Has[replay.Sender] {
		return row
	}
	row.Protocol, row.Moved = m.Protocol.String(), unit.ExactBytes(0)
	switch m.State {
	case replay.Delivered:
		row.Moved = unit.ExactBytes(m.Bytes())
	case replay.InFlight:
		progress := b.Engine.Progress(m)
		row.Moved, row.Limit = unit.ExactBytes(min(progress.Moved, m.Bytes())), b.limit(progress)
	}
	return row
}

// limit names what sets the rate of a message in flight.
func (b *Builder) limit(p network.Progress) string {
	switch {
	case p.Rate == 0:
		return "latency"
	case p.Limit == network.NoLink:
		return fmt.Sprintf("its own route, %v", p.Rate)
	}
	return fmt.Sprintf("%s, %v", wording.Printable(b.Engine.Config().Platform.LinkName(p.Limit)), p.Rate)
}

func (b *Builder) requestRow(e entry) RequestRow {
	a := trace.Action{Kind: trace.Barrier} // a rank with no line can only be in the final barrier
	if e.ref.Index >= 0 {
		a = b.trace.Action(e.ref)
	}
	row := RequestRow{Ref: e.ref, Kind: a.Kind, Action: b.trace.Spell(&a), State: b.progress(e)}
	if a.Kind.PostsRequest() && len(a.Details().Requests) > 0 {
		row.Action += " " + b.trace.RequestNames(a.Details().Requests)
	}
	own, on := b.trace.MemberName(a.Comm, e.ref.Rank), b.trace.OnComm(a.Comm)
	m := e.message
	if m == nil {
		row.Ends, row.Tag, row.Changed = own, strings.TrimSpace(on), b.justStarted(e.ref)
		return row
	}
	end := &m.Ends[e.side]
	row.Ends = fmt.Sprintf("%s %s %s", own, [...]string{"→", "←"}[e.side], b.trace.MemberName(a.Comm, end.Peer))
	row.Changed = b.changed(m)
	switch {
	case m.InCollective():
		row.Tag, row.Size = fmt.Sprintf("round %d%s", m.Round+1, on), unit.ExactBytes(end.Bytes)
		return row
	case !a.Kind.IsOneSided():
		row.Tag = trace.TagName(end.Tag) + on
	}
	row.Size = [...]*trace.Side{&a.Send, &a.Recv}[e.side].Size()
	return row
}

// progress says how far an entry has come, and what it waits for.
func (b *Builder) progress(e entry) string {
	m := e.message
	switch {
	case m == nil && e.finished:
		return "complete; not yet waited for"
	case m == nil:
		return "under way"
	case !m.Has[replay.Sender]:
		return "no send yet" + b.forecastClause(m)
	case !m.Has[replay.Receiver] && m.Protocol == replay.Eager:
		return "buffered" + b.forecastClause(m)
	case !m.Has[replay.Receiver]:
		return "no receive yet" + b.forecastClause(m)
	case m.Mismatch(b.trace) != replay.NoReason:
		return fmt.Sprintf("%v with %v", m.Mismatch(b.trace), b.Places.NameAlone(m.Ends[1-e.side].Action))
	case m.State == replay.Delivered:
		return "arrived"
	case m.State == replay.InFlight:
		if moved := min(b.Engine.Progress(m).Moved, m.Bytes()); moved > 0 {
			return fmt.Sprintf("in flight, %s moved", unit.ExactBytes(moved))
		}
		return "in flight"
	}
	return "matched"
}
