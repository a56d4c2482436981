// Package timeline reduces a replay to a grid with a row for each rank or group of ranks and a
// column for each slice of time. The cost of a frame depends on its size, and not on the trace's.
package timeline

import (
	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/report"
	"rankstep/replay/report/critical"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Frame is what a View shows. It has fewer rows than the view if the ranks need fewer.
type Frame struct {
	Rows []Row
	// Groups maps ranks to rows.
	Groups report.Grouping
}

// Row is one rank, or a group of them.
type Row struct {
	Ranks report.Ranks
	// Measured is the number of ranks behind the shares. It is less than all where the view holds
	// too many ranks and actions to add up within a frame; the measured ones are then a sample of the group.
	Measured int
	Cells    []Cell
	// Labels name the actions of a single rank that are at least two columns wide.
	Labels []Label
}

// Cell has the shares of a row's time in a column. They add up to less than 1 where ranks have
// ended, or the record has.
type Cell struct {
	Computing, Communicating, Waiting float32
	// Critical is set if the critical path passes, through any rank of the row.
	Critical bool
}

// Label is an action, and the columns whose middles it covers.
type Label struct {
	Action        trace.Ref
	Name          string
	Column, Width int
}

// Draw computes a frame from what has been recorded. The path may be nil.
func Draw(h *history.History, path *critical.Path, v View) Frame {
	if v.Columns <= 0 || v.Rows <= 0 {
		return Frame{}
	}
	groups := v.Ranks.Group(h.Trace().Ranks(), v.Rows)
	f := Frame{Rows: make([]Row, groups.Len()), Groups: groups}
	cells := make([]Cell, len(f.Rows)*v.Columns)
	for i := range f.Rows {
		f.Rows[i] = Row{Ranks: groups.At(i), Cells: cells[i*v.Columns : (i+1)*v.Columns]}
	}
	if !(v.From < v.To) {
		return f
	}
	fill := cheapestFill(h, v, groups)
	for i := range f.Rows {
		row := &f.Rows[i]
		fill(row)
		if groups.Size == 1 {
			row.Labels = labels(h, v, row.Ranks.First)
		}
	}
	if path != nil {
		markPath(f, path, v)
	}
	return f
}

func markPath(f Frame, path *critical.Path, v View) {
	visited := make([]bool, len(f.Rows))
	for column := range v.Columns {
		clear(visited)
		path.Visits(v.Time(column), v.Time(column+1), f.Groups, visited)
		for i, on := range visited {
			f.Rows[i].Cells[column].Critical = on
		}
	}
}

func labels(h *history.History, v View, rank trace.Rank) []Label {
	var labels []Label
	for column := 0; column < v.Columns; {
		middle := (v.Time(column) + v.Time(column+1)) / 2
		ref := trace.Ref{Rank: rank, Index: h.IndexAt(rank, middle)}
		span, started := h.Span(ref)
		first, end := int(v.place(span.Start)+0.5), int(v.place(span.End)+0.5)
		if started && end > column && end-first >= 2 {
			labels = append(labels, Label{ref, report.Name(h, ref), first, end - first})
			column = end
		} else {
			column += 2
		}
	}
	return labels
}

// Message is a point-to-point message with both its ends.
type Message struct {
	Send, Receive trace.Ref
	// Completer is the action that saw it arrive: the receive, or a wait or test for that.
	Completer trace.Ref
	// Sent is when the send started, and Received when the completer ended.
	Sent, Received unit.Seconds
}

// Messages lists those that an action sends or receives, or whose request it completes, if they
// have been received.
func Messages(h *history.History, ref trace.Ref) []Message {
	if post, completes := h.Request(ref); completes {
		ref = post
	}
	var messages []Message
	if m, ok := Sent(h, ref); ok {
		messages = append(messages, m)
	}
	if send, matched := h.Partner(ref, replay.Receiver); matched && send != ref {
		if m, ok := Sent(h, send); ok {
			messages = append(messages, m)
		}
	}
	return messages
}

// Sent is the message that an action sends, if it has been received.
func Sent(h *history.History, send trace.Ref) (Message, bool) {
	receive, ok := h.Partner(send, replay.Sender)
	m := Message{Send: send, Receive: receive, Completer: receive}
	if ok && h.Trace().Kind(receive).PostsRequest() {
		m.Completer, ok = h.Completer(receive)
	}
	if ok {
		m.Sent, _ = h.Start(send)
		m.Received, ok = h.End(m.Completer)
	}
	return m, ok
}
