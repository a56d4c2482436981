package static

import (
	"fmt"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/trace"
)

// This file has the calls of a full trace that are invalid for what their rank has done before.

// usage is what a rank has done so far.
type usage struct {
	init, finalize trace.Ref // the index is -1 if there is none
	// early is the first call, while no init has come.
	early trace.Ref
	types map[datatype.ID]typeState
	// sessions is nil until hasSessions has looked.
	sessions *bool
}

// typeState counts the commits of a name that no free has undone, since types of one shape may share it.
type typeState struct {
	commits int
	free    *trace.Ref
}

func newUsage(r trace.Rank) *usage {
	none := trace.Ref{Rank: r, Index: -1}
	return &usage{init: none, finalize: none, early: none, types: map[datatype.ID]typeState{}}
}

// isCall reports whether an action stands for an MPI call.
func isCall(k trace.Kind) bool {
	return k <= trace.Finalize || k >= trace.CommFree && k != trace.End && k != trace.Unfreed
}

// misuse reports an invalid call that a replay may still carry out.
func (res *Result) misuse(ref trace.Ref, a *trace.Action, what, hint string, related ...diagnose.Place) {
	cause := res.Add(diagnose.InvalidArgument, diagnose.Error, ref, func(f *diagnose.Finding) {
		f.Message, f.Hint = fmt.Sprintf("rank %d %s", ref.Rank, what), hint
		f.Places = append(f.Places, related...)
	})
	if replay.Rejected(a) || a.Details().Outcome == trace.Stuck {
		res.noteInvalid(ref, a, cause)
	}
}

const initHint = "Call MPI_Init first, on every rank."

// checkUsage looks at the next action of a rank, and reports whether it comes after the end of MPI.
func (res *Result) checkUsage(u *usage, ref trace.Ref, a *trace.Action) (late bool) {
	switch {
	case !isCall(a.Kind), a.Kind == trace.Abort:
	case u.finalize.Index >= 0 && !res.hasSessions(u):
		res.misuse(ref, a, fmt.Sprintf("calls %s after MPI_Finalize", res.Call(ref)),
			"Move MPI_Finalize behind the last call. MPI cannot be started again.",
			diagnose.At(u.finalize, "ends MPI"))
		return true
	case a.Kind == trace.Finalize:
		u.finalize = ref
	case a.Kind == trace.Init:
		res.checkInit(u, ref, a)
	default:
		if u.init.Index < 0 && u.early.Index < 0 && a.Kind != trace.Unsupported {
			u.early = ref
		}
		res.checkTypes(u, ref, a)
		if a.Details().Op != "" && len(a.Details().Bad) == 0 {
			res.checkOperation(ref, a)
		}
	}
	return false
}

// hasSessions reports whether a rank starts a session of MPI 4, whose calls need no MPI_Init.
func (res *Result) hasSessions(u *usage) bool {
	if u.sessions == nil {
		u.sessions = new(false)
		for _, call := range res.Actions(u.init.Rank, func(k trace.Kind) bool { return k == trace.Unsupported }) {
			*u.sessions = *u.sessions || call.Details().Function == "MPI_Session_init"
		}
	}
	return *u.sessions
}

func (res *Result) checkInit(u *usage, ref trace.Ref, a *trace.Action) {
	switch {
	case u.init.Index >= 0:
		res.misuse(ref, a, "calls MPI_Init a second time", "Call it once. MPI_Initialized tells whether it was called.",
			diagnose.At(u.init, "the first call"))
	case u.early.Index >= 0 && !res.hasSessions(u):
		res.misuse(u.early, res.Action(u.early), fmt.Sprintf("calls %s before MPI_Init", res.Call(u.early)), initHint,
			diagnose.At(ref, "starts MPI"))
	}
	u.init = ref
}

func (res *Result) checkTypes(u *usage, ref trace.Ref, a *trace.Action) {
	if a.Send.Declared == nil && a.Recv.Declared == nil || a.Kind == trace.Start || len(a.Details().Bad) > 0 {
		return
	}
	state := u.types[a.Send.Type]
	switch a.Kind {
	case trace.TypeCommit:
		u.types[a.Send.Type] = typeState{commits: state.commits + 1}
		return
	case trace.TypeFree:
		u.types[a.Send.Type] = typeState{max(state.commits-1, 0), new(ref)}
		return
	}
	send, recv := a.Sides()
	if a.Kind == trace.SendInit || a.Kind == trace.RecvInit {
		send = a.MainSide()
	}
	for _, s := range [...]*trace.Side{send, recv} {
		if s == nil || s.Declared == nil || u.types[s.Type].commits > 0 {
			continue
		}
		what := fmt.Sprintf("uses type %s in its %s", s.Declared.Name(), res.Call(ref))
		if free := u.types[s.Type].free; free != nil {
			res.misuse(ref, a, what+", but has freed it", freedHint, diagnose.At(*free, "freed it"))
		} else if res.Trace.Has(trace.TypeCommit) || a.Details().Error == "type" {
			res.misuse(ref, a, what+", but has not committed it", "Call MPI_Type_commit before the type's first use.")
		}
		return
	}
}
