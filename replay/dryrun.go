package replay

import (
	"iter"

	"rankstep/trace"
)

// TestOutcome is what becomes of every test of a DryRun.
type TestOutcome bool

const (
	// TestsFail keeps requests pending longest, so a wait that finds none finds none in any replay.
	TestsFail TestOutcome = false
	// TestsSucceed completes the most requests, so any replay leaves at least as many pending.
	TestsSucceed TestOutcome = true
)

// DryRun puts the actions of one rank through the engine's rules for requests, with no other rank and no
// clock: each request finishes as it is posted. So it also reaches the actions beyond a deadlock.
//
// It reports Started for the actions that post a request, and Completed, Freed, Missed and Leaked. A wait or
// test that has results follows them. Where a wait has
// a choice of requests, it takes the oldest; only a replay can tell which would finish first.
type DryRun struct {
	// engine has one rank, which stands for the present one.
	engine Engine
	task   *task
	tests  TestOutcome
}

// NewDryRun returns a DryRun with no request pending.
func NewDryRun(tr *trace.Trace, tests TestOutcome, observer Observer) *DryRun {
	d := &DryRun{tests: tests}
	e := &d.engine
	e.trace, e.config.Preference, e.indexed, e.ranks = tr, FirstToFinish, namesRequests(tr), make([]rank, 1)
	id, t := e.tasks.New()
	t.id, d.task = id, t
	e.Observe(func(event Event) {
		event.Action.Rank, event.Request.Rank = e.firstRank, e.firstRank
		observer(event)
	})
	return d
}

// Run takes a rank's actions from a point where it has no request pending. Those for which UsesRequests is
// false may be left out. What is pending after the last is reported and dropped, so that another rank can follow.
func (d *DryRun) Run(actions iter.Seq2[trace.Ref, *trace.Action]) {
	for ref, a := range actions {
		d.step(ref, a)
	}
	e, t := &d.engine, d.task
	if !endsAbruptly(e.trace, e.firstRank) {
		e.reportLeaks(t)
	}
	e.undoChoice(t)
	for _, id := range e.requestsIn(t, candidateSet, reservedSet) {
		e.discard(t, id)
	}
}

func (d *DryRun) step(ref trace.Ref, a *trace.Action) {
	e, t := &d.engine, d.task
	e.firstRank, t.action.Index = ref.Rank, ref.Index
	switch {
	case Rejected(a):
	case a.Kind.PostsRequest():
		e.tell(Started, t)
		id := e.store(t, a)
		r := e.requests.At(id)
		r.immediate = false // which keeps the finished requests in the order of their posting
		e.finishRequest(id, r)
	case a.Kind.IsTest() && len(a.Details().Requests) == 0 && e.config.outcome(a) == trace.Unobserved:
		if e.findTested(t, a) && d.tests == TestsSucceed {
			e.completeTested(t, a.Kind)
		}
	case a.Kind.IsCompletion():
		e.startCompletion(t, a)
		for t.wait.left > 0 {
			e.continueWait(t)
		}
		switch t.phase {
		case takingRest:
			e.takeRest(t, a)
		case checking: // a test that names its requests, and takes no time here
			t.phase = starting
			e.completeNamed(t, a, d.tests == TestsSucceed)
		}
	case UsesRequests(a.Kind):
		e.manageRequests(t, a)
	}
}
