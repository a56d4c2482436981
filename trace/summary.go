package trace

import (
	"fmt"
	"strconv"

	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// PeerName is a rank's number, or "any" or "none" for a special peer.
func PeerName(r Rank) string {
	switch r {
	case AnySource:
		return "any"
	case NullPeer:
		return "none"
	}
	return strconv.Itoa(int(r))
}

// TagName is a tag as it reads in a sentence: "tag 4" or "any tag".
func TagName(tag Tag) string {
	if tag == AnyTag {
		return "any tag"
	}
	return "tag " + strconv.Itoa(int(tag))
}

// InBytes reports whether the side's count is in bytes although its type is larger or derived.
func (s *Side) InBytes() bool { return s.Unit == 1 && s.Type.Size() != 1 && s.Declared == nil }

// TypeName is the name of the side's type.
func (s *Side) TypeName() string { return s.Data().TypeName() }

// Items is what the side counts, such as "8 × int", or "12 B of int" where the count is in bytes.
func (s *Side) Items() string {
	switch {
	case s.Count < 0:
		return "any size"
	case s.InBytes():
		return unit.ExactBytes(s.Bytes()) + " of " + s.Type.String()
	}
	return wording.Count(s.Count) + " × " + s.TypeName()
}

// Size spells out how large the side is, such as "16 × double (8 B) = 128 B".
func (s *Side) Size() string {
	switch {
	case s.Count < 0 || s.InBytes():
		return s.Items()
	case !s.Sized():
		return s.Items() + " (size unknown)"
	}
	return fmt.Sprintf("%s (%s) = %s", s.Items(), unit.ExactBytes(s.Unit), unit.ExactBytes(s.Bytes()))
}

// Summary describes in a few words the action at ref and what the run observed of it, such as
// "recv ← 5 tag 4", "bcast 8 × int from 4[0] on row1" or "test b: 18,211 polls failed".
func (t *Trace) Summary(ref Ref) string {
	a := t.Action(ref)
	if result := t.Result(&a); result != "" {
		return t.CallSummary(&a, ref.Rank) + ": " + result
	}
	return t.CallSummary(&a, ref.Rank)
}

// CallSummary is the Summary of an action that this rank runs, without its Result.
func (t *Trace) CallSummary(a *Action, rank Rank) string {
	if a.Kind == CommFree && len(a.Details().Bad) == 0 {
		return joinWords(t.Spell(a), t.Comm(a.Comm).Name())
	}
	var requests string
	if a.Kind.namesRequests() {
		requests = t.RequestNames(a.Details().Requests)
	}
	call := joinWords(t.Spell(a), requests, t.Arguments(a, rank), a.Details().Operation())
	return joinWords(call+t.OnComm(a.Comm), t.handles(a))
}

// Arguments is the part of a summary that has the peers, tags and counts: "← 5 tag 4" or "8 × int from 0".
func (t *Trace) Arguments(a *Action, rank Rank) string {
	side, d := a.MainSide(), a.Details()
	switch k := a.Kind.Blocking(); {
	case k == Compute:
		return unit.Flops(a.Amount)
	case k == Sleep:
		return unit.Seconds(a.Amount).Short()
	case k == Migrate:
		return unit.ExactBytes(side.Bytes())
	case k == IO:
		return a.Access.String() + " " + unit.ExactBytes(side.Bytes())
	case k == TypeCommit || k == TypeFree:
		return side.TypeName()
	case k == Abort || k == End:
		return d.Exit.describe()
	case k == Unfreed:
		return strconv.Itoa(int(d.Leak.Count)) + " × " + string(d.Leak.Object)
	case k == Unsupported:
		return d.Function
	case k.IsSendRecv() && (a.Send.Tag != 0 || a.Recv.Tag != 0) && t.Full():
		return joinWords(t.arrow(a, &a.Send), TagName(a.Send.Tag), t.arrow(a, &a.Recv), TagName(a.Recv.Tag))
	case k.IsSendRecv():
		return t.arrow(a, &a.Send) + " " + t.arrow(a, &a.Recv)
	case k.IsPointToPoint() || k.IsProbe() || k == SendInit || k == RecvInit:
		return t.arrow(a, side) + " " + TagName(side.Tag)
	case k.IsCompletion() && len(d.Requests) > 0:
		return ""
	case k == Wait || k == Test:
		return a.Key.Describe(rank)
	case k == Waitall && a.Requests != AllRequests:
		return strconv.Itoa(int(a.Requests))
	case k.SynchronisesEpoch():
		return t.epochArguments(a)
	case k.IsOneSided():
		return side.Items() + " " + t.arrow(a, side)
	case k.RootSends():
		return side.Items() + " from " + t.RootName(a)
	case k.IsRooted():
		return side.Items() + " to " + t.RootName(a)
	case k.HasBuffers():
		return side.Items()
	}
	return ""
}

func (t *Trace) arrow(a *Action, side *Side) string {
	if side == &a.Recv {
		return "← " + t.MemberName(a.Comm, side.Peer)
	}
	return "→ " + t.MemberName(a.Comm, side.Peer)
}

// Describe names the request with this key, as the rank that posted it sees it.
func (k Key) Describe(rank Rank) string {
	if k == Unnamed {
		return ""
	}
	if kind, ok := k.Collective(); ok {
		return "for " + kind.String()
	}
	switch {
	case k.Tag == IsendRecvTag:
		return "→ " + PeerName(k.Dst) + " ← " + PeerName(k.Src)
	case k.Tag == PutTag:
		return "for Rput → " + PeerName(k.Dst)
	case k.Tag == GetTag:
		return "for Rget ← " + PeerName(k.Src)
	case k.Tag == AccumulateTag:
		return "for Raccumulate → " + PeerName(k.Dst)
	case k.Dst == rank && k.Src != rank:
		return "← " + PeerName(k.Src) + " " + TagName(k.Tag)
	case k.Src == rank:
		return "→ " + PeerName(k.Dst) + " " + TagName(k.Tag)
	}
	return PeerName(k.Src) + " → " + PeerName(k.Dst) + " " + TagName(k.Tag)
}
