package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rankstep/datatype"
	"rankstep/replay/debug/view"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
)

// The panes of the Types view.
const (
	usedPane = iota
	layoutPane
)

// A typesTab lists the datatypes of the trace and those that the user typed, and pictures
// a buffer of the one at the cursor, with a message of some size received into it.
type typesTab struct {
	*debugger
	panes  panes
	used   list
	layout pager
	entry  prompt
	// typed holds the user's expressions, the latest first.
	typed []string

	// The buffer has extraCopies more than one copy, and the message is missing bytes short of filling it.
	extraCopies int64
	missing     datatype.Bytes
}

func newTypesTab(d *debugger) *typesTab {
	t := &typesTab{debugger: d}
	t.entry = prompt{label: "Type, such as vector(3,2,4,int): ", submit: t.add}
	return t
}

func (t *typesTab) add(expression string) {
	if expression == "" {
		return
	}
	if _, err := datatype.Describe(datatype.Query{Type: expression}); err != nil {
		t.message = errorLine(err)
		return
	}
	t.typed = slices.Insert(t.typed, 0, expression)
	t.used.cursor, t.missing, t.message = 0, 0, nil
}

func (t *typesTab) hints() []hint {
	return []hint{{"t", "try a type"}, {"←→", "bytes received"}, {"+/-", "copies"}, {"enter", "first use"}, {"tab", "pane"}, {"z", "zoom"}}
}

func (t *typesTab) handle(in input) bool {
	switch in.key {
	case "t":
		t.ask(&t.entry, "")
	case "+", "=":
		t.extraCopies++
	case "-":
		t.extraCopies = max(t.extraCopies-1, 0)
	case "left", "h", "right", "l":
		t.missing = max(t.missing-datatype.Bytes(sideways(in.key)), 0)
	case "enter":
		if used, i := t.session.Types(), t.used.cursor-len(t.typed); 0 <= i && i < len(used) {
			t.goTo(used[i].First, view.ReplayScreen)
		}
	default:
		return t.panes.handle(in) || t.panes.pass(in, t.used.handle, t.layout.handle)
	}
	return true
}

var typeColumns = []draw.Column{{Title: "id", Right: true}, {Title: "type"}, {Title: "size", Right: true}, {Title: "uses", Right: true}, {Title: "bytes", Right: true, Spare: 1}}

func (t *typesTab) draw(body draw.Area) {
	var rows []draw.Row
	var expressions []string
	for _, expression := range t.typed {
		rows, expressions = append(rows, draw.Row{nil, plain(expression)}), append(expressions, expression)
	}
	for _, use := range t.session.Types() {
		expression := use.ID.String()
		if use.ID == datatype.Derived {
			expression = cmp.Or(t.app.options.Derived, expression)
		}
		rows, expressions = append(rows, typeRow(use, expression)), append(expressions, expression)
	}
	used, layout := stack(body, min(max(len(rows), 1)+borderRows+1, body.H/3))
	if body.W >= wideScreen {
		used, layout = body.CutLeft(min(body.W/3, 60))
	}
	areas := t.panes.arrange(body, used, layout)
	border := t.panes.border(usedPane, "Types in this trace")
	if len(rows) == 0 {
		notice(areas[usedPane], border, either(t.session.Types() == nil, "Counting…", "None. Press t to try one of your own."))
		areas[layoutPane].Box(t.panes.border(layoutPane, "Layout"))
		return
	}
	t.used.draw(areas[usedPane], border, typeColumns, len(rows), func(i int) draw.Row { return rows[i] })
	t.layout.draw(areas[layoutPane], t.panes.border(layoutPane, "Layout"), t.describe(expressions[t.used.cursor], textWidth(areas[layoutPane])))
}

func typeRow(use view.TypeRow, name string) draw.Row {
	size := either(use.ID.Size() > 0, unit.ExactBytes(use.ID.Size()), "")
	return draw.Row{faint(fmt.Sprint(int(use.ID))), plain(name), plain(size), plain(wording.Count(use.Uses)), plain(unit.RoundBytes(use.Bytes))}
}

func (t *typesTab) describe(expression string, width int) (lines []draw.Line) {
	const nameWidth = 14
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
		return errorLine(err).Wrap(width)
	}
	for text := range strings.Lines(d.Text(max(width, 2*nameWidth))) {
		runes := []rune(strings.TrimSuffix(text, "\n"))
		name, value := runes[:min(nameWidth, len(runes))], runes[min(nameWidth, len(runes)):]
		lines = append(lines, hanging(faint(string(name)), plain(string(value)), width)...)
	}
	return lines
}
