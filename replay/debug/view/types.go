package view

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
)

// Types lists the datatypes that a trace names, by id. It stops early if ctx is cancelled.
func Types(ctx context.Context, tr *trace.Trace) []TypeRow {
	rows := map[datatype.ID]*TypeRow{}
	note := func(ref trace.Ref, side *trace.Side) {
		row := rows[side.Type]
		if row == nil {
			row = &TypeRow{ID: side.Type, First: ref}
			rows[side.Type] = row
		}
		row.Uses, row.Bytes = row.Uses+1, row.Bytes+side.Bytes()
	}
	var a trace.Action
	for r := trace.Rank(0); int(r) < tr.Ranks() && ctx.Err() == nil; r++ {
		for ref := (trace.Ref{Rank: r}); ref.Index < tr.Len(r); ref.Index++ {
			tr.Decode(ref, &a)
			send, receive := a.Sides()
			if send != nil {
				note(ref, send)
			}
			if receive != nil && (send == nil || receive.Type != send.Type) {
				note(ref, receive)
			}
		}
	}
	list := []TypeRow{}
	for row := range maps.Values(rows) {
		list = append(list, *row)
	}
	slices.SortFunc(list, func(a, b TypeRow) int { return cmp.Compare(a.ID, b.ID) })
	return list
}
