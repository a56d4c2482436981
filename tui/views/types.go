package views

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/datatype"
	"rankstep/replay/debug/view"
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
// a buffer of the one at the cursor, with a message of some size received into it.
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
	if _, err := datatype.Describe(datatype.Query{Type: expression}); err != nil {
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
		if used, i := t.Session.Types(), t.used.Cursor-len(t.typed); 0 <= i && i < len(used) {
			t.goTo(used[i].First, view.ReplayScreen)
		}
	default:
		return t.panes.handle(in) || t.panes.pass(in, t.used.Handle, t.layout.Handle)
	}
	return true
}

var typeColumns = view.TypeColumns.Screen()

func (t *typesTab) Draw(body draw.Area) {
	var rows []draw.Row
	var expressions []string
	for _, expression := range t.typed {
		rows, expressions = append(rows, draw.Row{nil, plain(expression)}), append(expressions, expression)
	}
	for _, use := range t.Session.Types() {
		expression := use.ID.String()
		if use.ID == datatype.Derived {
			expression = cmp.Or(t.Derived, expression)
		}
		rows, expressions = append(rows, typeRow(use, expression)), append(expressions, expression)
	}
	used, layout := widget.Stack(body, min(max(len(rows), 1)+widget.BorderRows+1, body.H/3))
	if body.W >= widget.WideScreen {
		used, layout = body.CutLeft(min(body.W/3, 60))
	}
	areas := t.panes.arrange(body, used, layout)
	border := t.panes.border(UsedPane, "Types in this trace")
	if len(rows) == 0 {
		none := "None. Press " + tryType.Help().Key + " to try one of your own."
		notice(areas[UsedPane], border, either(t.Session.Types() == nil, "Counting…", none))
		areas[layoutPane].Box(t.panes.border(layoutPane, "Layout"))
		return
	}
	t.used.Draw(areas[UsedPane], border, typeColumns, len(rows), func(i int) draw.Row { return rows[i] })
	lines := t.describe(expressions[t.used.Cursor], widget.TextWidth(areas[layoutPane]))
	t.layout.Draw(areas[layoutPane], t.panes.border(layoutPane, "Layout"), lines)
}

func typeRow(use view.TypeRow, name string) draw.Row {
	size := either(use.ID.Size() > 0, unit.ExactBytes(use.ID.Size()), "")
	return draw.Row{faint(fmt.Sprint(int(use.ID))), plain(name), plain(size),
		plain(wording.Count(use.Uses)), plain(unit.RoundBytes(use.Bytes))}
}

func (t *typesTab) describe(expression string, width int) (lines []draw.Line) {
	copies := 1 + t.extraCopies
	query := datatype.Query{Type: expression, Count: &copies}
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
	for _, row := range d.Rows(max(width, 2*datatype.LabelWidth)) {
		label := faint(widget.Pad(row.Label, datatype.LabelWidth))
		lines = append(lines, widget.Hanging(label, plain(row.Value), width)...)
	}
	return lines
}
