// Benchmark times rankstep beside smpirun. Run it from the root of the repository:
//
//	go run ./cmd/benchmark
//
// It builds rankstep, writes the workloads, times whole processes, and checks that both print the
// same simulation time. It then times rankstep alone: on large cases, in its other commands, and
// as a trace grows.
// Each program runs again until it has had a second or five runs, and the median run counts.
// The exit status is 1 if a replay fails or the simulation times differ: at all, or by more than
// 0.05% where rankstep switched solvers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// options are the flags.
type options struct {
	cases       *regexp.Regexp
	scale       float64
	keep        string
	rankstep    string
	corpus      string
	exactLimit  time.Duration
	list, alone bool
}

func main() {
	var o options
	const casesHelp = "run only the cases whose names match this `regexp`; " +
		"smpirun, large and features each match a table; algorithms, recorder and slow-… run only when it is given"
	flag.Func("cases", casesHelp, func(text string) (err error) {
		o.cases, err = regexp.Compile(text)
		return err
	})
	flag.Float64Var(&o.scale, "scale", 1, "multiply the length of the generated workloads by this `factor`")
	flag.StringVar(&o.keep, "keep", "", "keep the program and each case's files in this `folder`, for profiling")
	flag.StringVar(&o.rankstep, "rankstep", "", "time this `program` instead of building one")
	flag.StringVar(&o.corpus, "corpus", filepath.Join("..", "shared", "corpus"),
		"the `folder` of public traces; without it the NPB cases are left out")
	flag.DurationVar(&o.exactLimit, "exact", 0,
		"replay each large case that switches solvers with --exact too, for at most this `time`, such as 1m")
	flag.BoolVar(&o.list, "list", false, "print the names of the cases and stop")
	flag.BoolVar(&o.alone, "alone", false, "time only rankstep")
	flag.Parse()
	if flag.NArg() > 0 || !(o.scale > 0) || o.exactLimit < 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

// bench is one run of the benchmark.
type bench struct {
	options
	ctx context.Context
	out io.Writer
	dir string
}

// A part is a table or a paragraph of the output, with the names of its chosen cases.
type part struct {
	names []string
	print func() error
}

func (b *bench) chosenParts(compared, algorithms, large []benchCase) (parts []part) {
	table := func(cases []benchCase, print func([]benchCase) error) {
		var names []string
		for _, c := range cases {
			names = append(names, c.name)
		}
		if len(cases) > 0 {
			parts = append(parts, part{names, func() error { return print(cases) }})
		}
	}
	table(compared, b.compareAll)
	table(algorithms, b.compareAll)
	table(large, b.timeLarge)
	for _, size := range featureSizes {
		if b.wants(size.name) {
			parts = append(parts, part{[]string{size.name}, func() error { return b.timeFeatures(size) }})
		}
	}
	if b.wants(scalingName) {
		parts = append(parts, part{[]string{scalingName}, b.measureScaling})
	}
	if b.wants(recorderName) && (b.cases != nil || b.list) {
		parts = append(parts, part{[]string{recorderName}, b.measureRecorder})
	}
	return parts
}

func run(ctx context.Context, o options, out io.Writer) error {
	b := bench{options: o, ctx: ctx, out: out}
	compared, large, err := b.chosenCases()
	if err != nil {
		return err
	}
	algorithms := b.algorithmCases()
	parts := b.chosenParts(compared, algorithms, large)
	if len(parts) == 0 {
		return fmt.Errorf("no case matches %q; -list prints their names", o.cases)
	}
	if o.list {
		for _, p := range parts {
			fmt.Fprintln(out, strings.Join(p.names, "\n"))
		}
		return nil
	}
	if o.keep != "" {
		b.dir, err = filepath.Abs(o.keep)
	} else {
		b.dir, err = os.MkdirTemp("", "rankstep-benchmark")
		defer os.RemoveAll(b.dir) // which does nothing for the empty name of a failure
	}
	if err != nil {
		return err
	}
	if err := b.findPrograms(len(compared)+len(algorithms) > 0 && !o.alone); err != nil {
		return err
	}
	for _, p := range parts {
		if ctx.Err() == nil {
			err = errors.Join(err, p.print())
		}
	}
	return err
}

// findPrograms builds rankstep unless one was given, and says what is being timed.
func (b *bench) findPrograms(withSimGrid bool) (err error) {
	fmt.Fprintf(b.out, "%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	if withSimGrid {
		version, err := b.once("", "smpirun", "-version")
		if err != nil {
			return fmt.Errorf("install SimGrid, or pass -alone: %w", err)
		}
		fmt.Fprint(b.out, version.output)
	}
	if b.rankstep != "" {
		b.rankstep, err = filepath.Abs(b.rankstep)
		return err
	}
	b.rankstep = filepath.Join(b.dir, "rankstep")
	_, err = b.once("", "go", "build", "-o", b.rankstep, "rankstep/cmd/rankstep")
	return err
}
