package replay

import "rankstep/trace"

// startOneSided sends the data of a transfer on its way. It needs no receive, and the call
// does not wait for it.
func (e *Engine) startOneSided(t *task, a *trace.Action) turn {
	var id requestID
	if a.Kind.PostsRequest() {
		id = e.store(t, a)
	} else {
		id = e.newRequest(t, windowSet, sides(a))
	}
	if sides(a) == 0 {
		e.finishRequest(id, e.requests.At(id))
	}
	for side, data := range [...]*trace.Side{Sender: &a.Send, Receiver: &a.Recv} {
		if data.Peer == trace.NullPeer {
			continue
		}
		m := e.newMessage(messagePart{stage: trace.Send})
		var origin End
		e.describe(&origin, t, data)
		target := origin
		target.Action, target.Peer = trace.Ref{Rank: data.Peer, Index: -1}, t.action.Rank
		origin.request = id
		m.Ends[side], m.Ends[1-side] = origin, target
		m.Has, m.Protocol = [2]bool{true, true}, OneSided

		r := e.requests.At(id)
		r.messages[side], r.immediate = m.ID, false
		e.tellMessage(Posted, t, Side(side), m)
		e.tellMessage(Matched, t, Side(side), m)
		e.depart(t, m)
	}
	return requeue
}
