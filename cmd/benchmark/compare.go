package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"rankstep/replay/replaytest"
	"rankstep/trace/unit"
)

// result is a case as both programs ran it. Without smpirun, theirs is zero.
type result struct {
	name         string
	time         unit.Seconds
	theirs, ours measurement
}

func (r result) compared() bool     { return r.theirs.wall > 0 }
func (r result) wallRatio() float64 { return float64(r.theirs.wall) / float64(r.ours.wall) }

// userRatio counts at least a millisecond, since the kernel may report none for a short run.
func (r result) userRatio() float64 {
	return float64(max(r.theirs.user, time.Millisecond)) / float64(max(r.ours.user, time.Millisecond))
}

const rowFormat = "%-22s %10s %24s %24s %14s\n"

func (r result) String() string {
	cells := func(m measurement) string {
		return fmt.Sprintf("%8.3f%8.3f%6.0f", m.wall.Seconds(), m.user.Seconds(), m.megabytes())
	}
	theirs, ratios := "-", "-"
	if r.compared() {
		theirs, ratios = cells(r.theirs), fmt.Sprintf("%7.1f%7.1f", r.wallRatio(), r.userRatio())
	}
	return fmt.Sprintf(rowFormat, r.name, r.time, theirs, cells(r.ours), ratios)
}

// compareAll prints a row for each case, and goes on after one that fails.
func (b *bench) compareAll(cases []benchCase) (failures error) {
	fmt.Fprintf(b.out, "\n"+rowFormat, "", "simulated", "smpirun", "rankstep", "times faster")
	fmt.Fprintf(b.out, rowFormat, "case", "s", "wall s  user s    MB", "wall s  user s    MB", "wall   user")
	var results []result
	for _, c := range cases {
		r, err := b.compare(c)
		if b.ctx.Err() != nil {
			return b.ctx.Err()
		}
		if err != nil {
			fmt.Fprintf(b.out, "%-22s failed\n", c.name)
			failures = errors.Join(failures, fmt.Errorf("%s: %w", c.name, err))
			continue
		}
		fmt.Fprint(b.out, r)
		if r.compared() {
			results = append(results, r)
		}
	}
	if len(results) > 0 {
		fmt.Fprint(b.out, summary(results))
	}
	return failures
}

func (b *bench) compare(c benchCase) (r result, err error) {
	dir, arguments, err := b.prepare(c)
	if err != nil {
		return r, err
	}
	r.name = c.name
	r.ours, err = b.measure(dir, b.rankstep, append([]string{"run"}, arguments...)...)
	if err != nil {
		return r, err
	}
	r.time, err = simulationTime("rankstep", r.ours)
	if err != nil || b.alone || c.slow() {
		return r, err
	}
	r.theirs, err = b.measure(dir, "smpirun", arguments...)
	if err != nil {
		return r, err
	}
	wanted, err := simulationTime("smpirun", r.theirs)
	if err == nil && r.time != wanted {
		err = fmt.Errorf("the simulation time is %v, but smpirun's is %v", r.time, wanted)
	}
	return r, err
}

func simulationTime(program string, m measurement) (unit.Seconds, error) {
	seconds, finished := replaytest.SimulationTime(m.output)
	if !finished {
		return 0, fmt.Errorf("%s did not finish:\n%.2000s", program, m.output)
	}
	return seconds, nil
}

func summary(results []result) string {
	mean := func(ratio func(result) float64) float64 {
		logs := 0.0
		for _, r := range results {
			logs += math.Log(ratio(r))
		}
		return math.Exp(logs / float64(len(results)))
	}
	worst := slices.MinFunc(results, func(a, b result) int { return cmp.Compare(a.wallRatio(), b.wallRatio()) })
	return fmt.Sprintf("\nCases compared, all with equal simulation times: %d\n"+
		"Geometric mean: %.1f times faster in wall time, %.1f in user CPU\n"+
		"Worst case: %.1f times faster in wall time, on %s\n",
		len(results), mean(result.wallRatio), mean(result.userRatio), worst.wallRatio(), worst.name)
}
