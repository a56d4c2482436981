package replaytest

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"rankstep/trace/unit"
)

// Ends holds, for each rank, the time at which each of its actions ended.
// It leaves out init and finalize, of which SimGrid says nothing.
type Ends [][]unit.Seconds

// patience bounds a run of SimGrid, which polls for ever if a receive of unknown size is never met.
const patience = time.Minute

// Command runs a program in a folder. When the context ends, the program is asked to stop
// rather than killed, so that smpirun ends the simulator that it started.
func Command(ctx context.Context, dir, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, arguments...)
	command.Dir = dir
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}

// SimGrid writes the case to a folder, and replays it there with the given smpirun.
func (c Case) SimGrid(smpirun, dir string) (Ends, error) {
	arguments, err := c.Write(dir)
	if err != nil {
		return nil, err
	}
	// Each line of the log is then the process number, which is rank + 1, the time, and the trace line.
	arguments = append(arguments, "--log=smpi_replay.thresh:verbose", "--log=root.fmt:%i%e%.17r%e%m%n")
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	output, err := Command(ctx, dir, smpirun, arguments...).CombinedOutput()
	ends := make(Ends, c.Trace.Ranks)
	var remarks strings.Builder
	for line := range strings.Lines(string(output)) {
		if !ends.read(line) {
			remarks.WriteString(line)
		}
	}
	if _, finished := SimulationTime(remarks.String()); err != nil || !finished {
		return nil, fmt.Errorf("smpirun did not finish (%v):\n%.2000s", err, remarks.String())
	}
	return ends, nil
}

// read takes in a line of SimGrid's log, if it reports the end of a trace line.
func (e Ends) read(line string) bool {
	fields := strings.Fields(line)
	if len(fields) < 5 {
		return false
	}
	end, timeErr := strconv.ParseFloat(fields[1], 64)
	rank, rankErr := strconv.Atoi(fields[2])
	if timeErr != nil || rankErr != nil || rank < 0 || rank >= len(e) {
		return false
	}
	if fields[3] != "location" {
		e[rank] = append(e[rank], unit.Seconds(end))
	}
	return true
}

// SimulationTime finds the result in the output of smpirun or of rankstep run.
// SimGrid may print one before it notices a deadlock, and then there is none.
func SimulationTime(output string) (seconds unit.Seconds, finished bool) {
	_, rest, _ := strings.Cut(output, "Simulation time ")
	_, err := fmt.Sscan(rest, (*float64)(&seconds))
	return seconds, err == nil && !strings.Contains(output, "Deadlock detected")
}
