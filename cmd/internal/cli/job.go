package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rankstep/replay"
	"rankstep/replay/debug/whatif"
	"rankstep/replay/platform"
	"rankstep/replay/setting"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// A job is a trace and all that a command line says of how to replay it.
type job struct {
	traceArgs
	flags        *pflag.FlagSet // its own, without those of the command
	ranks        int
	platformFile string
	hostfile     string
	options      []string
	showMap      bool
	exact        bool

	// The rest is filled in by setUp.
	platform *platform.Platform // nil for the built-in one, whose size depends on the trace
	settings setting.Settings
	builtIn  whatif.Changes // to the built-in platform
	whatIf   whatif.Changes
}

func newJob(command *cobra.Command) *job {
	flags := pflag.NewFlagSet("job", pflag.ContinueOnError)
	flags.SortFlags = false
	j := &job{flags: flags}
	flags.IntVarP(&j.ranks, "np", "n", 0, "insist that the trace has `N` ranks, unless N is 0")
	flags.StringVar(&j.platformFile, "platform", "", "replay on the SimGrid platform in `FILE`")
	flags.StringVar(&j.hostfile, "hostfile", "", "place the ranks on the hosts listed in `FILE`")
	flags.StringArrayVar(&j.options, "cfg", nil, "a SimGrid setting, as `KEY:VALUE` (repeatable)")
	flags.BoolVar(&j.showMap, "map", false, "list the host of each rank on standard error")
	flags.BoolVar(&j.exact, "exact", false, "keep SimGrid's own solver, however many messages share links")
	flags.StringArray("log", nil, "ignored")
	flags.Lookup("log").Hidden = true
	addWhatIfFlags(flags)
	j.traceArgs.addFlags(command, flags)
	command.Args = j.require
	return j
}

// setUp reads all but the trace, so that a mistake is reported before a large trace is loaded.
func (j *job) setUp() error {
	err := j.readSwitches()
	if err != nil {
		return err
	}
	if j.platformFile == "" {
		j.settings, err = setting.Parse(j.options...)
	} else {
		j.platform, err = platform.Load(j.platformFile, j.options...)
		if err != nil {
			return err
		}
		j.settings = j.platform.Settings()
	}
	for _, note := range j.settings.Notes {
		tell("note: %s", note)
	}
	return err
}

// placeRanks takes the outcome of reading a trace, and puts its ranks on the platform.
func (j *job) placeRanks(tr *trace.Trace, err error) (*trace.Trace, replay.Config, error) {
	config := replay.Config{Platform: j.platform, Settings: j.settings, Exact: j.exact}
	if err != nil {
		return nil, config, err
	}
	// A bad line may hide ranks, and is the thing to report.
	if j.ranks != 0 && j.ranks != tr.Ranks() && tr.Problem() == nil {
		return nil, config, fmt.Errorf("-np %d disagrees with %s, which has %s",
			j.ranks, tr.Name(), wording.Counted(tr.Ranks(), "rank"))
	}
	if j.platform == nil {
		config.Platform = replay.DefaultConfig(tr.Ranks()).Platform
	}
	config.Hosts, err = config.Platform.Place(tr.Ranks(), j.hostfile)
	if err != nil {
		return nil, config, err
	}
	return j.builtIn.Apply(tr, config)
}

// open reads all that a replay needs, with progress and notes on standard error.
// The what-if switches are not yet applied.
func (j *job) open(ctx context.Context) (*trace.Trace, replay.Config, error) {
	if err := j.setUp(); err != nil {
		return nil, replay.Config{}, err
	}
	tr, config, err := j.placeRanks(j.load(ctx))
	if err == nil && j.showMap {
		for rank, host := range config.Hosts {
			fmt.Fprintf(os.Stderr, "[rank %d] -> %s\n", rank, wording.Printable(config.Platform.HostName(host)))
		}
	}
	return tr, config, err
}

// prepare is open with the what-if switches applied, for a command that replays only once.
func (j *job) prepare(ctx context.Context) (*trace.Trace, replay.Config, error) {
	tr, config, err := j.open(ctx)
	if err == nil {
		tr, config, err = j.whatIf.Apply(tr, config)
	}
	return tr, config, err
}

// prepareWhole is like prepare, but fails on a bad line, since the result would lack all that follows it.
func (j *job) prepareWhole(ctx context.Context) (*trace.Trace, replay.Config, error) {
	tr, config, err := j.prepare(ctx)
	if err == nil && tr.Problem() != nil {
		err = tr.Problem()
	}
	return tr, config, err
}

// debuggerLine is the shell command that opens this job in the debugger.
func (j *job) debuggerLine() string {
	words := []string{"rankstep"}
	for _, path := range j.paths {
		words = append(words, pathWord(path))
	}
	j.flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "replay" {
			return
		}
		for _, value := range valuesOf(flag) {
			if value == flag.NoOptDefVal && value != "" {
				words = append(words, "--"+flag.Name)
			} else {
				words = append(words, "--"+flag.Name+"="+shellWord(value))
			}
		}
	})
	return strings.Join(words, " ")
}

// pathWord is a path as a shell takes it, and not like a flag.
func pathWord(path string) string {
	if len(path) > 1 && path[0] == '-' {
		path = "./" + path
	}
	return shellWord(path)
}

func shellWord(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=,+@%", r)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
