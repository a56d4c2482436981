package cli

import (
	"context"
	"encoding/csv"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"rankstep/replay"
	"rankstep/replay/collective"
	"rankstep/replay/debug/quote"
	"rankstep/replay/debug/whatif"
	"rankstep/replay/diagnose"
	"rankstep/replay/report/compare"
	"rankstep/trace"
)

// A variant is a job with one value of --vary.
type variant struct {
	label string
	job   job
	// change comes after the job's own switches, so that a factor scales what those have set.
	change whatif.Changes
	trace  *trace.Trace
	config replay.Config
}

func varyNames() []string { return append(whatif.Names(), "hostfile") }

func completeVary(command *cobra.Command) {
	var choices []string
	for _, name := range varyNames() {
		choices = append(choices, name+"=")
	}
	cobra.CheckErr(command.RegisterFlagCompletionFunc("vary",
		cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace)))
}

// parseVary splits NAME=V1,V2,… into the name and its whole values.
func parseVary(text string) (name string, values []string, err error) {
	name, list, _ := strings.Cut(text, "=")
	if !slices.Contains(varyNames(), name) {
		return "", nil, fmt.Errorf("%q is not one of %s", name, strings.Join(varyNames(), ", "))
	}
	sw, _ := whatif.Find(name)
	if list == "" && sw.Name != "" && sw.Value == "" {
		list = "off,on"
	}
	reader := csv.NewReader(strings.NewReader(list))
	reader.LazyQuotes, reader.TrimLeadingSpace = true, true
	items, err := reader.Read()
	if err != nil || slices.Contains(items, "") {
		return "", nil, fmt.Errorf("expected %s=V1,V2,..., with no empty value", name)
	}
	if !sw.HasSubject() {
		return name, items, nil
	}
	subject := "" // as in bcast=a,b, it holds until the next
	for _, item := range items {
		if before, after, found := quote.Cut(item, "="); found {
			subject, item = before+"=", after
		}
		values = append(values, expandAll(subject, item)...)
	}
	return name, values, nil
}

// expandAll lists the values that an item stands for: itself, or for "bcast=" and "all" all that bcast takes.
func expandAll(subject, item string) (values []string) {
	for _, setting := range new(collective.Choice).AllSettings() {
		if item == "all" && subject == setting.Collective+"=" {
			for _, algorithm := range setting.Names() {
				values = append(values, subject+algorithm)
			}
			return values
		}
	}
	return []string{subject + item}
}

// variants reads all that the values of --vary name, so that a mistake is reported before the trace is loaded.
func (j *job) variants(text string) ([]variant, error) {
	name, values, err := parseVary(text)
	if err != nil {
		return nil, usageErrorf("--vary: %w", err)
	}
	if sw, _ := whatif.Find(name); j.flags.Changed(name) && (sw.Value == "" || name == "platform") {
		return nil, usageErrorf("give --%s or --vary %s, not both", name, name)
	}
	if name != "platform" {
		if err := j.setUp(); err != nil {
			return nil, err
		}
	}
	variants := make([]variant, len(values))
	for i, value := range values {
		v := &variants[i]
		v.label, v.job = name+"="+value, *j
		switch name {
		case "platform":
			v.job.platformFile = value
			err = v.job.setUp()
		case "hostfile":
			v.job.hostfile = value
		default:
			err = v.change.Set(name, value)
		}
		if err != nil {
			return nil, fmt.Errorf("--vary: %w", err)
		}
	}
	return variants, nil
}

// everyAlgorithm fits a --vary whose values come in no order of the user's, and so are ranked.
var everyAlgorithm = regexp.MustCompile(`^algorithm=[\w-]+=all$`)

func (j *job) vary(ctx context.Context, text string, asJSON bool) error {
	variants, err := j.variants(text)
	if err != nil {
		return err
	}
	tr, err := j.loadWhole(ctx)
	if err != nil {
		return err
	}
	for i := range variants {
		v := &variants[i]
		v.trace, v.config, err = v.job.configure(tr)
		if err == nil {
			v.trace, v.config, err = v.change.Apply(v.trace, v.config)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", v.label, err)
		}
	}
	runs, err := replayAll(ctx, variants)
	if err != nil {
		return err
	}
	tellSolvers(runs)
	note := variants[0].job.whatIfNote()
	if asJSON {
		err = printJSON(struct {
			Runs []compare.Run `json:"runs"`
			whatIfNote
		}{runs, note})
	} else if everyAlgorithm.MatchString(text) {
		err = printText(compare.Ranking(runs) + note.text())
	} else {
		err = printText(compare.Table(runs) + note.text())
	}
	if err != nil {
		return err
	}
	return worstStatus(runs)
}

// replayAll replays and checks the variants, one on each core.
func replayAll(ctx context.Context, variants []variant) ([]compare.Run, error) {
	progress := startProgress("replaying each value")
	defer progress.end()
	progress.set(0, int64(len(variants)))
	runs := make([]compare.Run, len(variants))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, v := range variants {
		group.Go(func() error {
			defer progress.done.Add(1)
			engine, err := replay.New(v.trace, v.config)
			if err != nil {
				return err
			}
			runAdvising(ctx, engine, progress)
			if err := limitError(engine); err != nil {
				tell("%s: %v", v.label, err)
				runs[i] = compare.Run{Label: v.label, Verdict: diagnose.Unreadable.String(), Time: engine.Now()}
				runs[i].Solver, runs[i].SolverSince = engine.Solver()
				return nil
			}
			runs[i], err = judge(ctx, v.label, engine)
			return err
		})
	}
	return runs, group.Wait()
}
