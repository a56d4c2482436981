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

// Summary describes in a few words the action that this rank runs, such as
// "recv ← 5 tag 4", "bcast 8 × int from 0" or "compute 686.2 kflop".
func (a *Action) Summary(rank Rank) string {
	if detail := a.detail(rank); detail != "" {
		return a.Kind.String() + " " + detail
	}
	return a.Kind.String()
}

func (a *Action) detail(rank Rank) string {
	side := a.MainSide()
	switch k := a.Kind.Blocking(); {
	case k == Compute:
		return unit.Flops(a.Amount)
	case k == Sleep:
		return unit.Seconds(a.Amount).Short()
	case k == Migrate:
		return unit.ExactBytes(side.Bytes())
	case k == IO:
		return a.Access.String() + " " + unit.ExactBytes(side.Bytes())
	case k.IsSendRecv():
		return "→ " + PeerName(a.Send.Peer) + " ← " + PeerName(a.Recv.Peer)
	case k.IsPointToPoint():
		return a.arrow(side) + " " + TagName(side.Tag)
	case k == Wait || k == Test:
		return a.Key.Describe(rank)
	case k == Waitall && a.Requests != AllRequests:
		return strconv.Itoa(int(a.Requests))
	case k.IsOneSided():
		return side.Items() + " " + a.arrow(side)
	case k == Bcast || k == Scatter || k == Scatterv:
		return fmt.Sprintf("%s from %d", side.Items(), a.Root)
	case k.IsRooted():
		return fmt.Sprintf("%s to %d", side.Items(), a.Root)
	case k.IsCollective() && k != Barrier && !k.IsConstructor():
		return side.Items()
	}
	return ""
}

func (a *Action) arrow(side *Side) string {
	if side == &a.Recv {
		return "← " + PeerName(side.Peer)
	}
	return "→ " + PeerName(side.Peer)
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
