package ending

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/static"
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

// ReportRejected gives every call that MPI rejected to an error, and returns the first of them, or nil.
func ReportRejected(lines *static.Result) (first *diagnose.Cause) {
	for _, call := range lines.Rejected {
		cause := causeAt(lines, call)
		if cause == nil {
			cause = reportClass(lines.Pass, call)
		}
		cause.Confirm()
		first = cmp.Or(first, cause)
	}
	return first
}

// causeAt is an error that MPI may have noticed in a call, or nil.
func causeAt(lines *static.Result, call trace.Ref) *diagnose.Cause {
	kind := lines.Trace.Kind(call)
	class := strings.ToLower(lines.Action(call).Details().Error)
	// A wait or test is where MPI tells of a fault in the call that posted its request.
	forRequest := kind.IsCompletion() && class != "request"
	cause := lines.First(func(c *diagnose.Cause) bool {
		return c.Severity() == diagnose.Error && slices.Contains(noticeable, c.Kind()) &&
			c.Involves(func(ref trace.Ref) bool {
				return ref == call || forRequest && ref.Rank == call.Rank && ref.Index >= 0 &&
					ref.Index < call.Index && lines.Trace.Kind(ref).PostsRequest()
			})
	})
	if cause == nil && kind.IsCollective() {
		return lines.MismatchBy(lines.Trace.CollectiveOf(call))
	}
	return cause
}

// noticeable has the kinds of fault for which an MPI library may reject a call, or die in it.
var noticeable = []diagnose.Kind{
	diagnose.Truncation, diagnose.TypeMismatch, diagnose.CollectiveMismatch, diagnose.InvalidArgument, diagnose.BadWait,
}

// reportClass is the finding for a call of whose fault the trace has only MPI's word.
func reportClass(p *pass.Pass, call trace.Ref) *diagnose.Cause {
	a := p.Action(call)
	class, kind := strings.ToLower(a.Details().Error), diagnose.InvalidArgument
	switch {
	case class == "truncate" && a.Kind.IsCollective():
		kind = diagnose.CollectiveMismatch
	case class == "truncate":
		kind = diagnose.Truncation
	case class == "request" && a.Kind.IsCompletion():
		kind = diagnose.BadWait
	}
	return p.Add(kind, diagnose.Error, call, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("MPI rejected the %s of rank %d with MPI_ERR_%s",
			p.Describe(call), call.Rank, strings.ToUpper(class))
		f.Hint = cmp.Or(classHints[class], "Check the arguments of the call. MPI's own message may say more.")
		if class == "truncate" {
			f.Hint = cmp.Or(p.ProbedHint(call), f.Hint)
		}
	})
}
