package ending

import (
	"cmp"
	"slices"
	"strings"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/static"
	"rankstep/trace"
)

// ReportRejected gives every call that MPI rejected to a finding, and returns the first error among them, or nil.
func ReportRejected(lines *static.Result) (first *diagnose.Cause) {
	library := libraryOf(lines.Pass)
	for _, call := range lines.Rejected {
		cause := causeAt(lines, call)
		if cause == nil && isHarmless(lines, call) {
			lines.ReportClass(call, diagnose.Warning)
			continue
		}
		if cause == nil {
			cause = lines.ReportClass(call, diagnose.Error)
			if cause.Culprit() == call { // and no repeat
				cause.Doubt(library.fault(call))
			}
		}
		cause.Confirm()
		first = cmp.Or(first, cause)
	}
	return first
}

// isHarmless reports whether MPI refused the buffer of a transfer without data, and the run went on. The standard
// allows any pointer there, and no other rank misses the call.
func isHarmless(lines *static.Result, call trace.Ref) bool {
	a := lines.Action(call)
	return len(lines.Died) == 0 && a.Kind.IsOneSided() && strings.EqualFold(a.Details().Error, "buffer") &&
		a.MainSide().Data().TrueSize() == 0
}

// causeAt is an error that MPI may have noticed in a call, or nil.
func causeAt(lines *static.Result, call trace.Ref) *diagnose.Cause {
	if cause := lines.RejectionOf(call); cause != nil {
		return cause
	}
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
	if cause == nil && kind.UsesWindow() {
		// MPI may tell of a fault in a transfer or an epoch in any later call on a window, even at the target.
		cause = lines.First(func(c *diagnose.Cause) bool {
			return c.Severity() == diagnose.Error && c.Culprit().Index >= 0 && lines.Trace.Kind(c.Culprit()).UsesWindow()
		})
	}
	if cause == nil && kind.IsCollective() {
		return lines.MismatchBy(lines.Trace.CollectiveOf(call))
	}
	return cause
}

// noticeable has the kinds of fault for which an MPI library may reject a call, or die in it.
var noticeable = []diagnose.Kind{
	diagnose.Truncation, diagnose.TypeMismatch, diagnose.CollectiveMismatch, diagnose.InvalidArgument, diagnose.BadWait,
}
