package static

import (
	"fmt"
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/agreement"
	"rankstep/trace"
)

// reportRejected is the finding for a gather or scatter whose root alone has no line in a recording,
// while the lines of all others have counts that a root may not pass. It is nil for anything else.
// SimGrid checks both counts only at the root, and writes no line for a call that it rejects.
func (cur *cursor) reportRejected(d *disagreement) *diagnose.Cause {
	if !cur.result.Trace.Recorded() || !d.inKind {
		return nil
	}
	callers := slices.DeleteFunc(slices.Clone(cur.present), func(i int) bool { return !unequalBlocks(&cur.calls[i]) })
	if len(callers) == 0 || len(callers) != len(cur.members)-1 {
		return nil
	}
	call := &cur.calls[callers[0]]
	if slices.ContainsFunc(callers, func(i int) bool {
		return cur.calls[i].Kind != call.Kind || cur.calls[i].Root != call.Root || trace.Rank(i) == call.Root
	}) || call.Root < 0 || int(call.Root) >= len(cur.members) {
		return nil
	}
	return cur.result.Add(diagnose.CollectiveMismatch, diagnose.Error, cur.refs[callers[0]], func(f *diagnose.Finding) {
		sent, received := agreement.SignatureFor(&call.Send, 0), agreement.SignatureFor(&call.Recv, 0)
		f.Message = fmt.Sprintf("the %v sends %s for each rank but receives %s for each; "+
			"its root, rank %d, has no line for it, as when SimGrid rejects such a call",
			call.Kind, describe(sent), describe(received), cur.members[call.Root])
		f.Hint = "Both counts are for one rank's block, and not for the whole buffer."
		f.Also(cur.place(int(call.Root)), "goes on to this")
	})
}

// unequalBlocks reports whether a gather or scatter gives two sizes for a block, and they differ.
func unequalBlocks(a *trace.Action) bool {
	kind := a.Kind.Blocking()
	return (kind == trace.Gather || kind == trace.Scatter) &&
		a.Send.Bytes() > 0 && a.Recv.Bytes() > 0 && a.Send.Bytes() != a.Recv.Bytes()
}
