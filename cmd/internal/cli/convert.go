package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"rankstep/cmd/internal/output"
	"rankstep/trace"
	"rankstep/trace/simgrid/convert"
	"rankstep/trace/simgrid/syntax"
)

func convertCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "convert --to current|untagged|full TRACE -o FILE",
		Short: "Rewrite a trace in another format or layout",
		Long: `Rewrite a trace as one merged file, or as an index and a file per rank.
Lines that SimGrid would misread get an equal spelling that it replays, if there is one.
A full trace is lowered to lines that smpirun replays in the same time.
What the format cannot express is refused, and nothing is written.

` + traceHelp,
		Example: `  rankstep convert --to current old/trace.txt -o merged.txt
  rankstep convert --split recorded.txt -o repaired.txt   # for smpirun -replay
  rankstep convert --to full example:halo -o halo.txt`,
	}
	flags := command.Flags()
	to := flags.String("to", "current", "write this `FORMAT`: current, untagged or full")
	path := outputFlag(command)
	split := flags.Bool("split", false, "write an index to FILE, and the ranks to the folder FILE_files")
	completeWith(command, "to", "current", "untagged", "full")
	var input traceArgs
	input.addFlags(command, flags)

	command.Args = input.require
	command.RunE = func(command *cobra.Command, _ []string) error {
		dialect, err := syntax.ParseDialect(*to)
		full := strings.EqualFold(*to, "full")
		switch {
		case !full && (err != nil || dialect != syntax.Current && dialect != syntax.Untagged):
			return usageErrorf("--to is current, untagged or full, not %q", *to)
		case *split && full:
			return usageErrorf("a full trace is one file, so it cannot be --split")
		case *split && *path == output.Stdout:
			return usageErrorf("--split writes several files, so it needs -o FILE")
		}
		tr, err := input.load(command.Context())
		if err != nil {
			return err
		}
		if full {
			err = convertToFull(command.Context(), tr, input.derived, *path)
		} else {
			err = convertToDialect(command.Context(), tr, dialect, *path, *split)
		}
		if err == nil {
			tellAssumptions(tr)
		}
		return err
	}
	return command
}

func convertToFull(ctx context.Context, tr *trace.Trace, derived, path string) error {
	writer, err := convert.NewFullWriter(tr, derived)
	if err != nil {
		return err
	}
	if err := refuseGaps(ctx, tr); err != nil {
		return err
	}
	return output.Write(tr.Inputs(), func(files *output.Set) error { return files.File(path, writer.WriteMerged) })
}

func convertToDialect(ctx context.Context, tr *trace.Trace, dialect syntax.Dialect, path string, split bool) error {
	writer, err := convert.NewWriter(tr, dialect)
	if err != nil {
		return err
	}
	if err := refuseMismatch(ctx, tr, dialect); err != nil {
		return err
	}
	return output.Write(tr.Inputs(), func(files *output.Set) error {
		if split {
			return writeSplit(files, path, writer, tr.Ranks())
		}
		return files.File(path, writer.WriteMerged)
	})
}

func outputFlag(command *cobra.Command) *string {
	return command.Flags().StringP("output", "o", output.Stdout, "write to `FILE`, whole or not at all")
}
