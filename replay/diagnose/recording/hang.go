package recording

import (
	"fmt"
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// blocks reports whether a call may wait for another rank.
func blocks(k trace.Kind) bool {
	switch k {
	case trace.Send, trace.Ssend, trace.Recv, trace.SendRecv,
		trace.Wait, trace.Waitall, trace.WaitAny, trace.WinFence:
		return true
	}
	return k.IsCollective() && !k.PostsRequest()
}

// ShowsHang reports whether all ranks that never reach finalize end in calls that may block. Held
// says whether a rank is known to wait in its collective, which otherwise returned if anyone ended.
func ShowsHang(p *pass.Pass, held func(trace.Rank) bool) bool {
	ranks := p.Unfinished()
	return len(ranks) > 0 && !p.Aborted && !slices.ContainsFunc(ranks, func(r trace.Rank) bool {
		kind := p.Trace.Kind(p.Last(r))
		return !blocks(kind) || kind.IsCollective() && p.Finalized > 0 && !held(r)
	})
}

// ReportHang shows the ranks of a recording stuck in their last calls. It is unsure, since
// MPI_Abort, or a hang in a call that writes no line, leaves the same lines.
func ReportHang(p *pass.Pass) *diagnose.Cause {
	ranks := p.Unfinished()
	// A rank in a collective most likely waits for one that is not.
	outside := slices.IndexFunc(ranks, func(r trace.Rank) bool { return !p.Trace.Kind(p.Last(r)).IsCollective() })
	call := p.Last(ranks[max(0, outside)])
	cause := p.Add(diagnose.Deadlock, diagnose.Unsure, call, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("the recorded run hung, unless it was aborted: %s, and rank %d is stuck in %s; "+
			"the trace lacks what keeps it there", neverFinalize(ranks), call.Rank, diagnose.An(p.Describe(call)))
		f.Hint = hangHint(p, call)
		if p.Finalized == 0 {
			f.Hint = "MPI_Abort writes no line: if a rank called it, that rank's last call did return. Otherwise: " +
				f.Hint
		}
		for _, r := range ranks {
			if len(f.Places) < diagnose.MaxListed/2 {
				f.Also(p.Last(r), "stuck in its last call")
			}
		}
	})
	for _, r := range ranks {
		last := p.Last(r)
		cause.HoldsUp(diagnose.Wait{Place: diagnose.At(last, ""), What: p.Describe(last), For: []trace.Rank{}})
	}
	return cause
}

// hangHint tells what the recorder leaves out of a call that hung.
func hangHint(p *pass.Pass, call trace.Ref) string {
	switch kind := p.Trace.Kind(call); {
	case kind == trace.SendRecv:
		return "SimGrid does not record the tags of MPI_Sendrecv. " +
			"Check that each receive tag is the sender's send tag."
	case kind.IsCollective():
		return "SimGrid does not record communicators. " +
			"Check that all ranks of this one make the call, in the same order."
	case p.WildcardsOf(call.Rank).Used:
		return "SimGrid does not record which message a wildcard receive took. " +
			"Check that none can take one meant for another receive."
	}
	return "SimGrid records no communicators, no tags of MPI_Sendrecv, " +
		"and no requests of MPI_Waitall or MPI_Waitany. Check them on both sides of this call."
}
