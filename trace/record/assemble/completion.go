package assemble

import (
	"slices"

	"rankstep/trace"
	"rankstep/trace/record/mpi"
)

// makeRequest names the request that a call makes.
func (w *rankWriter) makeRequest() {
	if !w.f.roles[mpi.NewRequest] {
		return
	}
	k := w.f.kind
	r := request{persistent: k == trace.SendInit || k == trace.RecvInit, collective: k.IsCollective(), wildcards: w.wildcards}
	r.mayBeNull = r.persistent && w.simulated && w.action.Send.Peer == trace.NullPeer && w.action.Recv.Peer == trace.NullPeer
	if !w.unsupported && k != trace.Skipped {
		r.id = w.requestNames.take()
		w.details.Requests = append(w.details.Requests, r.id)
	}
	made := w.c.List(mpi.NewRequest)
	if !w.succeeded() || len(made) < 2 {
		w.requestNames.release(r.id)
		return
	}
	r.address = made[0]
	if made[1] == w.requestNull {
		// SimGrid gives this for a call with nothing to do. The wait for it cannot be told from that for no request.
		w.forgotten = r.id
		return
	}
	w.requests.add(made[1], r)
}

// writeForgotten completes the request of the last line, if MPI has not given the program one to wait for.
func (w *rankWriter) writeForgotten() {
	if w.forgotten == trace.NullRequest {
		return
	}
	d := trace.Details{Requests: []trace.RequestID{w.forgotten}, Thread: w.details.Thread}
	w.writeAction(w.location(w.c.Caller), &trace.Action{Kind: trace.Wait}, &d)
	w.requestNames.release(w.forgotten)
	w.forgotten = trace.NullRequest
}

// useRequests writes a call that starts, cancels, frees, waits for or tests requests.
func (w *rankWriter) useRequests() {
	found, unseen := w.readRequests()
	d, k := &w.details, w.f.kind
	named := slices.ContainsFunc(d.Requests, func(id trace.RequestID) bool { return id != trace.NullRequest })
	switch {
	case unseen && (!named || d.Outcome == trace.Stuck):
		w.unsupported = true
	case unseen: // the line is left with the requests that the trace knows
		w.writeUnsupported(trace.Unobserved, "")
	case len(d.Requests) == 0 && k == trace.Start && w.succeeded():
		return
	}
	if len(d.Requests) == 0 {
		d.Requests = append(d.Requests, trace.NullRequest)
	}
	if k.IsCompletion() {
		w.complete(found)
	}
	for _, r := range found {
		switch {
		case r == nil:
		case k == trace.Testall && d.Outcome == trace.NotDone:
			r.mayBeNull = true
		case !w.succeeded():
		case k == trace.Start:
			w.requests.setActive(r, true)
		case k == trace.Cancel:
			r.cancelling = r.active
		case k == trace.RequestFree:
			w.drop(r)
		}
	}
	w.writeLine()
}

// readRequests finds and names the requests of a call. Unseen is set if the call does something with one that no line
// has made.
func (w *rankWriter) readRequests() (found []*request, unseen bool) {
	list, d := w.c.List(mpi.Requests), &w.details
	if len(list) == 0 {
		return nil, false
	}
	handles := list[1:]
	found = w.requests.find(list[0], w.requestBytes, w.requestNull, handles)
	for i, r := range found {
		switch {
		case r != nil && r.id != trace.NullRequest:
			d.Requests = append(d.Requests, r.id)
			continue
		case handles[i] == w.requestNull:
		case r == nil && w.faulted:
			w.rejectHandle("req", w.lastName(handles[i]))
		case r == nil, !w.f.kind.IsCompletion(), !w.c.Returned:
			unseen = true
			continue
		}
		d.Requests = append(d.Requests, trace.NullRequest)
	}
	return found, unseen
}

// lastName is that of the last request that had a handle, or "".
func (w *rankWriter) lastName(handle int64) string {
	if q := w.requests.byHandle[handle]; q != nil && q.lastID != trace.NullRequest {
		return w.names.RequestName(q.lastID)
	}
	return ""
}

// complete follows the results of a wait or test.
func (w *rankWriter) complete(found []*request) {
	f, c := w.f, w.c
	chooses := f.roles[mpi.Index] || f.roles[mpi.Indices]
	switch {
	case c.Error != 0 && !w.faulted && !chooses: // it failed on a message, and its requests are gone
		for _, r := range found {
			w.finish(r)
		}
		return
	case !w.succeeded():
		return
	case w.overlooksRequests(found):
		w.completeOverlooked(found)
	case f.roles[mpi.Index]:
		w.observe(found, c.Number(mpi.Index), 0)
	case f.roles[mpi.Indices]:
		for i, index := range c.List(mpi.Indices) {
			w.observe(found, index, i)
		}
	default:
		for i := range found {
			w.observe(found, int64(i), i)
		}
	}
	if chooses || f.Class == mpi.Poll {
		w.details.Outcome = trace.Done
	}
}

// overlooksRequests reports whether an MPI_Testany says that no request is active, though one is. SimGrid's does so
// for buffered sends, which are complete, and for non-blocking collectives, which may not be.
func (w *rankWriter) overlooksRequests(found []*request) bool {
	return w.simulated && w.f.kind == trace.Testany && w.c.Number(mpi.Index) < 0 &&
		slices.ContainsFunc(found, func(r *request) bool { return r != nil && r.active })
}

// completeOverlooked writes such a call as a testall, since the program takes all its requests to be complete.
func (w *rankWriter) completeOverlooked(found []*request) {
	if slices.ContainsFunc(found, func(r *request) bool { return r != nil && r.active && r.collective }) {
		w.writeUnsupported(trace.Unobserved, "")
	}
	w.action.Kind = trace.Testall
	for _, r := range found {
		if r == nil || !r.active {
			continue
		}
		w.addStatus(r, 0)
		w.deactivate(r)
		if !r.persistent { // the program still holds its handle, which from now on stands for no request
			w.requestNames.release(r.id)
			r.id = trace.NullRequest
		}
	}
}

// observe completes the request at an index, with the nth status.
func (w *rankWriter) observe(found []*request, index int64, nth int) {
	if index < 0 || index >= int64(len(found)) || found[index] == nil {
		return
	}
	w.addStatus(found[index], nth)
	w.finish(found[index])
	found[index] = nil
}

// addStatus gives the line the nth status, as that of a request. A wait gets results only if they tell something.
func (w *rankWriter) addStatus(r *request, nth int) {
	d := &w.details
	status, cancelled := r.wildcards.observe(w.c.List(mpi.Statuses), nth)
	status.Request, status.Cancelled = r.id, cancelled && r.cancelling
	if status.Cancelled || !r.active {
		status.Source, status.Tag = trace.AnySource, trace.AnyTag
	}
	if r.id != trace.NullRequest {
		d.Statuses = append(d.Statuses, status)
		if r.cancelling || status.Source != trace.AnySource || status.Tag != trace.AnyTag {
			d.Outcome = trace.Done
		}
	}
}

func (w *rankWriter) finish(r *request) {
	switch {
	case r == nil:
	case r.persistent:
		w.deactivate(r)
	default:
		w.drop(r)
	}
}

func (w *rankWriter) deactivate(r *request) {
	w.requests.setActive(r, false)
	r.cancelling = false
}

func (w *rankWriter) drop(r *request) {
	w.requestNames.release(r.id)
	w.requests.remove(r)
}
