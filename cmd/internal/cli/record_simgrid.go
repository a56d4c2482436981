package cli

import (
	"rankstep/replay"
	"rankstep/replay/collective"
	"rankstep/replay/diagnose"
	"rankstep/trace"
)

// tellFaultsOfSimGrid names those that can explain why a run of smpirun failed.
func tellFaultsOfSimGrid(tr *trace.Trace, config replay.Config, report *diagnose.Report) {
	const lead = "the cause may be SimGrid itself: "
	stray := config.Settings.Algorithms.StrayMessages(collective.NewPlacement(tr, config.Hosts))
	if stray != "" && !report.Completed {
		tell(lead+"on these hosts its bcast %s sends stray messages, which can hang or abort a correct program; "+
			"record with --cfg=smpi/bcast:default to rule that out", stray)
	}
	if diesAfterNullPersistent(tr) {
		tell(lead + "its waits lose a persistent request whose peer is MPI_PROC_NULL, and the next use of that " +
			"request fails; leave such requests out, or record with another MPI")
	}
}

// diesAfterNullPersistent reports whether a rank that died had started a persistent request with no peer.
func diesAfterNullPersistent(tr *trace.Trace) bool {
	for r := range trace.Rank(tr.Ranks()) {
		started := false
		for _, a := range tr.Each(r, func(k trace.Kind) bool { return k == trace.Start || k == trace.End }) {
			if started && a.Dies() {
				return true
			}
			started = started || a.Send.Peer == trace.NullPeer && a.Recv.Peer == trace.NullPeer
		}
	}
	return false
}
