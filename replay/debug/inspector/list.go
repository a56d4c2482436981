package inspector

import (
	"slices"

	"rankstep/replay/debug/view"
	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// List is a window on the collectives of the communicator with a name, or with none on all. The history
// may be nil, and is otherwise the same in every call.
func (x *Index) List(
	h *history.History, places view.Places, comm string, selected, first, n int,
) view.Window[view.CollectiveRow] {
	total, at, numbers := x.Len(), selected-1, x.numbersOn(comm)
	if comm != "" {
		total, at = len(numbers), slices.Index(numbers, int32(selected))
	}
	return view.Cut(total, at, first, n, func(i int) view.CollectiveRow {
		if comm != "" {
			i = int(numbers[i]) - 1
		}
		if row, known := x.timed[i]; known {
			return row
		}
		id := x.list[i]
		ref := x.Call(id, trace.NoRank)
		row := view.CollectiveRow{
			Number: i + 1, Ref: ref, Place: places.NameAlone(ref), Kind: x.trace.Kind(ref),
			Title: title(x.trace, ref), Group: group(x.trace, id),
		}
		if x.trace.Declares(id.Comm) {
			row.Comm = x.trace.Comm(id.Comm).Name()
		}
		if h != nil {
			timeRow(&row, id, h)
		}
		if row.Timed {
			if len(x.timed) == mostTimed {
				clear(x.timed)
			}
			x.timed[i] = row
		}
		return row
	})
}

// numbersOn lists the numbers of the collectives on the communicator with a name.
func (x *Index) numbersOn(comm string) (numbers []int32) {
	if comm == "" {
		return nil
	}
	for _, id := range x.trace.CommsNamed(comm) {
		numbers = append(numbers, x.numbers[id]...)
	}
	return numbers
}

// mostTimed is how many rows of the list are cached: enough for many screens.
const mostTimed = 4096

// timeRow sets the times of a collective that all its members have finished.
func timeRow(row *view.CollectiveRow, id trace.CollectiveID, h *history.History) {
	var first, last, end unit.Seconds
	for i, rank := range h.Trace().Comm(id.Comm).Members() {
		call, _ := h.Trace().Call(id, rank)
		start, _ := h.Start(call)
		if completer, ok := h.Completer(call); ok {
			call = completer
		} else if call.Index >= 0 && h.Trace().Kind(call).PostsRequest() {
			return
		}
		left, ended := h.End(call)
		if !ended {
			return
		}
		if i == 0 {
			first = start
		}
		first, last, end = min(first, start), max(last, start), max(end, left)
	}
	row.Timed, row.Start, row.Duration, row.Imbalance = true, first, end-first, last-first
}
