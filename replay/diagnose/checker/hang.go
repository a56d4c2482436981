package checker

import (
	"context"

	"rankstep/replay"
	"rankstep/replay/diagnose/dynamic"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/static"
	"rankstep/trace"
)

// FindHang tells which of the blocked ranks of a live run can never go on, given its full trace so far and the
// ranks that have ended. It fails if the trace has a bad line, or ctx is cancelled.
func FindHang(ctx context.Context, tr *trace.Trace, blocked, ended []trace.Rank) (dynamic.Hang, error) {
	if problem := tr.Problem(); problem != nil {
		return dynamic.Hang{}, problem
	}
	p := pass.New(ctx, tr, replay.DefaultConfig(tr.Ranks()))
	hang := dynamic.FindHang(p, static.Check(p), blocked, ended)
	return hang, ctx.Err()
}
