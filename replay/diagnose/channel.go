package diagnose

import (
	"cmp"
	"fmt"
	"iter"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/wording"
)

// end is one side of a point-to-point action.
type end struct {
	ref  trace.Ref
	side replay.Side
	trace.Envelope
}

// rank is the sender or the receiver that the envelope names.
func (e end) rank(side replay.Side) trace.Rank {
	if side == replay.Sender {
		return e.Source
	}
	return e.Dest
}

// inbox is the envelope of a receive that takes any message to the same rank.
func inbox(e trace.Envelope) trace.Envelope {
	e.Source, e.Tag = trace.AnySource, trace.AnyTag
	return e
}

// endOf is the send or the receive of a message, as its action wrote it.
func (x *pass) endOf(m *replay.Message, side replay.Side) end {
	e := &m.Ends[side]
	envelope := trace.Envelope{Comm: x.tr.CommOf(e.Action), Source: e.Action.Rank, Dest: e.Peer, Tag: e.Tag}
	if side == replay.Receiver {
		envelope.Source, envelope.Dest = envelope.Dest, envelope.Source
	}
	return end{ref: e.Action, side: side, Envelope: envelope}
}

// looseEnd is the one end of a message that is not matched.
func (x *pass) looseEnd(m *replay.Message) end {
	if m.Has[replay.Sender] {
		return x.endOf(m, replay.Sender)
	}
	return x.endOf(m, replay.Receiver)
}

func compareRefs(a, b trace.Ref) int {
	return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Index, b.Index))
}

func compareEnds(a, b end) int { return cmp.Or(compareRefs(a.ref, b.ref), cmp.Compare(a.side, b.side)) }

// fits reports whether two ends could meet.
func (e end) fits(other end) bool {
	if e.side == replay.Sender {
		e, other = other, e
	}
	return e.side != other.side && e.Matches(other.Envelope)
}

func (e end) peer() trace.Rank { return e.rank(1 - e.side) }

// data is what an end sends, or has room for.
func (x *pass) data(e end) *trace.Side {
	if e.side == replay.Sender {
		return &x.action(e.ref).Send
	}
	return &x.action(e.ref).Recv
}

// endsOf yields the send and the receive of a point-to-point action, where it has them.
func endsOf(ref trace.Ref, a *trace.Action) iter.Seq[end] {
	return func(yield func(end) bool) {
		send, recv := a.Sides()
		if send != nil && !yield(end{ref, replay.Sender, a.SendEnvelope(ref.Rank)}) {
			return
		}
		if recv != nil {
			yield(end{ref, replay.Receiver, a.RecvEnvelope(ref.Rank)})
		}
	}
}

// endsAfter yields the later sends and receives of a rank.
func (x *pass) endsAfter(ref trace.Ref) iter.Seq[end] {
	return func(yield func(end) bool) {
		for ref, a := range x.after(ref, trace.Kind.IsPointToPoint) {
			for e := range endsOf(ref, a) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

func (x *pass) endsOfRank(r trace.Rank) iter.Seq[end] {
	return x.endsAfter(trace.Ref{Rank: r, Index: -1})
}

// towards describes the envelope as this end sees it: "to rank 3 with tag 4".
func (e end) towards() string {
	if e.side == replay.Sender {
		return "to " + rankset.Named(e.Dest) + " with " + trace.TagName(e.Tag)
	}
	return "from " + rankset.Named(e.Source) + " with " + trace.TagName(e.Tag)
}

// call describes an action without its sizes: "recv from rank 5 with tag 4".
func (x *pass) call(ref trace.Ref) string {
	a := x.action(ref)
	switch {
	case a.Kind == trace.SendRecv || a.Kind == trace.IsendRecv:
		return a.Kind.String()
	case a.Kind.IsPointToPoint():
		for e := range endsOf(ref, a) {
			return fmt.Sprintf("%v %s", a.Kind, e.towards())
		}
	}
	return a.Kind.String()
}

// line is "line 31", with the file's name if the reader's eye is on a line of another file.
func (x *pass) line(ref, from trace.Ref) string {
	file, line := x.tr.Line(ref)
	if other, _ := x.tr.Line(from); other != file {
		return wording.ShortPlace(file, line)
	}
	return fmt.Sprintf("line %d", line)
}

var sideNames = [...]string{replay.Sender: "send", replay.Receiver: "receive"}

func isExchange(k trace.Kind) bool { return k == trace.SendRecv || k == trace.IsendRecv }
