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
	"buffer": "Check the buffer: it may be null, overlap the other one, or be too small for a buffered send. " +
		"Some libraries refuse a null buffer even where the standard lets it go unused: pass any valid address.",
	"type":     "Check that the datatype is committed, and not yet freed.",
	"tag":      "A tag is from 0 to the value of the attribute MPI_TAG_UB, which may be as low as 32,767.",
	"count":    "Check how the count is computed: it may be negative, or have overflowed.",
	"comm":     "Check that the communicator is not MPI_COMM_NULL, and not yet freed.",
	"group":    "Check that the group was made by an earlier call, and is not yet freed.",
	"rank":     "Ranks count from 0 within their communicator or group, and a list names each only once.",
	"topology": "Check that the communicator has a topology of the kind that this call needs, and that it fits.",
	"dims":     "Check the number of dimensions, and that their sizes fit the number of ranks.",
	"arg":      "Check that no pointer is null, and that each number is in its range.",
	"op":       "Check that the operation is defined for this datatype.",
	"request":  "Check that the request was made by an earlier call, and is not in use or freed.",
}

// ReportClass is the finding for a call of whose fault the trace has only MPI's word.
func (res *Result) ReportClass(call trace.Ref, severity diagnose.Severity) *diagnose.Cause {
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
	return res.Add(kind, severity, call, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("rank %d gets MPI_ERR_%s from its %s",
			call.Rank, strings.ToUpper(class), res.Describe(call))
		f.Hint = cmp.Or(classHints[class], "Check the arguments of the call. MPI's own message may say more.")
		if class == "truncate" {
			f.Hint = cmp.Or(res.ProbedHint(call), f.Hint)
		}
	})
}
