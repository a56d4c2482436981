package diagnose

import (
	"fmt"
	"slices"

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

// showsHang reports whether all ranks that never reach finalize end in calls that may block. Held
// says whether a rank is known to wait in its collective, which otherwise returned if anyone ended.
func (x *pass) showsHang(held func(trace.Rank) bool) bool {
	ranks := x.unfinished()
	return len(ranks) > 0 && !x.aborted && !slices.ContainsFunc(ranks, func(r trace.Rank) bool {
		kind := x.tr.Kind(x.last(r))
		return !blocks(kind) || kind.IsCollective() && x.finalized > 0 && !held(r)
	})
}

// reportHang shows the ranks of a recording stuck in their last calls. It is unsure, since
// MPI_Abort, or a hang in a call that writes no line, leaves the same lines.
func (x *pass) reportHang() *Cause {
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
		for _, r := range ranks {
			if len(f.Places) < shown/2 {
				f.also(x.last(r), "stuck in its last call")
			}
		}
	})
	for _, r := range ranks {
		f.holdsUp(Wait{Place: at(x.last(r), ""), What: x.call(x.last(r)), For: []trace.Rank{}})
	}
	return f
}

// hangHint tells what the recorder leaves out of a call that hung.
func (x *pass) hangHint(call trace.Ref) string {
	switch kind := x.tr.Kind(call); {
	case kind == trace.SendRecv:
		return "SimGrid does not record the tags of MPI_Sendrecv. " +
			"Check that each receive tag is the sender's send tag."
	case kind.IsCollective():
		return "SimGrid does not record communicators. " +
			"Check that all ranks of this one make the call, in the same order."
	case x.wildcardsOf(call.Rank).used:
		return "SimGrid does not record which message a wildcard receive took. " +
			"Check that none can take one meant for another receive."
	}
	return "SimGrid records no communicators, no tags of MPI_Sendrecv, and no requests of MPI_Waitall or MPI_Waitany. " +
		"Check them on both sides of this call."
}
