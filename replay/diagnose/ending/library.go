package ending

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"rankstep/replay"
	"rankstep/replay/collective"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// A library is the MPI of a recorded run.
type library struct {
	pass *pass.Pass
	// strayHint is strayMessagesHint, which reads the whole trace.
	strayHint func() string
}

func libraryOf(p *pass.Pass) library {
	return library{p, sync.OnceValue(func() string { return strayMessagesHint(p) })}
}

// fault is how the library itself may have made a call fail in which the trace shows no fault, or nil.
func (l library) fault(call trace.Ref) *diagnose.RecordingCause {
	p := l.pass
	if call.Index < 0 || !p.IsStuck(call) && p.Action(call).Details().Error == "" {
		return nil
	}
	a := p.Action(call)
	fault := &diagnose.RecordingCause{Lossy: call}
	switch {
	case a.Kind == trace.Bcast && l.strayHint() != "":
		fault.Reason, fault.Advice = "however, the trace shows no fault in that call", l.strayHint()
	case a.Kind.IsCollective() && strings.EqualFold(a.Details().Error, "truncate"):
		fault.Reason = "however, no other rank's call of it disagrees"
		fault.Advice = "The MPI library may be at fault. Record the run with another algorithm, or another MPI."
	case replay.UsesRequests(a.Kind) && reusesNullPersistent(p.Trace, call):
		fault.Reason = "however, SimGrid fails there in a correct program"
		fault.Advice = "Its waits lose a persistent request whose peer is MPI_PROC_NULL. " +
			"If smpirun ran the program, leave such requests out, or record with another MPI."
	case p.IsStuck(call) && slices.ContainsFunc(p.Unmodelled, func(ref trace.Ref) bool {
		return p.Action(ref).Details().Function == "MPI_Testany"
	}):
		fault.Reason = "however, an earlier MPI_Testany may have misled the program"
		fault.Advice = "SimGrid's overlooks non-blocking collectives. Use MPI_Waitany there, or record with another MPI."
	default:
		return nil
	}
	return fault
}

// strayMessagesHint is empty unless SimGrid's broadcasts can spoil a run with these hosts and settings.
func strayMessagesHint(p *pass.Pass) string {
	algorithm := p.Config.Settings.Algorithms.StrayMessages(collective.NewPlacement(p.Trace, p.Config.Hosts))
	if algorithm == "" {
		return ""
	}
	return fmt.Sprintf("On these hosts SimGrid's bcast %s sends stray messages, which can hang or abort a correct "+
		"program. Record with --cfg=smpi/bcast:default to rule that out.", algorithm)
}

// reusesNullPersistent reports whether a call names a persistent request with no peer, after a wait or test has.
func reusesNullPersistent(tr *trace.Trace, call trace.Ref) bool {
	awaited := map[trace.RequestID]bool{} // has a key for each such request
	for ref, a := range tr.Each(call.Rank, replay.UsesRequests) {
		requests := a.Details().Requests
		if ref == call {
			return slices.ContainsFunc(requests, func(id trace.RequestID) bool { return awaited[id] })
		}
		for _, id := range requests {
			switch _, noPeer := awaited[id]; {
			case a.Kind == trace.RequestFree || id == trace.NullRequest:
				delete(awaited, id)
			case a.Kind == trace.SendInit || a.Kind == trace.RecvInit:
				if a.Send.Peer == trace.NullPeer && a.Recv.Peer == trace.NullPeer {
					awaited[id] = false
				}
			case noPeer && a.Kind.IsCompletion():
				awaited[id] = true
			}
		}
	}
	return false
}
