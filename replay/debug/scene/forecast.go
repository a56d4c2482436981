package scene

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
	// partner is the action that will post the other end. Its index is -1 if none was found.
	partner trace.Ref
	// unsure is set if an any-source receive lies on the way, which may take another message.
	unsure bool
	// final is set if the peer's whole trace was searched.
	final bool
}

// lookAhead reads the trace and not the history, so that it also tells of the lines that a
// deadlock keeps the replay from reaching.
func (s *Scene) lookAhead(m *replay.Message) outlook {
	side := replay.Sender
	if m.Has[replay.Receiver] {
		side = replay.Receiver
	}
	own := &m.Ends[side]
	o := outlook{partner: trace.Ref{Rank: own.Peer, Index: -1}}
	if own.Peer == trace.AnySource || m.InCollective() {
		return o
	}
	rivals := s.rivals(m, side)
	if len(rivals) > mostRivals {
		return o
	}
	from, end := s.Engine.Rank(own.Peer).Action.Index+1, s.trace.Len(own.Peer)
	var a trace.Action
	for ref := (trace.Ref{Rank: own.Peer, Index: from}); ref.Index < min(end, from+horizon); ref.Index++ {
		if !s.trace.Kind(ref).IsPointToPoint() {
			continue
		}
		s.trace.Decode(ref, &a)
		other := [...]*trace.Side{&a.Recv, &a.Send}[side]
		if other.Peer != own.Action.Rank && other.Peer != trace.AnySource {
			continue
		}
		taken := slices.IndexFunc(rivals, func(rival *replay.End) bool {
			return rival.Tag == other.Tag || rival.Tag == trace.AnyTag || other.Tag == trace.AnyTag
		})
		if taken < 0 {
			continue
		}
		if o.unsure = o.unsure || other.Peer == trace.AnySource || rivals[taken].Peer == trace.AnySource; rivals[taken] == own {
			o.partner = ref
			return o
		}
		rivals = slices.Delete(rivals, taken, taken+1)
	}
	o.final = end <= from+horizon && !s.trace.Cut(own.Peer) && !o.unsure
	return o
}

// rivals lists, oldest first and up to the message's own, the unmatched ends that the same peer can meet.
func (s *Scene) rivals(m *replay.Message, side replay.Side) []*replay.End {
	own := &m.Ends[side]
	var rivals []*replay.End
	if side == replay.Sender {
		for other := range s.Engine.Unexpected(own.Peer) {
			if other == m || len(rivals) == mostRivals {
				break
			} else if other.Send().Action.Rank == own.Action.Rank {
				rivals = append(rivals, other.Send())
			}
		}
		return append(rivals, own)
	}
	for _, request := range s.requestsOf(own.Action.Rank) {
		if other := request.Messages[side]; other == m || len(rivals) == mostRivals {
			break
		} else if other != nil && !other.Matched() && !other.InCollective() {
			if end := other.Receive(); end.Peer == own.Peer || end.Peer == trace.AnySource {
				rivals = append(rivals, end)
			}
		}
	}
	return append(rivals, own)
}

// forecast is a clause on where the other end of an unmatched message will come from.
func (s *Scene) forecast(m *replay.Message) string {
	o := s.lookAhead(m)
	does, could, lacks := "sends", "may send", "send"
	if m.Has[replay.Sender] {
		does, could, lacks = "receives it", "may receive it", "receive"
	}
	if o.unsure {
		does = could
	}
	switch {
	case o.partner.Index >= 0:
		return fmt.Sprintf("; rank %d %s at line %d", o.partner.Rank, does, s.Places.Of(o.partner).Line)
	case o.final:
		return fmt.Sprintf("; rank %d has no such %s ahead", o.partner.Rank, lacks)
	}
	return ""
}

// messagesOf has, by side, the pending messages that an action posted.
func (s *Scene) messagesOf(ref trace.Ref) (messages [2]*replay.Message) {
	for _, request := range s.requestsOf(ref.Rank) {
		for side, m := range request.Messages {
			if m != nil && request.Action == ref {
				messages[side] = m
			}
		}
	}
	if to := s.trace.Action(ref).Send.Peer; messages[replay.Sender] == nil && s.trace.Kind(ref).IsPointToPoint() && to >= 0 && int(to) < s.trace.Ranks() {
		for m := range s.Engine.Unexpected(to) {
			if m.Send().Action == ref {
				messages[replay.Sender] = m
			}
		}
	}
	return messages
}

// Expected is the action that will meet a pending send or receive, if the trace tells.
func (s *Scene) Expected(ref trace.Ref) (trace.Ref, bool) {
	for _, m := range s.messagesOf(ref) {
		if m != nil && !m.Matched() {
			partner := s.lookAhead(m).partner
			return partner, partner.Index >= 0
		}
	}
	return trace.Ref{}, false
}

// Awaited is the action that posted the first request which holds up a wait that its rank is in.
func (s *Scene) Awaited(wait trace.Ref) (trace.Ref, bool) {
	for _, request := range s.requestsOf(wait.Rank) {
		if request.Awaited && !request.Finished && s.Engine.Rank(wait.Rank).Action == wait {
			return request.Action, true
		}
	}
	return trace.Ref{}, false
}

func (s *Scene) requestsOf(r trace.Rank) []replay.Request {
	requests, known := s.requests[r]
	if !known {
		requests = s.Engine.Requests(r)
		s.requests[r] = requests
	}
	return requests
}
