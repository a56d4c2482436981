package replay

import (
	"rankstep/replay/internal/flat"
	"rankstep/trace"
)

// With an AsyncLimit, SimGrid gives each rank a second mailbox, for small messages. To post, a task
// locks the receiver's mailboxes, looks into them, posts and unlocks. None of that takes time, but
// each is a turn, and the order of turns shows in the clocks.

// mailboxLock guards the mailboxes of one rank.
type mailboxLock struct {
	held    bool
	waiting flat.FIFO[taskID]
}

// visit is how far a task has come with the mailboxes of a rank.
type visit struct {
	rank trace.Rank
	// turns counts the lock and the looks. It is 0 between visits.
	turns  uint8
	posted bool
}

// small reports whether a send goes to the mailbox for small messages, and so travels at once.
func (e *Engine) small(m *message) bool {
	return m.bytes[Sender] < e.config.Settings.AsyncLimit && m.eager()
}

func (e *Engine) smallMessage(id MessageID) bool {
	return id != 0 && e.small(e.messages.At(id))
}

// lockMailboxes takes the turns that come before an end is posted, and reports when they are over.
func (e *Engine) lockMailboxes(t *task, side Side, end *End) (_ turn, over bool) {
	if e.config.Settings.AsyncLimit == 0 {
		return keep, true
	}
	if t.visit.turns == 0 {
		if side == Sender {
			return e.lock(t, end.Peer), false
		}
		return e.lock(t, t.action.Rank), false
	}
	var looks uint8
	if side == Receiver {
		looks++ // for a small send
	}
	if end.Bytes < e.config.Settings.AsyncLimit && (side == Sender || !e.smallMessage(e.findSend(end))) {
		looks++ // into the other mailbox
	}
	if t.visit.turns <= looks {
		t.visit.turns++
		return requeue, false
	}
	t.visit.posted = true
	return keep, true
}

func (e *Engine) lock(t *task, r trace.Rank) turn {
	t.visit = visit{rank: r, turns: 1}
	lock := &e.ranks[r].lock
	if !lock.held {
		lock.held = true
		return requeue
	}
	e.queued.Pop(&e.ready)
	e.queued.Push(&lock.waiting, t.id)
	return keep
}

func (e *Engine) unlock(t *task) turn {
	lock := &e.ranks[t.visit.rank].lock
	t.visit = visit{}
	next := lock.waiting.First
	lock.held = next != 0
	if lock.held {
		e.queued.Pop(&lock.waiting)
		e.queued.Push(&e.ready, next)
	}
	return requeue
}
