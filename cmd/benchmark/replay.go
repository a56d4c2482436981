package main

import (
	"fmt"
	"math"
	"strings"

	"rankstep/replay/network"
	"rankstep/replay/replaytest"
	"rankstep/trace/unit"
)

const (
	// switchNote is part of what "rankstep run" says when it has left the exact solver.
	switchNote = "incremental solver"
	// tolerance is the part of the simulation time by which such a replay may be off.
	tolerance = 0.0005
)

// replayed is a measurement of "rankstep run", with its result.
type replayed struct {
	measurement
	time   unit.Seconds
	solver network.Solver
}

func (b *bench) replay(dir string, arguments []string) (r replayed, err error) {
	r.measurement, err = b.measure(dir, b.rankstep, append([]string{"run"}, arguments...)...)
	if err != nil {
		return r, err
	}
	if strings.Contains(r.output, switchNote) {
		r.solver = network.Incremental
	}
	r.time, err = simulationTime("rankstep", r.measurement)
	return r, err
}

func (r replayed) switched() bool { return r.solver != network.Exact }

// agree fails if the time is further from another program's than its solver allows.
func (r replayed) agree(program string, wanted unit.Seconds) error {
	if r.time == wanted || r.switched() && math.Abs(float64(r.time/wanted-1)) <= tolerance {
		return nil
	}
	return fmt.Errorf("the simulation time is %v, but %s's is %v", r.time, program, wanted)
}

// difference is empty for a replay that has not switched, since that must be equal.
func (r replayed) difference(wanted unit.Seconds) string {
	if !r.switched() {
		return ""
	}
	return fmt.Sprintf("%+.4f%%", 100*float64(r.time/wanted-1))
}

func simulationTime(program string, m measurement) (unit.Seconds, error) {
	seconds, finished := replaytest.SimulationTime(m.output)
	if !finished {
		return 0, fmt.Errorf("%s did not finish:\n%.2000s", program, m.output)
	}
	return seconds, nil
}
