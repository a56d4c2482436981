package tui

import (
	"rankstep/tui/draw"
)

// wideScreen is the width from which panes stand side by side without cutting their text.
const wideScreen = 120

// stack puts a pane of the given height above another. Where rows are scarce, the two share
// an edge, and the upper one must then be drawn first.
func stack(a draw.Area, height int) (upper, lower draw.Area) {
	upper, lower = a.CutTop(height)
	if sharesEdges(a) && upper.H > 0 {
		_, lower = a.CutTop(upper.H - 1)
	}
	return upper, lower
}

// sharesEdges reports whether an area is too narrow for each pane to have a whole frame.
func sharesEdges(a draw.Area) bool { return a.W < wideScreen }

// borderRows is what the frame of a pane takes of its height.
const borderRows = 2

// textWidth is the room for text in a pane.
func textWidth(pane draw.Area) int { return pane.W - 4 }
