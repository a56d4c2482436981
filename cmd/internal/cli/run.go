package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/estimate"
	"rankstep/replay/network"
	"rankstep/trace/unit"
)

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run TRACE",
		Short: "Replay to the end and print the simulation time",
		Long: `Replay a trace to its end and print the simulation time, or why the replay cannot finish.
It takes the command line of "smpirun -replay".

` + traceHelp,
		Example: `  rankstep run example:ring
  rankstep run -np 4 -platform cluster.xml -hostfile hosts -replay trace.txt`,
	}
	asJSON := verdictJSONFlag(command)
	job := newJob(command)
	command.RunE = func(command *cobra.Command, _ []string) error { return job.run(command.Context(), *asJSON) }
	return command
}

// A runResult is what run prints as JSON. A replay that finishes has not been checked, and so has no verdict.
type runResult struct {
	Completed   bool               `json:"completed"`
	Time        unit.Seconds       `json:"time"`
	Solver      network.Solver     `json:"solver"`
	Ranks       int                `json:"ranks"`
	Actions     int                `json:"actions"`
	Verdict     diagnose.Verdict   `json:"verdict,omitempty"`
	Findings    []diagnose.Finding `json:"findings,omitempty"`
	Assumptions []diagnose.Remark  `json:"assumptions"`
	diagnose.Estimate
	whatIfNote
}

func (j *job) run(ctx context.Context, asJSON bool) error {
	tr, config, err := j.prepare(ctx)
	if err != nil {
		return err
	}
	engine, err := replay.New(tr, config)
	if err != nil {
		return err
	}
	pending := estimate.Start(ctx, tr, config)
	finish(engine)
	if err := limitError(engine); err != nil {
		return err
	}
	solver, since := engine.Solver()
	tellSolver("", solver, since)
	cause, status := explain(engine)

	switch {
	case asJSON:
		result := runResult{
			Completed: cause == nil, Time: engine.Now(), Solver: solver, Ranks: tr.Ranks(), Actions: tr.Actions(),
			Assumptions: diagnose.Assumptions(tr), Estimate: estimateOf(engine, pending),
			whatIfNote: j.whatIfNote().of(engine),
		}
		if cause != nil {
			result.Verdict, result.Findings = cause.Verdict, cause.Findings
		}
		err = printJSON(result)
	case cause == nil:
		err = printText(fmt.Sprintf("Simulation time %v\n%s", engine.Now(), j.whatIfNote().of(engine).text()))
		tellEstimate(estimateOf(engine, pending))
		tellAssumptions(tr)
	case status == exitUnreadable:
		fmt.Fprint(os.Stderr, cause.CauseText(j.debuggerLine()))
	default:
		err = printText(j.whatIfNote().of(engine).text() + cause.CauseText(j.debuggerLine()))
	}
	if err != nil {
		return err
	}
	return status
}
