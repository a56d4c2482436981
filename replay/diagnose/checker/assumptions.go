package checker

import (
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/recording"
	"rankstep/trace"
)

// assumptions lists the readings that were chosen, and marks those that bear on the report.
func assumptions(p *pass.Pass, r *diagnose.Report) []diagnose.Remark {
	remarks := []diagnose.Remark{}
	for _, a := range p.Trace.Assumptions() {
		// Where no finding is unsure, a null peer has been ruled out as what a lone sendRecv lacks.
		if a.Kind == trace.AssumedLoneSendRecv && !p.Found(diagnose.Unsure) {
			continue
		}
		remark := diagnose.RemarkOn(p.Trace, a)
		remark.Bears = len(r.Findings) == 0 && leavesUnchecked(a.Kind) ||
			slices.ContainsFunc(r.Findings, func(f diagnose.Finding) bool { return bearsOn(p.Trace, a.Kind, f) })
		remarks = append(remarks, remark)
	}
	if r.Completed && !p.Trace.Recorded() && !p.Trace.Full() {
		for _, remark := range recording.EarlyEnds(p) {
			remark.Bears = len(r.Findings) == 0
			remarks = append(remarks, remark)
		}
	}
	return remarks
}

// leavesUnchecked reports whether an assumption keeps a part of the trace from the checks, so that clean says less.
func leavesUnchecked(kind trace.AssumptionKind) bool {
	return kind == trace.AssumedDialect || kind == trace.AssumedUnknownSize || kind == trace.AssumedSkipped
}

// bearsOn reports whether another reading might change a finding: it is about what the finding is about, and touches
// one of its calls.
func bearsOn(tr *trace.Trace, kind trace.AssumptionKind, f diagnose.Finding) bool {
	switch kind {
	case trace.AssumedDialect:
		return true
	case trace.AssumedPartialWaitall, trace.AssumedFirstToFinish, trace.AssumedNewestRequest:
		if f.Kind == diagnose.RequestLeak || f.Kind == diagnose.BadWait {
			return true // any earlier wait may have taken another request
		}
	case trace.AssumedByteCounts, trace.AssumedElementCounts, trace.AssumedAnySize, trace.AssumedZeroCount,
		trace.AssumedBlock, trace.AssumedMixedTypes, trace.AssumedUnknownSize, trace.AssumedDefaultType:
		if !slices.Contains(restOnSizes, f.Kind) {
			return false
		}
	}
	return slices.ContainsFunc(placesOf(f), func(place *diagnose.Place) bool {
		return place.Ref.Index >= 0 && tr.AssumedAt(kind, place.Ref)
	})
}

// restOnSizes has the kinds of finding that the size or type of a message can bring about.
var restOnSizes = []diagnose.Kind{
	diagnose.Truncation, diagnose.TypeMismatch, diagnose.CollectiveMismatch, diagnose.InvalidArgument,
	diagnose.Deadlock, diagnose.UnsafeBuffering,
}
