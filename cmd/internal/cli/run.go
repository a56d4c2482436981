package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"rankstep/cmd/internal/output"
	"rankstep/replay"
)

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run TRACE",
		Short: "Replay to the end and print the simulation time",
		Long:  "Replay a trace to its end and print the simulation time, or why the replay cannot finish.\n\n" + traceHelp,
		Example: `  rankstep run example:ring
  rankstep run -np 4 -platform cluster.xml -hostfile hosts -replay trace.txt`,
	}
	job := newJob(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		tr, config, err := job.prepare(command.Context())
		if err != nil {
			return err
		}
		engine := replay.New(tr, config)
		finish(engine)
		if failure := engine.Failure(); failure != nil {
			if failure.Reason == replay.BadLine {
				return failure
			}
			fmt.Println(failure)
			return exitFault
		}
		return output.Print(func(w io.Writer) error {
			_, err := fmt.Fprintln(w, "Simulation time", engine.Now())
			return err
		})
	}
	return command
}
