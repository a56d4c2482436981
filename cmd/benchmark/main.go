// Benchmark times rankstep beside smpirun. Run it from the root of the repository:
//
//	go run ./cmd/benchmark
//
// It builds rankstep, writes the workloads, times whole processes, and checks that both print the
// same simulation time. It then measures how rankstep's time and memory grow with a trace.
// Each program runs again until it has had a second or five runs, and the median run counts.
// The exit status is 1 if a replay fails or the simulation times differ.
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
	"syscall"
)

// options are the flags.
type options struct {
	cases       *regexp.Regexp
	scale       float64
	keep        string
	rankstep    string
	corpus      string
	list, alone bool
}

func main() {
	var o options
	const casesHelp = "run only the cases whose names match this `regexp`; " +
		"recorder and slow-… run only when it is given"
	flag.Func("cases", casesHelp, func(text string) (err error) {
		o.cases, err = regexp.Compile(text)
		return err
	})
	flag.Float64Var(&o.scale, "scale", 1, "multiply the length of the generated workloads by this `factor`")
	flag.StringVar(&o.keep, "keep", "", "keep the program and each case's files in this `folder`, for profiling")
	flag.StringVar(&o.rankstep, "rankstep", "", "time this `program` instead of building one")
	flag.StringVar(&o.corpus, "corpus", filepath.Join("..", "shared", "corpus"),
		"the `folder` of public traces; without it the NPB cases are left out")
	flag.BoolVar(&o.list, "list", false, "print the names of the cases and stop")
	flag.BoolVar(&o.alone, "alone", false, "time only rankstep")
	flag.Parse()
	if flag.NArg() > 0 || !(o.scale > 0) {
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

func run(ctx context.Context, o options, out io.Writer) (err error) {
	b := bench{options: o, ctx: ctx, out: out}
	cases, err := b.chosenCases()
	if err != nil {
		return err
	}
	scaling := b.wants(scalingName)
	recorder := o.cases != nil && b.wants(recorderName)
	switch {
	case len(cases) == 0 && !scaling && !recorder:
		return fmt.Errorf("no case matches %q; -list prints their names", o.cases)
	case o.list:
		for _, c := range cases {
			fmt.Fprintln(out, c.name)
		}
		if scaling {
			fmt.Fprintln(out, scalingName)
		}
		if b.wants(recorderName) {
			fmt.Fprintln(out, recorderName)
		}
		return nil
	case recorder && len(cases) == 0 && !scaling:
		return b.measureRecorder()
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
	if err := b.findPrograms(len(cases) > 0 && !o.alone); err != nil {
		return err
	}
	if len(cases) > 0 {
		err = b.compareAll(cases)
	}
	if scaling && ctx.Err() == nil {
		err = errors.Join(err, b.measureScaling())
	}
	if recorder && ctx.Err() == nil {
		err = errors.Join(err, b.measureRecorder())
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
