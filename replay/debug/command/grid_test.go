package command_test

import (
	"fmt"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracetest"
)

// gridText has the ranks of a square grid pass messages round their rows and columns, and broadcast.
// They do so on a communicator for each row and column, or else on the world.
func gridText(side, iterations int, divided bool) string {
	var text strings.Builder
	text.WriteString("# rankstep trace 1\n")
	for i := 0; divided && i < side; i++ {
		fmt.Fprintf(&text, "comm row%d %d-%d\n", i, i*side, (i+1)*side-1)
		fmt.Fprintf(&text, "comm column%d %[1]d-%d:%d\n", i, i+side*(side-1), side)
	}
	for rank := range side * side {
		row, column := rank/side, rank%side
		along := func(name string, number int, at func(step int) int) string {
			comm := ""
			if divided {
				comm = fmt.Sprint(" comm=", name, number)
			}
			return fmt.Sprintf("%d compute 1e6\n%[1]d sendRecv 100 %d 100 %d double double%s\n"+
				"%[1]d bcast 100 0 double%[4]s\n", rank, at(1), at(side-1), comm)
		}
		text.WriteString(strings.Repeat(
			along("row", row, func(step int) int { return row*side + (column+step)%side })+
				along("column", column, func(step int) int { return (row+step)%side*side + column }), iterations))
	}
	return text.String()
}

// BenchmarkGrid compares 4,096 ranks on 128 communicators with the same calls on the world. The network has
// no contention, whose cost would hide that of the communicators.
func BenchmarkGrid(b *testing.B) {
	for _, name := range []string{"world", "rows-and-columns"} {
		b.Run(name, func(b *testing.B) {
			tr := tracetest.Parse(b, gridText(64, 8, name != "world"))
			if problem := tr.Problem(); problem != nil {
				b.Fatal(problem)
			}
			config := replay.DefaultConfig(tr.Ranks())
			config.Network = network.Uncontended
			b.Run("engine", func(b *testing.B) {
				for b.Loop() {
					if failure := replaytest.Finish(replay.MustNew(tr, config)); failure != nil {
						b.Fatal(failure)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*tr.Actions()), "ns/action")
			})
			s := open(b, tr, config)
			settle(s)
			for _, command := range []string{"step", "back"} {
				b.Run(command, func(b *testing.B) {
					for steps := 0; b.Loop(); steps++ {
						if steps%(tr.Actions()/4) == 0 { // stay clear of both ends
							b.StopTimer()
							must(b, s, fmt.Sprint("goto ", tr.Actions()/2))
							b.StartTimer()
						}
						must(b, s, command)
					}
				})
			}
		})
	}
}
