package replay

import (
	"rankstep/replay/network"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// taskID numbers a task. Rank r runs task r + 1.
type taskID int32

func taskOf(r trace.Rank) taskID { return taskID(r) + 1 }

// task is a thread of control: a rank, or a non-blocking collective in the background.
// It is a state machine, so that it can be copied in the middle of an action.
type task struct {
	action trace.Ref
	id     taskID
	phase  phase
	doing  activity
	// paid is set between the overhead of a send and its posting.
	paid bool
	// found is the result of the last poll.
	found bool
	// unmatched is set while it probes for a message that has not been posted.
	unmatched bool
	// fencing is set during the barrier that a fence has before it waits for its transfers.
	fencing bool
	// counted is set if the rank has passed over no call since it entered its latest collective.
	counted bool
	// next is the operation of its schedule that it has come to, and round that of the one before.
	next, round int32
	// collective is the latest that it has entered, and first the earliest call of that by any member.
	collective trace.CollectiveID
	first      trace.Ref
	// tag sets the messages of its collective apart from those of others under way.
	tag trace.Tag
	// background is the request of a non-blocking collective, which finishes with the task.
	background requestID
	// request is the one that the current action stores or tests.
	request requestID
	// flops is a computation that begins after setup more turns.
	flops float64
	setup uint8
	// pendingSleep is a sleep that comes before anything else.
	pendingSleep unit.Seconds
	visit        visit
	polls        pollDeadline

	// own holds the requests that end within the current action.
	own  requestSet
	wait wait
}

// rank is what a rank has beyond its task.
type rank struct {
	clock unit.Seconds
	// charged is when it will have paid for the receives that it has completed.
	charged unit.Seconds
	sets    [rankSets]requestSet
	inbox   inbox
	lock    mailboxLock
	// wildcards counts the unmatched receives that take any source or any tag.
	wildcards int32
	// probe stands for the receive of a probe that is blocked. It is in no queue, and never matches.
	probe MessageID
}

// phase is what a task does next, once it owes no sleep and waits for no request.
type phase uint8

const (
	starting       phase = iota // end the action and start the next
	sending                     // post the send of a point-to-point action
	probing                     // spend the time of one look for a message
	peeking                     // look
	peekingAgain                // look into the other mailbox
	peeked                      // act on what it saw
	probeWoken                  // end a probe that was blocked
	takingRest                  // end a wait for any or some of the requests that it names
	receiving                   // post the receive
	awaiting                    // wait for both sides of an exchange
	checking                    // see whether a tested request has finished
	checked                     // act on that
	tested                      // count the poll
	flushed                     // end a synchronisation of a window, whose transfers are complete
	locking                     // nothing, until it gets a lock
	scheduled                   // run a collective's schedule
	reducing                    // do its flops
	closing                     // after the last action, wait for what is pending
	inFinalBarrier              // then meet the other ranks, if the settings say so
	leaving                     // then end
	stopped                     // never again
)

// activity is what keeps a task out of the ready queue.
type activity uint8

const (
	ready activity = iota
	computing
	sleeping
	blocked
)

// turn says what becomes of a task's place at the front of the ready queue.
//
// The order of turns within an instant decides the order of flows, which shows in the clocks.
// So a task gives way exactly where a SimGrid actor does.
type turn uint8

const (
	keep    turn = iota // what it did was free, and it goes on
	requeue             // it goes to the back
	leave               // something else will make it ready
)

// decodedAction is a task's current action, decoded.
type decodedAction struct {
	ref    trace.Ref
	action trace.Action
	// plan is one of plans, or nil until the task needs it.
	plan  *plan
	plans plans
}

func (e *Engine) newTask(action trace.Ref) taskID {
	id, t := e.tasks.New()
	t.id, t.action = id, action
	e.queued.Admit(id)
	e.queued.Push(&e.ready, id)
	e.loadAction(t)
	return id
}

// loadAction decodes the action of a task, if it has started one.
func (e *Engine) loadAction(t *task) {
	for int(t.id) >= len(e.decoded) {
		e.decoded = append(e.decoded, decodedAction{ref: trace.Ref{Index: -1}})
	}
	s := e.current(t)
	s.plan = nil
	if s.ref != t.action && t.action.Index >= 0 {
		e.decode(t, s)
	}
}

func (e *Engine) decode(t *task, s *decodedAction) {
	s.ref, s.plan = t.action, nil
	e.trace.Decode(t.action, &s.action)
}

func (e *Engine) current(t *task) *decodedAction { return &e.decoded[t.id] }

// act lets the task at the front of the ready queue do one thing.
func (e *Engine) act(t *task) turn {
	if t.setup > 0 {
		t.setup--
		return e.setUpComputation(t)
	}
	if t.visit.posted {
		return e.unlock(t)
	}
	if t.pendingSleep > 0 {
		pendingSleep := t.pendingSleep
		t.pendingSleep = 0
		return e.sleep(t, pendingSleep)
	}
	if t.wait.left > 0 {
		return e.continueWait(t)
	}
	switch t.phase {
	case starting:
		return e.startAction(t)
	case scheduled:
		return e.runSchedule(t)
	}
	return e.actWithin(t)
}

// actWithin is act for the rarer phases.
func (e *Engine) actWithin(t *task) turn {
	switch a := &e.current(t).action; t.phase {
	case sending:
		return e.sendSide(t, a)
	case probing, peeking, peekingAgain, peeked:
		return e.probe(t)
	case probeWoken:
		return e.awaitMessage(t, a)
	case takingRest:
		return e.takeRest(t, a)
	case receiving:
		return e.receiveSide(t, a)
	case awaiting:
		t.phase = starting
		return e.waitForAll(t, ownSet)
	case checking:
		return e.check(t)
	case checked:
		return e.settleTest(t)
	case tested:
		return e.endTest(t)
	case flushed:
		return e.afterFlush(t, a)
	case reducing:
		return e.reduce(t)
	default:
		return e.close(t)
	}
}

func (e *Engine) compute(t *task, flops float64) turn {
	// SimGrid spends two turns on setting a computation up, and a third on the bound of a probe.
	t.doing, t.flops, t.setup = computing, flops, 2
	if t.phase == peeking {
		t.setup++
	}
	return e.setUpComputation(t)
}

func (e *Engine) setUpComputation(t *task) turn {
	if t.setup > 0 && e.ready.Last != t.id { // with nobody else ready, turns do not matter
		return requeue
	}
	t.setup = 0
	e.model.Compute(network.Token(t.id), e.config.Hosts[t.action.Rank], t.flops)
	return leave
}

func (e *Engine) sleep(t *task, duration unit.Seconds) turn {
	if duration <= 0 {
		return keep
	}
	t.doing = sleeping
	e.model.Sleep(network.Token(t.id), e.config.Hosts[t.action.Rank], duration)
	return leave
}

// resume follows the end of a computation or a sleep.
func (e *Engine) resume(id taskID) {
	t := e.tasks.At(id)
	e.move()
	e.tell(Resumed, t)
	e.makeReady(t)
}

func (e *Engine) makeReady(t *task) {
	t.doing = ready
	e.queued.Push(&e.ready, t.id)
}
