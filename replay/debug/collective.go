package debug

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"rankstep/replay"
	"rankstep/replay/debug/inspector"
	"rankstep/replay/debug/view"
	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// focus is the collective that the inspector shows: the selected one, or else the selected
// rank's next. A rank that has just left one keeps it in view while others are still inside.
func (s *Session) focus() (trace.CollectiveID, bool) {
	index := s.stage.Collectives()
	c, ok := index.Near(s.selected)
	if !ok || index.Number(c) == 1 || s.selected != s.Engine().Rank(s.selected.Rank).Action || s.Trace().Kind(s.selected).IsCollective() {
		return c, ok
	}
	if before := index.At(index.Number(c) - 1); s.scene().Occupied(before) {
		return before, true
	}
	return c, true
}

// inspection is nil if the trace has no collective.
func (s *Session) inspection() *inspector.Inspection {
	c, ok := s.focus()
	if !ok {
		return nil
	}
	if s.comparison == nil || s.comparison.ID != c {
		s.comparison = inspector.Compare(s.Trace(), c)
	}
	if now := s.scene(); s.seen.inspection == nil || s.seen.inspection.Comparison != s.comparison {
		s.seen.inspection = inspector.Inspect(s.comparison, inspector.Moment{Context: now.Context, Doing: now.Doing})
	}
	s.seen.inspection.History = s.History()
	return s.seen.inspection
}

// Collective sums up the collective at or near the selection. It is nil if the trace has none,
// and the windows on it are then empty.
func (s *Session) Collective() *view.Collective {
	if in := s.inspection(); in != nil {
		return in.Overview(s.stage.Collectives())
	}
	return nil
}

// Members is a window on the members of that collective.
func (s *Session) Members(first, n int) (w view.Window[view.MemberRow]) {
	if in := s.inspection(); in != nil {
		w = in.Rows(s.selected.Rank, first, n)
	}
	return w
}

// Matrix is a window on the bytes that they exchange.
func (s *Session) Matrix(firstRow, rows, firstColumn, columns int) (m view.Matrix) {
	if in := s.inspection(); in != nil && in.HasMatrix() {
		m = in.Matrix(s.selected.Rank, firstRow, rows, firstColumn, columns)
	}
	return m
}

// Rounds is a window on the messages of its algorithm.
func (s *Session) Rounds(firstMember, members, firstRound, rounds int) (r view.Rounds) {
	if in := s.inspection(); in != nil {
		r = in.Rounds(s.selected.Rank, firstMember, members, firstRound, rounds)
	}
	return r
}

// Collectives is a window on all collectives of the trace.
func (s *Session) Collectives(first, n int) view.Window[view.CollectiveRow] {
	selected := 0
	if c, ok := s.focus(); ok {
		selected = s.stage.Collectives().Number(c)
	}
	return s.stage.Collectives().List(s.History(), s.stage.Places, selected, first, n)
}

func (s *Session) parseCollective(text string) (trace.CollectiveID, error) {
	index := s.stage.Collectives()
	if c, ok := s.focus(); !ok {
		return c, errors.New("the trace has no collective")
	} else if text == "" {
		return c, nil
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 || number > index.Len() {
		return trace.CollectiveID{}, fmt.Errorf("expected a collective from 1 to %d, not %q", index.Len(), text)
	}
	return index.At(number), nil
}

// seekCollective goes to where the first member enters a collective.
func (s *Session) seekCollective(args string) (Result, error) {
	c, err := s.parseCollective(args)
	if err != nil {
		return Result{}, err
	}
	opener := func(h *history.History) (first trace.Ref, entered bool) {
		first, earliest := s.stage.Collectives().Call(c, s.selected.Rank), replay.Last.Step
		for _, rank := range s.Trace().Comm(c.Comm).Members() {
			call, _ := s.Trace().Call(c, rank)
			if step, started := h.Step(call); started && step < earliest {
				first, earliest, entered = call, step, true
			}
		}
		return first, entered
	}
	h, err := s.scoutUntil(func(h *history.History) bool {
		_, entered := opener(h)
		return entered
	})
	if err != nil {
		return Result{}, err
	}
	first, _ := opener(h)
	return s.seekAction(first)
}

// onCollective makes a command of one page of the inspector. It takes a collective's number.
func onCollective(page func(*Session) string) handler {
	return func(s *Session, args string) (Result, error) {
		if s.stage.Collectives().Len() == 0 {
			return say("The trace has no collective.")
		}
		c, err := s.parseCollective(args)
		if err != nil {
			return Result{}, err
		}
		if args != "" {
			s.Select(s.stage.Collectives().Call(c, s.selected.Rank))
		}
		return s.show(view.CollectiveScreen, func() (string, error) {
			_, err := s.past()
			v := s.Collective()
			title := fmt.Sprintf("Collective %d of %d: %s", v.Number, v.Total, v.Title) +
				mark(v.Group != "", ", among ranks "+v.Group) + mark(v.Algorithm != "", ", by "+v.Algorithm)
			return paragraphs(title, v.Summary, v.Problem, page(s)), err
		})
	}
}

func (s *Session) membersPage() string {
	headings := []string{"rank", "state", "arrived", "call", "root", "sends", "receives", "line", "differs in", "now"}
	total := func(items string, sum string) string { return mark(items != "", items+" ("+sum+")") }
	table := view.Tabulate(s.Members(0, mostRows), headings, func(m view.MemberRow) []string {
		return []string{
			m.Label, string(m.Attendance), m.Arrival, m.Call, m.Root, total(m.Send, unit.ExactBytes(m.Sent)),
			total(m.Receive, unit.ExactBytes(m.Received)), m.Places.String(), m.Odd, m.Where,
		}
	})
	return paragraphs(table, mark(s.Collective().HasMatrix, s.matrixPage()))
}

// printedRanks is the height and width of a printed matrix, and the height of printed rounds.
const printedRanks = 16

func (s *Session) matrixPage() string {
	m := s.Matrix(view.Follow, printedRanks, view.Follow, printedRanks)
	if m.Cells == nil {
		return "It lists no counts by rank."
	}
	rows := [][]string{{"bytes"}}
	for _, to := range m.Receivers.Rows {
		rows[0] = append(rows[0], fmt.Sprintf("to %d", to))
	}
	for i, from := range m.Senders.Rows {
		row := []string{fmt.Sprintf("from %d", from)}
		for _, p := range m.Cells[i] {
			row = append(row, wording.Count(p.Sent)+mark(p.Disagrees, "≠"+wording.Count(p.Expected)))
		}
		rows = append(rows, row)
	}
	part := len(m.Senders.Rows) < m.Senders.Total || len(m.Receivers.Rows) < m.Receivers.Total
	return paragraphs(view.Table(rows), mark(part, fmt.Sprintf("(a part of %d by %d)", m.Senders.Total, m.Receivers.Total)))
}

func (s *Session) roundsPage() string {
	r := s.Rounds(view.Follow, printedRanks, view.Follow, printedRanks)
	if r.Rounds.Total == 0 {
		return "It sends no message."
	}
	headings := []string{"rank"}
	for _, round := range r.Rounds.Rows {
		headings = append(headings, fmt.Sprintf("round %d", round))
	}
	table := view.Tabulate(r.Members, headings, func(member view.RoundsRow) []string {
		cells := []string{fmt.Sprint(member.Rank)}
		for _, cell := range member.Cells {
			phase := [...]string{view.Planned: "", view.Active: "▶", view.Over: "✓"}[cell.Phase]
			cells = append(cells, cmp.Or(mark(cell.Text != "", strings.TrimSpace(cell.Text+" "+phase)), "·"))
		}
		return cells
	})
	return paragraphs(table, mark(len(r.Rounds.Rows) < r.Rounds.Total, fmt.Sprintf("(of %d rounds)", r.Rounds.Total)))
}

func (s *Session) listCollectives(string) (Result, error) {
	return s.show(view.CollectiveScreen, func() (string, error) {
		if s.stage.Collectives().Len() == 0 {
			return "The trace has no collective.", nil
		}
		_, err := s.whole()
		headings := []string{"number", "call", "ranks", "start", "duration", "imbalance", "line"}
		return view.Tabulate(s.Collectives(view.Follow, mostRows), headings, func(c view.CollectiveRow) []string {
			times := []string{"", "never ends", ""}
			if c.Timed {
				times = []string{c.Start.String(), c.Duration.Short(), c.Imbalance.Short()}
			}
			return []string{strconv.Itoa(c.Number), c.Title, c.Group, times[0], times[1], times[2], c.Place.String()}
		}), err
	})
}
