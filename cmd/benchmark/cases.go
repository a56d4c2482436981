package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rankstep/replay/replaytest"
)

// workloads have the iterations that keep smpirun busy for over a second, on each topology in turn.
var workloads = []struct {
	name       string
	make       replaytest.Workload
	ranks      int
	iterations [4]int
}{
	{"halo", replaytest.Halo, 64, [...]int{500, 500, 500, 500}},
	{"halo", replaytest.Halo, 1024, [...]int{12, 12, 12, 12}},
	{"alltoall", replaytest.AllToAll, 64, [...]int{8, 8, 2, 2}},
	{"wavefront", replaytest.Wavefront, 64, [...]int{1800, 1800, 1800, 1800}},
	{"solver", replaytest.Solver, 64, [...]int{800, 800, 800, 800}},
	{"mix", replaytest.Mix, 32, [...]int{800, 800, 800, 800}},
}

// recordings are the larger NPB traces of the corpus, each on the platform that the corpus gives it.
var recordings = []string{"npb-BT.S.16", "npb-LU.S.8", "npb-MG.S.16", "npb-MG.S.64"}

const (
	// slowRecording takes SimGrid over five minutes, so only rankstep is timed on it.
	slowRecording = "npb-FT.S.256"
	slowName      = "slow-FT.S.256"
	// comparedName stands in -cases for all the cases that are timed beside smpirun.
	comparedName = "smpirun"
)

// benchCase is one row of a table.
type benchCase struct {
	name string
	// write puts the case's files in a folder, and returns the arguments that replay them from there.
	write func(dir string) ([]string, error)
	// flags are further arguments.
	flags []string
	// mayCrashSimGrid only leaves the case out of the summary if smpirun fails on it.
	mayCrashSimGrid bool
}

func (b *bench) wants(name string) bool { return b.cases == nil || b.cases.MatchString(name) }

func (b *bench) scaled(iterations int) int { return int(math.Ceil(float64(iterations) * b.scale)) }

// generated is the case of a workload on a cluster with a host for each rank.
func (b *bench) generated(
	name string, workload replaytest.Workload, ranks, iterations int, topology replaytest.Topology,
) benchCase {
	c := replaytest.On(replaytest.Cluster{Topology: topology, Hosts: ranks}, workload(ranks, b.scaled(iterations)))
	return benchCase{name: fmt.Sprintf("%s-%d-%s", name, ranks, topology), write: c.Write}
}

// chosenCases has the cases to time beside smpirun, and the large ones.
func (b *bench) chosenCases() (compared, large []benchCase, err error) {
	for _, w := range workloads {
		for i, topology := range replaytest.Topologies {
			compared = append(compared, b.generated(w.name, w.make, w.ranks, w.iterations[i], topology))
		}
	}
	large = b.largeCases()
	dir, err := filepath.Abs(b.corpus)
	if err != nil {
		return nil, nil, err
	}
	corpus, err := replaytest.Corpus(dir)
	if errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(os.Stderr, "There is no corpus in %s, so the NPB cases are left out.\n", b.corpus)
	} else if err != nil {
		return nil, nil, err
	}
	for _, c := range corpus {
		if slices.Contains(recordings, c.Name) {
			compared = append(compared, benchCase{name: c.Name, write: b.converter(c)})
		} else if c.Name == slowRecording && b.cases != nil {
			large = append(large, benchCase{name: slowName, write: b.converter(c)})
		}
	}
	unwanted := func(c benchCase) bool { return !b.wants(c.name) }
	if !b.wants(comparedName) {
		compared = slices.DeleteFunc(compared, unwanted)
	}
	return compared, slices.DeleteFunc(large, unwanted), nil
}

// converter rewrites a recording in the current dialect, since smpirun misreads the original.
func (b *bench) converter(c replaytest.CorpusCase) func(string) ([]string, error) {
	return func(dir string) ([]string, error) {
		_, err := b.once(dir, b.rankstep, "convert", "--to", "current", "--split", c.Trace, "-o", replaytest.IndexName)
		return []string{"-np", c.Ranks, "-platform", c.Platform, "-hostfile",
			c.HostFile, "-replay", replaytest.IndexName}, err
	}
}

// argumentsName is the file that tells, in a kept case's folder, how to replay it.
const argumentsName = "arguments"

// prepare writes a case to a folder of its own. A folder that an earlier run kept is replaced.
func (b *bench) prepare(c benchCase) (dir string, arguments []string, err error) {
	dir = filepath.Join(b.dir, c.name)
	note := filepath.Join(dir, argumentsName)
	if _, err := os.Stat(note); err == nil {
		if err := os.RemoveAll(dir); err != nil {
			return "", nil, err
		}
	}
	if err := errors.Join(os.MkdirAll(b.dir, 0o777), os.Mkdir(dir, 0o777)); err != nil {
		return "", nil, err
	}
	arguments, err = c.write(dir)
	arguments = append(arguments, c.flags...)
	return dir, arguments, errors.Join(err, os.WriteFile(note, []byte(strings.Join(arguments, " ")+"\n"), 0o666))
}

// forEach prepares and times each case, and goes on after one that fails.
func (b *bench) forEach(cases []benchCase, row func(c benchCase, dir string, arguments []string) error) error {
	var failures error
	for _, c := range cases {
		dir, arguments, err := b.prepare(c)
		if err == nil {
			err = row(c, dir, arguments)
		}
		if b.ctx.Err() != nil {
			return b.ctx.Err()
		}
		if err != nil {
			fmt.Fprintln(b.out, c.name, "failed")
			failures = errors.Join(failures, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	return failures
}
