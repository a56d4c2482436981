package tui

import (
	"strconv"

	"rankstep/tui/draw"
)

var sourceColumns = []draw.Column{{Right: true}, {}}

// drawSource shows the program's text around the call that the selected action records.
func (t *replayTab) drawSource(pane draw.Area) {
	border, source := t.panes.border(sidePane, "Source"), t.session.SourceText(rowsIn(pane, sourceColumns))
	if source.Lines.Total == 0 {
		notice(pane, border, "This action has no source here.")
		return
	}
	var rows []draw.Row
	for i, text := range source.Lines.Rows {
		rows = append(rows, draw.Row{faint(strconv.Itoa(source.Lines.First + i + 1)), plain(text)})
	}
	border.Title = border.Title.Join("  ", faint(shorten(source.Place.String(), pane.W-len("+ Source   +"))))
	shown := window{top: source.Lines.First}
	shown.table(pane, border, sourceColumns, rows, source.Lines.Selected)
}
