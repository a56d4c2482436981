package convert

import (
	"cmp"
	"slices"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// A request is one of a full trace, with the requests that stand for it in the output.
// It has none if it was cancelled, or its peer is null.
type request struct {
	parts []*posted
	key   trace.Key
	// settled says that the trace tells whether a cancel took effect.
	settled  bool
	reserved bool
}

func (r *rankWriter) lowerMessage(a *trace.Action) (reason string) {
	d, rank := a.Details(), r.ref.Rank
	kind, posts := a.Kind, a.Kind.PostsRequest()
	if kind == trace.Start && a.Send.Peer != trace.NullPeer {
		kind = cmp.Or(d.Mode, trace.Isend)
	}
	if !syntax.Replayed(kind) && kind != trace.Start && kind != trace.IsendRecv {
		return notReplayed(kind)
	}
	made := &request{key: a.Key, settled: d.Cancelled || len(d.Statuses) > 0, reserved: a.Flags&trace.Reserved != 0}
	if posts && len(d.Requests) > 0 {
		r.requests[d.Requests[0]] = made
	} else if posts {
		r.unnamed = append(r.unnamed, made)
	}
	a.Recv = observedReceive(a)
	sends, receives := a.Send.Peer != trace.NullPeer, a.Recv.Peer != trace.NullPeer
	if d.Cancelled || !sends && !receives {
		r.comment()
		return ""
	}
	copies := kind == trace.SendRecv && a.Send.Peer == rank && a.Recv.Peer == rank && a.Send.Tag == a.Recv.Tag
	if copies {
		a.Send.Tag, a.Recv.Tag = 0, 0 // an exchange within a rank sends no message
		return r.plain(*a)
	}
	if sends {
		reason = r.retag(&a.Send, a.SendEnvelope(rank), false)
	}
	if receives {
		reason = cmp.Or(reason, r.retag(&a.Recv, a.RecvEnvelope(rank), true))
	}
	send, receive := r.halves(a)
	switch {
	case reason != "":
		return reason
	case !posts && !receives:
		send.Kind = trace.Send
		return r.plain(send)
	case !posts && !sends:
		receive.Kind = trace.Recv
		return r.plain(receive)
	case !posts && a.Send.Tag == 0 && a.Recv.Tag == 0:
		return r.plain(*a)
	}
	if sends {
		reason = r.post(made, send)
	}
	if receives {
		reason = cmp.Or(reason, r.post(made, receive))
	}
	if posts || reason != "" {
		return reason
	}
	return r.await(made)
}

// post writes an isend or irecv as a part of a request.
func (r *rankWriter) post(whole *request, a trace.Action) (reason string) {
	whole.parts = append(whole.parts, r.pending.add(a.PostedKey(r.ref.Rank), 0))
	return r.plain(a)
}

// forget frees names. Their requests stay pending in the output, as they go on in MPI.
func (r *rankWriter) forget(names []trace.RequestID) {
	for _, name := range names {
		delete(r.requests, name)
	}
}

func (r *rankWriter) cancel(names []trace.RequestID) (reason string) {
	for _, name := range names {
		if target := r.requests[name]; target != nil && !target.settled {
			return "it has no cancel, and no result says whether this one took effect"
		}
	}
	r.comment()
	return ""
}

const leftToReplay = "no result says which requests it completed, and smpirun cannot choose as rankstep does"

func (r *rankWriter) lowerCompletion(a *trace.Action) (reason string) {
	d := a.Details()
	if len(d.Requests) == 0 {
		return r.lowerUnnamed(a)
	}
	names := d.Requests
	if d.Outcome == trace.Done && a.Kind != trace.Wait && a.Kind != trace.Waitall {
		names = nil
		for _, status := range d.Statuses {
			names = append(names, status.Request)
		}
	}
	var taken []*request
	for _, name := range names {
		if active := r.requests[name]; active != nil {
			taken = append(taken, active)
			delete(r.requests, name)
		}
	}
	chooses := a.Kind.IsTest() && len(taken) > 0 || a.Kind != trace.Waitall && len(taken) > 1
	if chooses && d.Outcome != trace.Done {
		return leftToReplay
	}
	return r.await(taken...)
}

// lowerUnnamed writes a wait that finds its requests as in a SimGrid trace.
func (r *rankWriter) lowerUnnamed(a *trace.Action) (reason string) {
	var taken []*request
	switch {
	case a.Kind != trace.Wait && a.Kind != trace.Waitall, len(r.requests) > 0:
		return "it does not name its requests with req="
	case a.Kind == trace.Waitall:
		r.unnamed = slices.DeleteFunc(r.unnamed, func(q *request) bool {
			if !q.reserved {
				taken = append(taken, q)
			}
			return !q.reserved
		})
		if a.Requests != trace.AllRequests && int(a.Requests) < len(taken) {
			return leftToReplay
		}
	case a.Flags&trace.Newest != 0 && len(r.unnamed) > 0:
		last := len(r.unnamed) - 1
		taken, r.unnamed = []*request{r.unnamed[last]}, r.unnamed[:last]
	default:
		if i := slices.IndexFunc(r.unnamed, func(q *request) bool { return q.key == a.Key }); i >= 0 {
			taken = append(taken, r.unnamed[i])
			r.unnamed = slices.Delete(r.unnamed, i, i+1)
		}
	}
	return r.await(taken...)
}

// await writes a waitall if the requests are all that is pending, and otherwise a wait for each.
func (r *rankWriter) await(requests ...*request) (reason string) {
	var parts []*posted
	for _, q := range requests {
		parts = append(parts, q.parts...)
	}
	if len(parts) == 0 {
		r.comment()
		return ""
	}
	untagged, all := r.to == syntax.Untagged, len(parts) > 1 && len(parts) == r.pending.count
	if all && untagged {
		r.emit(&trace.Action{Kind: trace.Waitall, Requests: trace.AllRequests})
	} else if all {
		r.emit(&trace.Action{Kind: trace.Waitall, Requests: int32(len(parts))})
	}
	slices.SortFunc(parts, func(a, b *posted) int { return a.order - b.order })
	if untagged {
		slices.Reverse(parts)
	}
	for _, part := range parts {
		switch {
		case all:
		case untagged && !r.pending.isNewest(part):
			return notNewest
		case !untagged && r.pending.find(part.key, false) != part:
			return outOfOrder
		default:
			r.waitFor(trace.Wait, part.key)
		}
		r.pending.complete(part)
	}
	return ""
}

// endLowering checks what a rank leaves pending: at its end, smpirun cancels all but the newest request of a key.
func (r *rankWriter) endLowering() (reason string) {
	if r.ref.Index+1 == r.t.Len(r.ref.Rank) && r.pending.count > len(r.pending.byKey) {
		return leftPending
	}
	return ""
}
