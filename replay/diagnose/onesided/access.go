package onesided

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"rankstep/datatype"
	"rankstep/trace"
)

// An access is one call's use of the memory of a window.
type access struct {
	call trace.Ref
	// done is the call that completes it. Until that is known, it is the call itself.
	done trace.Index
	// owner has the memory, and the address of the buffer is an offset in it.
	owner  trace.Rank
	buffer datatype.Buffer
	span   datatype.Span
	// op is that of an accumulate, or "" for a compare-and-swap.
	op string
	// start is n in the origin's nth epoch of MPI_Win_start to the owner, and otherwise 0.
	start int32
	// post is the owner's call that has the memory exposed, or 0.
	post trace.Index
	lock lockMode
	// local is set for a buffer of the call itself, and not its target.
	local, writes, atomic, complete bool
	// tells is set if another rank may learn that it is over, and hears if it may wait for such news.
	tells, hears bool
}

func (x *access) finish(call trace.Ref) {
	if !x.complete {
		x.done, x.complete = call.Index, true
	}
}

// A batch is one rank's transfers to a target since it last completed them there.
type batch struct {
	remote []*access
	// local has the accesses that end once the transfers are complete at the origin.
	local []*access
}

// complete ends a rank's transfers to a target: at the origin, and also at the target if remotely is set.
func (c *checker) complete(p *part, target trace.Rank, call trace.Ref, remotely bool) {
	b := p.pending[target]
	if b == nil {
		return
	}
	for _, x := range b.local {
		x.finish(call)
	}
	b.local = nil
	if !remotely {
		return
	}
	for _, x := range b.remote {
		x.finish(call)
	}
	if !p.lost {
		c.sweep(b.remote, func(x, y *access) bool {
			// MPI keeps the accumulates of one origin in order.
			return !(x.atomic && y.atomic) && x.call.Index < y.done && y.call.Index < x.done
		})
	}
	delete(p.pending, target)
}

func (c *checker) completeAll(p *part, call trace.Ref, remotely bool) {
	for _, target := range slices.Sorted(maps.Keys(p.pending)) {
		c.complete(p, target, call, remotely)
	}
}

// origin follows the calls of one rank.
type origin struct {
	*checker
	// open has its parts of the windows that exist, by their base addresses.
	open []*part
	// requests has the accesses that end with each request.
	requests map[trace.RequestID][]*access
}

func (o *origin) windowCall(call trace.Ref, a *trace.Action) {
	w := o.byID[a.Window()]
	if w == nil || w.parts[call.Rank] == nil {
		return
	}
	switch p := w.parts[call.Rank]; {
	case call.Index == p.created:
		p.locks, p.starts, p.pending = map[trace.Rank]heldLock{}, map[trace.Rank]int32{}, map[trace.Rank]*batch{}
		o.open = slices.Insert(o.open, o.above(p.Base), p)
	case call.Index < p.created || call.Index > p.freed:
	case a.Kind == trace.WinFree:
		o.requireClosed(p, call)
		p.freed, p.epochs = call.Index, epochs{lost: p.lost}
		o.open = slices.DeleteFunc(o.open, func(other *part) bool { return other == p })
	case o.invalid(a):
		p.lost = p.lost || !a.Kind.IsOneSided()
	case a.Kind.IsOneSided():
		o.transfer(p, call, a)
	default:
		o.synchronise(p, call, a)
	}
}

// above is the place of the first open window that starts above an address.
func (o *origin) above(address int64) int {
	return sort.Search(len(o.open), func(i int) bool { return o.open[i].Base > address })
}

func (o *origin) transfer(p *part, call trace.Ref, a *trace.Action) {
	d, target := a.Details(), a.MainSide().Peer
	if target == trace.NullPeer {
		return
	}
	o.admit(p, call, a.Kind, target)
	if p.lost {
		return
	}
	if p.pending[target] == nil {
		p.pending[target] = &batch{}
	}
	b, local := p.pending[target], o.localAccesses(call, a)
	if buffer := o.targetBuffer(call, a, p.window); buffer.Count > 0 {
		x := p.window.add(call, target, buffer)
		gets, puts := a.Kind == trace.Get || a.Kind == trace.Rget, a.Kind == trace.Put || a.Kind == trace.Rput
		x.op, x.lock, x.atomic, x.writes = d.Op, p.lockOn(target), !gets && !puts, !gets && d.Op != "no_op"
		if p.start != nil {
			x.start = p.starts[target]
		}
		b.remote = append(b.remote, x)
		if fetches(a.Kind) { // the target is done with it once its result has come
			local = append(local, x)
		}
	}
	if p.lockOn(target) != unlocked && a.Kind != trace.Get && a.Kind != trace.Rget {
		o.ranks[target].written = true
	}
	b.local = append(b.local, local...)
	if a.Kind.PostsRequest() {
		o.await(call, d, local)
	}
}

func (w *window) add(call trace.Ref, owner trace.Rank, buffer datatype.Buffer) *access {
	x := &access{call: call, done: call.Index, owner: owner, buffer: buffer, span: buffer.Span()}
	w.accesses = append(w.accesses, x)
	return x
}

func (o *origin) message(call trace.Ref, a *trace.Action) {
	local := o.localAccesses(call, a)
	for _, x := range local {
		// The message itself is news: it leaves after its buffer is read, and comes before the other is written.
		x.tells, x.hears = !x.writes, x.writes
	}
	if a.Kind.PostsRequest() {
		o.await(call, a.Details(), local)
	}
}

// localAccesses adds an access for each buffer of a call that starts in a window of its own rank.
func (o *origin) localAccesses(call trace.Ref, a *trace.Action) (added []*access) {
	d := a.Details()
	send, recv := a.Sides()
	if d.Op == "no_op" {
		send = nil
	}
	for _, use := range [...]struct {
		side    *trace.Side
		address datatype.Address
	}{{send, d.SendAddress}, {recv, d.RecvAddress}} {
		i := o.above(int64(use.address)) - 1
		if use.side == nil || i < 0 || d.Cancelled {
			continue
		}
		p, data, count := o.open[i], use.side.Data(), use.side.Count
		offset := use.address - datatype.Address(p.Base)
		if p.Base <= 0 || datatype.Bytes(offset) >= p.Size || data.Unit() == 0 {
			continue
		}
		if received := d.Observed().Bytes; use.side == recv && received >= 0 {
			count = min(count, int64(received/data.Unit()))
		}
		x := p.window.add(call, call.Rank, datatype.Buffer{Address: offset, Count: count, Type: data.Type()})
		x.local, x.writes, x.lock = true, use.side == recv, p.lockOn(call.Rank)
		x.post = cmp.Or(p.post, &trace.Ref{}).Index
		added = append(added, x)
	}
	return added
}

// await has some accesses end with the request of their call, or at once if that has no name to follow.
func (o *origin) await(call trace.Ref, d *trace.Details, accesses []*access) {
	switch {
	case len(accesses) == 0:
	case len(d.Requests) > 0:
		o.requests[d.Requests[0]] = accesses
	default:
		for _, x := range accesses {
			x.finish(call)
		}
	}
}

// completeRequests ends the accesses of every request that a wait or test may have completed.
func (o *origin) completeRequests(call trace.Ref, d *trace.Details) {
	if d.Outcome == trace.NotDone {
		return
	}
	for _, id := range d.Requests {
		for _, x := range o.requests[id] {
			x.finish(call)
		}
		delete(o.requests, id)
	}
}
