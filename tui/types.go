package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/datatype"
	"rankstep/replay/debug/view"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
)

// The panes of the Types view.
const (
	usedPane = iota
	layoutPane
)

// A typesTab lists the datatypes of the trace and those that the user typed, and pictures
// a buffer of the one at the cursor, with a message of some size received into it.
type typesTab struct {
	*host
	panes
	used   list
	layout pager
	entry  prompt
	// typed holds the user's expressions, the latest first.
	typed []string

	// The buffer has extraCopies more than one copy, and the message is missing bytes short of filling it.
	extraCopies int64
	missing     datatype.Bytes
}

func newTypesTab(h *host) *typesTab {
	t := &typesTab{host: h}
	t.entry = prompt{label: "Type, such as vector(3,2,4,int): ", submit: t.add}
	return t
}

func (t *typesTab) add(expression string) {
	if expression == "" {
		return
	}
	if _, err := datatype.Describe(datatype.Query{Type: expression}); err != nil {
		t.say(errorLine(err))
		return
	}
	t.typed = slices.Insert(t.typed, 0, expression)
	t.used.cursor, t.missing = 0, 0
	t.say(nil)
}

var tryType = keymap.Bind("try a type", "t")

func (t *typesTab) hints() []key.Binding {
	return []key.Binding{
		tryType, keymap.Arrows("bytes received", keymap.Left, keymap.Right),
		keymap.Pair(keymap.Plus, keymap.Minus, "copies"), keymap.As(keymap.Enter, "first use"), paneHint, zoomHint,
	}
}

func (t *typesTab) handle(in input) bool {
	switch {
	case in.Is(tryType):
		t.ask(&t.entry)
	case in.Is(keymap.Plus):
		t.extraCopies++
	case in.Is(keymap.Minus):
		t.extraCopies = max(t.extraCopies-1, 0)
	case in.Is(keymap.Left, keymap.Right):
		t.missing = max(t.missing-datatype.Bytes(in.Sideways()), 0)
	case in.Is(keymap.Enter):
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
			expression = cmp.Or(t.derived, expression)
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
		none := "None. Press " + tryType.Help().Key + " to try one of your own."
		notice(areas[usedPane], border, either(t.session.Types() == nil, "Counting…", none))
		areas[layoutPane].Box(t.panes.border(layoutPane, "Layout"))
		return
	}
	t.used.draw(areas[usedPane], border, typeColumns, len(rows), func(i int) draw.Row { return rows[i] })
	lines := t.describe(expressions[t.used.cursor], textWidth(areas[layoutPane]))
	t.layout.draw(areas[layoutPane], t.panes.border(layoutPane, "Layout"), lines)
}

func typeRow(use view.TypeRow, name string) draw.Row {
	size := either(use.ID.Size() > 0, unit.ExactBytes(use.ID.Size()), "")
	return draw.Row{faint(fmt.Sprint(int(use.ID))), plain(name), plain(size),
		plain(wording.Count(use.Uses)), plain(unit.RoundBytes(use.Bytes))}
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
