package onesided

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/trace"
)

// epochs has the epochs that one rank has open on a window, by the calls that opened them. The others are nil.
type epochs struct {
	// fence is the last fence, unless that promised that no transfer follows. It opens an epoch only with the
	// first transfer after it, which is fenced, so a rank may go on to locks instead.
	fence, fenced        *trace.Ref
	start, post, lockAll *trace.Ref
	locks                map[trace.Rank]heldLock
	// group has the targets of start, and starts counts the starts so far that had each target.
	group  map[trace.Rank]bool
	starts map[trace.Rank]int32
	// pending has the transfers that are not complete, by target.
	pending map[trace.Rank]*batch
	// lost is set after a fault or a line that leaves out an argument, from when on the epochs are not known.
	lost bool
}

type heldLock struct {
	call trace.Ref
	mode lockMode
}

type lockMode uint8

const (
	unlocked lockMode = iota
	shared
	exclusive
)

// lockOn is how the rank has locked a target.
func (e *epochs) lockOn(target trace.Rank) lockMode {
	if e.lockAll != nil {
		return shared
	}
	return e.locks[target].mode
}

// anyLock is the call that opened one of the passive epochs, or nil.
func (e *epochs) anyLock() *trace.Ref {
	if len(e.locks) == 0 {
		return e.lockAll
	}
	call := e.locks[slices.Min(slices.Collect(maps.Keys(e.locks)))].call
	return &call
}

// closers has the call that ends the epoch of each call that opens one.
var closers = map[trace.Kind]string{
	trace.WinLock: "MPI_Win_unlock", trace.WinLockAll: "MPI_Win_unlock_all",
	trace.WinStart: "MPI_Win_complete", trace.WinPost: "MPI_Win_wait",
}

// closer is the call that ends the epoch of an opening call, or of a transfer after a fence.
func (c *checker) closer(open trace.Ref) string {
	if kind := c.Trace.Kind(open); !kind.IsOneSided() {
		return closers[kind]
	}
	return "MPI_Win_fence"
}

// badEpoch reports a fault. What the rank then does with the window follows from it, and is not judged.
func (c *checker) badEpoch(p *part, call trace.Ref, problem, hint string, other ...diagnose.Place) {
	if !p.lost {
		cause := c.report(diagnose.BadEpoch, call, problem, hint, other...)
		c.BrokenEpochs[p.window.id] = cmp.Or(c.BrokenEpochs[p.window.id], cause)
	}
	p.lost = true
}

// lacksEpoch reports a call that has no epoch. Where all ranks skip the call that opens one, some next transfer and
// others only close it, so all such faults on a window are one finding.
func (c *checker) lacksEpoch(p *part, call trace.Ref, problem, hint string) {
	w := p.window
	switch {
	case p.lost:
	case w.unopened == nil:
		w.unopened = c.report(diagnose.BadEpoch, call, problem, hint)
		c.BrokenEpochs[w.id] = cmp.Or(c.BrokenEpochs[w.id], w.unopened)
	default:
		w.unopened.Again(call)
	}
	p.lost = true
}

// requireNone reports a call that comes while one of some epochs is open.
func (c *checker) requireNone(p *part, call trace.Ref, epochs ...*trace.Ref) {
	for _, open := range epochs {
		if open != nil {
			c.badEpoch(p, call, fmt.Sprintf("comes while the epoch of its %v is still open", c.Trace.Kind(*open)),
				fmt.Sprintf("Close that epoch with %s first.", c.closer(*open)), diagnose.At(*open, "is still open"))
		}
	}
}

// requireOpen reports a call that needs an epoch, if there is none.
func (c *checker) requireOpen(p *part, call trace.Ref, isOpen bool, opener string) {
	if !isOpen {
		c.lacksEpoch(p, call, "has no open epoch of "+opener,
			"Open the epoch first, on the same window, and close it only once.")
	}
}

// requireClosed reports an epoch that is open when its window ends.
func (c *checker) requireClosed(p *part, end trace.Ref) {
	for _, open := range []*trace.Ref{p.fenced, p.anyLock(), p.start, p.post} {
		if open != nil {
			c.badEpoch(p, *open, fmt.Sprintf("is in an epoch that is still open at its %v", c.Trace.Kind(end)),
				fmt.Sprintf("Close the epoch with %s before that.", c.closer(*open)),
				diagnose.At(end, "comes too early"))
		}
	}
}

// synchronise follows a call that opens or closes an epoch, or flushes one.
func (c *checker) synchronise(p *part, call trace.Ref, a *trace.Action) {
	rma := &a.Details().RMA
	grouped := a.Kind == trace.WinStart || a.Kind == trace.WinPost
	switch {
	case a.Kind.NamesTarget() && !rma.HasPeer, grouped && !rma.HasGroup:
		p.lost = true
	case a.Kind.NamesTarget() && rma.Peer == trace.NullPeer:
	case a.Kind == trace.WinFence:
		c.fence(p, call, rma.Asserts)
	case grouped, a.Kind == trace.WinComplete, a.Kind == trace.WinWait, a.Kind == trace.WinTest:
		c.synchroniseGroup(p, call, a)
	default:
		c.synchronisePassive(p, call, a)
	}
}

func (c *checker) fence(p *part, call trace.Ref, asserts trace.Asserts) {
	c.requireNone(p, call, p.anyLock(), p.start, p.post)
	if p.fenced != nil && asserts&trace.NoPrecede != 0 {
		c.badEpoch(p, call, "asserts MPI_MODE_NOPRECEDE, but has transfers to complete",
			"Leave out that assert on a fence that closes an epoch.", diagnose.At(*p.fenced, "is not complete"))
	}
	c.completeAll(p, call, true)
	p.fence, p.fenced = &call, nil
	if asserts&trace.NoSucceed != 0 {
		p.fence = nil
	}
}

func (c *checker) synchroniseGroup(p *part, call trace.Ref, a *trace.Action) {
	switch d := a.Details(); a.Kind {
	case trace.WinStart:
		c.requireNone(p, call, p.fenced, p.anyLock(), p.start)
		p.start, p.group = &call, map[trace.Rank]bool{}
		for _, target := range d.RMA.Group {
			p.group[target] = true
			p.starts[target]++
		}
	case trace.WinComplete:
		c.requireOpen(p, call, p.start != nil, "MPI_Win_start")
		c.completeAll(p, call, true)
		p.start, p.group = nil, nil
	case trace.WinPost:
		c.requireNone(p, call, p.fenced, p.post)
		p.post = &call
		for _, origin := range d.RMA.Group {
			key := pair{origin, call.Rank}
			p.window.posts[key] = append(p.window.posts[key], call.Index)
		}
	default:
		c.requireOpen(p, call, p.post != nil, "MPI_Win_post")
		if a.Kind == trace.WinTest && d.Outcome == trace.Unobserved {
			p.lost = true
		} else if d.Outcome != trace.NotDone {
			p.post = nil
		}
	}
}

func (c *checker) synchronisePassive(p *part, call trace.Ref, a *trace.Action) {
	rma := &a.Details().RMA
	held, isHeld := p.locks[rma.Peer]
	switch a.Kind {
	case trace.WinLock:
		c.requireNone(p, call, p.fenced, p.start, p.lockAll)
		if isHeld {
			c.requireNone(p, call, &held.call)
		}
		held = heldLock{call, shared}
		if rma.Exclusive {
			held.mode = exclusive
		}
		p.locks[rma.Peer] = held
	case trace.WinLockAll:
		c.requireNone(p, call, p.fenced, p.start, p.anyLock())
		p.lockAll = &call
	case trace.WinUnlock:
		c.requireOpen(p, call, isHeld, "MPI_Win_lock for that target")
		c.complete(p, rma.Peer, call, true)
		delete(p.locks, rma.Peer)
	case trace.WinUnlockAll:
		c.requireOpen(p, call, p.lockAll != nil, "MPI_Win_lock_all")
		c.completeAll(p, call, true)
		p.lockAll = nil
	case trace.WinFlush, trace.WinFlushLocal:
		c.requireOpen(p, call, p.lockOn(rma.Peer) != unlocked, "MPI_Win_lock for that target")
		c.complete(p, rma.Peer, call, a.Kind == trace.WinFlush)
	case trace.WinFlushAll, trace.WinFlushLocalAll:
		c.requireOpen(p, call, p.lockAll != nil || len(p.locks) > 0, "MPI_Win_lock or MPI_Win_lock_all")
		c.completeAll(p, call, a.Kind == trace.WinFlushAll)
	}
}

// admit checks that a transfer is in an access epoch to its target.
func (c *checker) admit(p *part, call trace.Ref, kind trace.Kind, target trace.Rank) {
	switch {
	case p.lockOn(target) != unlocked, p.group[target] && !kind.PostsRequest():
	case p.start != nil && !p.group[target]:
		c.badEpoch(p, call, fmt.Sprintf("goes to rank %d, which is not in the group of its Win_start", target),
			"Add the target to that group, and the origin to the group of its MPI_Win_post.",
			diagnose.At(*p.start, "opens the epoch"))
	case len(p.locks) > 0:
		c.badEpoch(p, call, fmt.Sprintf("goes to rank %d, which it has not locked", target),
			"Lock the rank that the transfer goes to.", diagnose.At(*p.anyLock(), "locks another rank"))
	case kind.PostsRequest():
		c.badEpoch(p, call, "is outside a passive target epoch",
			"A transfer with a request needs MPI_Win_lock or MPI_Win_lock_all. Elsewhere, use the form without one.")
	case p.fence == nil:
		c.lacksEpoch(p, call, fmt.Sprintf("is outside any access epoch to rank %d", target),
			"Open one first, with MPI_Win_lock, MPI_Win_start, or an MPI_Win_fence without MPI_MODE_NOSUCCEED.")
	case p.fenced == nil:
		p.fenced = new(trace.Ref)
		*p.fenced = call
	}
}
