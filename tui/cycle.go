package tui

import (
	"fmt"

	"rankstep/replay/diagnose"
	"rankstep/tui/draw"
)

// cycleRows draws a wait-for cycle: each rank points to the one below it, and the last to the first.
//
//	╭─▶ rank 1  waits for …
//	│     ↓
//	╰── rank 3  waits for …
func cycleRows(cycle []diagnose.Wait) (rows []detailRow) {
	for i, wait := range cycle {
		edge, below := "│   ", "│     ↓"
		switch last := i == len(cycle)-1; {
		case i == 0 && last:
			edge, below = "╭─▶ ", "╰─────╯"
		case i == 0:
			edge = "╭─▶ "
		case last:
			edge, below = "╰── ", ""
		}
		rows = append(rows, waitRow(draw.Text(draw.Bad, edge), wait))
		indent := len(fmt.Sprintf("+-> rank %d  ", wait.Ref.Rank))
		rows = append(rows, detailRow{line: draw.Text(draw.Bad, pad(below, indent)).Join("", quoteLine(wait.Place))})
	}
	return rows
}

func waitRow(edge draw.Line, wait diagnose.Wait) detailRow {
	line := edge.Add(draw.Bold, fmt.Sprintf("rank %d", wait.Ref.Rank)).Add(draw.Plain, "  "+wait.What)
	return detailRow{line: line, place: &wait.Place}
}
