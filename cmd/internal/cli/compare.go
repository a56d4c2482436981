package cli

import (
	"context"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/diagnose/estimate"
	"rankstep/replay/history"
	"rankstep/replay/report/compare"
	"rankstep/trace"
)

func compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare {A B | A --vary NAME=V1,V2,...}",
		Short: "Compare two traces, or one trace under several settings",
		Long: `Name the first call at which two runs differ, and what changed in time, by source line and by rank.
With --vary, replay one trace under each value of platform, hostfile or a what-if switch.

A and B are each an index file, a merged or full trace, a folder, "-" or example:NAME.
The exit status is that of "rankstep check" on the worst run.`,
		Example: `  rankstep compare good.trace bad.trace
  rankstep compare example:halo --vary bandwidth=1x,2x,4x
  rankstep compare example:collectives --vary algorithm=bcast=all`,
	}
	asJSON := jsonFlag(command)
	all := command.Flags().Bool("all", false, "list every rank and source line that changed")
	vary := command.Flags().StringArray("vary", nil, "replay under each value, as `NAME=V1,V2,...`")
	completeVary(command)
	job := newJob(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		switch {
		case len(*vary) > 1:
			return usageErrorf("--vary may be given only once")
		case len(*vary) == 1 && len(job.paths) > 1:
			return usageErrorf("--vary takes one trace, but %d are given; name rank files by their folder or index",
				len(job.paths))
		case len(*vary) == 1:
			return job.vary(command.Context(), (*vary)[0], *asJSON)
		case len(job.paths) != 2:
			return usageErrorf("compare needs two traces, or one and --vary")
		case job.paths[0] == "-" && job.paths[1] == "-":
			return usageErrorf("only one trace can come from standard input")
		case *all:
			return job.compare(command.Context(), math.MaxInt, *asJSON)
		}
		return job.compare(command.Context(), compare.Listed, *asJSON)
	}
	return command
}

func (j *job) compare(ctx context.Context, rows int, asJSON bool) error {
	if err := j.setUp(); err != nil {
		return err
	}
	var engines [2]*replay.Engine
	for i := range engines {
		one := *j
		one.paths = j.paths[i : i+1]
		tr, err := one.loadWhole(ctx)
		if err == nil {
			engines[i], err = one.newEngine(tr)
		}
		if err != nil {
			return err
		}
		limitGarbage(tr)
	}

	var runs [2]compare.Run
	var histories [2]*history.History
	var group errgroup.Group
	progress := startProgress("replaying both traces")
	for i, engine := range engines {
		group.Go(func() (err error) {
			histories[i] = history.Record(engine, func(e *replay.Engine) { runAdvising(ctx, e, progress) })
			runs[i], err = judge(ctx, j.paths[i], engine)
			if err == nil {
				err = limitError(engine)
			}
			return err
		})
	}
	err := group.Wait()
	progress.end()
	if err != nil {
		return err
	}
	tellSolvers(runs[:])
	comparison := compare.Traces(runs, histories)
	if asJSON {
		err = printJSON(struct {
			*compare.Comparison
			whatIfNote
		}{comparison, j.whatIfNote()})
	} else {
		err = printText(comparison.Text(rows) + j.whatIfNote().text())
	}
	if err != nil {
		return err
	}
	return worstStatus(runs[:])
}

// loadWhole fails on a bad line, since a comparison would lack all that follows it.
func (j *job) loadWhole(ctx context.Context) (*trace.Trace, error) {
	tr, err := j.load(ctx)
	if err == nil && tr.Problem() != nil {
		err = tr.Problem()
	}
	return tr, err
}

func (j *job) newEngine(tr *trace.Trace) (*replay.Engine, error) {
	tr, config, err := j.configure(tr)
	if err != nil {
		return nil, err
	}
	return replay.New(tr, config)
}

// configure places the ranks of a trace and applies the what-if switches.
func (j *job) configure(tr *trace.Trace) (*trace.Trace, replay.Config, error) {
	tr, config, err := j.placeRanks(tr, nil)
	if err != nil {
		return nil, config, err
	}
	return j.whatIf.Apply(tr, config)
}

// judge checks a replay that has ended.
func judge(ctx context.Context, label string, ended *replay.Engine) (compare.Run, error) {
	if ctx.Err() != nil {
		return compare.Run{}, context.Cause(ctx)
	}
	report, err := checker.Explain(ctx, ended)
	if err != nil {
		return compare.Run{}, err
	}
	run := compare.Run{
		Label: label, Time: ended.Now(),
		Completed: ended.Failure() == nil && !report.RunStopped, Estimate: estimate.Of(ctx, ended).Is,
	}
	run.Solver, run.SolverSince = ended.Solver()
	run.Judge(report)
	return run, nil
}

func tellSolvers(runs []compare.Run) {
	for _, run := range runs {
		tellSolver(run.Label, run.Solver, run.SolverSince)
	}
}

// worstStatus is the exit status of the worst verdict.
func worstStatus(runs []compare.Run) exitStatus {
	for _, verdict := range []diagnose.Verdict{diagnose.Unreadable, diagnose.Fault, diagnose.Inconclusive} {
		if slices.ContainsFunc(runs, func(r compare.Run) bool { return r.Verdict == verdict.String() }) {
			return exitStatus(verdict.ExitStatus(false))
		}
	}
	return exitClean
}
