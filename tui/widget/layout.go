// Package widget has the parts that pages and views are built from: input, lists, a pager, a prompt,
// the layout of panes, and common lines of text.
package widget

import (
	"rankstep/tui/draw"
)

// WideScreen is the width from which panes stand side by side without cutting their text.
const WideScreen = 120

// Stack puts a pane of the given height above another. Where rows are scarce, the two share
// an edge, and the upper one must then be drawn first.
func Stack(a draw.Area, height int) (upper, lower draw.Area) {
	upper, lower = a.CutTop(height)
	if SharesEdges(a) && upper.H > 0 {
		_, lower = a.CutTop(upper.H - 1)
	}
	return upper, lower
}

// Divide is the first pane's part of the room, in rows or columns, when two panes need so much. Neither
// gets more than it needs while the other lacks any, and each can claim half.
func Divide(room, first, second int) int {
	if spare := room - first - second; spare >= 0 {
		return first + spare/2
	}
	return min(first, max(room/2, room-second))
}

// SharesEdges reports whether an area is too narrow for each pane to have a whole frame.
func SharesEdges(a draw.Area) bool { return a.W < WideScreen }

// BorderRows is what the frame of a pane takes of its height.
const BorderRows = 2

// TextWidth is the room for text in a pane.
func TextWidth(pane draw.Area) int { return pane.W - 4 }
