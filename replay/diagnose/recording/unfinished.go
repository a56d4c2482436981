package recording

import (
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/wording"
)

// DoubtEndedRun casts doubt on all errors of a run that ended, by what the recorder leaves out of their calls.
func DoubtEndedRun(p *pass.Pass) {
	inCollective := func(place diagnose.Place) bool {
		return place.Ref.Index >= 0 && p.Trace.Kind(place.Ref).IsCollective()
	}
	p.Doubt(func(places []diagnose.Place) *diagnose.RecordingCause {
		e := &diagnose.RecordingCause{
			Reason: "however, the recorded run ended, so the recording has lost something",
			Advice: "SimGrid records no communicators, no MPI_Cancel, " +
				"and no MPI_Sendrecv with MPI_PROC_NULL on one side.",
			Lossy: places[0].Ref,
		}
		if slices.ContainsFunc(places, inCollective) {
			e.Reason += ", such as sub-communicators"
			e.Advice = Subcommunicator(p, e.Lossy).Advice
		}
		return e
	})
}

func neverFinalize(ranks []trace.Rank) string {
	return rankset.Named(ranks...) + " never " + wording.Agree(len(ranks), "reaches", "reach") + " finalize"
}

// CutShort is the recording cause for what is missing because a rank's record ends without finalize.
func CutShort(p *pass.Pass, r trace.Rank) *diagnose.RecordingCause {
	e := &diagnose.RecordingCause{
		Reason: "the record of " + rankset.Named(r) + " ends without finalize, so it was probably cut short",
		Advice: "Record the run again, to its end. If the rank really hung there, " +
			"it was in a call that writes no line, such as MPI_Probe, MPI_Waitsome or MPI_Comm_split.",
		Lossy: p.Last(r),
	}
	switch {
	case p.Aborted:
		e.Advice = abortAdvice
	case p.Trace.Recorded():
		e.Reason = "however, " + neverFinalize([]trace.Rank{r}) + ", and the trace does not show what stopped it"
		e.Advice = stoppedAdvice
	}
	return e
}

const (
	abortAdvice = "The run aborted or was killed before SimGrid wrote all lines; smpirun's own output tells why. " +
		"A call with a bad argument never gets a line."
	stoppedAdvice = "The rank may have called MPI_Abort, left without MPI_Finalize, " +
		"or hung in a call that writes no line, such as MPI_Probe, MPI_Waitsome or MPI_Comm_split. " +
		"If the run was stopped, record it again to its end."
)

func startallGap(r trace.Rank) string {
	return rankset.Named(r) + " has a Startall, whose sends and receives are not recorded"
}

// ReportUnseen keeps a trace that lacks part of its run from passing. Leaks has the requests
// that no line completes.
func ReportUnseen(p *pass.Pass, leaks []trace.Ref) {
	if p.Found(diagnose.Error, diagnose.Unsure) {
		return
	}
	if ShowsHang(p, func(trace.Rank) bool { return false }) {
		ReportHang(p)
	} else if ranks := p.Unfinished(); len(ranks) > 0 {
		reportUnfinished(p, ranks)
	}
	for r := range p.Ranks() {
		if startall, found := p.Startall(r); found {
			p.Add(diagnose.IncompleteTrace, diagnose.Unsure, startall, func(f *diagnose.Finding) {
				f.Message = startallGap(r) + ", so they cannot be checked"
			})
			break
		}
	}
	reportHiddenWait(p, leaks)
}

func reportUnfinished(p *pass.Pass, ranks []trace.Rank) {
	isEmpty := func(r trace.Rank) bool { return p.Trace.Len(r) == 0 }
	empty := slices.DeleteFunc(slices.Clone(ranks), func(r trace.Rank) bool { return !isEmpty(r) })
	stopped := slices.DeleteFunc(ranks, isEmpty)
	var gaps []string
	if len(empty) > 0 {
		gaps = append(gaps, rankset.Named(empty...)+wording.Agree(len(empty), " has", " have")+" no lines")
	}
	if len(stopped) > 0 {
		gaps = append(gaps, neverFinalize(stopped))
	} else {
		stopped = slices.DeleteFunc(slices.Collect(p.Ranks()), isEmpty)[:1]
	}
	p.Add(diagnose.IncompleteTrace, diagnose.Unsure, p.Last(stopped[0]), func(f *diagnose.Finding) {
		f.Message, f.Hint = "the recording lacks part of the run: "+wording.And(gaps), stoppedAdvice
		if p.Aborted {
			f.Hint = abortAdvice
		}
		for _, r := range stopped[:min(diagnose.MaxListed/2, len(stopped))] {
			f.Also(p.Last(r), "ends here")
		}
	})
}

// EarlyEnds keeps the replay of a typed trace from vouching for more than its lines. A recording gets a finding.
func EarlyEnds(p *pass.Pass) []diagnose.Remark {
	remark := diagnose.Remark{
		Message: "The record of a rank ends without finalize; the rank is read as ending there, " +
			"and what it did next is not checked.",
		Hint:   "If the run was killed, aborted or hung, record it again to its end.",
		Places: []diagnose.Place{},
	}
	for r := range p.Ranks() {
		if !p.EndsEarly(r) {
			continue
		}
		remark.Count++
		if len(remark.Places) < diagnose.MaxListed && p.Trace.Len(r) > 0 {
			remark.Places = append(remark.Places, diagnose.Place{Ref: p.Last(r), Place: p.Trace.Place(p.Last(r))})
		}
	}
	if remark.Count == 0 {
		return nil
	}
	return []diagnose.Remark{remark}
}
