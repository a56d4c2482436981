package pass

import (
	"cmp"
	"fmt"
	"iter"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/wording"
)

// End is one side of a point-to-point action.
type End struct {
	Ref  trace.Ref
	Side replay.Side
	trace.Envelope
}

// Rank is the sender or the receiver that the envelope names.
func (e End) Rank(side replay.Side) trace.Rank {
	if side == replay.Sender {
		return e.Source
	}
	return e.Dest
}

// Inbox is the envelope of a receive that takes any message to the same rank.
func Inbox(e trace.Envelope) trace.Envelope {
	e.Source, e.Tag = trace.AnySource, trace.AnyTag
	return e
}

// EndOf is the send or the receive of a message, as its action wrote it.
func (p *Pass) EndOf(m *replay.Message, side replay.Side) End {
	e := &m.Ends[side]
	envelope := trace.Envelope{Comm: p.Trace.CommOf(e.Action), Source: e.Action.Rank, Dest: e.Peer, Tag: e.Tag}
	if side == replay.Receiver {
		envelope.Source, envelope.Dest = envelope.Dest, envelope.Source
		if p.Trace.Full() { // the replay narrows a wildcard to what the run observed
			a := p.Trace.Action(e.Action)
			envelope = a.RecvEnvelope(e.Action.Rank)
		}
	}
	return End{Ref: e.Action, Side: side, Envelope: envelope}
}

// UnmatchedEnd is the one end of a message that is not matched.
func (p *Pass) UnmatchedEnd(m *replay.Message) End {
	if m.Has[replay.Sender] {
		return p.EndOf(m, replay.Sender)
	}
	return p.EndOf(m, replay.Receiver)
}

// CompareRefs orders actions by rank, and then by index.
func CompareRefs(a, b trace.Ref) int {
	return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Index, b.Index))
}

// CompareEnds orders ends by action, with the send first.
func CompareEnds(a, b End) int { return cmp.Or(CompareRefs(a.Ref, b.Ref), cmp.Compare(a.Side, b.Side)) }

// Fits reports whether two ends could meet.
func (e End) Fits(other End) bool {
	if e.Side == replay.Sender {
		e, other = other, e
	}
	return e.Side != other.Side && e.Matches(other.Envelope)
}

// Peer is the rank at the other side, which may be any source.
func (e End) Peer() trace.Rank { return e.Rank(1 - e.Side) }

// Data is what an end sends, or has room for.
func (p *Pass) Data(e End) *trace.Side {
	if e.Side == replay.Sender {
		return &p.Action(e.Ref).Send
	}
	return &p.Action(e.Ref).Recv
}

// HasEnds reports whether EndsOf may yield something for an action of this kind.
func HasEnds(k trace.Kind) bool { return k.IsPointToPoint() || k.IsProbe() }

// EndsOf yields the send and the receive of a point-to-point action, where it has them and they were not cancelled.
// A probe that never returned stands for the receive that would have followed it.
func EndsOf(ref trace.Ref, a *trace.Action) iter.Seq[End] {
	return func(yield func(End) bool) {
		send, recv := a.Sides()
		switch d := a.Details(); {
		case d.Cancelled:
			return
		case a.Kind.IsProbe() && d.Outcome == trace.Stuck && a.Recv.Peer != trace.NullPeer:
			recv = &a.Recv
		}
		if send != nil && !yield(End{ref, replay.Sender, a.SendEnvelope(ref.Rank)}) {
			return
		}
		if recv != nil {
			yield(End{ref, replay.Receiver, a.RecvEnvelope(ref.Rank)})
		}
	}
}

// EndsAfter yields the later sends and receives of a rank.
func (p *Pass) EndsAfter(ref trace.Ref) iter.Seq[End] {
	return func(yield func(End) bool) {
		for ref, a := range p.After(ref, HasEnds) {
			for e := range EndsOf(ref, a) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// EndsOfRank yields all sends and receives of a rank.
func (p *Pass) EndsOfRank(r trace.Rank) iter.Seq[End] {
	return p.EndsAfter(trace.Ref{Rank: r, Index: -1})
}

// Towards describes the envelope as this end sees it: "to rank 3 with tag 4".
func (e End) Towards() string {
	if e.Side == replay.Sender {
		return "to " + rankset.Named(e.Dest) + " with " + trace.TagName(e.Tag)
	}
	return "from " + rankset.Named(e.Source) + " with " + trace.TagName(e.Tag)
}

// Describe describes an action without its sizes: "recv from rank 5 with tag 4".
func (p *Pass) Describe(ref trace.Ref) string {
	a := p.Action(ref)
	switch {
	case a.Kind == trace.SendRecv || a.Kind == trace.IsendRecv:
		return p.Call(ref)
	case a.Kind.IsProbe():
		return fmt.Sprintf("%v %s", a.Kind, p.Towards(End{ref, replay.Receiver, a.RecvEnvelope(ref.Rank)}))
	case a.Kind.IsPointToPoint():
		for e := range EndsOf(ref, a) {
			return fmt.Sprintf("%v %s", a.Kind, p.Towards(e))
		}
	}
	return p.Call(ref)
}

// DescribeLine names an action in the message of a finding that is placed at from: "halo.c:36" if its source is known,
// and else by its line of the trace.
func (p *Pass) DescribeLine(ref, from trace.Ref) string {
	file, line := p.Trace.Line(ref)
	other, _ := p.Trace.Line(from)
	switch source := p.Trace.Source(ref); {
	case source.Line > 0:
		return source.Short()
	case other == file && p.Trace.Source(from).Line == 0:
		return fmt.Sprintf("line %d", line)
	case p.Trace.FilePerRank():
		return fmt.Sprintf("line %d of rank %d", line, ref.Rank)
	}
	return wording.ShortPlace(file, line)
}

// SideNames has the word for each side of a message.
var SideNames = [...]string{replay.Sender: "send", replay.Receiver: "receive"}

// IsExchange reports whether a call both sends and receives.
func IsExchange(k trace.Kind) bool { return k == trace.SendRecv || k == trace.IsendRecv }

// IsSynchronous reports whether a send completes only once its receive is posted.
func (p *Pass) IsSynchronous(send trace.Ref) bool {
	kind := p.Trace.Kind(send)
	return kind == trace.Ssend || kind == trace.Issend ||
		kind == trace.Start && p.Action(send).Details().Mode == trace.Issend
}
