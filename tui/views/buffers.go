package views

import (
	"slices"

	"rankstep/replay/debug/view"
	"rankstep/trace/wording"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

var bufferColumns = view.BufferColumns.Screen()

var bufferStyles = map[rune]draw.Style{
	view.BlockMark: draw.Blue, view.OtherBlockMark: draw.Cyan, view.GapMark: draw.Faint, view.OverlapMark: draw.Warning,
}

// handleBuffers lets Enter go to the next gap or overlap, and from the last back to the top.
func (t *collectiveTab) handleBuffers(in widget.Input) bool {
	if !in.Is(keymap.Enter) {
		return t.blocks.Handle(in)
	}
	rows := t.Session.Buffers(0, t.blocks.Total, 0).Rows
	after := min(t.blocks.Cursor+1, len(rows))
	next := slices.IndexFunc(rows[after:], view.BufferRow.Marked)
	t.blocks.Cursor = either(next < 0, 0, after+next)
	return true
}

// drawBuffers shows each rank's block at its displacement.
func (t *collectiveTab) drawBuffers(pane draw.Area) {
	const besideBar, leastBar = 56, 12
	border := t.countsBorder()
	border.Note = faint(string(view.GapMark)+" gap  "+string(view.OverlapMark)+" overlap").Join("  ", border.Note)
	t.blocks.Fit(pane, bufferColumns, t.Session.Buffers(0, 0, 0).Total)
	var rows []draw.Row
	for _, b := range t.Session.Buffers(t.blocks.Top, t.blocks.Visible(), max(pane.W-besideBar, leastBar)).Rows {
		var bar draw.Line
		for _, mark := range b.Bar {
			bar = bar.Add(either(b.Faulty && mark == view.OverlapMark, draw.Bad, bufferStyles[mark]), string(mark))
		}
		rows = append(rows, draw.Row{
			either(b.Whole, title(b.Label), plain(b.Label)), plain(wording.Count(b.At)), plain(wording.Count(b.Count)),
			bar, draw.Text(either(b.Faulty, draw.Bad|draw.Bold, draw.Faint), b.Note),
		})
	}
	t.blocks.Table(pane, border, bufferColumns, rows, t.blocks.Cursor)
}
