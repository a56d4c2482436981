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
		var origin End
		e.describe(&origin, t, data)
		target := origin
		target.Action, target.Peer = trace.Ref{Rank: data.Peer, Index: -1}, t.action.Rank
		transfer, m := e.messages.New()
		m.traits = oneSided
		m.setEnd(Side(1-side), &target, e.Now())
		e.post(transfer, m, Side(side), &origin, id).immediate = false
		e.tellMessage(Posted, t, Side(side), transfer)
		e.tellMessage(Matched, t, Side(side), transfer)
		e.depart(t, transfer, m)
	}
	return requeue
}
