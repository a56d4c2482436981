package tui

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/datatype"
	"rankstep/replay/debug/view"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
)

// The panes of the Collective view.
const (
	membersPane = iota
	roundsPane
	cataloguePane
	countsPane
)

// A collectiveTab shows one collective across its ranks: the members side by side, the
// algorithm's rounds, the counts by pair, and the list of all collectives.
type collectiveTab struct {
	*host
	panes
	members   window
	catalogue list
	counts    grid
	rounds    roundsWindow
	// number is that of the collective last drawn.
	number int
}

func (t *collectiveTab) hints() []key.Binding {
	if t.session.Collective() == nil {
		return steppingHints()
	}
	return []key.Binding{
		keymap.Pair(keymap.NextCollective, keymap.PreviousCollective, "collective"),
		keymap.Pair(keymap.Message, keymap.MessageBack, "message"),
		t.panes.next("members", "rounds", "the list", "byte counts"),
		either(t.panes.focus == cataloguePane, keymap.Enter, keymap.Inspect), zoomHint, stepHint, keymap.Edit,
	}
}

func (t *collectiveTab) handle(in input) bool {
	return t.session.Collective() != nil &&
		(t.panes.handle(in) || t.panes.pass(in, t.handleMembers, t.rounds.handle, t.handleCatalogue, t.counts.handle))
}

func (t *collectiveTab) handleMembers(in input) bool {
	row, ok := t.members.target(in, t.session.Members(0, 0).Selected)
	for _, m := range t.session.Members(row, count(ok)).Rows {
		t.session.Select(m.Ref)
	}
	return ok
}

func (t *collectiveTab) handleCatalogue(in input) bool {
	if !in.Is(keymap.Enter) && !t.catalogue.handle(in) {
		return false
	}
	for _, c := range t.session.Collectives(t.catalogue.cursor, 1).Rows {
		t.session.Select(c.Ref)
		if in.Is(keymap.Enter) {
			t.goTo(c.Ref, view.CollectiveScreen)
		}
	}
	return true
}

func (t *collectiveTab) draw(body draw.Area) {
	c := t.session.Collective()
	if c == nil {
		notice(body, draw.Border{Title: title("Collective")}, "This trace has no collective.")
		return
	}
	if c.Number != t.number {
		t.turnTo(c)
	}
	areas := t.panes.arrange(body, t.layout(body, c)...)
	t.drawMembers(areas[membersPane], c)
	if pane := areas[roundsPane]; pane.H > 0 {
		border := t.panes.border(roundsPane, "Rounds")
		border.Title = border.Title.Join("  ", faint(c.Algorithm))
		t.rounds.draw(pane, border, t.session)
	}
	t.drawCatalogue(areas[cataloguePane])
	if c.HasMatrix {
		t.drawCounts(areas[countsPane], c)
	}
}

// turnTo brings the cursors to another collective, and to its first pair that disagrees.
func (t *collectiveTab) turnTo(c *view.Collective) {
	t.number, t.catalogue.cursor = c.Number, c.Number-1
	t.rounds = roundsWindow{}
	if c.HasMatrix {
		if m := t.session.Matrix(0, c.Size, 0, 0); len(m.Examples) > 0 {
			t.counts.rows.cursor = slices.Index(m.Senders.Rows, m.Examples[0].From)
			t.counts.columns.cursor = slices.Index(t.session.Matrix(0, 0, 0, c.Size).Receivers.Rows, m.Examples[0].To)
		}
	}
}

func (t *collectiveTab) layout(body draw.Area, c *view.Collective) []draw.Area {
	const headRows = borderRows + 4 // with the summary and the titles
	var members, rounds, catalogue, counts draw.Area
	if body.W >= wideScreen {
		catalogue, body = body.CutLeft(min(body.W/3, 64))
	}
	members, below := stack(body, min(c.Size+headRows, (body.H+1)/2, max(body.H/3, 10)))
	switch focus := t.panes.focus; {
	case focus == cataloguePane && catalogue.W == 0:
		catalogue = below
	case !c.HasMatrix:
		rounds = below
	case below.W >= wideScreen:
		counts, rounds = below.CutLeft(below.W * 3 / 5)
	default:
		counts, rounds = share(below, focus == roundsPane)
	}
	return []draw.Area{members, rounds, catalogue, counts}[:countsPane+count(c.HasMatrix)]
}

var attendanceStyles = map[view.Attendance]draw.Style{
	view.Missing: draw.Warning, view.Absent: draw.Bad | draw.Bold, view.Inside: draw.Blue, view.Left: draw.Faint,
}

var memberColumns = []draw.Column{
	{Title: "rank"}, {Title: "state"}, {Title: "arrived", Spare: 1}, {Title: "call"}, {Title: "root"},
	{Title: "send"}, {Title: "receive"}, {Title: "bytes out", Right: true, Spare: 3}, {Title: "bytes in", Right: true, Spare: 3}, {Loose: true},
}

func (t *collectiveTab) drawMembers(pane draw.Area, c *view.Collective) {
	border := t.panes.border(membersPane, fmt.Sprintf("Collective %d of %d", c.Number, c.Total))
	border.Title = border.Title.Join("  ", actionLine(c.Title)).Join("  among ", plain(c.Group))
	summary := plain(c.Summary).Wrap(textWidth(pane))
	if c.Problem != "" {
		summary = draw.Text(draw.Bad|draw.Bold, "✗ ").Add(draw.Bad, c.Problem).Wrap(textWidth(pane))
	}
	height := rowsIn(pane, memberColumns)
	summary = summary[:min(len(summary), max(height-1, 0))]
	members := fetch(&t.members, height-len(summary), t.session.Members)

	anyOdd := slices.ContainsFunc(members.Rows, func(m view.MemberRow) bool { return m.Odd != "" })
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
		rows[i] = draw.Row{rankLabel(m.Label, m.Count, 16), draw.Text(attendanceStyles[m.Attendance], string(m.Attendance)), plain(m.Arrival),
			either(anyOdd, text(m.Call), nil), text(m.Root), text(m.Send), text(m.Receive),
			bytes(m.Send, m.Sent), bytes(m.Receive, m.Received), remark}
	}
	head, table := t.members.box(pane, border).CutTop(len(summary))
	head.Inset(1).Lines(summary)
	t.members.fill(table, memberColumns, rows, members.Selected, border.Focused)
}

var catalogueColumns = []draw.Column{
	{Title: "#", Right: true}, {Title: "call"}, {Title: "start", Spare: 1}, {Title: "takes", Right: true}, {Title: "imbalance", Right: true},
}

func (t *collectiveTab) drawCatalogue(pane draw.Area) {
	t.catalogue.fit(pane, catalogueColumns, t.session.Collectives(0, 0).Total)
	var rows []draw.Row
	for _, c := range t.session.Collectives(t.catalogue.top, t.catalogue.visible()).Rows {
		row := draw.Row{faint(strconv.Itoa(c.Number)), actionLine(c.Title).Join(" among ", faint(c.Group))}
		if c.Timed {
			row = append(row, plain(c.Start.String()), plain(c.Duration.Short()), plain(c.Imbalance.Short()))
		}
		rows = append(rows, row)
	}
	t.catalogue.table(pane, t.panes.border(cataloguePane, "All collectives"), catalogueColumns, rows, t.catalogue.cursor)
}

func (t *collectiveTab) drawCounts(pane draw.Area, c *view.Collective) {
	whole := t.session.Matrix(0, 0, 0, 0)
	border := t.panes.border(countsPane, "Bytes by pair")
	if whole.Disagreements > 0 {
		border.Title = border.Title.Add(draw.Bad|draw.Bold, fmt.Sprintf("  ≠ %s in disagreement", wording.Counted(whole.Disagreements, "pair")))
	}
	border.Note = shadeLegend(unit.ExactBytes(whole.Largest)).Join("  ", border.Note)
	a, caption := pane.Box(border).Inset(1).CutBottom(1)
	g := &t.counts
	g.fit(a, whole.Senders.Total, whole.Receivers.Total, len(strconv.Itoa(c.Size)), len(fmt.Sprint(whole.Largest))+1)
	m := t.session.Matrix(g.rows.top, g.rows.visible(), g.columns.top, g.columns.visible())
	g.draw(a, border.Focused,
		func(row int) string { return fmt.Sprint(m.Senders.Rows[row]) },
		func(column int) string { return fmt.Sprint(m.Receivers.Rows[column]) },
		func(row, column int) gridCell {
			pair := m.Cells[row][column]
			cell := gridCell{share: float64(pair.Sent) / float64(max(whole.Largest, 1)), marked: pair.Disagrees}
			if g.numeric {
				cell.text = fmt.Sprint(pair.Sent)
			}
			return cell
		})
	for _, row := range t.session.Matrix(g.rows.cursor, 1, g.columns.cursor, 1).Cells {
		for _, p := range row {
			caption.Line(0, 0, draw.Text(either(p.Disagrees, draw.Bad|draw.Bold, draw.Plain),
				fmt.Sprintf("Rank %d sends %s; rank %d expects %s.", p.From, unit.ExactBytes(p.Sent), p.To, unit.ExactBytes(p.Expected))))
		}
	}
}
