package static

import (
	"cmp"
	"fmt"
	"strings"

	"rankstep/replay/diagnose"
	"rankstep/trace"
)

// classHints has advice by error class.
var classHints = map[string]string{
	"truncate": "A message was larger than this call had room for. Compare its count and type with the sender's.",
	"buffer":   "Check the buffer: it may be null, overlap the other one, or be too small for a buffered send.",
	"type":     "Check that the datatype is committed, and not yet freed.",
	"op":       "Check that the operation is defined for this datatype.",
	"request":  "Check that the request was made by an earlier call, and is not in use or freed.",
}

// ReportClass is the finding for a call of whose fault the trace has only MPI's word.
func (res *Result) ReportClass(call trace.Ref) *diagnose.Cause {
	a := res.Action(call)
	class, kind := strings.ToLower(a.Details().Error), diagnose.InvalidArgument
	switch {
	case class == "truncate" && a.Kind.IsCollective():
		kind = diagnose.CollectiveMismatch
	case class == "truncate":
		kind = diagnose.Truncation
	case class == "request" && a.Kind.IsCompletion():
		kind = diagnose.BadWait
	}
	return res.Add(kind, diagnose.Error, call, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("rank %d gets MPI_ERR_%s from its %s",
			call.Rank, strings.ToUpper(class), res.Describe(call))
		f.Hint = cmp.Or(classHints[class], "Check the arguments of the call. MPI's own message may say more.")
		if class == "truncate" {
			f.Hint = cmp.Or(res.ProbedHint(call), f.Hint)
		}
	})
}
