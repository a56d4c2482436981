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
	parts := make([]int, 2)
	spare := grow(parts, room, func(i int) int { return [...]int{first, second}[i] })
	return parts[0] + spare/2
}

// A Need is the height that a pane asks for, with its frame. It wants Least, and can fill Most.
type Need struct{ Least, Most int }

// StackAll divides the rows of an area among panes: first up to what each wants, and then up to what it can fill.
// The last pane takes what none needs.
func StackAll(a draw.Area, needs ...Need) []draw.Area {
	rows, heights, last := a.H, make([]int, len(needs)), len(needs)-1
	if SharesEdges(a) {
		rows += last
	}
	rows = grow(heights, rows, func(i int) int { return needs[i].Least })
	grow(heights, rows, func(i int) int { return needs[i].Most })
	areas := make([]draw.Area, len(needs))
	for i, height := range heights[:last] {
		areas[i], a = Stack(a, height)
	}
	areas[last] = a
	return areas
}

// grow gives each cell of room to the smallest part that is below its limit, and returns the room that is left.
func grow(parts []int, room int, limit func(part int) int) int {
	for ; room > 0; room-- {
		smallest := -1
		for i, size := range parts {
			if size < limit(i) && (smallest < 0 || size < parts[smallest]) {
				smallest = i
			}
		}
		if smallest < 0 {
			break
		}
		parts[smallest]++
	}
	return room
}

// SharesEdges reports whether an area is too narrow for each pane to have a whole frame.
func SharesEdges(a draw.Area) bool { return a.W < WideScreen }

// BorderRows is what the frame of a pane takes of its height.
const BorderRows = 2

// TextWidth is the room for text in a pane.
func TextWidth(pane draw.Area) int { return pane.W - 4 }
