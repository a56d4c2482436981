package replay

import "rankstep/trace"

// synchroniseWindow runs the one-sided calls that move no data. Where a line names no target or group, as in a
// SimGrid trace, it takes no lock and sends no notice.
func (e *Engine) synchroniseWindow(t *task, a *trace.Action) turn {
	switch a.Kind {
	case trace.WinFence:
		t.phase, t.next, t.first = scheduled, 0, t.action
		if e.hasTwoBarriers(t, a) {
			t.fencing = true
			return keep
		}
	case trace.WinPost:
		e.windows.Open(a.Comm, a.Kind, t.action)
		return e.exchangeNotices(t, trace.WinPost, Sender, a)
	case trace.WinStart:
		e.windows.Open(a.Comm, a.Kind, t.action)
		return e.exchangeNotices(t, trace.WinPost, Receiver, a)
	case trace.WinWait, trace.WinTest:
		if a.Details().Outcome == trace.NotDone {
			return keep
		}
		return e.closeEpoch(t, a, trace.WinPost, Receiver)
	case trace.WinLock, trace.WinLockAll:
		return e.acquireLock(t, a)
	case trace.WinComplete, trace.WinUnlock, trace.WinUnlockAll,
		trace.WinFlush, trace.WinFlushLocal, trace.WinFlushAll, trace.WinFlushLocalAll:
		if e.trace.Full() {
			t.phase = flushed
		}
	default:
		return keep
	}
	return e.waitForTransfers(t, a)
}

// hasTwoBarriers reports whether a fence of a named window also has a barrier before it waits for its transfers, as
// in SMPI. All members follow the asserts of the first, so that the barriers pair up even if they disagree.
func (e *Engine) hasTwoBarriers(t *task, a *trace.Action) bool {
	if !e.trace.Full() {
		return false
	}
	first, made := e.trace.Call(e.trace.CollectiveOf(t.action), e.trace.Comm(a.Comm).Members()[0])
	if !made {
		return false
	}
	d := new(e.trace.Action(first)).Details()
	return d.Window != "" && d.RMA.Asserts&trace.NoPrecede == 0
}

// waitForTransfers waits for those that a call completes: of its window, and to its target if it names one.
// A Win_complete also waits for the posts that its Win_start did without.
func (e *Engine) waitForTransfers(t *task, a *trace.Action) turn {
	if !e.trace.Full() {
		return e.waitForAll(t, windowSet)
	}
	call := &a.Details().RMA
	for _, id := range e.requestsIn(t, windowSet) {
		r := e.requests.At(id)
		side := Sender
		if r.messages[Sender] == 0 {
			side = Receiver
		}
		if r.messages[side] != 0 {
			m := e.messages.At(r.messages[side])
			elsewhere := m.envelope.Comm != a.Comm || call.HasPeer && m.peer(side) != call.Peer
			if isPost := !m.is(oneSided); elsewhere || isPost && a.Kind != trace.WinComplete {
				continue
			}
		}
		e.moveRequest(t, id, ownSet)
	}
	return e.waitForAll(t, ownSet)
}

// afterFlush ends a call whose transfers are complete.
func (e *Engine) afterFlush(t *task, a *trace.Action) turn {
	t.phase = starting
	switch {
	case a.Kind == trace.WinComplete:
		return e.closeEpoch(t, a, trace.WinStart, Sender)
	case e.unaided[t.action]: // MPI may have put off taking the lock until now
		return e.waitForLock(t)
	case a.Kind == trace.WinUnlock, a.Kind == trace.WinUnlockAll:
		e.releaseLock(t, a)
	}
	return keep
}

// closeEpoch sends or receives the notices that end the epoch which a call of the given kind has opened.
func (e *Engine) closeEpoch(t *task, a *trace.Action, opener trace.Kind, side Side) turn {
	call, wasOpen := e.windows.Close(a.Comm, opener, t.action.Rank)
	if !wasOpen {
		return keep
	}
	return e.exchangeNotices(t, trace.WinComplete, side, new(e.trace.Action(call)))
}

// exchangeNotices sends an empty message to each rank in the group of a post or a start, or waits for one from each.
// The stage is the call that sends them.
func (e *Engine) exchangeNotices(t *task, stage trace.Kind, side Side, opener *trace.Action) turn {
	for _, peer := range opener.Details().RMA.Group {
		end := End{Action: t.action, Comm: opener.Comm, Peer: peer, Tag: blockingTags - trace.Tag(stage)}
		if id := e.newRequest(t, ownSet, 1); side == Sender {
			e.postSend(t, id, &end, messagePart{traits: inCollective}, Eager)
		} else {
			e.postReceive(t, id, &end, messagePart{traits: inCollective})
		}
	}
	return e.waitForAll(t, ownSet)
}

// relaxWindows lets one rank go on, in a replay that has stalled, whose call MPI need not have held up: a start may
// return before the post, and a lock may be taken later or in another order. It reports whether there was one.
// A call that never returned in the run goes on only if no lock is in its way.
func (e *Engine) relaxWindows() bool {
	if !e.trace.Full() {
		return false
	}
	var unhindered *task
	for r := range trace.Rank(len(e.ranks)) {
		t := e.tasks.At(taskOf(r))
		a := &e.current(t).action
		switch stuck := e.unaided[t.action]; {
		case t.doing != blocked || t.phase != starting && t.phase != locking:
		case t.phase == locking && !stuck:
			e.windows.Force(lockOf(r, a))
			e.grantLock(t)
			return true
		case t.phase == locking && unhindered == nil && len(e.lockHolders(t)) == 0:
			unhindered = t
		case a.Kind == trace.WinStart && !stuck:
			for _, id := range e.requestsIn(t, ownSet) {
				e.moveRequest(t, id, windowSet)
			}
			t.wait = wait{}
			e.move()
			e.makeReady(t)
			return true
		}
	}
	if unhindered != nil {
		e.grantLock(unhindered)
	}
	return unhindered != nil
}
