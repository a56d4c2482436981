package dynamic

import (
	"fmt"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/race"
	"rankstep/replay/diagnose/waitgraph"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// findUnsafeBuffering explains why a program that finishes hangs under the strict rules.
func (rp *replayer) findUnsafeBuffering(strict, actual *replayRun) {
	if actual.raced() || strict.raced() {
		// The strict replay may have hung only because its wildcards chose otherwise.
		config := strictly(rp.Config)
		config.Senders = actual.races.Senders()
		strict = rp.replay(config, watchNothing)
	}
	// Each hang costs time for every rank, and a little for every unmatched end. So the repeats in a
	// long loop are counted only within a budget.
	const endsPerRank = 16
	budget := 1<<14 + rp.Trace.Actions()/512
	ex := rp.newExplainer(strict)
	for !rp.Cancelled() && strict.first == nil && !strict.completed() {
		if budget < 0 {
			for c := range rp.All() {
				if c.Kind() == diagnose.UnsafeBuffering {
					c.MayRepeat()
				}
			}
			return
		}
		if !ex.bufferCycles(actual) {
			return
		}
		rp.finish(strict)
		ex.Reset()
		budget -= rp.Trace.Ranks() + len(strict.unmatched)/endsPerRank
	}
}

// bufferCycles reports the cycles of a strict replay, and buffers their sends so that it can go on.
// It returns false if there are none.
func (ex *explainer) bufferCycles(actual *replayRun) bool {
	ex.Connect()
	sends := map[trace.Ref]bool{}
	for cycle := range ex.Cycles() {
		cause := new(diagnose.Cause) // marks a cycle that is not reported as seen
		if ex.recordingCauseOf(cycle) == nil && !ex.guessedSender(cycle, actual) {
			cause = ex.reportUnsafe(cycle)
		}
		ex.Blame(cause, cycle...)
		for i, n := range cycle {
			if e, ok := ex.standardSend(n, cycle.After(i)); ok {
				sends[e.Ref] = true
			}
		}
	}
	for m := range ex.run.engine.Messages() {
		if m.Has[replay.Sender] && sends[m.Send().Action] {
			ex.run.engine.Buffer(m)
		}
	}
	return len(sends) > 0
}

// guessedSender reports whether a cycle may come from a wildcard's sender in our replay not
// being the recorded one, to which the program's next lines reply.
func (ex *explainer) guessedSender(cycle waitgraph.Cycle, actual *replayRun) bool {
	return actual.raced() && ex.replayer.Trace.Recorded() && slices.ContainsFunc(cycle, func(n *waitgraph.Node) bool {
		return slices.ContainsFunc(n.Ends, func(e pass.End) bool { return actual.races.Involves(e.Envelope) })
	})
}

// needsBuffer reports whether a rank waits for another in a send that the real rules buffer.
func (ex *explainer) needsBuffer(n, next *waitgraph.Node) bool {
	e, ok := ex.standardSend(n, next)
	return ok && ex.replayer.Action(e.Ref).Send.Bytes() < ex.replayer.Config.Settings.EagerLimit
}

func (ex *explainer) reportUnsafe(cycle waitgraph.Cycle) *diagnose.Cause {
	rp := ex.replayer
	cycle = cycle.StartAt(ex.needsBuffer)
	if !ex.needsBuffer(cycle[0], cycle.After(0)) {
		return ex.reportUnsynchronised(cycle)
	}
	send, _ := ex.standardSend(cycle[0], cycle.After(0))
	return rp.Add(diagnose.UnsafeBuffering, diagnose.Warning, send.Ref, func(f *diagnose.Finding) {
		ex.drawCycle(f, cycle)
		data := rp.Action(send.Ref).Send
		size := "of unknown size"
		if data.Sized() {
			size = "of " + diagnose.Amount(data.Data())
		}
		f.Message = fmt.Sprintf("this finishes only because the %v %s from rank %d to rank %d is buffered; %s",
			rp.Trace.Kind(send.Ref), size, send.Source, send.Dest, ex.hangsAt(cycle, data.Data()))
		f.Hint = "MPI need not buffer any send. " + reorderAdvice
		ex.showPartner(f, send, cycle.After(0))
	})
}

// hangsAt tells the size from which the sends of a cycle are no longer buffered.
func (ex *explainer) hangsAt(cycle waitgraph.Cycle, sent datatype.Data) string {
	limit := ex.replayer.Config.Settings.EagerLimit
	if size := sent.Unit(); size > 0 {
		limit = (limit + size - 1) / size * size
	}
	sent.Bytes = limit
	sends := 0
	for i, n := range cycle {
		if ex.needsBuffer(n, cycle.After(i)) {
			sends++
		}
	}
	text := fmt.Sprintf("it hangs when the message reaches %s", diagnose.Amount(sent))
	if sends > 1 {
		text = fmt.Sprintf("it hangs when the %s messages of the cycle reach %s",
			wording.Count(sends), diagnose.Amount(sent))
	}
	if slices.ContainsFunc(cycle, ex.mayLeaveEarly) {
		text += " and the collective synchronises"
	}
	return text
}

// mayLeaveEarly reports whether a rank waits in a collective that the replay lets it leave early.
func (ex *explainer) mayLeaveEarly(n *waitgraph.Node) bool {
	if n.In == nil {
		return false
	}
	a := ex.replayer.Action(n.At)
	return !race.Synchronises(a) && (a.Kind.IsRooted() || a.Recv.Counts == nil)
}

func (ex *explainer) reportUnsynchronised(cycle waitgraph.Cycle) *diagnose.Cause {
	cycle = cycle.StartAt(func(n, _ *waitgraph.Node) bool { return ex.mayLeaveEarly(n) })
	n := cycle[0]
	return ex.replayer.Add(diagnose.UnsafeBuffering, diagnose.Warning, n.At, func(f *diagnose.Finding) {
		ex.drawCycle(f, cycle)
		f.Message = fmt.Sprintf("this finishes only because rank %d leaves its %v before rank %d has entered it; "+
			"it hangs if the collective synchronises", n.At.Rank, ex.replayer.Call(n.At), cycle.After(0).At.Rank)
		if kind := ex.replayer.Trace.Kind(n.At); kind.IsCollective() && kind != trace.Barrier {
			f.Message += fmt.Sprintf(", as it may from %s on", unit.ExactBytes(ex.replayer.Config.Settings.EagerLimit))
		}
		f.Hint = "MPI lets every collective synchronise. Put the send and its receive on the same side of it."
		if ex.crossesComms(cycle) {
			f.Hint = "MPI lets every collective synchronise. " + crossedHint
		}
		if e, ok := cycle.After(0).Towards(n); ok && e.Side == replay.Receiver {
			ex.showPartner(f, e, n)
		}
	})
}
