// Package why gives the arithmetic behind the time of one action.
package why

import (
	"context"
	"errors"
	"fmt"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/report"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// Explanation divides the time of an action into parts, which add up to its duration.
type Explanation struct {
	Action trace.Ref
	Name   string
	Span   history.Span
	Parts  []Part
	// Chain lists the messages that made its time, each set off by the one before.
	Chain []Hop
	// Note says what the parts do not, such as why an action takes no time.
	Note string
}

// Duration is how long the action took, or has taken if it never ends.
func (x Explanation) Duration() unit.Seconds { return x.Span.End - x.Span.Start }

// Part is one term of the sum.
type Part struct {
	Kind Kind
	Time unit.Seconds
	// Detail is the arithmetic, or who is behind it.
	Detail string
}

// Kind is what a part's time went to.
type Kind uint8

const (
	Waiting     Kind = iota // for another rank to come
	Polling                 // in tests and probes
	Overhead                // around sends and receives
	Latency                 // of messages
	Transfer                // of their bytes, at the rate that they would get alone
	Contention              // what sharing links added to that
	Overlap                 // what of a message's time had passed before; it is negative
	Computing               // at the speed of one core
	SharedCores             // what sharing the host added to that
	Sleeping
)

func (k Kind) String() string {
	return [...]string{"waiting", "polling", "overhead", "latency", "transfer", "contention", "overlap",
		"computing", "shared cores", "sleeping"}[k]
}

// ErrNotReached is returned for an action that the history does not yet hold, or never will.
var ErrNotReached = errors.New("the replay has not come past this action")

// EngineAt returns an engine of the history's replay, at or before a position. It will be run
// forwards, and left with no observer.
type EngineAt func(replay.Position) *replay.Engine

// Explain accounts for the time of an action that has ended, or in which a failed replay stops.
// If messages or polls made that time, it replays them.
func Explain(ctx context.Context, h *history.History, ref trace.Ref, engineAt EngineAt) (Explanation, error) {
	done := h.Done()
	span, started := h.Span(ref)
	if !started || !span.Ended && !done {
		return Explanation{}, ErrNotReached
	}
	x := explainer{Explanation: Explanation{Action: ref, Name: report.Name(h, ref), Span: span},
		h: h, config: h.Config()}
	if !h.IsClosing(ref) {
		h.Trace().Decode(ref, &x.action)
	}
	if !span.Ended {
		x.unfinished()
		return x.Explanation, nil
	}
	x.waiting()
	if span.Local > x.busy {
		if err := x.communication(ctx, engineAt); err != nil {
			return Explanation{}, err
		}
	}
	if x.action.Kind == trace.Sleep {
		x.add(Sleeping, span.End-span.Local, "as the line says")
	} else if span.End > span.Local {
		x.computation(x.action.Amount, span.Local, span.End)
	}
	if len(x.Parts) == 0 {
		x.Note = x.whyNoTime()
	}
	return x.Explanation, nil
}

type explainer struct {
	Explanation
	h      *history.History
	config replay.Config
	action trace.Action
	// busy is when the action stopped waiting for the rank that set off its chain.
	busy unit.Seconds
}

// waiting accounts for the time until the action's cause started. A rank that came later still
// makes a wait state, but did not decide the action's end.
func (x *explainer) waiting() {
	cause, wait := x.h.Cause(x.Action), x.h.Wait(x.Action)
	started, _ := x.h.Start(cause)
	x.busy = max(started, x.Span.Start)
	x.add(Waiting, x.busy-x.Span.Start, "for rank %d to start its %s, at %v",
		cause.Rank, report.Name(x.h, cause), x.busy)
	if x.Span.Met > x.busy {
		x.Note = fmt.Sprintf("Rank %d started its %s only at %v, which makes %s of %v but did not decide the end.",
			wait.For.Rank, report.Name(x.h, wait.For), x.Span.Met, wait.Time.Short(), wait.State)
	} else if len(x.Parts) > 0 {
		x.Parts[0].Detail += fmt.Sprintf(" (%v)", wait.State)
	}
}

// add appends a part, unless it takes no time.
func (x *explainer) add(kind Kind, time unit.Seconds, format string, args ...any) {
	if time != 0 {
		x.Parts = append(x.Parts, Part{kind, time, fmt.Sprintf(format, args...)})
	}
}

// splitExcess divides a time into the ideal and the excess over it. An excess that the model's
// precision or rounding can explain is none.
func (x *explainer) splitExcess(actual, ideal unit.Seconds) (base, excess unit.Seconds) {
	noise := 2*x.config.Settings.TimingPrecision + 1e-13*x.Span.End
	excess = actual - ideal
	if -noise <= excess && excess <= noise {
		return actual, 0
	}
	return ideal, excess
}

func (x *explainer) computation(flops float64, from, to unit.Seconds) {
	id := x.config.Hosts[x.Action.Rank]
	host := x.config.Platform.Host(id)
	alone, excess := x.splitExcess(to-from, unit.Seconds(flops/float64(host.Speed)))
	x.add(Computing, alone, "%s / %v", unit.Flops(flops), host.Speed)

	var rivals []trace.Rank
	for r, other := range x.config.Hosts {
		if rank := trace.Rank(r); other == id && rank != x.Action.Rank {
			meter := x.h.Meter(rank)
			if before := meter.Until(from); meter.Until(to).Computing > before.Computing {
				rivals = append(rivals, rank)
			}
		}
	}
	with := "other work"
	if len(rivals) > 0 {
		with = rankset.Named(rivals...)
	}
	x.add(SharedCores, excess, "it got %v, sharing the %s of %s with %s",
		unit.Speed(flops/float64(to-from)), wording.Counted(host.Cores, "core"),
		wording.Printable(x.config.Platform.HostName(id)), with)
}

// unfinished explains an action in which the replay stopped.
func (x *explainer) unfinished() {
	kind, detail := Waiting, "until the replay stopped"
	if x.action.Kind == trace.Compute {
		kind = Computing
	} else if x.action.Kind == trace.Sleep {
		kind = Sleeping
	}
	if failure := x.h.Failure(); failure != nil {
		x.Note = fmt.Sprintf("It never ends: the replay stops (%v).", failure.Reason)
		for _, stuck := range failure.Stuck {
			if stuck.Action.Rank == x.Action.Rank && len(stuck.For) > 0 {
				x.Note = fmt.Sprintf("It never ends: it waits for %s.", rankset.Named(stuck.For...))
			}
		}
	}
	x.add(kind, x.Duration(), "%s", detail)
}

func (x *explainer) whyNoTime() string {
	a := &x.action
	switch {
	case replay.Rejected(a):
		return "MPI rejected the call, so it has no effect."
	case a.Details().Outcome == trace.NotDone && !x.config.IgnoreResults:
		return "The poll failed in the recorded run, so it does nothing."
	case a.Details().Cancelled && !x.config.IgnoreResults:
		return "It was cancelled in the recorded run, so there is no message."
	case a.Kind.IsProbe() && a.Recv.Peer != trace.NullPeer && a.Details().Outcome == trace.Done:
		return "Its message had already been sent."
	case (a.Kind.IsPointToPoint() || a.Kind.IsProbe()) && a.Send.Peer == trace.NullPeer && a.Recv.Peer == trace.NullPeer:
		return "Its peer is MPI_PROC_NULL, so there is no message."
	case a.Kind.PostsRequest():
		return "It only posts a request. The wait for that request pays for what is left."
	case a.Kind.IsOneSided():
		return "It only starts the transfer. The call that completes it pays for what is left."
	case a.Kind == trace.Bsend:
		return "A buffered send returns at once. The receive pays for the transfer."
	case a.Kind == trace.Send && a.Send.Bytes() < x.config.Settings.EagerLimit && !x.config.Unbuffered:
		return fmt.Sprintf("%s is below the eager limit of %s, so the send is buffered and returns at once. "+
			"The receive pays for the transfer.",
			unit.ExactBytes(a.Send.Bytes()), unit.ExactBytes(x.config.Settings.EagerLimit))
	case a.Kind.IsCompletion():
		return "Nothing that it waits for was still under way."
	case a.Kind.IsCollective():
		return "This rank had no message to wait for, and any that it sent was buffered."
	}
	return "The timing model charges nothing for it."
}
