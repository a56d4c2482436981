package main

import (
	"cmp"
	"fmt"
	"math"
	"rankstep/trace/unit"
	"slices"
	"time"
)

// result is a case as both programs ran it.
type result struct {
	name         string
	theirs, ours measurement
	equal        bool // the simulation times
}

func (r result) wallRatio() float64 { return float64(r.theirs.wall) / float64(r.ours.wall) }

// userRatio counts at least a millisecond, since the kernel may report none for a short run.
func (r result) userRatio() float64 {
	return float64(max(r.theirs.user, time.Millisecond)) / float64(max(r.ours.user, time.Millisecond))
}

const rowFormat = "%-*s %10s %24s %24s %14s  %-12s %10s"

// compareAll prints a row for each case, and a summary of those that ran beside smpirun.
func (b *bench) compareAll(cases []benchCase) error {
	width := 0
	for _, c := range cases {
		width = max(width, len(c.name))
	}
	fmt.Fprintln(b.out)
	b.printRow(rowFormat, width, "", "simulated", "smpirun", "rankstep", "times faster", "", "")
	b.printRow(rowFormat, width, "case", "s", cellsHeader, cellsHeader, "wall   user", "solver", "difference")
	var results []result
	err := b.forEach(cases, func(c benchCase, dir string, arguments []string) error {
		ours, err := b.replay(dir, arguments)
		if err != nil {
			return err
		}
		if b.alone {
			b.printRow(rowFormat, width, c.name, ours.time, "-", ours.cells(), "-", ours.solver, "")
			return nil
		}
		theirs, err := b.measure(dir, "smpirun", arguments...)
		var wanted unit.Seconds
		if err == nil {
			wanted, err = simulationTime("smpirun", theirs)
		}
		if err != nil && c.mayCrashSimGrid && b.ctx.Err() == nil {
			b.printRow(rowFormat, width, c.name, ours.time, "fails", ours.cells(), "-", ours.solver, "")
			return nil
		}
		if err != nil {
			return err
		}
		if err := ours.agree("smpirun", wanted); err != nil {
			return err
		}
		r := result{name: c.name, theirs: theirs, ours: ours.measurement, equal: ours.time == wanted}
		b.printRow(rowFormat, width, c.name, ours.time, theirs.cells(), ours.cells(),
			fmt.Sprintf("%7.1f%7.1f", r.wallRatio(), r.userRatio()), ours.solver, ours.difference(wanted))
		results = append(results, r)
		return nil
	})
	if len(results) > 0 {
		fmt.Fprint(b.out, summary(results))
	}
	return err
}

func summary(results []result) string {
	mean := func(ratio func(result) float64) float64 {
		logs := 0.0
		for _, r := range results {
			logs += math.Log(ratio(r))
		}
		return math.Exp(logs / float64(len(results)))
	}
	equal := 0
	for _, r := range results {
		if r.equal {
			equal++
		}
	}
	worst := slices.MinFunc(results, func(a, b result) int { return cmp.Compare(a.wallRatio(), b.wallRatio()) })
	return fmt.Sprintf("\nCases compared: %d, with equal simulation times: %d\n"+
		"Geometric mean: %.1f times faster in wall time, %.1f in user CPU\n"+
		"Worst case: %.1f times faster in wall time, on %s\n",
		len(results), equal, mean(result.wallRatio), mean(result.userRatio), worst.wallRatio(), worst.name)
}
