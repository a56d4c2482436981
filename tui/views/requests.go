package views

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

// A requestList shows the pending requests of all ranks, or message queues in detail.
type requestList struct {
	session *command.Interpreter
	list    widget.List
	scope   requestScope
	// followed is the selection to which the cursor was last brought.
	followed trace.Ref
	room     listRoom
}

type requestScope int

const (
	pendingRequests requestScope = iota
	rankQueues
	allQueues
	requestScopes
)

func (l *requestList) scopeKey() key.Binding {
	return keymap.As(keymap.Vary, [...]string{"queues", "all queues", "requests"}[l.scope])
}

// need is how many rows the list asks for: at first one for each rank.
func (l *requestList) need() int {
	titles := count(l.scope != pendingRequests)
	return l.room.fit(max(l.session.Trace().Ranks(), 4), l.rows(0, 0).Total) + titles
}

func (l *requestList) handle(in widget.Input) bool {
	if !l.list.Handle(in) {
		return false
	}
	for _, r := range l.rows(l.list.Cursor, 1).Rows {
		l.session.Select(r.Ref)
	}
	l.followed = l.session.Selected()
	return true
}

func (l *requestList) rows(first, n int) view.Window[view.QueueRow] {
	switch l.scope {
	case rankQueues:
		return l.session.Queues(first, n)
	case allQueues:
		return l.session.AllQueues(first, n)
	}
	w := l.session.Requests(first, n)
	return view.Cut(w.Total, w.Selected, w.First, len(w.Rows), func(i int) view.QueueRow {
		return view.QueueRow{RequestRow: w.Rows[i-w.First]}
	})
}

var (
	requestColumns = view.RequestColumns.Screen()
	queueColumns   = view.QueueColumns.Screen()
)

func (l *requestList) draw(pane draw.Area, panes *panes) {
	name, columns := "Pending requests", requestColumns
	switch l.scope {
	case rankQueues:
		name, columns = fmt.Sprintf("Queues of rank %d", l.session.Selected().Rank), queueColumns
	case allQueues:
		name, columns = "Queues of all ranks", queueColumns
	}
	border, extent := panes.border(requestsPane, name), l.rows(0, 0)
	if !panes.zoomed {
		border.Note = widget.Hint(l.scopeKey())
	}
	if selected := l.session.Selected(); extent.Selected >= 0 && (selected != l.followed || !border.Focused) {
		l.list.Cursor, l.followed = extent.Selected, selected
	}
	l.list.Fit(pane, columns, extent.Total)
	if extent.Total == 0 {
		notice(pane, border, "Nothing is pending.")
		return
	}

	var rows []draw.Row
	withSource := false
	for _, r := range l.rows(l.list.Top, l.list.Visible()).Rows {
		ends := changeMark(r.Changed).Add(draw.Plain, " "+r.Ends)
		var at draw.Line
		if view.Exists(l.session.Trace(), r.Ref) {
			at = siteLine(l.session.Trace().Site(r.Ref))
			withSource = withSource || at.Width() > 0
		}
		if l.scope == pendingRequests {
			const roomForAll = 140 // the place, a whole size and a state
			size := either(at.Width() > 0 && pane.W < roomForAll, bytesOnly(r.Size), r.Size)
			rows = append(rows, draw.Row{ends, actionLine(r.Kind, r.Action), plain(r.Tag), plain(size),
				at, plain(r.State)})
		} else {
			rows = append(rows, draw.Row{ends, plain(r.Queue), plain(r.Tag), plain(r.Size), plain(r.Protocol),
				plain(r.Age.Short()), plain(r.Moved), plain(r.Limit), at, plain(r.State)})
		}
	}
	if l.scope == pendingRequests && withSource {
		const size, state = 3, 5 // on a narrow screen the state is cut short, and then the size goes
		columns = slices.Clone(columns)
		columns[size].Spare, columns[state].Spare = 2, 1
	}
	cursor := l.list.Cursor
	if extent.Selected < 0 && !border.Focused {
		cursor = -1
	}
	l.list.Table(pane, border, columns, rows, cursor)
}

// bytesOnly cuts a size such as "16 × double (8 B) = 128 B" down to its product.
func bytesOnly(size string) string {
	_, bytes, isProduct := strings.Cut(size, " = ")
	return either(isProduct, bytes, size)
}
