package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rankstep/replay/replaytest"
)

const largePrefix = "large-"

// A largeWorkload would take smpirun minutes or hours, so only rankstep is timed on it.
type largeWorkload struct {
	name              string
	make              replaytest.Workload
	ranks, iterations int
	topologies        []replaytest.Topology
	flags             []string
}

var crossbar = []replaytest.Topology{replaytest.Crossbar}

var largeWorkloads = []largeWorkload{
	{"gather", replaytest.Gather, 1600, 5, crossbar, nil},
	{"gather", replaytest.Gather, 16000, 5, crossbar, nil},
	{"halo", replaytest.Halo, 1600, 5, crossbar, nil},
	{"halo", replaytest.Halo, 16000, 5, crossbar, nil},
	{"halo", replaytest.Halo, 4096, 5, replaytest.Topologies, nil},
	{"alltoall", replaytest.AllToAll, 256, 1, replaytest.Topologies, nil},
	{"uncontended", replaytest.AllToAll, 2048, 1, crossbar, []string{"--no-contention"}},
}

// tenfold has pairs of cases in which the second has ten times the ranks of the first.
var tenfold = [][2]string{
	{"large-gather-1600-crossbar", "large-gather-16000-crossbar"},
	{"large-halo-1600-crossbar", "large-halo-16000-crossbar"},
}

func (b *bench) largeCases() (cases []benchCase) {
	for _, w := range largeWorkloads {
		for _, topology := range w.topologies {
			c := b.generated(largePrefix+w.name, w.make, w.ranks, w.iterations, topology)
			c.flags = w.flags
			cases = append(cases, c)
		}
	}
	return cases
}

const largeFormat = "%-31s %10s %22s %-12s %8s %11s"

// timeLarge prints a row for each case, and how the time grows with the ranks.
func (b *bench) timeLarge(cases []benchCase) error {
	header := [...]any{"large case", "simulated", cellsHeader, "solver", "", ""}
	if b.exactLimit > 0 {
		header[4], header[5] = "exact s", "difference"
	}
	fmt.Fprintln(b.out)
	b.printRow(largeFormat, header[:]...)
	walls := map[string]time.Duration{}
	err := b.forEach(cases, func(c benchCase, dir string, arguments []string) error {
		ours, err := b.replay(dir, arguments)
		if err != nil {
			return err
		}
		wall, difference, err := b.besideExact(dir, arguments, ours)
		b.printRow(largeFormat, c.name, ours.time, ours.cells(), ours.solver, wall, difference)
		walls[c.name] = ours.wall
		return err
	})
	for _, pair := range tenfold {
		if few, many := walls[pair[0]], walls[pair[1]]; few > 0 && many > 0 {
			fmt.Fprintf(b.out, "From %s to %s: %.1f times the time\n", pair[0], pair[1], float64(many)/float64(few))
		}
	}
	return err
}

// besideExact replays again with --exact a case that switched solvers, if that was asked for. It returns two cells.
func (b *bench) besideExact(dir string, arguments []string, ours replayed) (wall, difference string, err error) {
	if b.exactLimit == 0 || !ours.switched() {
		return "", "", nil
	}
	limited := *b
	ctx, cancel := context.WithTimeout(b.ctx, b.exactLimit)
	defer cancel()
	limited.ctx = ctx
	m, err := limited.once(dir, b.rankstep, slices.Concat([]string{"run", "--exact"}, arguments)...)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Sprintf("over %g", b.exactLimit.Seconds()), "", nil
	}
	if err != nil {
		return "", "", err
	}
	exact, err := simulationTime("rankstep --exact", m)
	if err != nil {
		return "", "", err
	}
	return fmt.Sprintf("%.3f", m.wall.Seconds()), ours.difference(exact), ours.agree("the exact solver", exact)
}

// printRow leaves out the padding of empty cells at the end.
func (b *bench) printRow(format string, cells ...any) {
	fmt.Fprintln(b.out, strings.TrimRight(fmt.Sprintf(format, cells...), " "))
}
