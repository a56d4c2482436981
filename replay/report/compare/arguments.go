package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// address is the size above which an offset is taken for an address, as with MPI_BOTTOM or a dynamic window.
const address = 1 << 32

// differ is the mismatch between two values, or none if they are equal.
func differ[T comparable](what string, a, b T, spell func(T) string) mismatch {
	if a == b {
		return mismatch{}
	}
	return mismatch{what, [2]string{spell(a), spell(b)}}
}

// differAt is the mismatch between the first items that differ in two lists.
func differAt[T comparable](what string, a, b []T) mismatch {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return differ(fmt.Sprintf("%s[%d]", what, i), a[i], b[i], plain)
		}
	}
	if len(a) != len(b) {
		return differ("length of "+what, len(a), len(b), number)
	}
	return mismatch{}
}

func plain[T any](v T) string { return cmp.Or(fmt.Sprint(v), "none") }

func number[N ~int | ~int32 | ~int64 | ~uint32](n N) string { return strconv.FormatInt(int64(n), 10) }

func tagName(tag trace.Tag) string {
	if tag == trace.AnyTag {
		return "any"
	}
	return number(tag)
}

// arguments finds the first argument that differs between two calls of one kind. Addresses and names are none.
func (w *walk) arguments(a, b *trace.Action) mismatch {
	if m := w.comms(a.Comm, b.Comm); m.what != "" {
		return m
	}
	// SimGrid's recorder does not tell communicators, and so a root in one means nothing.
	if a.Root != b.Root && a.Kind.IsRooted() && !w.resized && (!w.mixed || a.Comm == b.Comm) {
		return mismatch{"root", [2]string{w.traces[0].RootName(a), w.traces[1].RootName(b)}}
	}
	// These come before the sides, whose counts are in bytes and so change with the types.
	if m := w.peerTypes(a.Details(), b.Details()); m.what != "" {
		return m
	}
	m := w.sides(a, b)
	if m.what != "" || w.mixed {
		return m
	}
	if usesRequests(a.Kind) && !w.resized {
		m = w.requests(a, b)
	} else if a.Kind.IsCollective() && !w.resized {
		m = displacements(a, b)
	}
	if m.what == "" && (a.HasDetails() || b.HasDetails()) {
		m = w.details(a.Details(), b.Details())
	}
	if m.what == "" {
		m = differ("access", a.Access, b.Access, plain)
	}
	return m
}

// comms tells communicators apart by their members.
func (m *matcher) comms(a, b trace.CommID) mismatch {
	if m.mixed || a == trace.World && b == trace.World {
		return mismatch{}
	}
	x, y := m.traces[0].Comm(a), m.traces[1].Comm(b)
	same, known := m.sameComms[[2]trace.CommID{a, b}]
	if !known {
		same = slices.Equal(x.Members(), y.Members())
		m.sameComms[[2]trace.CommID{a, b}] = same
	}
	if (same || m.resized) && (a == trace.World) == (b == trace.World) {
		return mismatch{}
	}
	name := func(c *trace.Comm) string {
		return fmt.Sprintf("%s %v", c.Name(), c.Members()[:min(c.Size(), 8)]) + " of " + number(c.Size())
	}
	return mismatch{"communicator", [2]string{name(x), name(y)}}
}

// sides compares what two calls of one kind send and receive.
func (m *matcher) sides(a, b *trace.Action) mismatch {
	var found mismatch
	sends, receives := true, true
	if a.Kind.IsCollective() {
		sends, receives = usedSides(a, b)
	} else if a.Kind.IsCompletion() {
		return found
	}
	if sends {
		found = m.side(a.Kind, &a.Send, &b.Send, "destination", "send ")
	}
	if receives && found.what == "" {
		found = m.side(a.Kind, &a.Recv, &b.Recv, "source", "receive ")
	}
	return found
}

// usedSides tells which sides MPI reads in both of two collectives.
func usedSides(a, b *trace.Action) (sends, receives bool) {
	send, recv := a.Sides()
	otherSend, otherRecv := b.Sides()
	inPlace := a.Details().InPlace || b.Details().InPlace
	return send != nil && otherSend != nil && !inPlace, recv != nil && otherRecv != nil
}

// displacements compares where two collectives with the same counts have their blocks.
func displacements(a, b *trace.Action) (found mismatch) {
	x, y := a.Details(), b.Details()
	sends, receives := usedSides(a, b)
	// A scatter in place keeps its own block, and still sends the others.
	if sends || a.Kind.RootSends() && a.IsRoot() {
		found = differInPlaces("send displacements", a.Send.Counts, x.SendDispls, y.SendDispls)
	}
	if receives && found.what == "" {
		found = differInPlaces("receive displacements", a.Recv.Counts, x.RecvDispls, y.RecvDispls)
	}
	return found
}

// differInPlaces finds the first block with data that starts elsewhere. Without a list, the blocks are packed in order.
func differInPlaces(what string, counts, a, b []int64) mismatch {
	var packed int64
	for i, count := range counts {
		starts := [2]int64{packed, packed}
		for run, list := range [2][]int64{a, b} {
			if i < len(list) {
				starts[run] = list[i]
			}
		}
		if count > 0 && starts[0] != starts[1] {
			return differ(fmt.Sprintf("%s[%d]", what, i), starts[0], starts[1], number)
		}
		packed += max(count, 0)
	}
	return mismatch{}
}

func (m *matcher) side(k trace.Kind, a, b *trace.Side, peer, direction string) mismatch {
	// SimGrid's recorder writes one number for both of the peers that are not ranks.
	if a.Peer != b.Peer && !m.resized && (!m.mixed || a.Peer >= 0 && b.Peer >= 0) {
		return differ(peer, a.Peer, b.Peer, trace.PeerName)
	}
	if (m.mixed || m.resized) && (a.Peer == trace.NullPeer || b.Peer == trace.NullPeer) && !k.IsCollective() {
		return mismatch{}
	}
	var found mismatch
	if m.traces[0].HasTags() && m.traces[1].HasTags() && (!k.IsSendRecv() || m.traces[0].Full() && !m.mixed) {
		found = differ("tag", a.Tag, b.Tag, tagName)
	}
	if found.what == "" {
		found = m.data(a, b)
	}
	if found.what != "" && (k.IsSendRecv() || k.IsCollective() && !k.IsRooted()) {
		found.what = direction + found.what
	}
	return found
}

// data compares the types and counts of two sides, as far as both traces tell them.
func (m *matcher) data(a, b *trace.Side) mismatch {
	derived := func(s *trace.Side) bool { return s.Declared != nil || s.Type == datatype.Derived }
	switch {
	case m.mixed && (derived(a) || derived(b)):
		return mismatch{}
	case a.Declared != nil && b.Declared != nil:
		if found := m.types(a.Declared, b.Declared); found.what != "" && !m.resized {
			return found
		}
	case a.Type != b.Type:
		return mismatch{"type", [2]string{a.TypeName(), b.TypeName()}}
	}
	switch {
	case m.resized:
		return mismatch{}
	case a.InBytes() != b.InBytes():
		return differ("size", a.Bytes(), b.Bytes(), unit.ExactBytes)
	case a.Counts != nil && b.Counts != nil:
		return differAt("counts", a.Counts, b.Counts)
	}
	return differ("count", a.Count, b.Count, number)
}

// types tells derived types apart by their layout, since their names and those of their parts may be numbered anew.
func (m *matcher) types(a, b *datatype.Type) mismatch {
	found, known := m.sameTypes[[2]*datatype.Type{a, b}]
	if !known {
		if !sameLayout(a, b) {
			found = mismatch{"type", [2]string{a.String(), b.String()}}
		}
		m.sameTypes[[2]*datatype.Type{a, b}] = found
	}
	return found
}

// typeIDs compares two types that the traces name by their ids.
func (m *matcher) typeIDs(what string, a, b datatype.ID) mismatch {
	tables := [2]*datatype.Table{m.traces[0].Types(), m.traces[1].Types()}
	switch x, y := tables[0].Declared(a), tables[1].Declared(b); {
	case x != nil && y != nil:
		if found := m.types(x, y); found.what != "" && !m.resized {
			return mismatch{what, found.values}
		}
	case a != b:
		return mismatch{what, [2]string{tables[0].Name(a), tables[1].Name(b)}}
	}
	return mismatch{}
}

// peerTypes compares the types that an MPI_Alltoallw has for each peer.
func (m *matcher) peerTypes(a, b *trace.Details) mismatch {
	if m.resized {
		return mismatch{}
	}
	for side, lists := range [...][2][]datatype.ID{{a.SendTypes, b.SendTypes}, {a.RecvTypes, b.RecvTypes}} {
		for i := range min(len(lists[0]), len(lists[1])) {
			if found := m.typeIDs("types", lists[0][i], lists[1][i]); found.what != "" {
				found.what = fmt.Sprintf("%s types[%d]", [...]string{"send", "receive"}[side], i)
				return found
			}
		}
	}
	return mismatch{}
}

// sameLayout compares the size, extent and signature of two types, and the offsets of their first elements. Offsets
// count from the first byte of data, since a type may be built on absolute addresses.
func sameLayout(a, b *datatype.Type) bool {
	const mostElements = 4096
	offsets := func(t *datatype.Type) (list []datatype.Bytes) {
		for element := range t.Elements() {
			if len(list) == mostElements {
				break
			}
			list = append(list, element.Offset-t.TrueBounds().Start)
		}
		return list
	}
	if a.Size() != b.Size() || a.Signature() != b.Signature() {
		return false
	}
	// The distances between separate variables differ from run to run.
	if min(a.TrueBounds().End, b.TrueBounds().End) > address {
		return true
	}
	return a.Bounds() == b.Bounds() && slices.Equal(offsets(a), offsets(b))
}

func usesRequests(k trace.Kind) bool {
	return k.IsCompletion() || k == trace.Start || k == trace.Startall || k == trace.Cancel || k == trace.RequestFree
}

// requests tells requests apart by the calls that made them.
func (w *walk) requests(a, b *trace.Action) mismatch {
	x, y := a.Details().Requests, b.Details().Requests
	if w.timed && a.Kind.IsCompletion() && (w.polled || a.Kind != trace.Waitall) {
		return mismatch{}
	}
	if len(x) == 0 || len(y) == 0 {
		if a.Kind == trace.Wait && w.traces[0].HasTags() == w.traces[1].HasTags() {
			return differ("request", a.Key, b.Key, func(k trace.Key) string { return k.Describe(w.at[0].ref.Rank) })
		}
		if a.Kind == trace.Waitall && a.Requests != trace.AllRequests && b.Requests != trace.AllRequests {
			return differ("number of requests", a.Requests, b.Requests, number)
		}
		return mismatch{}
	}
	if len(x) != len(y) {
		return differ("number of requests", len(x), len(y), number)
	}
	for i := range x {
		taken := w.timed && (x[i] == trace.NullRequest || y[i] == trace.NullRequest)
		if m := w.request("request", x[i], y[i]); m.what != "" && !taken {
			return m
		}
	}
	return mismatch{}
}

func (w *walk) request(what string, a, b trace.RequestID) (m mismatch) {
	if w.made[0][a].pair == w.made[1][b].pair {
		return m
	}
	for run, id := range [2]trace.RequestID{a, b} {
		m.what, m.values[run] = what, w.traces[run].RequestName(id)
		if origin, made := w.made[run][id]; made {
			m.values[run] += " of " + w.traces[run].Where(origin.call)
		}
	}
	return m
}

// details compares the arguments that only full traces have.
func (m *matcher) details(a, b *trace.Details) mismatch {
	if a.Op != b.Op && a.Op != "" && b.Op != "" {
		return differ("operation", a.Op, b.Op, plain)
	}
	for _, found := range [...]mismatch{
		differ("use of MPI_IN_PLACE", a.InPlace, b.InPlace, plain),
		differ("mode", a.Mode, b.Mode, plain),
		differ("function", a.Function, b.Function, plain),
		differAt("invalid arguments", a.Bad, b.Bad),
		differ("exclusive lock", a.RMA.Exclusive, b.RMA.Exclusive, plain),
		differ("assertions", a.RMA.Asserts, b.RMA.Asserts, plain),
	} {
		if found.what != "" {
			return found
		}
	}
	if a.RMA.Target.Known && b.RMA.Target.Known {
		if found := m.typeIDs("target type", a.RMA.Target.Type, b.RMA.Target.Type); found.what != "" {
			return found
		}
	}
	if m.resized {
		return mismatch{}
	}
	for _, found := range [...]mismatch{
		differAt("sources", a.Sources, b.Sources),
		differAt("destinations", a.Dests, b.Dests),
		differ("colour", a.Split.Color, b.Split.Color, number),
		differ("key", a.Split.Key, b.Split.Key, number),
		differ("target", a.RMA.Peer, b.RMA.Peer, trace.PeerName),
		differAt("group", a.RMA.Group, b.RMA.Group),
		differ("window size", a.RMA.Memory.Size, b.RMA.Memory.Size, unit.ExactBytes),
		differ("displacement unit", a.RMA.Memory.DispUnit, b.RMA.Memory.DispUnit, unit.ExactBytes),
		differ("target count", a.RMA.Target.Count, b.RMA.Target.Count, number),
	} {
		if found.what != "" {
			return found
		}
	}
	if min(a.RMA.Target.Disp, b.RMA.Target.Disp) > address {
		return mismatch{}
	}
	return differ("target displacement", a.RMA.Target.Disp, b.RMA.Target.Disp, number)
}
