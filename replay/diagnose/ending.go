package diagnose

import (
	"slices"

	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/wording"
)

// doubtEndedRun excuses all errors of a run that ended, by what the recorder leaves out of their calls.
func (x *pass) doubtEndedRun() {
	inCollective := func(place Place) bool {
		return place.Ref.Index >= 0 && x.tr.Kind(place.Ref).IsCollective()
	}
	x.doubt(func(places []Place) *excuse {
		e := &excuse{
			"however, the recorded run ended, so the recording has lost something",
			"SimGrid records no communicators, no MPI_Cancel, and no MPI_Sendrecv with MPI_PROC_NULL on one side.",
			places[0].Ref,
		}
		if slices.ContainsFunc(places, inCollective) {
			e.reason += ", such as sub-communicators"
			e.advice = x.subcommunicator(e.lossy).advice
		}
		return e
	})
}

func neverFinalize(ranks []trace.Rank) string {
	return rankset.Named(ranks...) + " never " + wording.Agree(len(ranks), "reaches", "reach") + " finalize"
}

// cutShort excuses what is missing because a rank's record ends without finalize.
func (x *pass) cutShort(r trace.Rank) *excuse {
	e := &excuse{
		"the record of " + rankset.Named(r) + " ends without finalize, so it was probably cut short",
		"Record the run again, to its end. If the rank really hung there, it was in a call that writes no line, " +
			"such as MPI_Probe, MPI_Waitsome or MPI_Comm_split.",
		x.last(r),
	}
	switch {
	case x.aborted:
		e.advice = abortAdvice
	case x.tr.Recorded():
		e.reason = "however, " + neverFinalize([]trace.Rank{r}) + ", and the trace does not show what stopped it"
		e.advice = stoppedAdvice
	}
	return e
}

const (
	abortAdvice = "The run aborted or was killed before SimGrid wrote all lines; smpirun's own output tells why. " +
		"After a truncation, record again with --cfg=smpi/errors-are-fatal:no. " +
		"A call with a bad argument never gets a line."
	stoppedAdvice = "The rank may have called MPI_Abort, left without MPI_Finalize, " +
		"or hung in a call that writes no line, such as MPI_Probe, MPI_Waitsome or MPI_Comm_split. " +
		"If the run was stopped, record it again to its end."
	startallAdvice = "Start persistent requests one by one with MPI_Start, and record again."
)

func startallGap(r trace.Rank) string {
	return rankset.Named(r) + " has a Startall, whose sends and receives are not recorded"
}

// reportUnseen keeps a trace that lacks part of its run from passing. Leaks has the requests
// that no line completes.
func (x *pass) reportUnseen(leaks []trace.Ref) {
	if x.has(Error, Unsure) {
		return
	}
	if x.showsHang(func(trace.Rank) bool { return false }) {
		x.reportHang()
	} else if ranks := x.unfinished(); len(ranks) > 0 {
		x.reportUnfinished(ranks)
	}
	for r := range x.ranks() {
		if startall, found := x.startall(r); found {
			x.add(IncompleteTrace, Unsure, startall, func(f *Finding) {
				f.Message, f.Hint = startallGap(r)+", so they cannot be checked", startallAdvice
			})
			break
		}
	}
	x.reportHiddenWait(leaks)
}

func (x *pass) reportUnfinished(ranks []trace.Rank) {
	isEmpty := func(r trace.Rank) bool { return x.tr.Len(r) == 0 }
	empty := slices.DeleteFunc(slices.Clone(ranks), func(r trace.Rank) bool { return !isEmpty(r) })
	stopped := slices.DeleteFunc(ranks, isEmpty)
	var gaps []string
	if len(empty) > 0 {
		gaps = append(gaps, rankset.Named(empty...)+wording.Agree(len(empty), " has", " have")+" no lines")
	}
	if len(stopped) > 0 {
		gaps = append(gaps, neverFinalize(stopped))
	} else {
		stopped = slices.DeleteFunc(slices.Collect(x.ranks()), isEmpty)[:1]
	}
	x.add(IncompleteTrace, Unsure, x.last(stopped[0]), func(f *Finding) {
		f.Message, f.Hint = "the recording lacks part of the run: "+wording.And(gaps), stoppedAdvice
		if x.aborted {
			f.Hint = abortAdvice
		}
		for _, r := range stopped[:min(shown/2, len(stopped))] {
			f.also(x.last(r), "ends here")
		}
	})
}

// earlyEnds keeps the replay of a typed trace from vouching for more than its lines. A recording gets a finding.
func (x *pass) earlyEnds() []Remark {
	remark := Remark{
		Message: "The record of a rank ends without finalize; the rank is read as ending there, and what it did next is not checked.",
		Hint:    "If the run was killed, aborted or hung, record it again to its end.",
		Places:  []Place{},
	}
	for r := range x.ranks() {
		if !x.endsEarly(r) {
			continue
		}
		remark.Count++
		if len(remark.Places) < shown && x.tr.Len(r) > 0 {
			remark.Places = append(remark.Places, Place{Ref: x.last(r), Place: x.tr.Place(x.last(r))})
		}
	}
	if remark.Count == 0 {
		return nil
	}
	return []Remark{remark}
}
