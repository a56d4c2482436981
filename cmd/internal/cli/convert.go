package cli

import (
	"github.com/spf13/cobra"

	"rankstep/cmd/internal/output"
	"rankstep/trace/simgrid/convert"
	"rankstep/trace/simgrid/syntax"
)

func convertCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "convert --to current|untagged TRACE -o FILE",
		Short: "Rewrite a trace in another dialect or layout",
		Long: `Rewrite a trace as one merged file, or as an index and a file per rank.
Lines that SimGrid would misread get an equal spelling that it replays, if there is one.
What the dialect cannot express is refused, and nothing is written.

` + traceHelp,
		Example: `  rankstep convert --to current old/trace.txt -o merged.txt
  rankstep convert --split recorded.txt -o repaired.txt   # for smpirun -replay`,
	}
	flags := command.Flags()
	to := flags.String("to", "current", "write this `DIALECT`: current or untagged")
	path := outputFlag(command)
	split := flags.Bool("split", false, "write an index to FILE, and the ranks to the folder FILE_files")
	completeWith(command, "to", "current", "untagged")
	var input traceArgs
	input.addFlags(command, flags)

	command.Args = input.require
	command.RunE = func(command *cobra.Command, _ []string) error {
		dialect, err := syntax.ParseDialect(*to)
		if err != nil || dialect != syntax.Current && dialect != syntax.Untagged {
			return usageErrorf("--to is current or untagged, not %q", *to)
		}
		if *split && *path == output.Stdout {
			return usageErrorf("--split writes several files, so it needs -o FILE")
		}
		tr, err := input.load(command.Context())
		if err != nil {
			return err
		}
		writer, err := convert.NewWriter(tr, dialect)
		if err != nil {
			return err
		}
		err = output.Write(tr.Inputs(), func(files *output.Set) error {
			if *split {
				return writeSplit(files, *path, writer, tr.Ranks())
			}
			return files.File(*path, writer.WriteMerged)
		})
		if err == nil {
			tellAssumptions(tr)
		}
		return err
	}
	return command
}

func outputFlag(command *cobra.Command) *string {
	return command.Flags().StringP("output", "o", output.Stdout, "write to `FILE`, whole or not at all")
}
