package dynamic

import (
	"fmt"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/waitgraph"
	"rankstep/trace"
)

// windowWait has what another rank must do for a synchronisation of a window to return, and advice.
func windowWait(kind trace.Kind) (needed, hint string) {
	switch kind {
	case trace.WinStart, trace.WinComplete:
		return "posts the window to it", "Each rank in the group of MPI_Win_start must call MPI_Win_post with a " +
			"group that holds the origin. Post before any call that may wait for the origin."
	case trace.WinWait, trace.WinTest:
		return "completes an epoch with it", "Each rank in the group of MPI_Win_post must call MPI_Win_start with a " +
			"group that holds the target, and then MPI_Win_complete. " +
			"Complete before any call that may wait for the target."
	}
	return "gives up its lock", "Unlock a window before any call that may wait for another rank, " +
		"and take several locks in the same order on all ranks."
}

// reportOpenEpoch is a synchronisation of a window that waits for a rank which has ended.
func (ex *explainer) reportOpenEpoch(waiting, absent *waitgraph.Node) *diagnose.Cause {
	rp := ex.replayer
	needed, hint := windowWait(rp.Trace.Kind(waiting.At))
	return rp.AddError(diagnose.Deadlock, nil, waiting.At, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("rank %d waits in %s for rank %d, which never %s",
			waiting.At.Rank, diagnose.An(rp.Call(waiting.At)), absent.At.Rank, needed)
		f.Hint = hint
		if absent.At.Index >= 0 {
			f.Also(absent.At, "ends here")
		}
	})
}
