package main

import (
	"fmt"

	"rankstep/replay/replaytest"
)

const scalingName = "scaling"

// measureScaling times rankstep on a halo exchange, and on one that is ten times as long.
func (b *bench) measureScaling() error {
	const ranks, iterations = 64, 800
	commands := []string{"run", "check"}
	var actions [2]int
	var runs [2][]measurement
	for i, factor := range [...]int{1, 10} {
		c := replaytest.On(replaytest.Cluster{Topology: replaytest.Crossbar, Hosts: ranks},
			replaytest.Halo(ranks, factor*b.scaled(iterations)))
		dir, arguments, err := b.prepare(benchCase{name: fmt.Sprintf("%s-%d", scalingName, factor), write: c.Write})
		if err != nil {
			return err
		}
		actions[i] = c.Trace.Actions()
		for _, command := range commands {
			m, err := b.measure(dir, b.rankstep, append([]string{command}, arguments...)...)
			if err != nil {
				return err
			}
			runs[i] = append(runs[i], m)
		}
	}
	fmt.Fprintf(b.out, "\nFrom %d to %d actions, in a halo exchange of %d ranks on a crossbar:\n",
		actions[0], actions[1], ranks)
	for i, command := range commands {
		short, long := runs[0][i], runs[1][i]
		fmt.Fprintf(b.out,
			"%-6s %.3f s to %.3f s, %.1f times the time; %.0f MB to %.0f MB, %.1f bytes for each added action\n",
			command, short.wall.Seconds(), long.wall.Seconds(), float64(long.wall)/float64(short.wall),
			short.megabytes(), long.megabytes(), float64(long.peakBytes-short.peakBytes)/float64(actions[1]-actions[0]))
	}
	return nil
}
