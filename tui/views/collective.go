package views

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/datatype"
	"rankstep/replay/debug/view"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

// The panes of the Collective view.
const (
	membersPane = iota
	RoundsPane
	cataloguePane
	CountsPane
)

// An exchangeForm is a way to show what the members exchange. Its text is the title of the pane.
type exchangeForm string

const (
	asBuffers exchangeForm = "Buffers"
	asBytes   exchangeForm = "Bytes by pair"
	asCounts  exchangeForm = "Counts by pair"
)

// A collectiveTab shows one collective across its ranks: the members side by side, the
// algorithm's rounds, the counts by pair or the buffers, and the list of all collectives.
type collectiveTab struct {
	*Host
	panes
	members   widget.Window
	catalogue widget.List
	counts    grid
	blocks    widget.List
	rounds    roundsWindow
	// shown is what the pane of the counts draws. offered has the choices, and varied counts the changes.
	shown   exchangeForm
	offered []exchangeForm
	varied  int
	// number is that of the collective last drawn, and comm the filter of the list then.
	number int
	comm   string
}

// empty reports whether the trace has no collective, without the work of summing one up.
func (t *collectiveTab) empty() bool { return t.Session.CollectiveCount() == 0 }

func (t *collectiveTab) Hints() []key.Binding {
	if t.empty() {
		return steppingHints()
	}
	enter := either(t.panes.focus == cataloguePane, keymap.Enter, keymap.Inspect)
	if t.shown == asBuffers && t.panes.focus == CountsPane {
		enter = keymap.As(keymap.Enter, "next mark")
	}
	return []key.Binding{
		keymap.Pair(keymap.NextCollective, keymap.PreviousCollective, "collective"),
		keymap.Pair(keymap.Message, keymap.MessageBack, "message"),
		t.panes.next("members", "rounds", "the list", strings.ToLower(string(t.shown))),
		enter, zoomHint, stepHint, keymap.Edit,
	}
}

func (t *collectiveTab) Handle(in widget.Input) bool {
	if len(t.offered) > 1 && in.Is(keymap.Vary) {
		t.varied++
		return true
	}
	counts := either(t.shown == asBuffers, t.handleBuffers, t.counts.handle)
	return !t.empty() &&
		(t.panes.handle(in) || t.panes.pass(in, t.handleMembers, t.rounds.handle, t.handleCatalogue, counts))
}

func (t *collectiveTab) handleMembers(in widget.Input) bool {
	row, ok := t.members.Target(in, t.Session.Members(0, 0).Selected)
	for _, m := range t.Session.Members(row, count(ok)).Rows {
		t.Session.Select(m.Ref)
	}
	return ok
}

func (t *collectiveTab) handleCatalogue(in widget.Input) bool {
	if !in.Is(keymap.Enter) && !t.catalogue.Handle(in) {
		return false
	}
	for _, c := range t.Session.Collectives(t.catalogue.Cursor, 1).Rows {
		t.Session.Select(c.Ref)
		if in.Is(keymap.Enter) {
			t.goTo(c.Ref, view.CollectiveScreen)
		}
	}
	return true
}

func (t *collectiveTab) Draw(body draw.Area) {
	c := t.Session.Collective()
	if c == nil {
		notice(body, draw.Border{Title: title("Collective")}, "This trace has no collective.")
		return
	}
	if comm := t.Session.Layout().Comm; c.Number != t.number || comm != t.comm {
		t.comm = comm
		t.turnTo(c)
	}
	t.offered, t.shown = nil, ""
	if c.BufferRows > 0 {
		t.offered = append(t.offered, asBuffers)
	}
	if c.HasMatrix {
		t.offered = append(t.offered, asBytes)
		if t.Session.Matrix(0, 0, 0, 0).HasCounts {
			t.offered = append(t.offered, asCounts)
		}
	}
	if len(t.offered) > 0 {
		t.shown = t.offered[t.varied%len(t.offered)]
	} else {
		t.panes.focus = min(t.panes.focus, cataloguePane) // before the layout, which follows the focus
	}
	widget.Settle(body, func() { t.drawPanes(body, c) }, &t.catalogue.Window)
}

func (t *collectiveTab) drawPanes(body draw.Area, c *view.Collective) {
	areas := t.panes.arrange(body, t.layout(body, c)...)
	t.drawMembers(areas[membersPane], c)
	if pane := areas[RoundsPane]; pane.H > 0 {
		t.rounds.draw(pane, t.panes.border(RoundsPane, "Rounds"), c, t.Session)
	}
	t.drawCatalogue(areas[cataloguePane])
	if t.shown == asBuffers {
		t.drawBuffers(areas[CountsPane])
	} else if c.HasMatrix {
		t.drawCounts(areas[CountsPane])
	}
}

// turnTo brings the cursors to another collective, and to its first pair that disagrees.
func (t *collectiveTab) turnTo(c *view.Collective) {
	t.number, t.catalogue.Cursor = c.Number, t.Session.Collectives(0, 0).Selected
	t.rounds, t.blocks = roundsWindow{}, widget.List{}
	if c.HasMatrix {
		if m := t.Session.Matrix(0, c.Size, 0, 0); len(m.Examples) > 0 {
			t.counts.rows.Cursor = slices.Index(m.Senders.Rows, m.Examples[0].From)
			t.counts.columns.Cursor = slices.Index(t.Session.Matrix(0, 0, 0, c.Size).Receivers.Rows, m.Examples[0].To)
		}
	}
}

func (t *collectiveTab) layout(body draw.Area, c *view.Collective) []draw.Area {
	const headRows, countsMargins = widget.BorderRows + 3, widget.BorderRows + 2
	const roundsWidth, countsWidth = 44, 72
	var rounds, catalogue, counts draw.Area
	// The members have a row each if there is room, so that the panes keep still while rows fold and unfold.
	folded := min(max(t.Session.Members(0, 0).Total, 2)+headRows, (body.H+1)/2)
	members, below := widget.Stack(body, min(max(body.H-c.Size-countsMargins, folded), c.Size+headRows))
	hasCounts := t.shown != ""
	if body.W >= widget.WideScreen {
		most := body.W - either(hasCounts, countsWidth, roundsWidth)
		catalogue, below = below.CutLeft(draw.Clamp(t.catalogue.Whole, body.W/4, most))
	}
	switch focus := t.panes.focus; {
	case focus == cataloguePane && catalogue.W == 0:
		catalogue = below
	case !hasCounts:
		rounds = below
	case below.W >= widget.WideScreen:
		counts, rounds = below.CutLeft(below.W * 3 / 5)
	default:
		counts, rounds = share(below, focus == RoundsPane)
	}
	return []draw.Area{members, rounds, catalogue, counts}[:CountsPane+count(hasCounts)]
}

var attendanceStyles = map[view.Attendance]draw.Style{
	view.Missing: draw.Warning, view.Absent: draw.Bad | draw.Bold, view.Inside: draw.Blue, view.Left: draw.Faint,
}

var memberColumns = view.MemberColumns.Screen()

func (t *collectiveTab) drawMembers(pane draw.Area, c *view.Collective) {
	border := t.panes.border(membersPane, fmt.Sprintf("Collective %d of %d", c.Number, c.Total))
	border.Title = border.Title.Join("  ", actionLine(c.Kind, c.Title)).Join("  ", siteLine(c.Site)).
		Join("  among ", plain(c.Group))
	summary := plain(c.Summary).Wrap(widget.TextWidth(pane))
	if c.Problem != "" {
		summary = draw.Text(draw.Bad|draw.Bold, "✗ ").Add(draw.Bad, c.Problem).Wrap(widget.TextWidth(pane))
	}
	height := widget.RowsIn(pane, memberColumns)
	summary = summary[:min(len(summary), max(height-1, 0))]
	members := fetch(&t.members, height-len(summary), t.Session.Members)

	callsDiffer := len(members.Rows) < members.Total && c.Problem != "" ||
		slices.ContainsFunc(members.Rows, func(m view.MemberRow) bool {
			return m.Call != members.Rows[0].Call || c.Kind.IsConstructor()
		})
	renumbered := slices.ContainsFunc(members.Rows, func(m view.MemberRow) bool { return m.Numbers != m.Label })
	rows := make([]draw.Row, len(members.Rows))
	for i, m := range members.Rows {
		style, remark := draw.Plain, faint(m.Where)
		if m.Odd != "" {
			style, remark = draw.Bad|draw.Bold, draw.Text(draw.Bad|draw.Bold, "◀ odd "+m.Odd)
		}
		text := func(s string) draw.Line { return draw.Text(style, s) }
		bytes := func(side string, n datatype.Bytes) draw.Line {
			return either(side == "", nil, text(unit.ExactBytes(n)))
		}
		rows[i] = draw.Row{rankLabel(m.Label, m.Count, 16), either(renumbered, faint(m.Numbers), nil),
			draw.Text(attendanceStyles[m.Attendance], string(m.Attendance)), plain(m.Arrival),
			either(callsDiffer, text(m.Call), nil), either(c.Site.Known(), nil, siteLine(m.Site)),
			text(m.Root), text(m.Send), text(m.Receive),
			bytes(m.Send, m.Sent), bytes(m.Receive, m.Received), remark}
	}
	head, body := t.members.Box(pane, border).CutTop(len(summary))
	head.Inset(1).Lines(summary)
	t.members.Fill(body, memberColumns, rows, members.Selected, border.Focused)
}

var catalogueColumns = view.CollectiveColumns.Screen()

func (t *collectiveTab) drawCatalogue(pane draw.Area) {
	t.catalogue.Fit(pane, catalogueColumns, t.Session.Collectives(0, 0).Total)
	var rows []draw.Row
	for _, c := range t.Session.Collectives(t.catalogue.Top, t.catalogue.Visible()).Rows {
		row := draw.Row{faint(strconv.Itoa(c.Number)), plain(c.Comm),
			actionLine(c.Kind, c.Title).Join(" among ", faint(either(c.Comm == "", c.Group, ""))),
			siteLine(t.Session.Trace().Site(c.Ref))}
		if c.Timed {
			row = append(row, plain(c.Start.String()), plain(c.Duration.Short()), plain(c.Imbalance.Short()))
		}
		rows = append(rows, row)
	}
	name := either(t.comm == "", "All collectives", "Collectives on "+t.comm)
	t.catalogue.Table(pane, t.panes.border(cataloguePane, name), catalogueColumns, rows, t.catalogue.Cursor)
}

// countsBorder is the frame of the pane that shows the exchange, with the key for its next form.
func (t *collectiveTab) countsBorder() draw.Border {
	border := t.panes.border(CountsPane, string(t.shown))
	if len(t.offered) > 1 {
		next, _, _ := strings.Cut(string(t.offered[(t.varied+1)%len(t.offered)]), " ")
		border.Note = border.Note.Join("  ", widget.Hint(keymap.As(keymap.Vary, strings.ToLower(next))))
	}
	return border
}

func (t *collectiveTab) drawCounts(pane draw.Area) {
	whole, border, inBytes := t.Session.Matrix(0, 0, 0, 0), t.countsBorder(), t.shown == asBytes
	largest := either(inBytes, int64(whole.Largest), whole.LargestCount)
	if whole.Disagreements > 0 {
		border.Title = border.Title.Add(draw.Bad|draw.Bold, "  ≠ "+wording.Counted(whole.Disagreements, "pair"))
	}
	a, caption := gridAndCaption(pane)
	g, labelWidth := &t.counts, len(strconv.Itoa(t.Session.Trace().Ranks()-1))
	textWidth := max(len(wording.Count(largest))+count(whole.Disagreements > 0), labelWidth)
	g.fit(a, whole.Senders.Total, whole.Receivers.Total, labelWidth, textWidth)
	border.Note = g.extent().Join("  ", border.Note)
	pane.Box(border)
	m := t.Session.Matrix(g.rows.Top, g.rows.Visible(), g.columns.Top, g.columns.Visible())
	g.draw(a, border.Focused,
		func(row int) string { return fmt.Sprint(m.Senders.Rows[row]) },
		func(column int) string { return fmt.Sprint(m.Receivers.Rows[column]) },
		func(row, column int) gridCell {
			p := m.Cells[row][column]
			sent := either(inBytes, int64(p.Sent), p.SentCount)
			text := either(p.Disagrees, "≠", "") + wording.Count(sent)
			return gridCell{share: fraction(sent, largest), text: text, empty: sent == 0, marked: p.Disagrees}
		})
	amount := func(bytes datatype.Bytes, n int64) string {
		return either(inBytes, unit.ExactBytes(bytes), wording.Count(n)+" ("+unit.ExactBytes(bytes)+")")
	}
	for _, row := range t.Session.Matrix(g.rows.Cursor, 1, g.columns.Cursor, 1).Cells {
		for _, p := range row {
			caption.Line(0, 0, draw.Text(either(p.Disagrees, draw.Bad|draw.Bold, draw.Plain),
				fmt.Sprintf("Rank %d sends %s; rank %d expects %s.",
					p.From, amount(p.Sent, p.SentCount), p.To, amount(p.Expected, p.ExpectedCount))))
		}
	}
}
