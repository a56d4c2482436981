package views

import (
	"slices"
	"strconv"

	"rankstep/replay"
	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
	"rankstep/tui/widget"
)

var phaseLooks = map[view.Phase]draw.Span{
	view.Planned: {Text: "  ", Style: draw.Faint},
	view.Active:  {Text: "▶ ", Style: draw.Accent | draw.Bold},
	view.Over:    {Text: "✓ ", Style: draw.Plain},
}

// A roundsWindow shows a part of a collective's algorithm. After each motion it scrolls
// to the selected member and the round under way.
type roundsWindow struct {
	members widget.Window
	// first is the index of the first round shown.
	first    int
	followed *moment
}

type moment struct {
	position replay.Position
	rank     trace.Rank
}

func (w *roundsWindow) handle(in widget.Input) bool {
	down, ok := w.members.Distance(in)
	w.members.Scroll(down)
	across := in.Sideways()
	w.first += across
	return ok || across != 0
}

func (w *roundsWindow) draw(pane draw.Area, border draw.Border, c *view.Collective, session *command.Interpreter) {
	extent := session.Rounds(0, 0, view.Follow, 1)
	total, member, round := extent.Rounds.Total, -1, -1
	border.Title = border.Title.Join("  ", faint(c.Algorithm))
	withRule := border.Title.Join(" ", faint(either(c.Rule != "", "("+c.Rule+")", "")))
	if total == 0 {
		border.Title = withRule
		notice(pane, border, "It needs no messages.")
		return
	}
	if now := (moment{session.Engine().Position(), session.Selected().Rank}); w.followed == nil || *w.followed != now {
		w.followed, member, round = &now, extent.Members.Selected, extent.Rounds.First
		w.first = min(w.first, round)
	}
	border.Note = faint(wording.Counted(total, "round")).Join("  ", border.Note)

	// The rule moves from the title into the pane rather than be cut, or crowd out the note.
	var captions []draw.Line
	const margins = 7 // the corners, and the gaps around the title and the note
	longestExtent := len("  - of ") + 3*len(strconv.Itoa(extent.Members.Total))
	if c.Rule == "" || withRule.Width()+border.Note.Width()+longestExtent+margins <= pane.W {
		border.Title = withRule
	} else {
		captions = faint(c.Rule).Wrap(widget.TextWidth(pane))
	}
	if c.Setup != "" {
		captions = append(captions, faint(c.Setup).Wrap(widget.TextWidth(pane))...)
	}
	rows := pane.H - widget.BorderRows - 1
	captions = captions[:draw.Clamp(rows-1, 0, len(captions))]
	w.members.Show(member, rows-len(captions), extent.Members.Total)
	paint := func() int {
		w.first = draw.Clamp(w.first, 0, total-1)
		most := min(pane.W/len("round 1  ")+1, total-w.first)
		rounds := session.Rounds(w.members.Top, w.members.Visible(), w.first, most)
		head, body := w.members.Box(pane, border).Inset(1).CutTop(len(captions))
		head.Lines(captions)
		return drawRounds(body, rounds)
	}
	shown := paint()
	if round >= w.first+shown {
		w.first = round - shown/2
		paint()
	}
}

// drawRounds paints a column for each round, with what each member sends and receives in it.
// It returns how many rounds it had room for, not counting a later one that runs into the edge.
func drawRounds(a draw.Area, rounds view.Rounds) (shown int) {
	const gap = 2
	widest := max(a.W/rounds.Rounds.Total-gap, 24)
	members, lanes := rounds.Members.Rows, draw.Clamp(a.W/rounds.Rounds.Total/3, 8, 16)
	heading, body := a.CutTop(1)
	x := heading.Put(0, 0, draw.Faint, "rank")
	for y, m := range members {
		x = max(x, body.Put(0, y, draw.Plain, strconv.Itoa(int(m.Rank))))
	}
	for i, number := range rounds.Rounds.Rows {
		x += gap
		name := "round " + strconv.Itoa(number)
		if x+len(name) > a.W {
			break
		}
		end := heading.Put(x, 0, draw.Faint, name)
		column := body.Sub(x+drawArrows(body.Sub(x, 0, lanes, a.H), rounds.Members, i), 0, widest, a.H)
		for y, m := range members {
			if round := m.Cells[i]; round.Text != "" {
				look := phaseLooks[round.Phase]
				end = max(end, column.X-a.X+column.Line(0, y, draw.Text(look.Style, look.Text+round.Text)))
			}
		}
		if x = end; x < a.W || i == 0 {
			shown = i + 1
		}
	}
	return shown
}

// An arrow is one message between two rows. A row outside the window is one past its edge.
type arrow struct {
	from, to int
	style    draw.Style
}

// drawArrows paints the messages of a round as vertical arrows, if the area is wide enough
// for all of them, and returns the width that they take.
func drawArrows(a draw.Area, members view.Window[view.RoundsRow], round int) (width int) {
	var lanes [][]arrow
	for _, next := range arrowsOf(members, round, a.W) {
		lane := slices.IndexFunc(lanes, func(lane []arrow) bool { return !slices.ContainsFunc(lane, next.crosses) })
		if lane < 0 {
			lane, lanes = len(lanes), append(lanes, nil)
			if lane >= a.W {
				return 0
			}
		}
		lanes[lane] = append(lanes[lane], next)
	}
	a = a.Sub(0, 0, a.W, len(members.Rows))
	for x, lane := range lanes {
		for _, m := range lane {
			a.Sub(x, min(m.from, m.to), 1, max(m.from, m.to)-min(m.from, m.to)).Fill(m.style, "│")
			a.Put(x, m.from, m.style, "●")
			if m.to > m.from {
				a.Put(x, m.to, m.style, "▼")
			} else {
				a.Put(x, m.to, m.style, "▲")
			}
		}
	}
	return len(lanes) + count(len(lanes) > 0)
}

func (m arrow) crosses(other arrow) bool {
	return min(m.from, m.to) <= max(other.from, other.to) && min(other.from, other.to) <= max(m.from, m.to)
}

// arrowsOf lists the messages of a round that have an end in the window, or none if a
// member has more than the given number.
func arrowsOf(members view.Window[view.RoundsRow], round, most int) (arrows []arrow) {
	rowOf := func(member int) int { return draw.Clamp(member-members.First, -1, len(members.Rows)) }
	for row, m := range members.Rows {
		cell := m.Cells[round]
		if len(cell.To)+len(cell.From) > most {
			return nil
		}
		style := phaseLooks[cell.Phase].Style
		for _, peer := range cell.To {
			if to := rowOf(peer); to != row {
				arrows = append(arrows, arrow{row, to, style})
			}
		}
		for _, peer := range cell.From {
			if from := rowOf(peer); from < 0 || from == len(members.Rows) {
				arrows = append(arrows, arrow{from, row, style})
			}
		}
	}
	return arrows
}
