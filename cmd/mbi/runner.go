package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"rankstep/replay/diagnose"
)

// cluster is the platform that smpirun needs.
const cluster = `<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="node-" suffix="" radical="0-15" speed="1Gf" bw="125MBps" lat="50us"/>
</platform>
`

// runner takes a program from its source to rankstep's report.
type runner struct {
	options
	dir          string // of the files made with this compiler
	launcherArgs []string
}

// newRunner prepares the work folder, and builds rankstep unless one was given.
func newRunner(ctx context.Context, o options, suite string) (*runner, error) {
	work, err := filepath.Abs(cmp.Or(o.work, filepath.Join(suite, "work")))
	if err != nil {
		return nil, err
	}
	r := &runner{options: o, dir: filepath.Join(work, filepath.Base(o.mpicc))}
	if err := os.MkdirAll(r.dir, 0o777); err != nil {
		return nil, err
	}
	if filepath.Base(o.launcher) == "smpirun" {
		platform := filepath.Join(work, "cluster.xml")
		if err := os.WriteFile(platform, []byte(cluster), 0o666); err != nil {
			return nil, err
		}
		// Measured computation would let the load of the machine decide which message wins a race.
		r.launcherArgs = []string{"-platform", platform, "--cfg=smpi/simulate-computation:no"}
	}
	if o.rankstep != "" {
		return r, nil
	}
	r.rankstep = filepath.Join(work, "rankstep")
	return r, build(ctx, "go", "build", "-o", r.rankstep, "rankstep/cmd/rankstep")
}

func (r *runner) check(ctx context.Context, p program) (diagnose.Report, error) {
	var report diagnose.Report
	binary := filepath.Join(r.dir, p.name)
	if err := r.compile(ctx, p.path, binary); err != nil {
		return report, err
	}
	trace, err := r.record(ctx, binary, p.ranks)
	if err != nil {
		return report, err
	}
	text, status := command(ctx, r.rankstep, "check", "--json", trace).Output() // which fails on every fault
	if err := json.Unmarshal(text, &report); err != nil {
		return report, fmt.Errorf("check %s: %w", trace, cmp.Or(status, err))
	}
	return report, nil
}

// compile makes the binary, unless it is newer than its source.
func (r *runner) compile(ctx context.Context, source, binary string) error {
	written, err := os.Stat(source)
	if err != nil {
		return err
	}
	if built, err := os.Stat(binary); err == nil && built.ModTime().After(written.ModTime()) {
		return nil
	}
	partial := binary + ".partial"
	if err := build(ctx, r.mpicc, "-g", "-O0", "-w", source, "-o", partial); err != nil {
		return err
	}
	return os.Rename(partial, binary)
}

// record runs the binary, and returns the path of its new trace.
func (r *runner) record(ctx context.Context, binary, ranks string) (string, error) {
	trace := binary + ".trace"
	if err := os.Remove(trace); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	log, err := os.Create(binary + ".log")
	if err != nil {
		return "", err
	}
	defer log.Close()
	cmd := command(ctx, r.rankstep, "record", "-o", trace, "--timeout", r.timeout.String(), "--", r.launcher)
	cmd.Args = append(append(cmd.Args, r.launcherArgs...), "-np", ranks, binary)
	cmd.Stdout, cmd.Stderr = log, log
	status := cmd.Run() // which fails on every fault
	if _, err := os.Stat(trace); err != nil {
		return "", fmt.Errorf("record wrote no trace (%w): see %s", cmp.Or(status, err), log.Name())
	}
	return trace, nil
}

func build(ctx context.Context, compiler string, args ...string) error {
	if output, err := command(ctx, compiler, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", compiler, err, output)
	}
	return nil
}

// command ends with SIGTERM when the context does, so that rankstep can stop its ranks.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}
