package diagnose

import (
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// explain traces all that went wrong in a replay to its causes.
func (x *examination) explain(t *trial) {
	s := x.newStall(t)
	if !x.aborted {
		s.addUnreturned()
		s.addHung()
	}
	s.findCut()
	imbalances := x.imbalances(t)
	if x.cancelled() {
		return
	}
	if len(imbalances) == 0 && !x.has(Error) && !x.has(Unsure) {
		if race := x.blameRace(t); race != nil {
			race.Stops = !t.completed()
			s.blameAll(race)
			return
		}
	}
	x.owners = x.findUnmatched(s, imbalances)
	first := s.explainMisfits()
	stuck := s.explain()
	switch {
	case t.first != nil && t.first.Reason == replay.InvalidArgument:
		first = x.invalidFinding(t.first.Action)
	case t.first == nil && !t.completed():
		if i := slices.IndexFunc(x.list, func(f *Finding) bool { return stuck[f] }); i >= 0 {
			first = x.list[i]
		} else {
			first = x.leftPending(t.engine.Failure().Action)
		}
	}
	if first != nil {
		first.Stops = true
	}
}

// leftPending is the finding for a replay that is stuck only on what a cut record leaves pending
// after its last action. A send or receive has one by now, but not a non-blocking collective.
func (x *examination) leftPending(last trace.Ref) *Finding {
	if i := slices.IndexFunc(x.list, func(f *Finding) bool { return f.Severity != Warning }); i >= 0 {
		return x.list[i]
	}
	return x.addError(CollectiveMismatch, x.cutShort(last.Rank), last, func(f *Finding) {
		f.Message = fmt.Sprintf("rank %d has a non-blocking collective pending that not all ranks call", last.Rank)
	})
}

// invalidFinding is the finding for the first invalid action of a rank.
func (x *examination) invalidFinding(ref trace.Ref) *Finding {
	if a := x.action(ref); a.Kind.IsPointToPoint() {
		for e := range endsOf(ref, a) {
			return x.byRank[ref.Rank].invalid[e.side]
		}
	}
	return x.byRank[ref.Rank].invalidCollective
}
