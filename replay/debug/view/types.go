package view

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Types lists the datatypes that a trace names: those that it declares, used or not, and then the others by id.
// It stops early if ctx is cancelled.
func Types(ctx context.Context, tr *trace.Trace) []TypeRow {
	rows := map[datatype.ID]*TypeRow{}
	rowOf := func(id datatype.ID) *TypeRow {
		row := rows[id]
		if row == nil {
			data := tr.Types().Data(0, id)
			row = &TypeRow{ID: id, Name: data.TypeName(), Size: data.Unit()}
			rows[id] = row
		}
		return row
	}
	for _, t := range tr.Types().All() {
		rowOf(t.ID())
	}
	note := func(ref trace.Ref, id datatype.ID, bytes datatype.Bytes) {
		row := rowOf(id)
		if row.Uses == 0 {
			row.First = ref
		}
		row.Uses, row.Bytes = row.Uses+1, row.Bytes+bytes
	}
	noteSide := func(ref trace.Ref, side *trace.Side, perPeer []datatype.ID) {
		if len(perPeer) == 0 {
			note(ref, side.Type, side.Bytes())
		}
		for i, id := range perPeer {
			if side.BytesFor(i) > 0 {
				note(ref, id, side.BytesFor(i))
			}
		}
	}
	var a trace.Action
	for r := trace.Rank(0); int(r) < tr.Ranks() && ctx.Err() == nil; r++ {
		for ref := (trace.Ref{Rank: r}); ref.Index < tr.Len(r); ref.Index++ {
			tr.Decode(ref, &a)
			send, receive := a.Sides()
			sendTypes, receiveTypes := a.Details().SendTypes, a.Details().RecvTypes
			if send != nil {
				noteSide(ref, send, sendTypes)
			}
			if receive != nil && (send == nil || receive.Type != send.Type || len(receiveTypes) > 0) {
				noteSide(ref, receive, receiveTypes)
			}
		}
	}
	list := []TypeRow{}
	for row := range maps.Values(rows) {
		list = append(list, *row)
	}
	slices.SortFunc(list, func(a, b TypeRow) int { return cmp.Compare(a.ID, b.ID) })
	predefined := len(list) - len(tr.Types().All())
	return append(list[predefined:], list[:predefined]...)
}

// IDText is the id by which a line may name the type. A declared type has only its name.
func (t TypeRow) IDText() string {
	if t.ID > datatype.MaxID {
		return ""
	}
	return strconv.Itoa(int(t.ID))
}

// SizeText is the size of one copy, if that is known.
func (t TypeRow) SizeText() string {
	if t.Size == 0 && t.ID <= datatype.MaxID {
		return ""
	}
	return unit.ExactBytes(t.Size)
}
