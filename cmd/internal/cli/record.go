package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"rankstep/cmd/internal/output"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/trace/record/launch"
	"rankstep/trace/wording"
)

func recordCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "record [-o FILE] [--timeout D] -- LAUNCHER...",
		Short: "Run an MPI program, write its trace, and check it",
		Long: `Run an unchanged mpirun, mpiexec, srun or smpirun line, and write one full trace.
Then print the report of "rankstep check" on standard error, and exit with its verdict.

A run in which no rank can ever go on is stopped. Ctrl-C stops any run, and keeps the trace.
Only an earlier recording that has not been edited is ever overwritten.

` + statusHelp,
		Example: `  rankstep record -- mpirun -np 4 ./app
  rankstep record -o app.trace.zst --timeout 10m -- srun ./app input.dat`,
		DisableFlagsInUseLine: true,
	}
	var r recording
	flags := command.Flags()
	flags.SortFlags = false
	flags.SetInterspersed(false) // so that a forgotten "--" is reported, and not the launcher's first option
	flags.StringVarP(&r.path, "output", "o", "", "write the trace to `FILE` (default PROGRAM.trace)")
	flags.DurationVar(&r.timeout, "timeout", 0, "stop the run after the time `D`, such as 30s or 5m")
	flags.StringVar(&r.compiler, "mpicc", "", "compile the recorder with this MPI's C `COMPILER`")
	command.Args = func(command *cobra.Command, args []string) error {
		switch {
		case len(args) == 0 || command.ArgsLenAtDash() != 0:
			return errNoLauncher
		case flags.Changed("timeout") && r.timeout <= 0:
			return usageErrorf("--timeout must be more than 0")
		case r.path == output.Stdout:
			return usageErrorf("standard output belongs to the program, so -o needs a file")
		}
		return nil
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		line, err := launch.Parse(args)
		if err != nil {
			return err
		}
		if err := r.record(command.Context(), line); err != nil {
			return err
		}
		report, err := checkRecording(command.Context(), r.path, line)
		if failure := r.ending.Failure; failure != nil && (err != nil || report.Verdict != diagnose.Fault) {
			tell("the run itself failed (%v), for a reason that the trace may not show", failure)
		}
		if err != nil {
			return err
		}
		return exitStatus(report.Verdict.ExitStatus(false))
	}
	return command
}

var errNoLauncher = usageErrorf(`record takes the line to run after "--": rankstep record -- mpirun -np 4 ./app`)

// checkRecording prints check's report on standard error, and how to open the trace.
func checkRecording(ctx context.Context, path string, line *launch.Line) (*diagnose.Report, error) {
	job := replayOf(line)
	job.paths = []string{path}
	tr, config, err := job.placeRanks(job.load(ctx))
	if err != nil {
		return nil, err
	}
	progress := startProgress("checking")
	report, err := checker.Check(ctx, tr, config)
	progress.end()
	if err != nil {
		return nil, err
	}
	fmt.Fprint(os.Stderr, report.Text(job.debuggerLine()))
	if len(report.Findings) == 0 {
		fmt.Fprintln(os.Stderr, "To step through it:", wording.Printable(job.debuggerLine()))
	}
	return report, nil
}

// replayOf is a job with the platform, hosts and settings that a line simulates, if any and if rankstep takes them.
func replayOf(line *launch.Line) *job {
	simulation, _ := line.Simulation()
	job, err := simulatedJob(simulation)
	if err != nil {
		tell("note: the check uses the built-in platform: %v", err)
		job, _ = simulatedJob(launch.Simulation{}) // which has nothing to refuse
	}
	return job
}

func simulatedJob(simulation launch.Simulation) (*job, error) {
	var args []string
	if simulation.Platform != "" {
		args = append(args, "--platform", simulation.Platform)
	}
	if simulation.Hostfile != "" {
		args = append(args, "--hostfile", simulation.Hostfile)
	}
	for _, setting := range simulation.Settings {
		args = append(args, "--cfg", setting)
	}
	job := newJob(new(cobra.Command))
	if err := job.flags.Parse(args); err != nil {
		return nil, err
	}
	return job, job.setUp()
}
