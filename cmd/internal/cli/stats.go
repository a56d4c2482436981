package cli

import (
	"context"

	"github.com/spf13/cobra"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/estimate"
	"rankstep/replay/network"
	"rankstep/replay/report/critical"
	"rankstep/replay/report/stats"
	"rankstep/trace/unit"
)

func statsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "stats TRACE",
		Short:   "Show where the time goes",
		Long:    "Replay a trace and say what limits the run, where, and what could be gained.\n\n" + traceHelp,
		Example: "  rankstep stats example:imbalance",
	}
	asJSON := jsonFlag(command)
	verbose := command.Flags().BoolP("verbose", "v", false, "print all tables: ranks, waits, critical path and traffic")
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
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		perfect := make(chan *unit.Seconds, 1)
		go func() { perfect <- stats.OnPerfectNetwork(ctx, tr, config) }()
		history := record(engine)
		if err := limitError(engine); err != nil {
			return err
		}
		summary := stats.Of(history, critical.Find(history))
		summary.Estimate = estimateOf(engine, estimate.Start(ctx, tr, config))
		summary.Conclude(history, func() *unit.Seconds {
			progress := startProgress("replaying on a perfect network")
			defer progress.end()
			return <-perfect
		})
		cancel()
		text := summary.Summary
		if *verbose {
			text = summary.Text
		}
		if *asJSON {
			solver, _ := engine.Solver()
			err = printJSON(struct {
				*stats.Stats
				Solver network.Solver `json:"solver"`
				diagnose.Estimate
				whatIfNote
			}{summary, solver, summary.Estimate, job.whatIfNote().of(engine)})
		} else {
			err = printText(job.whatIfNote().of(engine).text() + text())
		}
		if err != nil {
			return err
		}
		cause, status := explain(engine)
		tellOutcome(engine, cause)
		return status
	}
	return command
}
