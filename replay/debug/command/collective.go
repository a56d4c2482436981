package command

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay/debug/view"
	"rankstep/trace/table"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// parseCollective reads the optional number of a collective, which is the one in view by default.
func (in *Interpreter) parseCollective(text string) (int, error) {
	number, _ := in.FocusedCollective()
	switch {
	case number == 0:
		return 0, errors.New("the trace has no collective")
	case text == "":
		return number, nil
	}
	return parseNumber(text, "a collective", 1, in.CollectiveCount())
}

// goToCollective goes to where the first member enters a collective.
func (in *Interpreter) goToCollective(args string) (Result, error) {
	number, err := in.parseCollective(args)
	if err != nil {
		return Result{}, err
	}
	first, err := in.FirstToEnter(number)
	if err != nil {
		return Result{}, err
	}
	return in.until(first)
}

// onCollective makes a command of one page of the inspector. It takes a collective's number.
func onCollective(text func(*Interpreter) string) handler {
	return func(in *Interpreter, args string) (Result, error) {
		if in.CollectiveCount() == 0 {
			return say("The trace has no collective.")
		}
		number, err := in.parseCollective(args)
		if err != nil {
			return Result{}, err
		}
		if args != "" {
			in.SelectCollective(number)
		}
		return in.show(view.CollectiveScreen, func() (string, error) {
			_, err := in.AwaitPast()
			v := in.Collective()
			title := fmt.Sprintf("Collective %d of %d: %s", v.Number, v.Total, v.Title) +
				when(v.Group != "", ", among ranks "+v.Group) + when(v.Algorithm != "", ", by "+v.Algorithm) +
				when(v.Rule != "", " ("+v.Rule+")")
			return paragraphs(title, v.Summary, v.Problem, text(in)), err
		})
	}
}

func (in *Interpreter) membersPage() string {
	headings := view.MemberColumns.Titles()
	total := func(items string, sum string) string { return when(items != "", items+" ("+sum+")") }
	text := view.Tabulate(in.Members(0, mostRows), headings, func(m view.MemberRow) []string {
		return []string{
			m.Label, m.Numbers, string(m.Attendance), m.Arrival, m.Call, m.Root,
			total(m.Send, unit.ExactBytes(m.Sent)),
			total(m.Receive, unit.ExactBytes(m.Received)), m.Places.String(), m.Odd, m.Where,
		}
	})
	return paragraphs(text, in.buffersPage(), when(in.Collective().HasMatrix, in.matrixPage()))
}

// printedBar is the width of a printed buffer, and printedBlocks the most rows in which all blocks are printed.
const printedBar, printedBlocks = 40, 64

func (in *Interpreter) buffersPage() string {
	w, note := in.Buffers(0, mostRows, printedBar), ""
	if w.Total > printedBlocks {
		w.Rows = slices.DeleteFunc(w.Rows, func(b view.BufferRow) bool { return !b.Whole && !b.Marked() })
		w.Total, note = len(w.Rows), "(only blocks that follow a gap or overlap another)"
	}
	return paragraphs(view.Tabulate(w, view.BufferColumns.Titles(), func(b view.BufferRow) []string {
		return []string{b.Label, wording.Count(b.At), wording.Count(b.Count), b.Bar, b.Note}
	}), note)
}

// printedRanks is the height and width of a printed matrix, and the height of printed rounds.
const printedRanks = 16

func (in *Interpreter) matrixPage() string {
	m := in.Matrix(view.Follow, printedRanks, view.Follow, printedRanks)
	if m.Cells == nil {
		return cmp.Or(in.buffersPage(), "It lists no counts by rank.")
	}
	rows := table.New("bytes")
	for _, to := range m.Receivers.Rows {
		rows.Columns = append(rows.Columns, table.Column{Title: fmt.Sprintf("to %d", to)})
	}
	for i, from := range m.Senders.Rows {
		row := []string{fmt.Sprintf("from %d", from)}
		for _, p := range m.Cells[i] {
			row = append(row, wording.Count(p.Sent)+when(p.Disagrees, "≠"+wording.Count(p.Expected)))
		}
		rows.Add(row...)
	}
	part := len(m.Senders.Rows) < m.Senders.Total || len(m.Receivers.Rows) < m.Receivers.Total
	return paragraphs(rows.String(),
		when(part, fmt.Sprintf("(a part of %d by %d)", m.Senders.Total, m.Receivers.Total)))
}

func (in *Interpreter) roundsPage() string {
	r := in.Rounds(view.Follow, printedRanks, view.Follow, printedRanks)
	if r.Rounds.Total == 0 {
		return "It sends no message."
	}
	headings := []string{"rank"}
	for _, round := range r.Rounds.Rows {
		headings = append(headings, fmt.Sprintf("round %d", round))
	}
	text := view.Tabulate(r.Members, headings, func(member view.RoundsRow) []string {
		cells := []string{fmt.Sprint(member.Rank)}
		for _, cell := range member.Cells {
			phase := [...]string{view.Planned: "", view.Active: "▶", view.Over: "✓"}[cell.Phase]
			cells = append(cells, cmp.Or(when(cell.Text != "", strings.TrimSpace(cell.Text+" "+phase)), "·"))
		}
		return cells
	})
	return paragraphs(in.Collective().Setup, text,
		when(len(r.Rounds.Rows) < r.Rounds.Total, fmt.Sprintf("(of %d rounds)", r.Rounds.Total)))
}

func (in *Interpreter) listCollectives(args string) (Result, error) {
	comm, err := in.commFilter(args)
	if err != nil {
		return Result{}, err
	}
	if args != "" && in.Interactive() {
		return in.filterAndShow(args, view.CollectiveScreen)
	}
	return in.show(view.CollectiveScreen, func() (string, error) {
		if in.CollectiveCount() == 0 {
			return "The trace has no collective.", nil
		}
		_, err := in.AwaitEnd()
		list := in.CollectivesOn(comm, view.Follow, mostRows)
		if list.Total == 0 {
			return "There is no collective on " + comm + ".", err
		}
		return view.Tabulate(list, view.CollectiveColumns.Titles(), func(c view.CollectiveRow) []string {
			times := []string{"", "never ends", ""}
			if c.Timed {
				times = []string{c.Start.String(), c.Duration.Short(), c.Imbalance.Short()}
			}
			return []string{
				strconv.Itoa(c.Number), c.Comm, c.Title, c.Group, times[0], times[1], times[2], c.Place,
			}
		}), err
	})
}
