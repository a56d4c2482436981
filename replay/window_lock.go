package replay

import (
	"slices"

	"rankstep/replay/internal/rma"
	"rankstep/trace"
)

// lockOf is the lock that a rank's call takes, flushes or gives up. Its target is NullPeer if there is none.
func lockOf(origin trace.Rank, a *trace.Action) rma.Lock {
	call := &a.Details().RMA
	l := rma.Lock{Window: a.Comm, Origin: origin, Target: trace.NullPeer, Exclusive: call.Exclusive}
	if !a.Kind.NamesTarget() {
		l.Target = rma.All
	} else if call.HasPeer {
		l.Target = call.Peer
	}
	return l
}

func (e *Engine) acquireLock(t *task, a *trace.Action) turn {
	switch l := lockOf(t.action.Rank, a); {
	case !e.trace.Full() || l.Target == trace.NullPeer:
		return keep
	case e.unaided[t.action]: // it never got the lock, so it must not take it from a rank that did
	case e.windows.Acquire(l, e.trace.Comm(a.Comm).Members()):
		return keep
	}
	return e.waitForLock(t)
}

// waitForLock blocks a rank until grantLock.
func (e *Engine) waitForLock(t *task) turn {
	t.phase = locking
	e.requests.At(e.newRequest(t, noSet, 0)).immediate = false
	return e.continueWait(t)
}

func (e *Engine) grantLock(t *task) {
	t.phase = starting
	e.move()
	e.finishRequest(t.wait.request, e.requests.At(t.wait.request))
}

func (e *Engine) releaseLock(t *task, a *trace.Action) {
	for _, r := range e.windows.Release(lockOf(t.action.Rank, a), e.trace.Comm(a.Comm).Members()) {
		e.grantLock(e.tasks.At(taskOf(r)))
	}
}

// lockHolders lists the ranks that hold the lock for which a rank waits, if it does.
func (e *Engine) lockHolders(t *task) []trace.Rank {
	if t.phase != locking {
		return nil
	}
	a := &e.current(t).action
	l := lockOf(t.action.Rank, a)
	if a.Kind != trace.WinLock {
		l.Exclusive = e.windows.IsExclusive(l)
	}
	return slices.Collect(e.windows.Holders(l, e.trace.Comm(a.Comm).Members()))
}
