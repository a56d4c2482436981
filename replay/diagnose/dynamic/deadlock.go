package dynamic

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/balance"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/recording"
	"rankstep/replay/diagnose/static"
	"rankstep/replay/diagnose/waitgraph"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// explain gives every stuck rank to a finding, and returns the findings that have some.
func (ex *explainer) explain() map[*diagnose.Cause]bool {
	ex.Connect()
	for _, n := range ex.Nodes {
		if !n.IsRank() && n.In != nil {
			if cause := ex.brokenCollective(n); cause != nil {
				ex.Blame(cause, n)
			}
		}
	}
	for _, n := range ex.Ranks() {
		if n.Stuck && n.At.Index >= 0 && ex.replayer.Trace.Kind(n.At).UsesWindow() {
			if cause := ex.replayer.BrokenEpochs[ex.replayer.Action(n.At).Window()]; cause != nil {
				ex.Blame(cause, n)
			}
		}
		for _, e := range n.Ends {
			if cause := ex.replayer.causes.of(e.Envelope); cause != nil {
				ex.Blame(cause, n)
			}
		}
	}
	if ex.replayer.Trace.Full() {
		ex.setAsideInterrupted()
	}
	diverged := slices.DeleteFunc(slices.Clone(ex.Ranks()), func(n *waitgraph.Node) bool {
		return !n.Unexplained() || !n.Diverged
	})
	if len(diverged) > 0 {
		ex.Blame(ex.causeOfHang(), diverged...)
	}
	for _, n := range ex.Ranks() {
		if n.Unexplained() {
			ex.explainAbandoned(n)
		}
	}
	for cycle := range ex.Cycles() {
		ex.Blame(ex.reportDeadlock(cycle), cycle...)
	}
	for _, n := range ex.Ranks() {
		if n.Unexplained() && !ex.replayer.Cancelled() {
			cause := ex.replayer.static.CollectiveCause()
			if cause == nil {
				cause = ex.reportDeadlock(waitgraph.Cycle{n})
			}
			ex.Blame(cause, n)
		}
	}
	if ex.replayer.WentWrong() {
		ex.explainEnding()
	}
	return ex.listBehind()
}

// blameAll gives all stuck ranks to one finding.
func (ex *explainer) blameAll(cause *diagnose.Cause) {
	ex.Connect()
	ex.Blame(cause, ex.Ranks()...)
	ex.listBehind()
}

func (ex *explainer) listBehind() map[*diagnose.Cause]bool {
	holds := map[*diagnose.Cause]bool{}
	for _, n := range ex.Ranks() {
		if cause := n.Cause; n.Stuck && cause != nil {
			holds[cause] = true
			if !ex.inCycle[n] && cause != ex.hang {
				cause.HoldsUp(ex.Describe(n, nil))
			}
		}
	}
	return holds
}

// brokenCollective is the finding that keeps a collective from ending, if it has one.
func (ex *explainer) brokenCollective(collective *waitgraph.Node) *diagnose.Cause {
	rp := ex.replayer
	for _, m := range rp.static.Mismatches {
		if m.ID.Sequence != collective.In.Sequence {
			continue
		}
		if m.ID.N <= collective.In.N && (m.OutOfStep || len(collective.Needs) == 0 || m.ID.N == collective.In.N) {
			return m.Cause
		}
		if m.Miscount != nil && m.Miscount.Alike <= collective.In.N && ex.miscountedHere(m, collective) {
			return m.Cause
		}
	}
	// Among sub-communicators, no collective need wait for the ranks that ours waits for.
	if c := rp.First(static.SuggestsGroups); c != nil {
		return c
	}
	if len(collective.Needs) == 0 {
		return rp.static.CollectiveCause()
	}
	return nil
}

// miscountedHere moves a skipped or repeated collective, which the lines show only at the end of
// a run of like calls, to where the replay shows it.
func (ex *explainer) miscountedHere(m static.Mismatch, collective *waitgraph.Node) bool {
	odd := ex.Nodes[m.Miscount.Rank]
	switch {
	case !odd.Stuck || len(collective.NeededBy) == 0 || len(collective.Needs) == 0:
		return false
	case m.Miscount.Extra && slices.Contains(collective.NeededBy, odd) && collective.Needs[0].Stuck:
		m.Miscount.Locate(ex.replayer.Trace, odd.At, collective.Needs[0].At, ex.What(collective.Needs[0], nil))
	case !m.Miscount.Extra && slices.Contains(collective.Needs, odd):
		m.Miscount.Locate(ex.replayer.Trace, odd.At, collective.NeededBy[0].At, ex.What(odd, nil))
	default:
		return false
	}
	return true
}

// explainAbandoned deals with a rank that waits for one that has ended.
func (ex *explainer) explainAbandoned(n *waitgraph.Node) {
	ended := func(n *waitgraph.Node) bool { return !n.Stuck && n.Cause != ex.interrupted }
	if n.Any && slices.ContainsFunc(n.Needs, func(n *waitgraph.Node) bool { return n.Stuck && len(n.Needs) > 0 }) {
		return
	}
	if n.In != nil {
		collective := ex.Collectives[*n.In]
		if i := slices.IndexFunc(collective.Needs, ended); i >= 0 {
			ex.Blame(ex.reportAbsent(collective, n, collective.Needs[i]), collective, n)
			return
		}
	}
	for _, peer := range n.Peers {
		if ended(ex.Nodes[peer]) {
			ex.Blame(ex.reportOpenEpoch(n, ex.Nodes[peer]), n)
			return
		}
	}
	// The needs end with one for each end.
	for i, need := range n.Needs[len(n.Needs)-len(n.Ends):] {
		if ended(need) || !need.IsRank() && len(need.Needs) == 0 {
			ex.Blame(ex.unmatched.report(&balance.Imbalance{End: n.Ends[i], Excess: 1}, nil), n)
			return
		}
	}
}

// reportAbsent is a collective that a rank ends without calling.
func (ex *explainer) reportAbsent(collective, waiting, absent *waitgraph.Node) *diagnose.Cause {
	rp := ex.replayer
	message := fmt.Sprintf("rank %d waits in %s that rank %d never calls",
		waiting.At.Rank, diagnose.An(rp.Call(waiting.At)), absent.At.Rank)
	var e *diagnose.RecordingCause
	switch {
	case rp.Trace.Full():
	case rp.EndsEarly(absent.At.Rank):
		if cause := ex.unmatched.lacking[absent.At.Rank]; cause != nil {
			cause.Follows(message, waiting.At)
			return cause
		}
		e = recording.CutShort(rp.Pass, absent.At.Rank)
	case len(collective.Needs) > 1 && len(collective.NeededBy) > 1 && !(rp.Trace.Recorded() && rp.EndsIn(waiting.At)):
		e = recording.Subcommunicator(rp.Pass, waiting.At)
	}
	culprit, other, label := absent.At, waiting.At, "waits for it"
	if culprit.Index < 0 || e != nil || rp.Trace.Full() {
		culprit, other, label = other, culprit, "ends here"
	}
	return rp.AddError(diagnose.CollectiveMismatch, e, culprit, func(f *diagnose.Finding) {
		f.Message, f.Hint = message, recording.CollectiveOrderHint(rp.Pass)
		f.Also(other, label)
	})
}

func (ex *explainer) reportDeadlock(cycle waitgraph.Cycle) *diagnose.Cause {
	cycle = cycle.StartAt(func(n, _ *waitgraph.Node) bool { return n.In == nil })
	for _, n := range cycle {
		ex.inCycle[n] = true
	}
	if ex.crossesComms(cycle) {
		return ex.reportCrossed(cycle)
	}
	return ex.replayer.AddError(diagnose.Deadlock, ex.recordingCauseOf(cycle), cycle[0].At, func(f *diagnose.Finding) {
		ex.drawCycle(f, cycle)
		f.Message = cycleMessage(f.Cycle)
		f.Hint = ex.deadlockHint(cycle)
		if e, ok := cycle[0].Towards(cycle.After(0)); ok && ex.Hung(cycle.After(0)) {
			f.Hint += fmt.Sprintf(" The run hung here, so the trace cannot show whether a %s comes later; "+
				"if none does, that is the fault.",
				pass.SideNames[1-e.Side])
		}
		for i, n := range cycle[:min(len(cycle), diagnose.MaxListed/2)] {
			if e, ok := n.Towards(cycle.After(i)); ok {
				if ex.replayer.Trace.Full() {
					f.Also(e.Ref, "posts the request that it waits for")
				}
				ex.showPartner(f, e, cycle.After(i))
			}
		}
	})
}

func (ex *explainer) drawCycle(f *diagnose.Finding, cycle waitgraph.Cycle) {
	for i, n := range cycle {
		w := ex.Describe(n, cycle.After(i))
		f.Cycle = append(f.Cycle, w)
		if i < diagnose.MaxListed {
			f.Also(n.At, "waits for "+waitsFor(w))
		}
	}
}

// waitsFor is "rank 3", "ranks 1 and 2" or "any of ranks 1 and 2".
func waitsFor(w diagnose.Wait) string {
	if len(w.For) == 0 {
		return "a message that cannot come"
	}
	text := rankset.Named(w.For...)
	if w.Others > 0 {
		text = strings.Replace(text, " and ", ", ", 1) + " and " + wording.Count(w.Others) + " more"
	}
	if w.Any && len(w.For) > 1 {
		return "any of " + text
	}
	return text
}

func cycleMessage(cycle []diagnose.Wait) string {
	const told = 3
	switch {
	case len(cycle) == 1:
		return fmt.Sprintf("rank %d waits for itself in %s", cycle[0].Rank, diagnose.An(cycle[0].What))
	case len(cycle) > told:
		return fmt.Sprintf("%s wait for each other in a cycle, starting with rank %d in %s",
			rankset.Named(diagnose.RanksOf(cycle)...), cycle[0].Rank, diagnose.An(cycle[0].What))
	}
	var parts []string
	for _, w := range cycle {
		parts = append(parts, fmt.Sprintf("rank %d in %s", w.Rank, diagnose.An(w.What)))
	}
	return rankset.Named(diagnose.RanksOf(cycle)...) + " wait for each other: " + strings.Join(parts, "; ")
}

// showPartner adds the call that would end a wait, or else a message that just misses it.
func (ex *explainer) showPartner(f *diagnose.Finding, e pass.End, peer *waitgraph.Node) {
	for other := range ex.replayer.EndsAfter(peer.At) {
		if e.Fits(other) {
			f.Also(other.Ref, fmt.Sprintf("would let rank %d go on, but comes too late", e.Ref.Rank))
			return
		}
	}
	for _, other := range ex.run.unmatched {
		if other.Side != e.Side && other.Dest == e.Dest && (other.Source == e.Source || other.Tag == e.Tag) {
			f.Also(other.Ref, fmt.Sprintf("nearest miss for rank %d: %s", e.Ref.Rank, ex.replayer.Describe(other.Ref)))
			return
		}
	}
}

// standardSend is the send by which a rank waits for another, if buffering could end that wait.
func (ex *explainer) standardSend(n, next *waitgraph.Node) (pass.End, bool) {
	e, ok := n.Towards(next)
	if !ok || e.Side != replay.Sender {
		return e, false
	}
	return e, !ex.replayer.IsSynchronous(e.Ref)
}

const reorderAdvice = "Let one rank receive first, post the receives with MPI_Irecv before sending, " +
	"or use MPI_Sendrecv."

func (ex *explainer) deadlockHint(cycle waitgraph.Cycle) string {
	if i := slices.IndexFunc(cycle, func(n *waitgraph.Node) bool { return len(n.Peers) > 0 }); i >= 0 {
		_, hint := windowWait(ex.replayer.Trace.Kind(cycle[i].At))
		return hint
	}
	if slices.ContainsFunc(cycle, func(n *waitgraph.Node) bool { return n.In != nil }) {
		for i, n := range cycle {
			e, ok := n.Towards(cycle.After(i))
			if ok && ex.Hung(n) && ex.replayer.collectiveInstead(e).Index >= 0 {
				return collectiveInsteadHint
			}
		}
		return "Put the send and its receive on the same side of the collective." +
			recording.GroupsAdvice(ex.replayer.Pass)
	}
	for i, n := range cycle {
		if e, ok := ex.standardSend(n, cycle.After(i)); ok {
			return ex.whyUnbuffered(e) + reorderAdvice
		}
	}
	if e, _ := cycle[0].Towards(cycle.After(0)); e.Side == replay.Sender {
		return reorderAdvice
	}
	return "Let one of these ranks send before it waits, post the receives with MPI_Irecv and wait after sending, " +
		"or use MPI_Sendrecv."
}

func (ex *explainer) whyUnbuffered(send pass.End) string {
	bytes, limit := ex.replayer.Action(send.Ref).Send.Bytes(), ex.replayer.Config.Settings.EagerLimit
	if bytes < limit {
		return "A send may wait for its receive, whatever its size. "
	}
	return fmt.Sprintf("A send of %s is not buffered: from %s on, it waits for its receive. ",
		unit.ExactBytes(bytes), unit.ExactBytes(limit))
}

// addHung takes all ranks of a run that hung to be stuck, even where our replay, which must guess
// tags, senders and requests, lets their last calls return.
func (ex *explainer) addHung() {
	rp := ex.replayer
	if ex.HoldsFinalized() || !recording.ShowsHang(rp.Pass, func(r trace.Rank) bool { return ex.Nodes[r].Stuck }) {
		return
	}
	for _, r := range rp.Unfinished() {
		n := ex.Nodes[r]
		n.Diverged, n.Stuck = !n.Stuck || !rp.EndsIn(n.At), true
	}
}

// causeOfHang is an error that holds up some rank, or else the finding that only shows the hang.
func (ex *explainer) causeOfHang() *diagnose.Cause {
	for _, n := range ex.Ranks() {
		if n.Cause != nil && n.Cause.Severity() == diagnose.Error {
			return n.Cause
		}
	}
	ex.hang = recording.ReportHang(ex.replayer.Pass)
	return ex.hang
}
