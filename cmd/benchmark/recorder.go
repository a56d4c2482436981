package main

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rankstep/trace/record/preload"
	"rankstep/trace/record/toolchain"
)

// recorderName is the case that needs Open MPI and EZTrace. It runs only when -cases matches it.
const recorderName = "recorder"

const mpicc, mpirun = "mpicc.openmpi", "mpirun.openmpi"

//go:embed testdata/calls.c
var callsSource []byte

// measureRecorder compares the CPU time that the recorder and EZTrace add to an MPI call.
func (b *bench) measureRecorder() error {
	const rounds, runs = 1_000_000, 5
	compiler, err := toolchain.OpenCompiler(mpicc)
	if err != nil {
		return err
	}
	library, err := preload.Build(b.ctx, compiler, io.Discard)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "rankstep-recorder")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program, err := b.compileCalls(dir, rounds)
	if err != nil {
		return err
	}
	tools := [...][]string{nil, {"env", "LD_PRELOAD=" + library, "RANKSTEP_JOURNALS=."}, {"eztrace", "-t", "openmpi"}}
	var times [len(tools)][]float64
	for range runs {
		for i, tool := range tools {
			nanoseconds, err := b.timeCalls(dir, slices.Concat(tool, program))
			if err != nil {
				return err
			}
			times[i] = append(times[i], nanoseconds)
		}
	}
	median := func(tool int) float64 { return slices.Sorted(slices.Values(times[tool]))[runs/2] }
	bare, ours, theirs := median(0), median(1)-median(0), median(2)-median(0)
	fmt.Fprintf(b.out, "\nAn MPI call takes %.0f ns of CPU time. The recorder adds %.0f ns and EZTrace %.0f ns: %.2f.\n",
		bare, ours, theirs, ours/theirs)
	return nil
}

// compileCalls builds calls.c in a folder, and returns the command with which a rank sends itself so many messages.
func (b *bench) compileCalls(dir string, messages int) (command []string, err error) {
	if err := os.WriteFile(filepath.Join(dir, "calls.c"), callsSource, 0o666); err != nil {
		return nil, err
	}
	_, err = b.once(dir, mpicc, "-O2", "-o", "calls", "calls.c")
	return []string{filepath.Join(dir, "calls"), strconv.Itoa(b.scaled(messages))}, err
}

// timeCalls runs one rank in a new folder, and returns the nanoseconds that it prints.
func (b *bench) timeCalls(parent string, command []string) (nanoseconds float64, err error) {
	dir, err := os.MkdirTemp(parent, "run")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	m, err := b.once(dir, mpirun, append([]string{"-np", "1"}, command...)...)
	if err != nil {
		return 0, err
	}
	_, figure, _ := strings.Cut(m.output, "ns a call:")
	if _, err := fmt.Sscan(figure, &nanoseconds); err != nil {
		return 0, fmt.Errorf("%v printed no time:\n%.2000s", command, m.output)
	}
	return nanoseconds, nil
}
