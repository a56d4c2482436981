package diagnose

import (
	"fmt"
	"math"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/rankset"
)

// This file holds a replay against how the recorded run itself ended. A typed trace has finalize
// whether or not it can get there, so only recordings are judged in this way.

// ended reports whether the trace is a recording of a run in which every rank reached finalize.
func (x *examination) ended() bool { return x.tr.Recorded() && x.finalized == x.tr.Ranks() }

// endsEarly reports whether a rank's record seems to stop before the rank did. Only a
// typed trace with neither init nor finalize gives no way to tell.
func (x *examination) endsEarly(r trace.Rank) bool {
	return !x.finalizes(r) && (x.finalized > 0 || x.tr.Has(trace.Init) || x.tr.Recorded())
}

// endsIn reports whether a rank's record ends in this call, without finalize.
func (x *examination) endsIn(call trace.Ref) bool {
	return call == x.last(call.Rank) && !x.finalizes(call.Rank)
}

// unfinished lists the ranks of a recording that never reach finalize. Some old releases
// write neither init nor finalize.
func (x *examination) unfinished() []trace.Rank {
	if !x.tr.Recorded() || !x.tr.Has(trace.Init) && x.finalized == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Collect(x.ranks()), x.finalizes)
}

// doubtHang takes back all errors if the replay hangs although the recorded run did not. The
// trace then lacks something that the run had, and anything may follow from that.
// A trace that may be typed needs evidence of what it lacks.
func (x *examination) doubtHang(t *trial) {
	failure := t.engine.Failure()
	hangs := failure != nil && failure.Reason == replay.Deadlock
	if !hangs || !x.ended() || x.tr.MayBeTyped() || !x.has(Error) || x.buffersExplain(t) {
		return
	}
	for _, f := range x.list {
		if f.Severity == Error {
			f.excuse(x.lostInEndedRun(f))
		}
	}
}

// buffersExplain reports whether a trial would have finished if all its sends were buffered.
func (x *examination) buffersExplain(t *trial) bool {
	config := t.engine.Config()
	config.Unbuffered, config.SyncCollectives, config.Settings.EagerLimit = false, false, math.MaxInt64
	return !x.has(Unsure) && x.try(config, watchNothing).sound()
}

// lostInEndedRun names what the recorder leaves out of the calls that a finding is about.
func (x *examination) lostInEndedRun(f *Finding) *excuse {
	e := &excuse{
		"however, the recorded run ended, so the recording has lost something",
		"SimGrid records no communicators, no MPI_Cancel, and no MPI_Sendrecv with MPI_PROC_NULL on one side.",
		f.culprit(),
	}
	inCollective := func(p Place) bool { return p.Ref.Index >= 0 && x.tr.Kind(p.Ref).IsCollective() }
	if slices.ContainsFunc(f.Places, inCollective) {
		e.reason += ", such as sub-communicators"
		e.advice = x.subcommunicator(f.culprit()).advice
	}
	return e
}

// blocks reports whether a call may wait for another rank.
func blocks(k trace.Kind) bool {
	switch k {
	case trace.Send, trace.Ssend, trace.Recv, trace.SendRecv,
		trace.Wait, trace.Waitall, trace.WaitAny, trace.WinFence:
		return true
	}
	return k.IsCollective() && !k.PostsRequest()
}

// showsHang reports whether all ranks that never reach finalize end in calls that may block. Held
// says whether a rank is known to wait in its collective, which otherwise returned if anyone ended.
func (x *examination) showsHang(held func(trace.Rank) bool) bool {
	ranks := x.unfinished()
	return len(ranks) > 0 && !x.aborted && !slices.ContainsFunc(ranks, func(r trace.Rank) bool {
		kind := x.tr.Kind(x.last(r))
		return !blocks(kind) || kind.IsCollective() && x.finalized > 0 && !held(r)
	})
}

// addHung takes all ranks of a run that hung to be stuck, even where our replay, which must guess
// tags, senders and requests, lets their last calls return.
func (s *stall) addHung() {
	x := s.x
	if s.holdsFinalized() || !x.showsHang(func(r trace.Rank) bool { return s.nodes[r].stuck }) {
		return
	}
	for _, r := range x.unfinished() {
		n := s.nodes[r]
		n.astray, n.stuck = !n.stuck || !x.endsIn(n.at), true
	}
}

// causeOfHang is an error that holds up some rank, or else the finding that only shows the hang.
func (s *stall) causeOfHang() *Finding {
	for _, n := range s.ranks() {
		if n.owner != nil && n.owner.Severity == Error {
			return n.owner
		}
	}
	return s.x.reportHang()
}

// reportHang shows the ranks of a recording stuck in their last calls. It is unsure, since
// MPI_Abort, or a hang in a call that writes no line, leaves the same lines.
func (x *examination) reportHang() *Finding {
	ranks := x.unfinished()
	// A rank in a collective most likely waits for one that is not.
	outside := slices.IndexFunc(ranks, func(r trace.Rank) bool { return !x.tr.Kind(x.last(r)).IsCollective() })
	call := x.last(ranks[max(0, outside)])
	f := x.add(Deadlock, Unsure, call, func(f *Finding) {
		f.Message = fmt.Sprintf("the recorded run hung, unless it was aborted: %s, and rank %d is stuck in %s; "+
			"the trace lacks what keeps it there", neverFinalize(ranks), call.Rank, an(x.call(call)))
		f.Hint = x.hangHint(call)
		if x.finalized == 0 {
			f.Hint = "MPI_Abort writes no line: if a rank called it, that rank's last call did return. Otherwise: " + f.Hint
		}
	})
	for _, r := range ranks {
		f.Behind = append(f.Behind, Wait{Place: at(x.last(r), ""), What: x.call(x.last(r)), For: []trace.Rank{}})
		if len(f.Places) < shown/2 {
			f.also(x.last(r), "stuck in its last call")
		}
	}
	x.hang = f
	return f
}

func neverFinalize(ranks []trace.Rank) string {
	return rankList(ranks) + " never " + agree(len(ranks), "reaches", "reach") + " finalize"
}

// hangHint tells what the recorder leaves out of a call that hung.
func (x *examination) hangHint(call trace.Ref) string {
	switch kind := x.tr.Kind(call); {
	case kind == trace.SendRecv:
		return "SimGrid does not record the tags of MPI_Sendrecv. " +
			"Check that each receive tag is the sender's send tag."
	case kind.IsCollective():
		return "SimGrid does not record communicators. " +
			"Check that all ranks of this one make the call, in the same order."
	case x.byRank[call.Rank].wildcards:
		return "SimGrid does not record which message a wildcard receive took. " +
			"Check that none can take one meant for another receive."
	}
	return "SimGrid records no communicators, no tags of MPI_Sendrecv, and no requests of MPI_Waitall or MPI_Waitany. " +
		"Check them on both sides of this call."
}

// cutShort excuses what is missing because a rank's record ends without finalize.
func (x *examination) cutShort(r trace.Rank) *excuse {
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

// reportUnseen keeps a trace that lacks part of its run from passing.
func (x *examination) reportUnseen() {
	if x.has(Error) || x.has(Unsure) {
		return
	}
	if x.showsHang(func(trace.Rank) bool { return false }) {
		x.reportHang()
	} else if ranks := x.unfinished(); len(ranks) > 0 {
		x.reportUnfinished(ranks)
	}
	if r := slices.IndexFunc(x.byRank, func(r rankFacts) bool { return r.startall != nil }); r >= 0 {
		x.add(IncompleteTrace, Unsure, *x.byRank[r].startall, func(f *Finding) {
			f.Message, f.Hint = startallGap(trace.Rank(r))+", so they cannot be checked", startallAdvice
		})
	}
	x.reportHiddenWait()
}

func (x *examination) reportUnfinished(ranks []trace.Rank) {
	isEmpty := func(r trace.Rank) bool { return x.tr.Len(r) == 0 }
	empty := slices.DeleteFunc(slices.Clone(ranks), func(r trace.Rank) bool { return !isEmpty(r) })
	stopped := slices.DeleteFunc(ranks, isEmpty)
	var gaps []string
	if len(empty) > 0 {
		gaps = append(gaps, rankList(empty)+agree(len(empty), " has", " have")+" no lines")
	}
	if len(stopped) > 0 {
		gaps = append(gaps, neverFinalize(stopped))
	} else {
		stopped = slices.DeleteFunc(slices.Collect(x.ranks()), isEmpty)[:1]
	}
	x.add(IncompleteTrace, Unsure, x.last(stopped[0]), func(f *Finding) {
		f.Message, f.Hint = "the recording lacks part of the run: "+join(gaps, "and"), stoppedAdvice
		if x.aborted {
			f.Hint = abortAdvice
		}
		for _, r := range stopped[:min(shown/2, len(stopped))] {
			f.also(x.last(r), "ends here")
		}
	})
}
