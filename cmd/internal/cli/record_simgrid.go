package cli

import (
	"rankstep/replay"
	"rankstep/replay/collective"
	"rankstep/replay/diagnose"
	"rankstep/trace"
	"slices"
)

// tellFaultsOfSimGrid names those that can explain why a run of smpirun failed.
func tellFaultsOfSimGrid(tr *trace.Trace, config replay.Config, report *diagnose.Report) {
	const lead = "the cause may be SimGrid itself: "
	stray := config.Settings.Algorithms.StrayMessages(collective.NewPlacement(tr, config.Hosts))
	if stray != "" && !report.Completed {
		tell(lead+"on these hosts its bcast %s sends stray messages, which can hang or abort a correct program; "+
			"record with --cfg=smpi/bcast:default to rule that out", stray)
	}
	if diesOfNullPersistent(tr) {
		tell(lead + "its waits lose a persistent request whose peer is MPI_PROC_NULL, and the next use of that " +
			"request fails; leave such requests out, or record with another MPI")
	}
}

// diesOfNullPersistent reports whether a rank died in a call that names a persistent request with no peer.
func diesOfNullPersistent(tr *trace.Trace) bool {
	for r := range trace.Rank(tr.Ranks()) {
		hasNoPeer, failed := map[trace.RequestID]bool{}, false
		for _, a := range tr.Each(r, func(k trace.Kind) bool { return replay.UsesRequests(k) || k == trace.End }) {
			switch d := a.Details(); {
			case a.Kind == trace.SendInit || a.Kind == trace.RecvInit:
				for _, id := range d.Requests {
					hasNoPeer[id] = a.Send.Peer == trace.NullPeer && a.Recv.Peer == trace.NullPeer && id != trace.NullRequest
				}
			case a.Dies() && failed:
				return true
			case d.Outcome == trace.Stuck || d.Error != "":
				failed = slices.ContainsFunc(d.Requests, func(id trace.RequestID) bool { return hasNoPeer[id] })
			case a.Kind == trace.RequestFree:
				delete(hasNoPeer, d.Requests[0])
			}
		}
	}
	return false
}
