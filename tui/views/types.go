package views

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/datatype"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

// The panes of the Types view.
const (
	UsedPane = iota
	layoutPane
)

// A typesTab lists the datatypes of the trace and those that the user typed, and pictures
// a buffer of the one at the cursor, with a message of some size received into it. The messages
// of the selected action are in the list too, and have both their buffers pictured.
type typesTab struct {
	*Host
	panes
	used   widget.List
	layout widget.Pager
	entry  widget.Prompt
	// typed holds the user's expressions, the latest first.
	typed []string

	// The buffer has extraCopies more than one copy, and the message is missing bytes short of filling it.
	extraCopies int64
	missing     datatype.Bytes

	// lines is the picture last drawn, which for a large type is too slow to make again at each step.
	lines   []draw.Line
	laidOut layoutQuestion
}

// A layoutQuestion is all that a picture depends on. It names an expression, or else the two ends of a message.
type layoutQuestion struct {
	trace         *trace.Trace
	expression    string
	send, receive trace.Ref
	extraCopies   int64
	missing       datatype.Bytes
	width         int
}

func newTypesTab(h *Host) *typesTab {
	t := &typesTab{Host: h}
	t.entry = widget.Prompt{Label: "Type, such as vector(3,2,4,int): ", Submit: t.add}
	return t
}

func (t *typesTab) add(expression string) {
	if expression == "" {
		return
	}
	if _, err := datatype.Describe(t.query(expression)); err != nil {
		t.Say(widget.ErrorLine(err))
		return
	}
	t.typed = slices.Insert(t.typed, 0, expression)
	t.used.Cursor, t.missing = 0, 0
	t.Say(nil)
}

var tryType = keymap.Bind("try a type", "t")

func (t *typesTab) Hints() []key.Binding {
	return []key.Binding{
		tryType, keymap.Arrows("bytes received", keymap.Left, keymap.Right),
		keymap.Pair(keymap.Plus, keymap.Minus, "copies"), keymap.As(keymap.Enter, "first use"), paneHint, zoomHint,
	}
}

func (t *typesTab) Handle(in widget.Input) bool {
	switch {
	case in.Is(tryType):
		t.Ask(&t.entry)
	case in.Is(keymap.Plus):
		t.extraCopies++
	case in.Is(keymap.Minus):
		t.extraCopies = max(t.extraCopies-1, 0)
	case in.Is(keymap.Left, keymap.Right):
		t.missing = max(t.missing-datatype.Bytes(in.Sideways()), 0)
	case in.Is(keymap.Enter):
		messages, used := t.messages(), t.Session.Types()
		if i := t.used.Cursor - len(t.typed) - len(messages); 0 <= i && i < len(used) && used[i].Uses > 0 {
			t.goTo(used[i].First, view.ReplayScreen)
		}
	default:
		return t.panes.handle(in) || t.panes.pass(in, t.used.Handle, t.layout.Handle)
	}
	return true
}

var typeColumns = view.TypeColumns.Screen()

func (t *typesTab) Draw(body draw.Area) {
	widget.Settle(body, func() { t.drawPanes(body) }, &t.used.Window)
}

func (t *typesTab) drawPanes(body draw.Area) {
	const leastList, layoutWidth = 30, 80
	// The list has the typed expressions, then the messages, then the trace's types.
	messages, types := t.messages(), t.Session.Types()
	firstMessage, firstType := len(t.typed), len(t.typed)+len(messages)
	rows := firstType + len(types)
	used, layout := widget.Stack(body, min(max(rows, 1)+widget.BorderRows+1, body.H/3))
	if body.W >= widget.WideScreen {
		used, layout = body.CutLeft(draw.Clamp(t.used.Whole, leastList, max(body.W-layoutWidth, body.W*2/5)))
	}
	areas := t.panes.arrange(body, used, layout)
	border := t.panes.border(UsedPane, "Types in this trace")
	if rows == 0 {
		none := "None. Press " + tryType.Help().Key + " to try one of your own."
		notice(areas[UsedPane], border, either(types == nil, "Counting…", none))
		areas[layoutPane].Box(t.panes.border(layoutPane, "Layout"))
		return
	}
	t.used.Draw(areas[UsedPane], border, typeColumns, rows, func(i int) draw.Row {
		switch {
		case i < firstMessage:
			return draw.Row{nil, plain(t.typed[i])}
		case i < firstType:
			return messageRow(messages[i-firstMessage])
		}
		return t.typeRow(types[i-firstType])
	})
	title, width := "Layout", widget.TextWidth(areas[layoutPane])
	q := layoutQuestion{trace: t.Session.Trace(), extraCopies: t.extraCopies, missing: t.missing, width: width}
	layOut := func() []draw.Line { return t.describe(q.expression, width) }
	switch i := t.used.Cursor; {
	case i < firstMessage:
		q.expression = t.typed[i]
	case i < firstType:
		m := messages[i-firstMessage]
		title, q.send, q.receive = m.Title, m.Send, m.Receive
		layOut = func() []draw.Line { return labelled(m.Rows, width) }
	default:
		q.expression = t.expression(types[i-firstType])
	}
	if q != t.laidOut {
		t.lines, t.laidOut = layOut(), q
		t.laidOut.missing = t.missing // which describe has kept within the buffer
	}
	t.layout.Draw(areas[layoutPane], t.panes.border(layoutPane, title), t.lines)
}

func (t *typesTab) messages() []view.TypedMessage {
	return t.Session.Views().TypedMessages(t.Session.Selected(), t.Session.History())
}

func messageRow(m view.TypedMessage) draw.Row {
	name := fmt.Sprintf("message: %s → %s", m.Sent.TypeName(), m.Room.TypeName())
	return draw.Row{nil, plain(name), nil, nil, plain(unit.RoundBytes(m.Sent.Bytes))}
}

func (t *typesTab) typeRow(use view.TypeRow) draw.Row {
	return draw.Row{faint(use.IDText()), plain(t.expression(use)), plain(use.SizeText()),
		plain(wording.Count(use.Uses)), either(use.Bytes == 0, nil, plain(unit.RoundBytes(use.Bytes)))}
}

func (t *typesTab) expression(use view.TypeRow) string {
	if use.ID == datatype.Derived {
		return cmp.Or(t.Derived, use.Name)
	}
	return use.Name
}

func (t *typesTab) query(expression string) datatype.Query {
	return datatype.Query{Type: expression, Declared: t.Session.Trace().Types()}
}

func (t *typesTab) describe(expression string, width int) []draw.Line {
	copies, query := 1+t.extraCopies, t.query(expression)
	query.Count = &copies
	d, err := datatype.Describe(query)
	if err == nil && d.Size != nil {
		whole := *d.Size * datatype.Bytes(copies)
		t.missing = min(t.missing, whole)
		query.Received = new(whole - t.missing)
		d, err = datatype.Describe(query)
	}
	if err != nil {
		return widget.ErrorLine(err).Wrap(width)
	}
	return labelled(d.Rows, width)
}

func labelled(rows func(width int) []datatype.Row, width int) (lines []draw.Line) {
	for _, row := range rows(max(width, 2*datatype.LabelWidth)) {
		label := faint(widget.Pad(row.Label, datatype.LabelWidth))
		lines = append(lines, widget.Hanging(label, plain(row.Value), width)...)
	}
	return lines
}
