package replay

import (
	"cmp"
	"slices"
	"sort"

	"rankstep/replay/network"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// A blocking probe computes for the time of one poll, looks, and starts again until its message is there.
// So does a receive with a negative count, which does not know its size.

// probes is what the engine knows of the calls that poll until their message is there.
type probes struct {
	active int
	// unmatched counts those of them whose message has not been posted.
	unmatched int
	// failed counts the looks since one succeeded, or since skipPolls last ran.
	failed int
	// futile is set once polls are too short to show in the clock, until no receive probes.
	futile bool
}

func blocksToProbe(k trace.Kind) bool { return k != trace.Iprobe && k != trace.Improbe }

// startProbe starts a probe of any kind.
func (e *Engine) startProbe(t *task, a *trace.Action) turn {
	if e.config.PollSeconds(a) > 0 {
		e.countTimedProbes(a.Details())
	}
	switch {
	case a.Recv.Peer == trace.NullPeer || e.config.outcome(a) == trace.NotDone:
		return keep
	case blocksToProbe(a.Kind):
		e.beginProbe(t)
	case !e.config.PollsOnce(t.action, a):
		return e.awaitMessage(t, a)
	case a.Kind == trace.Improbe && e.setAsideFor(t, a) != 0:
		return keep // an earlier poll of its loop has succeeded
	default:
		t.phase = probing
	}
	return e.probe(t)
}

// awaitMessage ends a probe if its message is there, and otherwise blocks until it is.
func (e *Engine) awaitMessage(t *task, a *trace.Action) turn {
	var end End
	e.describeReceive(&end, t, a)
	if id := e.findSend(&end); id != 0 {
		t.phase = starting
		e.found(t, a, id)
		return keep
	}
	t.phase, end.Unsized = probeWoken, true
	id, m := e.messages.New()
	e.post(id, m, Receiver, &end, e.newRequest(t, noSet, 1))
	e.ranks[t.action.Rank].probe = id
	return e.block(t)
}

// wakeProbe lets a rank's blocked probe go on, if it is for a send that has just found no receive.
func (e *Engine) wakeProbe(receiver *rank, send trace.Envelope) {
	m := e.messages.At(receiver.probe)
	if !m.envelope.Matches(send) {
		return
	}
	t := e.tasks.At(taskOf(send.Dest))
	e.requests.Free(t.wait.request)
	e.drop(receiver.probe, m)
	receiver.probe, t.wait = 0, wait{}
	e.makeReady(t)
}

// found ends a probe that has found a message. A matched probe sets that aside.
func (e *Engine) found(t *task, a *trace.Action, id MessageID) {
	e.tellMessage(Probed, t, Sender, id)
	m := e.messages.At(id)
	if e.config.IgnoreResults {
		e.compareWithRun(t.action, m.envelope)
	}
	if a.Kind == trace.Mprobe || a.Kind == trace.Improbe {
		e.move()
		e.unqueue(id, Sender)
		m.traits |= setAside
		e.setAside.Push(handleKey(t.action.Rank, a.Details().Message), id)
	}
}

// setAsideFor is the message that a matched probe has left under the name that an action gives, or 0.
func (e *Engine) setAsideFor(t *task, a *trace.Action) MessageID {
	if name := a.Details().Message; name != trace.NullRequest {
		return e.setAside.Get(handleKey(t.action.Rank, name)).Last
	}
	return 0
}

func (e *Engine) beginProbe(t *task) {
	t.phase, t.unmatched = probing, true
	e.probes.active++
	e.probes.unmatched++
	e.noticeSend(t)
}

// noticeSend follows whatever may have brought a task the message that it probes for.
func (e *Engine) noticeSend(t *task) {
	if t.unmatched && e.awaitedSend(t) != 0 {
		e.markMatched(t)
	}
}

func (e *Engine) markMatched(t *task) {
	if t.unmatched {
		t.unmatched = false
		e.probes.unmatched--
	}
}

func (e *Engine) endProbe(t *task) {
	e.markMatched(t)
	t.phase = receiving
	e.probes.active--
	if e.probes.active == 0 {
		e.probes = probes{}
	}
}

// probe does the next part of a poll.
func (e *Engine) probe(t *task) turn {
	switch t.phase {
	case probing:
		t.phase = peeking
		if cost := float64(e.config.Settings.ProbeTime); cost > 0 {
			return e.compute(t, float64(e.probePolls)*cost*e.speedOf(t))
		}
		return keep
	case peeking:
		send := e.awaitedSend(t)
		t.phase, t.found = peeked, send != 0
		if e.config.Settings.AsyncLimit > 0 && !e.smallMessage(send) {
			t.phase = peekingAgain // that was the mailbox for small messages
		}
		return requeue
	case peekingAgain:
		send := e.awaitedSend(t)
		t.phase, t.found = peeked, send != 0 && !e.smallMessage(send)
		return requeue
	}
	e.afterPoll(&e.probePolls, t.found)
	a := &e.current(t).action
	if !blocksToProbe(a.Kind) {
		t.phase = starting
		if id := e.awaitedSend(t); t.found && id != 0 {
			e.found(t, a, id)
		}
		return keep
	}
	t.phase = probing
	e.probes.failed++
	if t.found {
		e.probes.failed = 0
	}
	// Where polling would never end, or never let the clock move, the call blocks
	// instead, and shows in a deadlock.
	if t.found || e.pollsTakeNoTime() || e.onlyProbesLeft() {
		e.endProbe(t)
		if a.Kind.IsProbe() {
			return e.awaitMessage(t, a)
		}
	}
	return keep
}

func (e *Engine) speedOf(t *task) float64 {
	return float64(e.config.Platform.Host(e.config.Hosts[t.action.Rank]).Speed)
}

func (e *Engine) awaitedSend(t *task) MessageID {
	var end End
	e.describeReceive(&end, t, &e.current(t).action)
	return e.findSend(&end)
}

func (e *Engine) pollsTakeNoTime() bool {
	return e.config.Settings.ProbeTime <= 0 || e.config.Network == network.Instant || e.probes.futile
}

// onlyProbesLeft reports whether nothing is under way but polls that cannot succeed.
func (e *Engine) onlyProbesLeft() bool {
	return e.probes.unmatched == e.probes.active && e.model.Pending()+int(e.ready.Len) <= e.probes.active
}

const (
	// fewestSkipped is the shortest run of failing polls that is summed by a formula. A shorter one
	// is replayed poll by poll, which keeps SimGrid's rounding.
	fewestSkipped = 1 << 22
	// mostSkipped is a run so long that one poll of it is lost in the rounding of the clock.
	mostSkipped = 1 << 52
	// skipEvery is the fewest failed polls between two attempts to skip.
	skipEvery = 1 << 16
)

// maySkipPolls reports whether enough polls have failed to pay for a look at all that is under way.
func (e *Engine) maySkipPolls() bool {
	return e.probes.failed >= skipEvery && e.probes.failed >= len(e.ranks)+e.model.Pending() &&
		e.probes.unmatched == e.probes.active
}

// skipPolls lengthens each poll under way by the polls that would follow it and fail, since nothing
// else happens until then. No task may be ready. It returns the work that it did.
func (e *Engine) skipPolls() Work {
	e.probes.failed = 0
	polls, horizon, work := e.model.Foresee(func(id network.Token) bool { return e.tasks.At(taskID(id)).unmatched })
	slices.SortStableFunc(polls, func(a, b network.Computation) int { return cmp.Compare(a.End, b.End) })
	series := pollSeries{pollers: float64(len(polls)), count: float64(e.probePolls)}
	for _, poll := range polls {
		series.pace += poll.Rate / e.speedOf(e.tasks.At(taskID(poll.Token))) / float64(e.config.Settings.ProbeTime)
	}
	if e.config.Settings.GrowPolls {
		series.growth = 1
	}
	last := len(polls) - 1
	rounds := sort.Search(mostSkipped/len(polls), func(skipped int) bool {
		return polls[last].End+series.duration(last, skipped+1) >= horizon
	})
	switch {
	case rounds == mostSkipped/len(polls) || e.Now()+series.duration(0, 1) == e.Now():
		e.probes.futile = true
	case rounds*len(polls) >= fewestSkipped:
		for place, poll := range polls {
			e.model.Prolong(poll.Token, series.duration(place, rounds))
		}
		e.probePolls += int(series.growth) * rounds * len(polls)
	}
	return Work(work) + Work(e.model.Pending())
}

// pollSeries is the failing polls of some ranks, which take turns in the order in which their
// present polls end.
type pollSeries struct {
	pollers float64
	// count is the length of the latest poll in units of ProbeTime, and growth what each failure adds.
	count, growth float64
	// pace is how many such units the ranks together get through in a second.
	pace float64
}

// duration is how long the rank at a place takes for its polls of some further rounds.
func (s pollSeries) duration(place, rounds int) unit.Seconds {
	polls := s.pollers * float64(rounds)
	mean := s.count + float64(s.growth*(float64(place+1)+(polls-s.pollers)/2))
	return unit.Seconds(polls * mean / s.pace)
}
