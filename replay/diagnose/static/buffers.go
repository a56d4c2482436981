package static

import (
	"fmt"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/trace"
)

// The limits keep the check linear in the length of the trace. Beyond them it finds less.
const (
	mostPending    = 256     // operations of a rank with which a new one is compared
	mostBlockPairs = 1 << 14 // of two calls
	mostRemembered = 1 << 16 // answers about derived types
)

// A bufferUse is an operation with the memory that it reads and writes.
type bufferUse struct {
	trace.Buffers
	read, written datatype.Span

	ref         trace.Ref
	request     trace.RequestID
	window      string
	target      trace.Rank // of a one-sided transfer
	sendAddress datatype.Address
	reported    bool
}

// A bufferCheck follows the pending operations of one rank after another.
type bufferCheck struct {
	*Result
	pending, spare []*bufferUse
	// leaked has the operations whose fault is that nothing completes them.
	leaked map[trace.Ref]bool
	// locked has the windows on which the rank opened its last epoch with a lock.
	locked   map[string]bool
	overlaps overlapCache
}

// checkBuffers reports buffers that are used by two operations at once, or changed while they are sent.
func (res *Result) checkBuffers() {
	if !res.Trace.Full() {
		return
	}
	c := &bufferCheck{Result: res, leaked: map[trace.Ref]bool{}, overlaps: overlapCache{}}
	for _, post := range res.Leaks {
		c.leaked[post] = true
	}
	for post := range res.Overwrites {
		c.leaked[post] = true
	}
	dry := replay.NewDryRun(res.Trace, replay.TestsSucceed, func(event replay.Event) {
		if event.Kind == replay.Completed || event.Kind == replay.Freed || event.Kind == replay.Leaked {
			c.release(func(u *bufferUse) bool { return u.ref == event.Request })
		}
	})
	mayMatter := func(k trace.Kind) bool { return k >= trace.Unsupported }
	for r := range res.Ranks() {
		c.locked = map[string]bool{}
		dry.Run(func(yield func(trace.Ref, *trace.Action) bool) {
			for ref, a := range res.Actions(r, mayMatter) {
				c.step(ref, a)
				if replay.UsesRequests(a.Kind) && !yield(ref, a) {
					return
				}
			}
		})
		c.release(func(*bufferUse) bool { return true })
	}
}

func (c *bufferCheck) release(ends func(*bufferUse) bool) {
	c.pending = slices.DeleteFunc(c.pending, func(u *bufferUse) bool {
		ended := ends(u)
		if ended {
			c.spare = append(c.spare, u)
		}
		return ended
	})
}

func (c *bufferCheck) step(ref trace.Ref, a *trace.Action) {
	d := a.Details()
	for _, address := range d.Modified {
		c.modified(ref, address)
	}
	switch k := a.Kind; {
	case d.SendAddress != 0 || d.RecvAddress != 0:
		if k != trace.SendInit && k != trace.RecvInit && c.accepted(ref, a) {
			c.begin(ref, a)
		}
	case len(c.pending) == 0:
	case k == trace.Unsupported, k.IsCompletion() && d.Error != "",
		(k == trace.WaitAny || k == trace.Waitsome || k == trace.Testany || k == trace.Testsome) &&
			d.Outcome == trace.Unobserved:
		c.release(func(*bufferUse) bool { return true }) // it may have completed any of them
	case k.NamesTarget() && k != trace.WinLock && d.RMA.HasPeer:
		c.release(func(u *bufferUse) bool { return u.window == d.Window && u.window != "" && u.target == d.RMA.Peer })
	case k == trace.WinLock && c.locked[d.Window], k == trace.WinPost: // the epoch of the transfers goes on
	case k >= trace.WinFence || k == trace.WinFree: // it completes them, or else the fault is their epoch's
		c.release(func(u *bufferUse) bool { return u.window == d.Window && u.window != "" })
	}
	if k := a.Kind; k == trace.WinLock || k == trace.WinStart || k == trace.WinFence {
		c.locked[d.Window] = k == trace.WinLock
	}
}

// begin compares an operation with itself and with those that are pending.
func (c *bufferCheck) begin(ref trace.Ref, a *trace.Action) {
	d, comm := a.Details(), c.Trace.Comm(a.Comm)
	if a.Kind.IsCollective() && comm.IsInter() {
		return
	}
	if len(c.spare) == 0 {
		c.spare = append(c.spare, new(bufferUse))
	}
	u := c.spare[len(c.spare)-1]
	*u = bufferUse{Buffers: u.Buffers, ref: ref, window: d.Window, sendAddress: d.SendAddress}
	if a.Kind.IsOneSided() {
		u.target = a.MainSide().Peer
	}
	if len(d.Requests) > 0 {
		u.request = d.Requests[0]
	}
	u.Set(a, d, comm.Size(), c.Trace.Types())
	u.read, u.written = datatype.SpanOf(u.Read), datatype.SpanOf(u.Written)
	if u.read.Intersects(u.written) && c.overlaps.any(u.Read, u.Written) {
		c.aliased(u, a.Kind)
	}
	if a.Kind.IsCollective() {
		c.checkTypedBlocks(u, a)
	}
	for _, earlier := range c.pending {
		switch {
		case u.reported, u.request != trace.NullRequest && u.request == earlier.request: // the fault is the request's
		case u.written.Intersects(earlier.written) && c.overlaps.any(u.Written, earlier.Written):
			c.conflict(u, earlier, "writes", "writes")
		case u.written.Intersects(earlier.read) && c.overlaps.any(u.Written, earlier.Read):
			c.conflict(u, earlier, "writes", "reads")
		case u.read.Intersects(earlier.written) && c.overlaps.any(u.Read, earlier.Written):
			c.conflict(u, earlier, "reads", "writes")
		}
	}
	if (a.Kind.PostsRequest() || a.Kind.IsOneSided()) && len(c.pending) < mostPending && !c.leaked[ref] {
		c.pending, c.spare = append(c.pending, u), c.spare[:len(c.spare)-1]
	}
}

func (c *bufferCheck) aliased(u *bufferUse, k trace.Kind) {
	u.reported = true
	c.Add(diagnose.BufferConflict, diagnose.Error, u.ref, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("the send and receive buffers overlap in the %s of rank %d", c.Call(u.ref), u.ref.Rank)
		switch {
		case k.IsSendRecv():
			f.Hint = "Use separate buffers, or MPI_Sendrecv_replace."
		case k.IsOneSided() || k.IsNeighborhood():
			f.Hint = "Use separate buffers."
		default:
			f.Hint = "Use separate buffers, or pass MPI_IN_PLACE for the one that holds the rank's own data."
		}
	})
}

func (c *bufferCheck) conflict(u, earlier *bufferUse, does, earlierDoes string) {
	u.reported, earlier.reported = true, true
	c.Add(diagnose.BufferConflict, diagnose.Error, u.ref, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("the %s of rank %d %s memory that its pending %s still %s",
			c.Describe(u.ref), u.ref.Rank, does, c.Describe(earlier.ref), earlierDoes)
		f.Hint = "Give each operation a buffer of its own, or first " + earlier.completion() + "."
		f.Also(earlier.ref, "still pending")
	})
}

// modified reports the oldest pending operation that sends from an address.
func (c *bufferCheck) modified(at trace.Ref, address datatype.Address) {
	i := slices.IndexFunc(c.pending, func(u *bufferUse) bool { return u.sendAddress == address })
	explained := func(u *bufferUse) bool { return u.sendAddress == address && u.reported }
	if i < 0 || slices.ContainsFunc(c.pending, explained) {
		return
	}
	u := c.pending[i]
	c.Add(diagnose.BufferConflict, diagnose.Error, u.ref, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("the send buffer of the %s of rank %d changes before the operation is complete",
			c.Describe(u.ref), u.ref.Rank)
		f.Hint = "Until then it must not be written, be freed or go out of scope. Send a copy, or first " +
			u.completion() + "."
		f.Also(at, "changed by here")
	})
}

func (u *bufferUse) completion() string {
	if u.request == trace.NullRequest && u.window != "" {
		return "complete the transfer with a flush or the call that ends its epoch"
	}
	return "wait for the request"
}

// An overlapCache remembers which buffers overlap, since a loop asks the same again. The first is moved to address 0.
type overlapCache map[[2]datatype.Buffer]bool

func (known overlapCache) any(these, those []datatype.Buffer) bool {
	if len(these)*len(those) > mostBlockPairs {
		return false
	}
	for _, a := range these {
		if slices.ContainsFunc(those, func(b datatype.Buffer) bool { return known.overlap(a, b) }) {
			return true
		}
	}
	return false
}

func (known overlapCache) overlap(a, b datatype.Buffer) bool {
	if !a.Span().Intersects(b.Span()) {
		return false
	}
	key := [2]datatype.Buffer{a, b}
	key[0].Address, key[1].Address = 0, b.Address-a.Address
	overlaps, found := known[key]
	if !found {
		if len(known) == mostRemembered {
			clear(known)
		}
		overlaps = a.Overlaps(b)
		known[key] = overlaps
	}
	return overlaps
}

// writesTwice reports whether two blocks of a receive buffer overlap, or two copies of the type in one block.
func (known overlapCache) writesTwice(blocks []datatype.Buffer) bool {
	for i, b := range blocks {
		first, rest := b, b
		first.Count, rest.Count, rest.Address = 1, b.Count-1, b.Address+datatype.Address(b.Type.Bounds().Len())
		if known.overlap(first, rest) ||
			len(blocks)*len(blocks) <= 2*mostBlockPairs && known.any(blocks[i:i+1], blocks[:i]) {
			return true
		}
	}
	return false
}

// checkTypedBlocks reports a collective whose received blocks overlap by the type maps of their derived types.
func (c *bufferCheck) checkTypedBlocks(u *bufferUse, a *trace.Action) {
	d := a.Details()
	if a.Recv.Declared == nil && d.RecvTypes == nil || !c.overlaps.writesTwice(u.Written) {
		return
	}
	if d.RecvDispls != nil {
		if _, _, reported := firstOverlap(receivedBlocks(c.Trace, a)); reported {
			return
		}
	}
	c.Add(diagnose.InvalidArgument, diagnose.Error, u.ref, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("the %v of rank %d receives data twice into the same place", c.Call(u.ref), u.ref.Rank)
		f.Hint = "No element of a receive buffer may be written twice. " +
			"Check the displacements, and the extent of the receive type against its data."
	})
}
