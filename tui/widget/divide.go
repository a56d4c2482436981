package widget

import (
	"rankstep/tui/draw"
)

// A Need is the height that a pane asks for, with its frame. It wants Least, and can fill Most.
type Need struct{ Least, Most int }

// Divide stacks panes in an area. Row by row, the shortest pane that still has a use for one gets it: first up to what
// each needs at least, and then up to what it can show. The last pane takes what none needs.
func Divide(a draw.Area, needs ...Need) []draw.Area {
	rows, heights := a.H, make([]int, len(needs))
	if SharesEdges(a) {
		rows += len(needs) - 1
	}
	for _, limit := range []func(Need) int{func(n Need) int { return n.Least }, func(n Need) int { return n.Most }} {
		for ; rows > 0; rows-- {
			shortest := -1
			for i, need := range needs {
				if heights[i] < limit(need) && (shortest < 0 || heights[i] < heights[shortest]) {
					shortest = i
				}
			}
			if shortest < 0 {
				break
			}
			heights[shortest]++
		}
	}
	areas := make([]draw.Area, len(needs))
	for i, height := range heights[:len(needs)-1] {
		areas[i], a = Stack(a, height)
	}
	areas[len(needs)-1] = a
	return areas
}
