package scene

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"rankstep/replay"
	"rankstep/replay/debug/view"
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

// census counts the pending messages of all ranks.
type census struct {
	// starts has, by rank, how many rows of the requests pane come before its own.
	starts     []int
	unexpected []int // by receiver
	// sent lists the unexpected messages whose send has completed. Those of a rank begin at sentFrom.
	sent, unsorted []*replay.Message
	sentFrom       []int
}

// part names the rows of one rank, among the requests or among the queues.
type part struct {
	rank   trace.Rank
	queues bool
}

// ownEntries lists a rank's own requests. Of one that both sends and receives, it has the message
// that is less far along.
func (s *Scene) ownEntries(r trace.Rank) []entry {
	entries := make([]entry, s.states[r].Pending)
	for i, request := range s.requestsOf(r)[:len(entries)] {
		e := entry{ref: request.Action, finished: request.Finished}
		for side, m := range request.Messages {
			if m != nil && (e.message == nil || m.State <= e.message.State) {
				e.message, e.side = m, replay.Side(side)
			}
		}
		entries[i] = e
	}
	return entries
}

// count numbers the rows of the requests and the queues without making them.
func (s *Scene) count() {
	c := &s.census
	if len(c.starts) > 0 {
		return
	}
	states := s.allStates()
	c.starts, c.sentFrom, c.unexpected = zeroed(c.starts, len(states)+1), zeroed(c.sentFrom, len(states)+1), zeroed(c.unexpected, len(states))
	c.unsorted = c.unsorted[:0]
	for r := range states {
		for m := range s.Engine.Unexpected(trace.Rank(r)) {
			c.unexpected[r]++
			if send := m.Send(); !send.Pending() {
				c.unsorted = append(c.unsorted, m)
				c.sentFrom[send.Action.Rank]++
			}
		}
	}
	// A counting sort by sender: each entry of sentFrom becomes an end, and then falls to its start.
	sent := 0
	for r, state := range states {
		c.starts[r+1] = c.starts[r] + c.sentFrom[r] + state.Pending
		sent += c.sentFrom[r]
		c.sentFrom[r] = sent
	}
	c.sent, c.sentFrom[len(states)] = zeroed(c.sent, sent), sent
	for _, m := range slices.Backward(c.unsorted) {
		from := &c.sentFrom[m.Send().Action.Rank]
		*from--
		c.sent[*from] = m
	}
}

// Requests is a window on the pending requests of all ranks, and on the buffered messages that
// no receive has taken. The selection is the first row of a rank.
func (s *Scene) Requests(selected trace.Rank, first, n int) view.Window[view.RequestRow] {
	s.count()
	c := &s.census
	return cut(c.starts, int(selected), first, n, func(r, i int) view.RequestRow {
		sent := c.sent[c.sentFrom[r]:c.sentFrom[r+1]]
		if i < len(sent) {
			return s.requestRow(entry{ref: sent[i].Send().Action, message: sent[i], finished: true})
		}
		return s.requestRow(s.entriesOf(part{rank: trace.Rank(r)})[i-len(sent)])
	})
}

// entriesOf lists a rank's own requests, oldest first. Among the queues, its sends come before its receives.
func (s *Scene) entriesOf(p part) []entry {
	return kept(&s.entries, p, func(p part) []entry {
		own := s.ownEntries(p.rank)
		if p.queues {
			slices.SortStableFunc(own, func(a, b entry) int { return cmp.Compare(a.side, b.side) })
		}
		return own
	})
}

// AllQueues is Queues for all ranks.
func (s *Scene) AllQueues(selected trace.Rank, first, n int) view.Window[view.QueueRow] {
	ranks := make([]trace.Rank, s.trace.Ranks())
	for r := range ranks {
		ranks[r] = trace.Rank(r)
	}
	return s.Queues(ranks, selected, first, n)
}

// Queues is a window on the sends, the receives and the unexpected messages of some ranks.
func (s *Scene) Queues(ranks []trace.Rank, selected trace.Rank, first, n int) view.Window[view.QueueRow] {
	s.count()
	starts := make([]int, len(ranks)+1)
	for i, r := range ranks {
		starts[i+1] = starts[i] + s.states[r].Pending + s.census.unexpected[r]
	}
	return cut(starts, slices.Index(ranks, selected), first, n, func(at, i int) view.QueueRow {
		own := s.entriesOf(part{ranks[at], true})
		if i < len(own) {
			return s.queueRow(own[i])
		}
		m := s.inboxOf(ranks[at])[i-len(own)]
		return s.queueRow(entry{ref: m.Send().Action, message: m, unexpected: true})
	})
}

// cut makes a window on a list of parts, each of which has the rows from its start on. The
// selection is the first row of a part, or none for -1.
func cut[Row any](starts []int, selected, first, n int, row func(part, i int) Row) view.Window[Row] {
	if selected >= 0 {
		from, to := starts[selected], starts[selected+1]
		if first == view.Follow {
			first = max(0, from-max(0, n-(to-from))/2)
		}
		if selected = from; from == to {
			selected = -1
		}
	}
	return view.Cut(starts[len(starts)-1], selected, first, n, func(at int) Row {
		part := sort.SearchInts(starts, at+1) - 1
		return row(part, at-starts[part])
	})
}

func (s *Scene) queueRow(e entry) view.QueueRow {
	row := view.QueueRow{RequestRow: s.requestRow(e), Rank: e.ref.Rank, Queue: "other"}
	m := e.message
	if m == nil {
		return row
	}
	if row.Queue = [...]string{"send", "receive"}[e.side]; e.unexpected {
		row.Queue, row.Rank = "unexpected", m.Send().Peer
	}
	if row.Age = s.Engine.Now() - m.Ends[e.side].Posted; !m.Has[replay.Sender] {
		return row
	}
	row.Protocol, row.Moved = m.Protocol.String(), unit.ExactBytes(0)
	switch m.State {
	case replay.Delivered:
		row.Moved = unit.ExactBytes(m.Bytes())
	case replay.InFlight:
		progress := s.Engine.Progress(m)
		row.Moved, row.Limit = unit.ExactBytes(min(progress.Moved, m.Bytes())), s.limit(progress)
	}
	return row
}

// limit names what sets the rate of a message in flight.
func (s *Scene) limit(p network.Progress) string {
	switch {
	case p.Rate == 0:
		return "latency"
	case p.Limit == network.NoLink:
		return fmt.Sprintf("its own route, %v", p.Rate)
	}
	return fmt.Sprintf("%s, %v", wording.Printable(s.Engine.Config().Platform.LinkName(p.Limit)), p.Rate)
}

func (s *Scene) requestRow(e entry) view.RequestRow {
	a := trace.Action{Kind: trace.Barrier} // the final one, which is all that a rank with no line does
	if e.ref.Index >= 0 {
		a = s.trace.Action(e.ref)
	}
	row := view.RequestRow{Ref: e.ref, Kind: a.Kind.String(), State: s.progress(e)}
	m := e.message
	if m == nil {
		row.Ends, row.Changed = fmt.Sprint(e.ref.Rank), s.justStarted(e.ref)
		return row
	}
	end := &m.Ends[e.side]
	row.Ends, row.Changed = fmt.Sprintf("%d %s %s", e.ref.Rank, [...]string{"→", "←"}[e.side], trace.PeerName(end.Peer)), s.changed(m)
	switch {
	case m.InCollective():
		row.Tag, row.Size = fmt.Sprintf("round %d", m.Round+1), unit.ExactBytes(end.Bytes)
		return row
	case !a.Kind.IsOneSided():
		row.Tag = trace.TagName(end.Tag)
	}
	row.Size = [...]*trace.Side{&a.Send, &a.Recv}[e.side].Size()
	return row
}

// progress says how far an entry has come, and what it waits for.
func (s *Scene) progress(e entry) string {
	m := e.message
	switch {
	case m == nil && e.finished:
		return "complete; not yet waited for"
	case m == nil:
		return "under way"
	case !m.Has[replay.Sender]:
		return "no send yet" + s.forecast(m)
	case !m.Has[replay.Receiver] && m.Protocol == replay.Eager:
		return "buffered" + s.forecast(m)
	case !m.Has[replay.Receiver]:
		return "no receive yet" + s.forecast(m)
	case m.Mismatch() != replay.NoReason:
		return fmt.Sprintf("%v with %v", m.Mismatch(), s.Places.Of(m.Ends[1-e.side].Action))
	case m.State == replay.Delivered:
		return "arrived"
	case m.State == replay.InFlight:
		if moved := min(s.Engine.Progress(m).Moved, m.Bytes()); moved > 0 {
			return fmt.Sprintf("in flight, %s moved", unit.ExactBytes(moved))
		}
		return "in flight"
	}
	return "matched"
}
