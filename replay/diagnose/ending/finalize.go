package ending

import (
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// noneFinalizes reports whether all ranks end normally, but without MPI_Finalize.
func noneFinalizes(p *pass.Pass) bool {
	return p.Finalized == 0 && len(p.Died) == p.Trace.Ranks() && !slices.ContainsFunc(p.Died, func(end trace.Ref) bool {
		a, call := p.Action(end), callBefore(p, end)
		exit := a.Details().Exit
		return a.Kind != trace.End || exit.Signal != 0 || exit.Status != 0 || call.Index < 0 || p.IsStuck(call)
	})
}

func reportNoFinalize(p *pass.Pass) *diagnose.Cause {
	return p.Add(diagnose.Crash, diagnose.Error, callBefore(p, p.Died[0]), func(f *diagnose.Finding) {
		f.Message = "no rank calls MPI_Finalize"
		f.Hint = "Call MPI_Finalize on every rank, after its last MPI call and before it exits."
	})
}
