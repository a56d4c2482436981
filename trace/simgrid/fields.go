package simgrid

import (
	"bytes"
	"fmt"
	"strings"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/source"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// shownItems is how many entries of a list a Field spells out.
const shownItems = 64

// Fields parses the action's line again, and puts into words what each role of its layout took.
func (f *format) Fields(t *trace.Trace, ref trace.Ref) []trace.Field {
	_, line, _ := source.SplitRank(f.rawText(t, ref))
	p := newParser(&f.options)
	if !p.parse(ref.Rank, line) {
		return nil
	}
	for _, i := range p.restored {
		p.fields[i] = nil // shown as left out
	}
	d := describer{parser: p, rank: ref.Rank, action: t.Action(ref)}
	var fields []trace.Field
	for i, r := range p.layout.Roles {
		if r != syntax.RoleDash && (r != syntax.RoleRequests || len(p.written[i]) > 0) {
			fields = append(fields, d.field(r, listText(p.written[i])))
		}
	}
	switch a := &d.action; {
	case p.layout == syntax.RootedWithoutRoom || p.layout == syntax.AllWithoutRoom:
		fields = append(fields, d.field(syntax.RoleRecvCount, ""))
	case p.layout == syntax.TaggedWithoutSource || p.layout == syntax.UntaggedWithoutSource,
		a.Kind == trace.Start && a.Recv.Peer != trace.NullPeer:
		fields = append(fields, d.field(syntax.RoleSrc, ""))
	case a.Kind.IsSendRecv():
		const note = "the line has no tags"
		fields = append(fields,
			trace.Field{Name: "send tag", Value: trace.TagName(a.Send.Tag), Note: note},
			trace.Field{Name: "receive tag", Value: trace.TagName(a.Recv.Tag), Note: note})
	case (a.Kind == trace.Wait || a.Kind == trace.Test) && a.Key != trace.Unnamed:
		request := strings.TrimPrefix(a.Key.Describe(ref.Rank), "for ")
		fields = append(fields, trace.Field{Name: "request", Value: request})
	}
	if len(p.extra) > 0 {
		fields = append(fields, d.extra(listText(p.extra)))
	}
	return fields
}

func listText(fields [][]byte) string {
	joined := bytes.Join(fields[:min(len(fields), shownItems)], []byte(" "))
	text := wording.Printable(wording.Shorten(joined, 16*shownItems))
	if len(fields) > shownItems {
		text += " …"
	}
	return text
}

// A describer puts the fields of one action into words.
type describer struct {
	parser *lineParser
	rank   trace.Rank
	action trace.Action
}

func (d *describer) extra(text string) trace.Field {
	if d.action.Kind == trace.Init {
		const note = "an init with a field makes double the type of lines that leave theirs out"
		return trace.Field{Name: "default type", Text: text, Value: "double", Note: note}
	}
	return trace.Field{Name: "other fields", Text: text, Value: "ignored"}
}

func (d *describer) field(r syntax.Role, text string) trace.Field {
	a := &d.action
	f := trace.Field{Name: r.Name(), Text: text, Value: text}
	if text == "" {
		f.Note = "left out of the line"
	}
	switch main := a.MainSide(); r {
	case syntax.RoleDst:
		if a.Kind == trace.Start && a.Recv.Peer != trace.NullPeer {
			f.Value, f.Note = peerText(d.rank), "the rank itself, so this starts a receive"
		} else {
			f.Value = peerText(a.Send.Peer)
		}
	case syntax.RoleSrc:
		f.Value = peerText(a.Recv.Peer)
	case syntax.RoleTarget:
		f.Value = peerText(main.Peer)
	case syntax.RoleRoot:
		f.Value = peerText(a.Root)
	case syntax.RoleTag:
		f.Value = strings.TrimPrefix(trace.TagName(main.Tag), "tag ")
	case syntax.RoleKeySrc, syntax.RoleKeyDst, syntax.RoleKeyTag:
		d.keyField(r, &f)
	case syntax.RoleCount, syntax.RoleRoom, syntax.RoleZeros, syntax.RoleBytes:
		d.countField(main, &f)
	case syntax.RoleSendCount, syntax.RoleSendCounts:
		d.countField(&a.Send, &f)
	case syntax.RoleRecvCount, syntax.RoleRecvCounts:
		d.countField(&a.Recv, &f)
	case syntax.RoleType:
		d.typeField(main, &f)
	case syntax.RoleSendType:
		d.typeField(&a.Send, &f)
	case syntax.RoleRecvType:
		d.typeField(&a.Recv, &f)
	case syntax.RoleFlops:
		f.Value = unit.Flops(a.Amount)
		if a.Kind != trace.Compute {
			f.Note = "computed after the exchange"
		}
	case syntax.RoleSeconds:
		f.Value = unit.Seconds(a.Amount).Short()
	case syntax.RoleRequests:
		f.Note = "the length of the program's array of requests, null entries included"
	case syntax.RoleSendTotal, syntax.RoleRecvTotal:
		f.Note = "the size of the whole buffer; the counts decide what is sent"
	case syntax.RoleUnit, syntax.RoleUnused, syntax.RoleDisplacements:
		f.Value = "ignored"
	}
	return f
}

func peerText(r trace.Rank) string {
	switch r {
	case trace.AnySource:
		return "any source"
	case trace.NullPeer:
		return "none (MPI_PROC_NULL)"
	}
	return "rank " + trace.PeerName(r)
}

func (d *describer) keyField(r syntax.Role, f *trace.Field) {
	key := d.action.Key
	_, isCollective := key.Collective()
	switch {
	case r == syntax.RoleKeyTag && key.Tag < 0 && key.Tag != trace.AnyTag && key.Tag != trace.IsendRecvTag:
		f.Note = "SimGrid's private tag for this kind of call"
	case r == syntax.RoleKeyTag && key.Tag == trace.AnyTag:
		f.Value = trace.TagName(trace.AnyTag)
	case r == syntax.RoleKeyTag:
	case isCollective:
		f.Value, f.Note = "ignored", "the tag alone names a collective's request"
	default:
		peer := key.Src
		if r == syntax.RoleKeyDst {
			peer = key.Dst
		}
		f.Value = peerText(peer)
		if peer >= 0 && f.Text != trace.PeerName(peer) {
			f.Note = "the recorder writes this rank shifted by one"
		}
	}
}

func (d *describer) countField(s *trace.Side, f *trace.Field) {
	a, k := &d.action, d.action.Kind.Blocking()
	if s == d.action.IgnoredSide() {
		f.Value, f.Note = "ignored", "MPI reads this only at the root"
		return
	}
	f.Value = s.Size()
	switch {
	case k == trace.IO || k == trace.Migrate:
		f.Value = unit.ExactBytes(s.Bytes())
		return
	case s.Counts != nil:
		f.Value += " in all"
	case trace.Gather <= k && k <= trace.ReduceScatter && (s == &a.Send) == k.RootSends(),
		k == trace.Alltoall, k == trace.ReduceScatter:
		f.Value += " for each rank"
	}
	switch {
	case f.Text == "":
	case s.Count < 0 || s.Count == 0 && !s.Sized():
		f.Value, f.Note = "any size", "the receive takes whatever arrives"
	case k == trace.Start:
		f.Note = "bytes: Start is recorded in bytes, whatever its type"
	case k == trace.Alltoallv && s.Unit != d.parser.units.Of(s.Type):
		f.Note = "bytes: releases 3.15 to 3.28 record an alltoallv in bytes, whatever its type"
	default:
		written := datatype.Written{Count: s.Count, ID: s.Type}
		if read, err := d.parser.options.dialect.Generation().Read(written, nil); err == nil {
			f.Note = read.Why
		}
		if s.Type == datatype.Derived && s.Unit > 0 && d.parser.options.dialect == syntax.Current {
			f.Note = "copies of the derived type that --derived defines"
		}
	}
}

func (d *describer) typeField(s *trace.Side, f *trace.Field) {
	switch {
	case s == d.action.IgnoredSide():
		f.Value, f.Note = "ignored", "MPI reads this only at the root"
	case s.Type == datatype.Derived:
		f.Value = "a derived type, or one that the trace does not tell"
	default:
		f.Value = fmt.Sprintf("%s, %s", s.Type, unit.ExactBytes(s.Type.Size()))
	}
}
