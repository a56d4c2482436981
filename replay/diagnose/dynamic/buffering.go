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
	// Each hang costs a look at every rank and a glance at every loose end, so a long loop is counted only so far.
	const glancesPerLook = 16
	looks := 1<<14 + rp.Trace.Actions()/512
	ex := rp.newExplainer(strict)
	for !rp.Cancelled() && strict.first == nil && !strict.completed() {
		if looks < 0 {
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
		looks -= rp.Trace.Ranks() + len(strict.unmatched)/glancesPerLook
	}
}

// bufferCycles reports the cycles of a strict replay, and buffers their sends so that it can go on.
// It returns false if there are none.
func (ex *explainer) bufferCycles(actual *replayRun) bool {
	ex.Connect()
	sends := map[trace.Ref]bool{}
	for cycle := range ex.Cycles() {
		cause := &diagnose.Cause{} // takes the ranks of a cycle that accuses nobody
		if ex.recordingCauseOf(cycle) == nil && !ex.guessedSender(cycle, actual) {
			cause = ex.reportUnsafe(cycle)
		}
		ex.Blame(cause, cycle...)
		for i, n := range cycle {
			if e, ok := ex.standardSend(n, waitgraph.Following(cycle, i)); ok {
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
func (ex *explainer) guessedSender(cycle []*waitgraph.Node, actual *replayRun) bool {
	return actual.raced() && ex.replayer.Trace.Recorded() && slices.ContainsFunc(cycle, func(n *waitgraph.Node) bool {
		return slices.ContainsFunc(n.Ends, func(e pass.End) bool { return actual.races.Involves(e.Envelope) })
	})
}

// needsBuffer reports whether a rank waits for another in a send that the real rules buffer.
func (ex *explainer) needsBuffer(n, next *waitgraph.Node) bool {
	e, ok := ex.standardSend(n, next)
	return ok && ex.replayer.Action(e.Ref).Send.Bytes() < ex.replayer.Config.Settings.EagerLimit
}

func (ex *explainer) reportUnsafe(cycle []*waitgraph.Node) *diagnose.Cause {
	rp := ex.replayer
	if cycle = waitgraph.StartAt(cycle, ex.needsBuffer); !ex.needsBuffer(cycle[0], waitgraph.Following(cycle, 0)) {
		return ex.reportUnsynchronised(cycle)
	}
	send, _ := ex.standardSend(cycle[0], waitgraph.Following(cycle, 0))
	return rp.Add(diagnose.UnsafeBuffering, diagnose.Warning, send.Ref, func(f *diagnose.Finding) {
		ex.drawCycle(f, cycle)
		data := rp.Action(send.Ref).Send
		size := "of unknown size"
		if data.Sized() {
			size = "of " + diagnose.Amount(data.Bytes(), data.Type)
		}
		f.Message = fmt.Sprintf("this finishes only because the %v %s from rank %d to rank %d is buffered; %s",
			rp.Trace.Kind(send.Ref), size, send.Source, send.Dest, ex.hangsAt(cycle, data.Type))
		f.Hint = "MPI need not buffer any send. " + reorderAdvice
		ex.showPartner(f, send, waitgraph.Following(cycle, 0))
	})
}

// hangsAt tells the size from which the sends of a cycle are no longer buffered.
func (ex *explainer) hangsAt(cycle []*waitgraph.Node, id datatype.ID) string {
	limit := ex.replayer.Config.Settings.EagerLimit
	if size := id.Size(); size > 0 {
		limit = (limit + size - 1) / size * size
	}
	sends := 0
	for i, n := range cycle {
		if ex.needsBuffer(n, waitgraph.Following(cycle, i)) {
			sends++
		}
	}
	text := fmt.Sprintf("it hangs when the message reaches %s", diagnose.Amount(limit, id))
	if sends > 1 {
		text = fmt.Sprintf("it hangs when the %s messages of the cycle reach %s", wording.Count(sends), diagnose.Amount(limit, id))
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

func (ex *explainer) reportUnsynchronised(cycle []*waitgraph.Node) *diagnose.Cause {
	cycle = waitgraph.StartAt(cycle, func(n, _ *waitgraph.Node) bool { return ex.mayLeaveEarly(n) })
	n := cycle[0]
	return ex.replayer.Add(diagnose.UnsafeBuffering, diagnose.Warning, n.At, func(f *diagnose.Finding) {
		ex.drawCycle(f, cycle)
		f.Message = fmt.Sprintf("this finishes only because rank %d leaves its %v before rank %d has entered it; "+
			"it hangs if the collective synchronises", n.At.Rank, ex.replayer.Trace.Kind(n.At), waitgraph.Following(cycle, 0).At.Rank)
		if kind := ex.replayer.Trace.Kind(n.At); kind.IsCollective() && kind != trace.Barrier {
			f.Message += fmt.Sprintf(", as it may from %s on", unit.ExactBytes(ex.replayer.Config.Settings.EagerLimit))
		}
		f.Hint = "MPI lets every collective synchronise. Put the send and its receive on the same side of it."
		if e, ok := waitgraph.Following(cycle, 0).Towards(n); ok && e.Side == replay.Receiver {
			ex.showPartner(f, e, n)
		}
	})
}
