package cli

import (
	"github.com/spf13/cobra"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
)

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check TRACE",
		Short: "Find what is wrong or unsafe in the traced program",
		Long: `Print the verdict on a trace, with its findings and the assumptions that bear on them.

` + traceHelp + "\n\n" + statusHelp,
		Example: `  rankstep check example:deadlock
  rankstep check --strict --json trace.txt`,
	}
	asJSON := verdictJSONFlag(command)
	strict := command.Flags().Bool("strict", false, "exit with status 1 on warnings too")
	verbose := command.Flags().Bool("verbose", false, "spell out every assumption and note")
	job := newJob(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		tr, config, err := job.prepare(command.Context())
		if err != nil {
			return err
		}
		progress := startProgress("checking")
		report, err := checker.Check(command.Context(), tr, config)
		progress.end()
		if err != nil {
			return err
		}
		switch {
		case *asJSON:
			err = printJSON(struct {
				*diagnose.Report
				whatIfNote
			}{report, job.whatIfNote()})
		case *verbose:
			err = printText(job.whatIfNote().text() + report.VerboseText(job.debuggerLine()))
		default:
			err = printText(job.whatIfNote().text() + report.Text(job.debuggerLine()))
		}
		if err != nil {
			return err
		}
		return exitStatus(report.Verdict.ExitStatus(*strict))
	}
	return command
}
