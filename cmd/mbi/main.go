// Mbi scores rankstep on the programs of the MPI Bugs Initiative:
//
//	go run ./cmd/mbi FOLDER
//
// It compiles, records and checks each program in the folder, lists those on which rankstep and the label
// disagree, and prints a table by class. docs/scoring.md has the method, and how to generate the programs.
// The exit status is 1 if some program could not be compiled, recorded or checked.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// options are the flags.
type options struct {
	only                            regexp.Regexp
	sample, jobs                    int
	work, rankstep, mpicc, launcher string
	timeout                         time.Duration
}

func main() {
	var o options
	flag.TextVar(&o.only, "only", regexp.MustCompile(""), "score only the programs whose names match this `regexp`")
	flag.IntVar(&o.sample, "sample", 0, "score at most `N` faulty and N correct programs of each class")
	flag.IntVar(&o.jobs, "jobs", runtime.NumCPU(), "score `N` programs at a time")
	flag.StringVar(&o.work, "work", "", "keep binaries, traces and logs in this `folder` (default FOLDER/work)")
	flag.StringVar(&o.rankstep, "rankstep", "", "score this `program` instead of building one")
	flag.StringVar(&o.mpicc, "mpicc", "smpicc", "compile with this `program`")
	flag.StringVar(&o.launcher, "launcher", "smpirun", "launch with this `program`")
	flag.DurationVar(&o.timeout, "timeout", 20*time.Second, "stop a run after this `time`")
	flag.Parse()
	if flag.NArg() != 1 || o.sample < 0 || o.jobs < 1 {
		fmt.Fprintln(os.Stderr, "usage: mbi [flags] FOLDER")
		flag.PrintDefaults()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, flag.Arg(0), os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mbi:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, folder string, out io.Writer) error {
	programs, err := readSuite(folder, &o.only)
	if err != nil {
		return err
	}
	if o.sample > 0 {
		programs = sample(programs, o.sample)
	}
	r, err := newRunner(ctx, o, folder)
	if err != nil {
		return err
	}
	results := make([]result, len(programs))
	var group errgroup.Group
	group.SetLimit(o.jobs)
	for i, p := range programs {
		group.Go(func() error {
			report, err := r.check(ctx, p)
			results[i] = result{p, report, err}
			return err
		})
	}
	failure := group.Wait()
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	printMisses(out, results)
	return errors.Join(printTable(out, results), failure)
}
