package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/replay/debug/quote"
	"rankstep/replay/debug/view"
	"rankstep/replay/diagnose"
	"rankstep/trace"
	"rankstep/trace/table"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

// The panes of the Findings view.
const (
	summaryPane = iota
	detailPane
)

// A findingsTab lists the findings, notes and assumptions, and explains the one at the cursor.
type findingsTab struct {
	*Host
	panes
	summary, detail widget.List
	// followed is the finding that the session was last seen at.
	followed int
	rows     []detailRow
	laidOut  detailQuestion // what those explain
}

type detailQuestion struct {
	report        *diagnose.Report
	remark, width int
}

// A remark is one entry of the view: a finding, or a note or assumption in the same form.
type remark struct {
	diagnose.Finding
	label draw.Line
}

func remarkCount(r *diagnose.Report) int { return len(r.Findings) + len(r.Notes) + len(r.Assumptions) }

// remarkAt counts findings first and then notes, as the finding command does.
func remarkAt(r *diagnose.Report, i int) remark {
	if i < len(r.Findings) {
		f := r.Findings[i]
		label := draw.Text(draw.Bad|draw.Bold, fmt.Sprint("✗ ", f.Kind))
		switch f.Severity {
		case diagnose.Warning:
			label = draw.Text(draw.Warning, fmt.Sprint("! ", f.Kind))
		case diagnose.Unsure:
			label = draw.Text(draw.Warning, fmt.Sprint("? ", f.Kind))
		}
		return remark{f, label}
	}
	i -= len(r.Findings)
	others, label := r.Notes, draw.Text(draw.Blue, "i note")
	if i >= len(others) {
		i, others, label = i-len(others), r.Assumptions, draw.Text(draw.Magenta, "≈ assumption")
	}
	o := others[i]
	return remark{diagnose.Finding{Message: o.Message, Hint: o.Hint, Count: o.Count, Places: o.Places}, label}
}

// empty reports whether there is nothing to list, or nothing yet.
func (t *findingsTab) empty() bool {
	report := t.Session.Findings()
	return report == nil || remarkCount(report) == 0
}

func (t *findingsTab) Hints() []key.Binding {
	if t.empty() {
		return steppingHints()
	}
	return []key.Binding{
		keymap.Enter, t.panes.next("the list", "its places"), keymap.As(keymap.Edit, "edit the line"),
		keymap.As(keymap.Finding, "next"), keymap.Arrows("choose", keymap.Up, keymap.Down), zoomHint,
	}
}

func (t *findingsTab) Handle(in widget.Input) bool {
	if t.empty() {
		return false
	}
	if in.Is(keymap.Enter, keymap.Edit) {
		return t.visit(t.Session.Findings(), in.Is(keymap.Edit))
	}
	return t.panes.handle(in) || t.panes.pass(in, t.handleSummary, t.handleDetail)
}

func (t *findingsTab) handleSummary(in widget.Input) bool {
	t.detail = widget.List{}
	return t.summary.Handle(in)
}

// handleDetail moves the cursor on to the next row that has a place, or else to the edge of the text.
func (t *findingsTab) handleDetail(in widget.Input) bool {
	from := t.detail.Cursor
	if !t.detail.Handle(in) {
		return false
	}
	by := cmp.Compare(t.detail.Cursor, from)
	for by != 0 && !in.Click && t.rows[t.detail.Cursor].place == nil {
		next := t.detail.Cursor + by
		if next < 0 || next >= len(t.rows) {
			break
		}
		t.detail.Cursor = next
	}
	return true
}

// visit goes to the place at the cursor, or opens it in the editor.
func (t *findingsTab) visit(report *diagnose.Report, editing bool) bool {
	i := min(t.summary.Cursor, remarkCount(report)-1)
	var place *diagnose.Place
	if places := remarkAt(report, i).Places; len(places) > 0 {
		place = &places[0]
	}
	inDetail := t.panes.focus == detailPane && t.detail.Cursor < len(t.rows) && t.rows[t.detail.Cursor].place != nil
	if inDetail {
		place = t.rows[t.detail.Cursor].place
	}
	switch {
	case place == nil:
		t.Say(plain("This has no place in the trace."))
	case editing && view.IsAction(t.Session.Trace(), *place):
		t.Session.Select(place.Ref)
		t.Run("edit")
	case editing && t.Session.Trace().Problem() != nil:
		t.Run("edit") // which opens the line that cannot be read
	case editing:
		t.Run("edit " + quote.Line(place.File, place.Line))
	case inDetail || i >= len(report.Findings)+len(report.Notes):
		t.goTo(place.Ref, view.ReplayScreen)
	default:
		t.RunIn(view.ReplayScreen, fmt.Sprint("finding ", i+1))
	}
	return true
}

func (t *findingsTab) Draw(body draw.Area) {
	report := t.Session.Findings()
	switch {
	case report == nil:
		notice(body, draw.Border{Title: title("Findings")}, "The trace is still being checked. You can step meanwhile.")
		return
	case remarkCount(report) == 0:
		notice(body, draw.Border{Title: title("Findings")},
			"Nothing was found. The replay finishes, and no line had to be guessed at.")
		return
	}
	n := remarkCount(report)
	if current := t.Session.CurrentFinding(); current != t.followed {
		t.followed, t.summary.Cursor, t.detail = current, current-1, widget.List{}
	}
	summary, detail := widget.Stack(body, min(n+widget.BorderRows, max(body.H/3, widget.BorderRows+1)))
	areas := t.panes.arrange(body, summary, detail)

	border := t.panes.border(summaryPane, "Findings")
	border.Title = border.Title.Add(draw.Faint, "  "+report.Tally())
	t.summary.Draw(areas[summaryPane], border, []table.Column{{}, {}, {Loose: true}}, n, func(i int) draw.Row {
		r := remarkAt(report, i)
		if r.Count > 1 {
			r.label = r.label.Add(draw.Faint, " ×"+wording.Count(r.Count)+either(r.AtLeast, "+", ""))
		}
		var site trace.Site
		if len(r.Places) > 0 && view.IsAction(t.Session.Trace(), r.Places[0]) {
			site = t.Session.Trace().Site(r.Places[0].Ref)
		}
		return draw.Row{r.label, siteLine(site), plain(r.Message)}
	})
	t.drawDetail(areas[detailPane], report)
}

func (t *findingsTab) drawDetail(pane draw.Area, report *diagnose.Report) {
	const readableWidth = 110
	if q := (detailQuestion{report, t.summary.Cursor, min(pane.W-5, readableWidth)}); q != t.laidOut {
		page := explanation{width: q.width, trace: t.Session.Trace()}
		f := remarkAt(report, q.remark).Finding
		if f.Severity == diagnose.Unsure {
			f.Hint = strings.TrimSpace(f.Hint + " " + report.Advice)
		}
		page.finding(f)
		t.rows, t.laidOut = page.rows, q
	}
	border := t.panes.border(detailPane, "Explanation")
	t.detail.Fit(pane, nil, len(t.rows))
	first := slices.IndexFunc(t.rows, func(r detailRow) bool { return r.place != nil })
	if t.detail.Cursor == 0 && first > 0 && first < t.detail.Height/2 {
		t.detail.Cursor = first
	}
	var rows []draw.Row
	for _, row := range t.rows[t.detail.Top:][:t.detail.Visible()] {
		rows = append(rows, draw.Row{row.line})
	}
	t.detail.Table(pane, border, []table.Column{{}}, rows, either(border.Focused, t.detail.Cursor, -1))
}
