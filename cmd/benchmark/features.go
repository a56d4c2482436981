package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rankstep/replay/replaytest"
)

// A featureSize is a halo exchange on which the commands are timed, and the messages of the program that is recorded.
type featureSize struct {
	name                        string
	ranks, iterations, messages int
}

var featureSizes = []featureSize{{"features-64", 64, 50, 10_000}, {"features-1024", 1024, 50, 500_000}}

// features has each command after the run that it is divided by.
var features = [][]string{
	{"run simgrid.txt", "run full.trace"},
	{"run full.trace", "check full.trace", "stats full.trace", "compare full.trace longer.trace",
		"compare full.trace --vary bandwidth=1x,2x,4x", "export full.trace --format svg -o full.svg"},
	{"run one-sided.trace", "check one-sided.trace"},
}

const featureFormat = "%-46s %22s %7s  %s"

// timeFeatures prints how many times as long as "rankstep run" the other commands take.
func (b *bench) timeFeatures(size featureSize) error {
	iterations := b.scaled(size.iterations)
	halo := replaytest.Halo(size.ranks, iterations)
	dir, _, err := b.prepare(benchCase{name: size.name, write: func(dir string) ([]string, error) {
		write := func(name, text string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666) }
		return []string{"full.trace"}, errors.Join(
			write("simgrid.txt", halo.String()),
			write("full.trace", fullHeader+withBuffers(halo).String()),
			write("longer.trace", fullHeader+withBuffers(replaytest.Halo(size.ranks, iterations+1)).String()),
			write("one-sided.trace", fullHeader+fmt.Sprintf("comm w 0-%d\n", size.ranks-1)+withPuts(halo).String()))
	}})
	if err != nil {
		return err
	}
	fmt.Fprintln(b.out)
	b.printRow(featureFormat, fmt.Sprintf("%s: %d actions", size.name, halo.Actions()), cellsHeader, "ratio", "to")
	measured := map[string]measurement{}
	for _, commands := range features {
		for i, command := range commands {
			if _, done := measured[command]; done {
				continue
			}
			measured[command], err = b.measure(dir, b.rankstep, strings.Fields(command)...)
			if err != nil {
				return fmt.Errorf("%s: %s: %w", size.name, command, err)
			}
			if i == 0 {
				b.printRow(featureFormat, command, measured[command].cells(), "", "")
			} else {
				b.printRatio(command, measured[command], commands[0], measured[commands[0]])
			}
		}
	}
	return b.timeRecord(dir, size.messages)
}

func (b *bench) printRatio(name string, m measurement, baseName string, base measurement) {
	b.printRow(featureFormat, name, m.cells(), fmt.Sprintf("%.2f", float64(m.wall)/float64(base.wall)), baseName)
}

// timeRecord times all of "rankstep record": the program, the assembly of its trace, and the check.
func (b *bench) timeRecord(dir string, messages int) error {
	if _, err := exec.LookPath(mpicc); err != nil {
		fmt.Fprintf(b.out, "There is no %s, so record is left out.\n", mpicc)
		return nil
	}
	program, err := b.compileCalls(dir, messages)
	if err != nil {
		return err
	}
	launch := slices.Concat([]string{mpirun, "-np", "1"}, program)
	record := slices.Concat([]string{b.rankstep, "record", "--"}, launch)
	if _, err := b.once(dir, record[0], record[1:]...); err != nil { // which may have to compile the recorder
		return err
	}
	var times [3]measurement
	for i, command := range [...][]string{launch, record, {b.rankstep, "run", "calls.trace"}} {
		times[i], err = b.measure(dir, command[0], command[1:]...)
		if err != nil {
			return err
		}
	}
	name := fmt.Sprintf("record, %d calls", 3*b.scaled(messages))
	b.printRatio(name, times[1], "run of its trace", times[2])
	b.printRatio(name, times[1], "mpirun alone", times[0])
	return nil
}
