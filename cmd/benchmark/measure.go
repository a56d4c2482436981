package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"rankstep/replay/replaytest"
)

// measurement is one run of a program, with all that it started.
type measurement struct {
	wall, user time.Duration
	peakBytes  int64
	output     string
}

func (m measurement) megabytes() float64 { return float64(m.peakBytes) / 1e6 }

const cellsHeader = "wall s  user s    MB"

func (m measurement) cells() string {
	return fmt.Sprintf("%8.3f%8.3f%6.0f", m.wall.Seconds(), m.user.Seconds(), m.megabytes())
}

// once runs a program in a folder.
func (b *bench) once(dir, program string, arguments ...string) (measurement, error) {
	command := replaytest.Command(b.ctx, dir, program, arguments...)
	forgetOwnPeak()
	start := time.Now()
	output, err := command.CombinedOutput()
	wall := time.Since(start)
	if err != nil {
		return measurement{}, fmt.Errorf("%s: %w\n%.2000s", filepath.Base(program), err, output)
	}
	return measurement{wall, command.ProcessState.UserTime(), peakBytes(command.ProcessState), string(output)}, nil
}

// measure repeats a short run, and returns the one with the median wall time.
func (b *bench) measure(dir, program string, arguments ...string) (measurement, error) {
	var runs []measurement
	for spent := time.Duration(0); spent < time.Second && len(runs) < 5; {
		m, err := b.once(dir, program, arguments...)
		if err != nil {
			return m, err
		}
		runs, spent = append(runs, m), spent+m.wall
	}
	slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.wall, b.wall) })
	return runs[len(runs)/2], nil
}
