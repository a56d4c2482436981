package diagnose

import (
	"fmt"

	"rankstep/replay"
	"rankstep/trace"
)

// stall is a replay that went wrong, while its failures are traced to their causes.
type stall struct {
	*graph
	x         *examination
	trial     *trial
	unmatched *unmatched
	// cut is how a record that is cut short can explain a failure, or nil if none is.
	cut *excuse
	// hang is the finding that only shows where the recorded run hung, if there is one.
	hang *Cause
	// inCycle has the ranks that are part of a deadlock, and not only behind one.
	inCycle map[*node]bool
}

func (x *examination) newStall(t *trial) *stall {
	s := &stall{graph: newGraph(x.pass, t.engine), x: x, trial: t, inCycle: map[*node]bool{}}
	s.unmatched = &unmatched{x: x, stall: s, shifts: newShifts(x.pass), lacking: map[trace.Rank]*Cause{}}
	return s
}

// explain traces all that went wrong in a replay to its causes.
func (x *examination) explain(t *trial) {
	s := x.newStall(t)
	if !x.aborted {
		s.addUnreturned(t.loose)
		s.addHung()
	}
	s.findCut()
	imbalances := x.imbalances(t.loose, t.mismatchedEnds())
	if x.cancelled() {
		return
	}
	if len(imbalances) == 0 && !x.has(Error, Unsure) {
		if cause := x.blameRace(t); cause != nil {
			if !t.completed() {
				cause.stops()
			}
			s.blameAll(cause)
			return
		}
	}
	x.owners = x.findUnmatched(s, imbalances)
	first := s.explainMisfits()
	holdsRanks := s.explain()
	switch {
	case t.first != nil && t.first.Reason == replay.InvalidArgument:
		first = x.static.invalidFinding(t.first.Action)
	case t.first == nil && !t.completed():
		first = x.first(func(c *Cause) bool { return holdsRanks[c] })
		if first == nil {
			first = x.leftPending(t.engine.Failure().Action)
		}
	}
	if first != nil {
		first.stops()
	}
}

// leftPending is the finding for a replay that is stuck only on what a cut record leaves pending
// after its last action. A send or receive has one by now, but not a non-blocking collective.
func (x *examination) leftPending(last trace.Ref) *Cause {
	if c := x.first(func(c *Cause) bool { return c.severity() != Warning }); c != nil {
		return c
	}
	return x.addError(CollectiveMismatch, x.cutShort(last.Rank), last, func(f *Finding) {
		f.Message = fmt.Sprintf("rank %d has a non-blocking collective pending that not all ranks call", last.Rank)
	})
}
