package views

import (
	"strconv"

	"rankstep/trace/table"
	"rankstep/tui/draw"
	"rankstep/tui/widget"
)

var sourceColumns = []table.Column{{Right: true}, {}}

// drawSource shows the program's text around the call that the selected action records.
func (t *replayTab) drawSource(pane draw.Area) {
	border, source := t.panes.border(sidePane, "Source"), t.Session.SourceText(widget.RowsIn(pane, sourceColumns))
	if source.Lines.Total == 0 {
		notice(pane, border, "This action has no source here.")
		return
	}
	var rows []draw.Row
	for i, text := range source.Lines.Rows {
		rows = append(rows, draw.Row{faint(strconv.Itoa(source.Lines.First + i + 1)), plain(text)})
	}
	border.Title = border.Title.Join("  ", faint(widget.Shorten(source.Place.String(), pane.W-len("+ Source   +"))))
	shown := widget.Window{Top: source.Lines.First}
	shown.Table(pane, border, sourceColumns, rows, source.Lines.Selected)
}
