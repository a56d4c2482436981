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
	"rankstep/replay/platform"
	"rankstep/replay/setting"
	"rankstep/trace"
)

// A job is a trace and all that a command line says of how to replay it.
type job struct {
	source
	flags    *pflag.FlagSet // its own, without those of the command
	ranks    int
	platform string
	hostfile string
	settings []string
	showMap  bool
}

func newJob(command *cobra.Command) *job {
	flags := pflag.NewFlagSet("job", pflag.ContinueOnError)
	flags.SortFlags = false
	j := &job{flags: flags}
	flags.IntVarP(&j.ranks, "np", "n", 0, "insist that the trace has `N` ranks")
	flags.StringVar(&j.platform, "platform", "", "replay on the SimGrid platform in `FILE`")
	flags.StringVar(&j.hostfile, "hostfile", "", "place the ranks on the hosts listed in `FILE`")
	flags.StringArrayVar(&j.settings, "cfg", nil, "a SimGrid setting, as `KEY:VALUE` (repeatable)")
	flags.BoolVar(&j.showMap, "map", false, "list the host of each rank on standard error")
	flags.StringArray("log", nil, "ignored")
	flags.Lookup("log").Hidden = true
	j.source.addFlags(command, flags)
	command.Args = j.require
	return j
}

// A machine is the platform and the settings of a job. It is read before the trace, which may be slow.
type machine struct {
	platform *platform.Platform // nil for the built-in one, whose size depends on the trace
	settings setting.Settings
}

func (j *job) machine() (m machine, err error) {
	if j.platform == "" {
		m.settings, err = setting.Parse(j.settings...)
	} else if m.platform, err = platform.Load(j.platform, j.settings...); err == nil {
		m.settings = m.platform.Settings()
	}
	return m, err
}

// configure places a trace's ranks on the machine.
func (j *job) configure(m machine, tr *trace.Trace) (config replay.Config, err error) {
	// A bad line hides the ranks after it, and is the thing to report.
	if j.flags.Changed("np") && j.ranks != tr.Ranks() && tr.Problem() == nil {
		return config, fmt.Errorf("-np %d disagrees with %s, which has %s", j.ranks, tr.Name(), count(tr.Ranks(), "rank"))
	}
	config = replay.Config{Platform: m.platform, Settings: m.settings}
	if m.platform == nil {
		config.Platform = replay.DefaultConfig(tr.Ranks()).Platform
	}
	config.Hosts, err = config.Platform.Place(tr.Ranks(), j.hostfile)
	return config, err
}

// prepare reads all that a replay needs, with progress and notes on standard error.
func (j *job) prepare(ctx context.Context) (tr *trace.Trace, config replay.Config, err error) {
	m, err := j.machine()
	if err != nil {
		return nil, config, err
	}
	for _, note := range m.settings.Notes {
		tell("note: %s", note)
	}
	if tr, err = j.load(ctx); err != nil {
		return nil, config, err
	}
	if config, err = j.configure(m, tr); err == nil && j.showMap {
		for rank, host := range config.Hosts {
			fmt.Fprintf(os.Stderr, "[rank %d] -> %s\n", rank, trace.Printable(config.Platform.HostName(host)))
		}
	}
	return tr, config, err
}

// debugCommand is the shell command that opens this job in the debugger.
func (j *job) debugCommand() string {
	words := []string{"rankstep"}
	for _, path := range j.paths {
		if len(path) > 1 && path[0] == '-' {
			path = "./" + path
		}
		words = append(words, shellWord(path))
	}
	j.flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed || flag.Hidden || flag.Name == "replay" {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if value == flag.NoOptDefVal && value != "" {
				words = append(words, "--"+flag.Name)
			} else {
				words = append(words, "--"+flag.Name+"="+shellWord(value))
			}
		}
	})
	return strings.Join(words, " ")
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
