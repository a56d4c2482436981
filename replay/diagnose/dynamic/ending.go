package dynamic

import (
	"cmp"
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/balance"
	"rankstep/replay/diagnose/ending"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/waitgraph"
	"rankstep/trace"
)

// setAsideInterrupted takes out of the search for a hang the ranks of a full trace that died, that were stopped while
// they could go on, or that only wait for such ranks. They get their finding once all others are known.
func (ex *explainer) setAsideInterrupted() {
	rp := ex.replayer
	for _, end := range rp.Died {
		if n := ex.Nodes[end.Rank]; n.At.Index >= rp.Last(end.Rank).Index {
			ex.Blame(ex.interrupted, n)
		}
	}
	for _, n := range ex.Ranks() {
		if rp.EndsEarly(n.At.Rank) && (!n.Stuck || rp.IsStuck(n.At) && canReturn(ex.Graph, n)) {
			ex.Blame(ex.interrupted, n)
		}
	}
}

// explainEnding reports how the run of a full trace ended, and gives that finding the ranks that were set aside.
func (ex *explainer) explainEnding() {
	rp := ex.replayer
	rejected := ending.ReportRejected(rp.static)
	cause := cmp.Or(ending.ReportCrash(rp.static), rejected,
		rp.First(func(c *diagnose.Cause) bool { return c.Severity() == diagnose.Error }))
	if cause == nil {
		cause = ending.ReportStopped(rp.Pass)
	}
	for _, n := range ex.Ranks() {
		if n.Cause != ex.interrupted {
			continue
		}
		n.Cause = cause
		if cause == nil || cause.Severity() != diagnose.Error {
			continue
		}
		_, died := slices.BinarySearchFunc(rp.Died, n.At.Rank, func(end trace.Ref, r trace.Rank) int {
			return cmp.Compare(end.Rank, r)
		})
		if !died && !n.Stuck && n.At.Index >= 0 {
			cause.Follows(fmt.Sprintf("rank %d is stopped", n.At.Rank), n.At)
		}
	}
}

// withoutWithdrawn leaves out the calls that need no partner: those that the program cancels, and the receives that a
// rank which ends early had not yet waited for.
func (ex *explainer) withoutWithdrawn(all []*balance.Imbalance) []*balance.Imbalance {
	rp := ex.replayer
	return slices.DeleteFunc(all, func(b *balance.Imbalance) bool {
		if rp.static.Cancels[b.Ref] && b.Suspicion == 0 {
			return true
		}
		r := b.Ref.Rank
		awaited := slices.ContainsFunc(ex.Nodes[r].Ends, func(e pass.End) bool { return e.Envelope == b.Envelope })
		polls := rp.Action(rp.Last(r)).Details().Outcome == trace.NotDone
		return b.Side == replay.Receiver && b.Suspicion == balance.LeftUnmatched && rp.EndsEarly(r) && !awaited &&
			!polls && rp.Trace.Kind(b.Ref).PostsRequest()
	})
}

// mayBlameRace reports whether another choice of sender could have spared a run its failure.
func (ex *explainer) mayBlameRace() bool {
	rp := ex.replayer
	return !rp.WentWrong() || !rp.Interrupted() &&
		slices.ContainsFunc(ex.Ranks(), func(n *waitgraph.Node) bool { return len(n.Ends) > 0 })
}
