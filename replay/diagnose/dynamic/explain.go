package dynamic

import (
	"fmt"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/balance"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/recording"
	"rankstep/replay/diagnose/waitgraph"
	"rankstep/trace"
)

// explainer is a replay that went wrong, while its failures are traced to their causes.
type explainer struct {
	*waitgraph.Graph
	replayer  *replayer
	run       *replayRun
	unmatched *unmatchedReporter
	// cut is how a record that is cut short can explain a failure, or nil if none is.
	cut *diagnose.RecordingCause
	// hang is the finding that only shows where the recorded run hung, if there is one.
	hang *diagnose.Cause
	// interrupted stands for the finding on how the run of a full trace ended, until that is known.
	interrupted *diagnose.Cause
	// inCycle has the ranks that are part of a deadlock, and not only behind one.
	inCycle map[*waitgraph.Node]bool
	// vain has the envelopes of the probes that withVainProbes adds.
	vain map[trace.Envelope]bool
}

func (rp *replayer) newExplainer(run *replayRun) *explainer {
	ex := &explainer{Graph: waitgraph.New(rp.Pass, run.engine), replayer: rp, run: run}
	ex.inCycle, ex.interrupted = map[*waitgraph.Node]bool{}, new(diagnose.Cause)
	ex.unmatched = &unmatchedReporter{replayer: rp, explainer: ex, shifts: recording.NewShifts(rp.Pass)}
	ex.unmatched.lacking = map[trace.Rank]*diagnose.Cause{}
	return ex
}

// explain traces all that went wrong in a replay to its causes.
func (rp *replayer) explain(run *replayRun) {
	ex := rp.newExplainer(run)
	if !rp.Aborted {
		ex.AddUnreturned(run.unmatched)
		ex.addHung()
	}
	ex.findCut()
	imbalances := balance.Find(rp.Pass, run.unmatched, run.mismatchedEnds())
	if rp.Cancelled() {
		return
	}
	if rp.Trace.Full() {
		imbalances = ex.withVainProbes(ex.withoutWithdrawn(imbalances))
	}
	if len(imbalances) == 0 && !rp.Found(diagnose.Error, diagnose.Unsure) && ex.mayBlameRace() {
		if cause := rp.blameRace(run); cause != nil {
			if !run.completed() {
				cause.Stops()
			}
			ex.blameAll(cause)
			return
		}
	}
	rp.causes = rp.findUnmatched(ex, imbalances)
	first := ex.explainMismatches()
	holdsRanks := ex.explain()
	switch {
	case run.first != nil && run.first.Reason == replay.InvalidArgument:
		first = rp.static.InvalidFinding(run.first.Action)
	case run.first == nil && !run.completed():
		first = rp.First(func(c *diagnose.Cause) bool { return holdsRanks[c] })
		if first == nil {
			first = rp.leftPending(run.engine.Failure().Action)
		}
	}
	if first != nil {
		first.Stops()
	}
}

// withVainProbes adds the probes that hold up the replay, that no send fits and that no receive stands for.
func (ex *explainer) withVainProbes(all []*balance.Imbalance) []*balance.Imbalance {
	rp := ex.replayer
	var probes []pass.End
	ex.vain = map[trace.Envelope]bool{}
	for _, n := range ex.Ranks() {
		if len(n.Ends) == 1 && rp.Trace.Kind(n.At).IsProbe() {
			probes, ex.vain[n.Ends[0].Envelope] = append(probes, n.Ends[0]), true
		}
	}
	if len(probes) == 0 {
		return all
	}
	for r := range rp.Ranks() {
		for e := range rp.EndsOfRank(r) {
			for _, taker := range e.Receives() {
				delete(ex.vain, taker)
			}
		}
	}
	for _, probe := range probes {
		if ex.vain[probe.Envelope] {
			all = append(all, &balance.Imbalance{End: probe, Suspicion: balance.LeftUnmatched, Excess: 1})
		}
	}
	return all
}

// leftPending is the finding for a replay that is stuck only on what a cut record leaves pending
// after its last action. A send or receive has one by now, but not a non-blocking collective.
func (rp *replayer) leftPending(last trace.Ref) *diagnose.Cause {
	if c := rp.First(func(c *diagnose.Cause) bool { return c.Severity() != diagnose.Warning }); c != nil {
		return c
	}
	cut := recording.CutShort(rp.Pass, last.Rank)
	return rp.AddError(diagnose.CollectiveMismatch, cut, last, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("rank %d has a non-blocking collective pending that not all ranks call", last.Rank)
	})
}
