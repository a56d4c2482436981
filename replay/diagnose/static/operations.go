package static

import (
	"fmt"
	"strings"

	"rankstep/datatype"
	"rankstep/replay/diagnose"
	"rankstep/trace"
)

// checkOperation reports a predefined operation that the call or its type does not allow.
func (res *Result) checkOperation(ref trace.Ref, a *trace.Action) {
	op, side := strings.ToLower(a.Details().Op), a.MainSide()
	rejected := a.Details().Error == "op"
	fetches := a.Kind == trace.GetAccumulate || a.Kind == trace.RgetAccumulate
	name := "MPI_" + strings.ToUpper(op)
	if op == "replace" && a.Kind.IsCollective() || op == "no_op" && !fetches {
		res.misuse(ref, a, fmt.Sprintf("passes %s to its %s", name, res.Call(ref)),
			"MPI_REPLACE is only for one-sided accumulates, and MPI_NO_OP only for those that fetch.")
		return
	}
	if !datatype.IsReduction(op) || side.Type == datatype.Derived {
		return
	}
	fit := side.Type.FitOf(op)
	if fit == datatype.Defined || side.Declared != nil && !rejected && mayBeReduced(a, side.Declared) {
		return
	}
	what := fmt.Sprintf("applies %s to %s in its %s, which the MPI standard does not define",
		name, res.Trace.Types().Name(side.Type), res.Call(ref))
	hint := operationHint(op, side)
	if rejected || fit == datatype.Meaningless {
		res.misuse(ref, a, what, hint)
		return
	}
	res.Add(diagnose.InvalidArgument, diagnose.Warning, ref, func(f *diagnose.Finding) {
		f.Message, f.Hint = fmt.Sprintf("rank %d %s", ref.Rank, what), "Not every MPI accepts this. "+hint
	})
}

// mayBeReduced reports whether a predefined operation may apply to a derived type: in a one-sided call, or if the type
// may be a copy of a predefined one, or one of Fortran's parameterised types, which a trace declares as bytes.
func mayBeReduced(a *trace.Action, t *datatype.Type) bool {
	return a.Kind.IsOneSided() || strings.HasPrefix(t.String(), "dup(") || strings.Contains(t.String(), ",byte)")
}

func operationHint(op string, side *trace.Side) string {
	switch {
	case side.Declared != nil:
		return "Pass the type of the elements and their number, or make an operation with MPI_Op_create."
	case strings.HasSuffix(op, "loc"):
		return "It needs pairs of a value and an index, such as MPI_DOUBLE_INT."
	case side.Type == datatype.Char:
		return "For small numbers, use MPI_SIGNED_CHAR or MPI_UNSIGNED_CHAR."
	}
	return "Use the type that the values have and an operation for it, or make one with MPI_Op_create."
}
