package cli

import (
	"context"

	"github.com/spf13/cobra"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/estimate"
	"rankstep/replay/report/critical"
	"rankstep/replay/report/stats"
)

func statsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "stats TRACE",
		Short:   "Show where the time goes",
		Long:    "Replay a trace and print its load balance, wait states, critical path and traffic.\n\n" + traceHelp,
		Example: "  rankstep stats example:imbalance",
	}
	asJSON := jsonFlag(command)
	job := newJob(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		tr, config, err := job.prepareWhole(command.Context())
		if err != nil {
			return err
		}
		engine, err := replay.New(tr, config)
		if err != nil {
			return err
		}
		history := record(engine)
		if err := limitError(engine); err != nil {
			return err
		}
		summary := stats.Of(history, critical.Find(history))
		summary.Estimate = estimateOf(engine, estimate.Start(context.Background(), tr, config))
		if *asJSON {
			err = printJSON(struct {
				*stats.Stats
				diagnose.Estimate
				whatIfNote
			}{summary, summary.Estimate, job.whatIfNote().of(engine)})
		} else {
			err = printText(job.whatIfNote().of(engine).text() + summary.Text())
		}
		if err != nil {
			return err
		}
		return job.tellOutcome(engine)
	}
	return command
}
