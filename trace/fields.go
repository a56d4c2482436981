package trace

import (
	"bytes"
	"fmt"
	"strings"

	"rankstep/datatype"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// A Field is one field of a line, decoded. Its strings are safe for a terminal.
type Field struct {
	Name  string // such as "destination" or "send count"
	Text  string // as written; "" if the line leaves it out
	Value string // what it means
	Note  string // why it is read so, where that is not plain
}

// shownItems is how many entries of a list a Field spells out.
const shownItems = 64

// Fields decodes the action at ref field by field. It is empty if the file has changed on disk.
func (t *Trace) Fields(ref Ref) []Field {
	_, line, _ := splitRank(t.rawText(ref))
	p := t.newParser(&t.reading)
	if !p.parse(ref.Rank, line) {
		return nil
	}
	d := describer{t: t, rank: ref.Rank, action: t.Action(ref)}
	var fields []Field
	rest := p.used
	for _, i := range p.restored {
		rest[i] = nil // shown as left out
	}
	for _, r := range p.layout.roles {
		width := 1
		if r.isList() {
			width = p.members
		} else if r == roleZeros {
			width = len(rest) - 1
		} else if r == roleRecvType && len(p.used) < len(p.fields) {
			rest = p.fields[len(p.used):]
		}
		written := rest[:min(width, len(rest))]
		rest = rest[len(written):]
		if r != roleDash && (r != roleRequests || len(written) > 0) {
			fields = append(fields, d.field(r, listText(written)))
		}
	}
	switch a := &d.action; {
	case p.layout == rootedWithoutRoom || p.layout == allWithoutRoom:
		fields = append(fields, d.field(roleRecvCount, ""))
	case p.layout == taggedWithoutSource || p.layout == untaggedWithoutSource, a.Kind == Start && a.Recv.Peer != NullPeer:
		fields = append(fields, d.field(roleSrc, ""))
	case isSendRecv(a.Kind):
		const note = "the line has no tags"
		fields = append(fields, Field{"send tag", "", TagName(a.Send.Tag), note}, Field{"receive tag", "", TagName(a.Recv.Tag), note})
	case (a.Kind == Wait || a.Kind == Test) && a.Key != unnamed:
		fields = append(fields, Field{Name: "request", Value: strings.TrimPrefix(a.Key.describe(ref.Rank), "for ")})
	}
	if len(rest) > 0 {
		fields = append(fields, d.extra(listText(rest)))
	}
	return fields
}

func listText(fields [][]byte) string {
	text := wording.Printable(wording.Shorten(bytes.Join(fields[:min(len(fields), shownItems)], []byte(" ")), 16*shownItems))
	if len(fields) > shownItems {
		text += " …"
	}
	return text
}

// A describer puts the fields of one action into words.
type describer struct {
	t      *Trace
	rank   Rank
	action Action
}

func (d *describer) extra(text string) Field {
	if d.action.Kind == Init {
		return Field{"default type", text, "double", "an init with a field makes double the type of lines that leave theirs out"}
	}
	return Field{Name: "other fields", Text: text, Value: "ignored"}
}

func (d *describer) field(r role, text string) Field {
	a := &d.action
	f := Field{Name: roles[r].name, Text: text, Value: text}
	if text == "" {
		f.Note = "left out of the line"
	}
	switch main := a.MainSide(); r {
	case roleDst:
		if a.Kind == Start && a.Recv.Peer != NullPeer {
			f.Value, f.Note = peerText(d.rank), "the rank itself, so this starts a receive"
		} else {
			f.Value = peerText(a.Send.Peer)
		}
	case roleSrc:
		f.Value = peerText(a.Recv.Peer)
	case roleTarget:
		f.Value = peerText(main.Peer)
	case roleRoot:
		f.Value = peerText(a.Root)
	case roleTag:
		f.Value = strings.TrimPrefix(TagName(main.Tag), "tag ")
	case roleKeySrc, roleKeyDst, roleKeyTag:
		d.keyField(r, &f)
	case roleCount, roleRoom, roleZeros, roleBytes:
		d.countField(main, &f)
	case roleSendCount, roleSendCounts:
		d.countField(&a.Send, &f)
	case roleRecvCount, roleRecvCounts:
		d.countField(&a.Recv, &f)
	case roleType:
		d.typeField(main, &f)
	case roleSendType:
		d.typeField(&a.Send, &f)
	case roleRecvType:
		d.typeField(&a.Recv, &f)
	case roleFlops:
		f.Value = unit.Flops(a.Amount)
		if a.Kind != Compute {
			f.Note = "computed after the exchange"
		}
	case roleSeconds:
		f.Value = unit.Seconds(a.Amount).Short()
	case roleRequests:
		f.Note = "the length of the program's array of requests, null entries included"
	case roleSendTotal, roleRecvTotal:
		f.Note = "the size of the whole buffer; the counts decide what is sent"
	case roleUnit, roleUnused, roleDisplacements:
		f.Value = "ignored"
	}
	return f
}

func peerText(r Rank) string {
	switch r {
	case AnySource:
		return "any source"
	case NullPeer:
		return "none (MPI_PROC_NULL)"
	}
	return "rank " + PeerName(r)
}

func (d *describer) keyField(r role, f *Field) {
	key := d.action.Key
	_, isCollective := key.collective()
	switch {
	case r == roleKeyTag && key.Tag < 0 && key.Tag != AnyTag && key.Tag != isendRecvTag:
		f.Note = "SimGrid's private tag for this kind of call"
	case r == roleKeyTag && key.Tag == AnyTag:
		f.Value = TagName(AnyTag)
	case r == roleKeyTag:
	case isCollective:
		f.Value, f.Note = "ignored", "the tag alone names a collective's request"
	default:
		peer := key.Src
		if r == roleKeyDst {
			peer = key.Dst
		}
		if f.Value = peerText(peer); peer >= 0 && f.Text != PeerName(peer) {
			f.Note = "the recorder writes this rank shifted by one"
		}
	}
}

func (d *describer) countField(s *Side, f *Field) {
	a, k := &d.action, d.action.Kind.Blocking()
	if s == d.action.IgnoredSide() {
		f.Value, f.Note = "ignored", "MPI reads this only at the root"
		return
	}
	f.Value = s.Size()
	switch {
	case k == IO || k == Migrate:
		f.Value = unit.ExactBytes(s.Bytes())
		return
	case s.Counts != nil:
		f.Value += " in all"
	case Gather <= k && k <= ReduceScatter && (s == &a.Recv) == (k != Scatter && k != Scatterv), k == Alltoall, k == ReduceScatter:
		f.Value += " for each rank"
	}
	switch {
	case f.Text == "":
	case s.Count < 0 || s.Count == 0 && !s.Sized():
		f.Value, f.Note = "any size", "the receive takes whatever arrives"
	case k == Start:
		f.Note = "bytes: Start is recorded in bytes, whatever its type"
	case k == Alltoallv && s.Unit != d.t.codec.unit(s.Type):
		f.Note = "bytes: releases 3.15 to 3.28 record an alltoallv in bytes, whatever its type"
	default:
		if read, err := d.t.Dialect().Generation().Read(datatype.Written{Count: s.Count, ID: s.Type}, nil); err == nil {
			f.Note = read.Why
		}
		if s.Type == datatype.Derived && s.Unit > 0 && d.t.Dialect() == Current {
			f.Note = "copies of the derived type that --derived defines"
		}
	}
}

func (d *describer) typeField(s *Side, f *Field) {
	switch {
	case s == d.action.IgnoredSide():
		f.Value, f.Note = "ignored", "MPI reads this only at the root"
	case s.Type == datatype.Derived:
		f.Value = "a derived type, or one that the trace does not tell"
	default:
		f.Value = fmt.Sprintf("%s, %s", s.Type, unit.ExactBytes(s.Type.Size()))
	}
}
