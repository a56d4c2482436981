package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// Narration says in one sentence what the last step or move did, and why.
func (b *Builder) Narration() string {
	ref := b.Engine.Latest()
	switch f := b.Engine.Failure(); {
	case f != nil:
		return b.failure(f)
	case b.Engine.Done() && b.endsEarly():
		return fmt.Sprintf("The recorded run ended here, before every rank had finished. Simulation time %v s.",
			b.Engine.Now())
	case b.Engine.Done():
		return fmt.Sprintf("Every rank has finished. Simulation time %v s.", b.Engine.Now())
	case b.Engine.Position().Move > 0:
		return b.move()
	case ref.Index < 0:
		return "No action has started yet. Each step starts one, in the order of simulated time."
	}
	var at string
	if site := b.trace.Site(ref); site.Known() {
		at = " (" + site.String() + ")"
	}
	if before := b.ended(trace.Ref{Rank: ref.Rank, Index: ref.Index - 1}); before != "" {
		return fmt.Sprintf("Rank %d%s %s and now %s%s.", ref.Rank, at, before, b.started(ref), b.circumstances(ref))
	}
	return fmt.Sprintf("Rank %d%s %s%s.", ref.Rank, at, b.started(ref), b.circumstances(ref))
}

// ended says how an action ended. It is empty for one that never blocks.
func (b *Builder) ended(ref trace.Ref) string {
	if ref.Index < 0 {
		return ""
	}
	switch a := b.trace.Action(ref); {
	case a.Kind == trace.Compute:
		return "finished computing"
	case a.Kind == trace.Sleep:
		return "woke up"
	case a.Kind.PostsRequest():
		return ""
	case a.Kind.IsCollective():
		return "left the " + b.collectiveName(ref)
	case a.Kind == trace.Probe || a.Kind == trace.Mprobe:
		return "found its message"
	case a.Kind.IsCompletion() && !a.Kind.IsTest():
		return "finished waiting"
	case a.Kind.IsPointToPoint() && a.Recv.Peer >= 0:
		return fmt.Sprintf("got its message from rank %d", a.Recv.Peer)
	case a.Kind.IsPointToPoint() && a.Recv.Peer == trace.AnySource:
		return "got a message"
	case a.Kind.IsPointToPoint() && a.Send.Peer >= 0:
		return fmt.Sprintf("completed its send to rank %d", a.Send.Peer)
	}
	return ""
}

// started says what the action that has just started does.
func (b *Builder) started(ref trace.Ref) string {
	switch a := b.trace.Action(ref); {
	case a.Kind == trace.Init:
		return "starts"
	case a.Kind == trace.Finalize:
		return "finalizes"
	case a.Kind == trace.Compute:
		config := b.Engine.Config()
		host := config.Platform.Host(config.Hosts[ref.Rank])
		return fmt.Sprintf("computes %s, on a host of %v", unit.Flops(a.Amount), host.Speed)
	case a.Kind == trace.Sleep:
		return "sleeps for " + unit.Seconds(a.Amount).Short()
	case a.Kind.IsCollective():
		return b.entered(ref, a.Kind)
	case a.Kind.IsCompletion():
		return b.awaits(ref, &a)
	case a.Kind.SynchronisesEpoch():
		return b.synchronises(ref, a.Kind)
	case a.Kind.FullOnly():
		return b.manages(ref, &a)
	case a.Kind.IsPointToPoint():
		if messages := b.messagesOf(ref); messages[replay.Sender] != nil {
			return b.sends(messages[replay.Sender], cmp.Or(a.Details().Mode, a.Kind))
		} else if messages[replay.Receiver] != nil {
			return b.receives(messages[replay.Receiver], a.Kind)
		}
	}
	return "runs " + b.callSummary(ref)
}

// callSummary is an action without what the run observed of it.
func (b *Builder) callSummary(ref trace.Ref) string {
	return wording.Printable(b.trace.CallSummary(new(b.trace.Action(ref)), ref.Rank))
}

// manages says what an action does that only a full trace has, and that moves no data itself.
func (b *Builder) manages(ref trace.Ref, a *trace.Action) string {
	names, source := b.trace.RequestNames(a.Details().Requests), []trace.Rank{a.Recv.Peer}
	switch k := a.Kind; {
	case len(a.Details().Bad) > 0, k.IsProbe() && a.Recv.Peer == trace.NullPeer:
	case k.IsProbe() && b.Engine.Rank(ref.Rank).Activity == replay.Waits:
		return fmt.Sprintf("waits in its %v for a message from %s%s",
			k, rankset.Named(source...), b.meanwhile(ref.Rank, source))
	case k.IsProbe():
		return "probes for a message from " + rankset.Named(source...)
	case k == trace.SendInit || k == trace.RecvInit:
		return fmt.Sprintf("makes the persistent request %s, which does nothing until it is started", names)
	case k == trace.Cancel:
		return "asks to cancel " + names
	case k == trace.RequestFree:
		return "frees the request " + names
	case k == trace.CommFree:
		return "frees its communicator"
	case k == trace.TypeCommit:
		return "commits the type " + a.Send.TypeName()
	case k == trace.TypeFree:
		return "frees the type " + a.Send.TypeName()
	case k == trace.Unfreed:
		return "never frees " + b.trace.Arguments(a, ref.Rank)
	case k == trace.Abort:
		return "aborts the program " + b.trace.Arguments(a, ref.Rank)
	case k == trace.End:
		return "ends without finalize, " + b.trace.Arguments(a, ref.Rank)
	case k == trace.Unsupported:
		return "calls " + wording.Printable(a.Details().Function) + ", which the replay does not model"
	}
	return "runs " + b.callSummary(ref)
}

func (b *Builder) entered(ref trace.Ref, kind trace.Kind) string {
	arrived, size := b.attendance(ref)
	name := b.trace.CallName(ref)
	switch {
	case kind.PostsRequest():
		return fmt.Sprintf("starts the %v, which goes on in the background; %d of %d have started it",
			name, arrived, size)
	case arrived == size:
		return fmt.Sprintf("enters the %v as the last of %d", name, size)
	}
	return fmt.Sprintf("enters the %v, which %d of %d have reached", name, arrived, size)
}

func (b *Builder) awaits(ref trace.Ref, a *trace.Action) string {
	waits := "waits"
	if len(a.Details().Requests) > 0 {
		waits += " on " + b.trace.RequestNames(a.Details().Requests)
	}
	switch lacks := b.lacks(ref.Rank); {
	case a.Kind.IsTest():
		return "polls with " + b.callSummary(ref)
	case len(lacks) > 0:
		return waits + " for " + rankset.Named(lacks...) + b.meanwhile(ref.Rank, lacks)
	case b.Engine.Rank(ref.Rank).Activity == replay.Waits:
		return waits + " for data that is on its way"
	}
	return fmt.Sprintf("passes its %v at once, since nothing that it waits for is still running", a.Kind)
}

func (b *Builder) sends(m *replay.Message, kind trace.Kind) string {
	what := fmt.Sprintf("%s to rank %d", unit.ExactBytes(m.Bytes()), m.Send().Peer)
	config := b.Engine.Config()
	switch {
	case kind == trace.SendRecv:
		return fmt.Sprintf("sends %s while it receives from %s",
			what, rankset.Named(b.trace.Action(m.Send().Action).Recv.Peer))
	case m.Matched():
		return fmt.Sprintf("sends %s, whose receive is already posted, so the data leaves at once", what)
	case kind == trace.Bsend || kind == trace.Ibsend:
		return fmt.Sprintf("buffers %s and goes on", what)
	case m.Protocol == replay.Eager:
		return fmt.Sprintf("sends %s, which is buffered since it is below the eager limit of %s",
			what, unit.ExactBytes(config.Settings.EagerLimit))
	}
	why := "is too large to buffer"
	if kind == trace.Ssend || kind == trace.Issend {
		why = "is synchronous"
	} else if config.Unbuffered {
		why = "is not buffered"
	}
	if kind.PostsRequest() {
		return fmt.Sprintf("posts a send of %s, which %s and cannot leave before the receive", what, why)
	}
	to := []trace.Rank{m.Send().Peer}
	return fmt.Sprintf("waits, since its send of %s %s, for %s%s",
		unit.ExactBytes(m.Bytes()), why, rankset.Named(to...), b.meanwhile(m.Send().Action.Rank, to))
}

func (b *Builder) receives(m *replay.Message, kind trace.Kind) string {
	own := m.Receive()
	if m.Matched() {
		what := fmt.Sprintf("the %s that rank %d sent", unit.ExactBytes(m.Bytes()), m.Send().Action.Rank)
		if m.State == replay.Delivered {
			return fmt.Sprintf("takes %s, which have already arrived", what)
		}
		return fmt.Sprintf("matches %s, which are now on their way", what)
	}
	what := "a message"
	if !own.Unsized {
		what = unit.ExactBytes(own.Bytes)
	}
	if kind.PostsRequest() {
		return fmt.Sprintf("posts a receive for %s from %s, and goes on without waiting",
			what, rankset.Named(own.Peer))
	}
	return fmt.Sprintf("waits for %s from %s%s",
		what, rankset.Named(own.Peer), b.meanwhile(own.Action.Rank, []trace.Rank{own.Peer}))
}

// meanwhile is a clause on what the one rank that another waits for is doing.
func (b *Builder) meanwhile(waiter trace.Rank, awaited []trace.Rank) string {
	if len(awaited) != 1 || awaited[0] < 0 || awaited[0] == waiter {
		return ""
	}
	switch state := b.Engine.Rank(awaited[0]); {
	case state.Activity == replay.Done:
		return ", which has already finished"
	case state.Activity == replay.Computes:
		return ", which is still computing"
	case state.InCollective:
		return fmt.Sprintf(", which is in the %s", b.collectiveName(state.Action))
	}
	if lacks := b.lacks(awaited[0]); len(lacks) > 0 {
		return ", which is itself waiting for " + rankset.Named(lacks...)
	}
	return ", which has not come that far"
}

// headlineOrder lists the kinds of event that can describe a move, the most informative first.
var headlineOrder = []replay.EventKind{
	replay.Arrived, replay.Posted, replay.Matched, replay.Resumed, replay.Finished,
	replay.Released, replay.Completed,
}

// headline is the event that best describes the last move.
func (b *Builder) headline() (replay.Event, bool) {
	for _, kind := range headlineOrder {
		if i := slices.IndexFunc(b.events, func(e replay.Event) bool { return e.Kind == kind }); i >= 0 {
			return b.events[i], true
		}
	}
	return replay.Event{}, false
}

func (b *Builder) move() string {
	event, ok := b.headline()
	r, m := event.Action.Rank, event.Message
	switch {
	case !ok:
		return "The replay goes on inside the step."
	case event.Kind == replay.Finished:
		return fmt.Sprintf("Rank %d has finished.", r)
	case event.Kind == replay.Resumed && event.Action.Index < 0:
		return fmt.Sprintf("Rank %d has spent the time that comes before its first action.", r)
	case event.Kind == replay.Resumed:
		return fmt.Sprintf("Rank %d has spent the local time of its %v.", r, b.trace.Kind(event.Action))
	case m == nil || event.Kind == replay.Released || event.Kind == replay.Completed:
		return fmt.Sprintf("Rank %d sees a request complete.", r)
	}
	var text string
	switch {
	case event.Kind == replay.Arrived:
		text = fmt.Sprintf("%s from rank %d reach rank %d after %s",
			unit.ExactBytes(m.Bytes()), m.Send().Action.Rank, m.Send().Peer, (b.Engine.Now() - m.Departed).Short())
	case event.Side == replay.Sender:
		text = fmt.Sprintf("rank %d sends %s to rank %d", r, unit.ExactBytes(m.Bytes()), m.Send().Peer)
	default:
		text = fmt.Sprintf("rank %d posts its receive from %s", r, rankset.Named(m.Receive().Peer))
	}
	matched := slices.ContainsFunc(b.events, func(e replay.Event) bool { return e.Kind == replay.Matched })
	if matched && event.Kind != replay.Arrived {
		text += ", which finds its match"
	}
	if m.InCollective() {
		return fmt.Sprintf("In round %d of the %v, %s.", m.Round+1, b.collectiveOf(event.Action), text)
	}
	return capital(text) + "."
}

// collectiveOf names the collective whose messages an action posts. The barrier that a setting
// adds at the end has no line, so its messages name the rank's last action, if it has any.
func (b *Builder) collectiveOf(ref trace.Ref) string {
	if ref.Index >= 0 {
		if kind := b.trace.Kind(ref); kind.InSequence() {
			return b.collectiveName(ref)
		}
	}
	return "final barrier"
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
