package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"rankstep/cmd/internal/output"
	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/estimate"
	"rankstep/replay/network"
	"rankstep/replay/report/export"
	"rankstep/trace/rankset"
	"rankstep/trace/unit"
)

func exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export [--format csv|perfetto|paje|svg] TRACE",
		Short: "Write the timed replay for another tool, or as a picture",
		Long: "Write the timed replay as CSV, as JSON for Perfetto, or as Paje, or draw its timeline as SVG.\n" +
			"An output file that ends in .csv, .paje or .svg needs no --format.\n" +
			"A replay that fails is written up to its failure.\n\n" + traceHelp,
		Example: `  rankstep export --format csv example:ring
  rankstep export example:halo -o halo.svg
  rankstep export --format perfetto --ranks 0-3 --from 1ms --until 5ms trace.txt -o trace.json`,
	}
	var format export.Format
	var selection export.Selection
	flags := command.Flags()
	flags.Func("format", "write this `FORMAT`: csv, perfetto, paje or svg", parsedBy(export.ParseFormat, &format))
	path := outputFlag(command)
	flags.Func("from", "leave out what ends before `TIME`, such as 1.5ms", parsedBy(unit.ParseSeconds, &selection.From))
	flags.Func("until", "leave out what starts after `TIME`", parsedBy(unit.ParseSeconds, &selection.To))
	flags.Func("ranks", "write only these `RANKS`, such as 0-3,8", parsedBy(rankset.Parse, &selection.Ranks))
	comm := flags.String("comm", "", "write only the members of the communicator with this `NAME`")
	completeWith(command, "format", "csv", "perfetto", "paje", "svg")
	job := newJob(command)

	command.RunE = func(command *cobra.Command, _ []string) error {
		if format == "" {
			named, err := export.ParseFormat(strings.TrimPrefix(filepath.Ext(*path), "."))
			if err != nil {
				return usageErrorf("export needs --format csv, perfetto, paje or svg")
			}
			format = named
		}
		if flags.Changed("until") && selection.To <= selection.From {
			return usageErrorf("--until must be later than --from")
		}
		if flags.Changed("comm") && flags.Changed("ranks") {
			return usageErrorf("give --ranks or --comm, not both")
		}
		tr, config, err := job.prepareWhole(command.Context())
		if err != nil {
			return err
		}
		if flags.Changed("comm") {
			ids := tr.CommsNamed(*comm)
			if len(ids) == 0 {
				return usageErrorf("the trace has no communicator %q", *comm)
			}
			for _, id := range ids {
				selection.Ranks = append(selection.Ranks, rankset.Of(tr.Comm(id).Members())...)
			}
		}
		engine, err := replay.New(tr, config)
		if err != nil {
			return err
		}
		var cause *diagnose.Report
		var status exitStatus
		var doubt diagnose.Estimate
		err = output.Write(append(tr.Inputs(), job.platformFile, job.hostfile), func(files *output.Set) error {
			// The replay comes second, so that a file that cannot be written is reported at once.
			return files.File(*path, func(w io.Writer) error {
				pending := estimate.Start(command.Context(), tr, config)
				history := record(engine)
				if err := limitError(engine); err != nil {
					return err
				}
				cause, status = explain(engine)
				doubt = estimateOf(engine, pending)
				var caption export.Caption
				if format == export.SVG {
					caption = export.Caption{
						Notes: job.pictureNotes(engine, cause, doubt), WaitsFor: engine.WaitsFor, Report: cause,
					}
				}
				return export.Write(w, history, format, selection, caption)
			})
		})
		if err != nil {
			return err
		}
		fmt.Fprint(os.Stderr, job.whatIfNote().of(engine).text())
		if cause == nil {
			tellEstimate(doubt)
		}
		tellOutcome(engine, cause)
		return status
	}
	return command
}

// pictureNotes is what a picture must say of its times, since it is shown without the command that made it.
// The cause is nil if the replay finishes.
func (j *job) pictureNotes(ended *replay.Engine, cause *diagnose.Report, e diagnose.Estimate) []string {
	var notes []string
	if cause != nil {
		note := "The replay stops at " + ended.Now().Short()
		if f := cause.Stopper(); f != nil {
			note += fmt.Sprintf(" [%s]: %s", f.Kind, f.Message)
		}
		notes = append(notes, note)
		if cause.Verdict == diagnose.Inconclusive {
			notes = append(notes, "The cause may be what the recording lacks, and not a fault of the program")
		}
	}
	if e.Is {
		notes = append(notes, "The times are an estimate: "+strings.Join(e.Reasons, "; "))
	}
	if solver, since := ended.Solver(); solver != network.Exact {
		notes = append(notes, fmt.Sprintf("From %v s on, the times are those of the incremental solver", since))
	}
	for line := range strings.Lines(j.whatIfNote().of(ended).text()) {
		notes = append(notes, strings.TrimSpace(line))
	}
	return notes
}

// parsedBy makes the handler of a flag that has its own syntax.
func parsedBy[T any](parse func(string) (T, error), into *T) func(string) error {
	return func(text string) (err error) {
		*into, err = parse(text)
		return err
	}
}
