package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/examples"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/tracefile"
)

const traceHelp = `TRACE is an index file, a merged trace, several rank files, a folder,
"-" for standard input, or example:NAME. Files may be compressed with gzip, zstd or bzip2.`

// traceArgs are the trace that a command line names, and how to read it.
type traceArgs struct {
	paths   []string
	replay  string
	dialect string
	derived string
	skip    []string
}

// addFlags adds to a set of flags, and gives them all to the command.
func (s *traceArgs) addFlags(command *cobra.Command, flags *pflag.FlagSet) {
	flags.StringVar(&s.replay, "replay", "", "the `TRACE`, as smpirun takes it")
	flags.StringVar(&s.dialect, "dialect", "", "read the trace in this `DIALECT`: current, early-tagged or untagged")
	flags.StringVar(&s.derived, "derived", "", "define type -1 by a type expression `EXPR`, to give its messages sizes")
	flags.StringSliceVar(&s.skip, "skip", nil, "pass over the custom action `NAME` (repeatable)")
	command.Flags().SortFlags = false
	command.Flags().AddFlagSet(flags)
	completeWith(command, "dialect", "current", "early-tagged", "untagged")
	command.ValidArgsFunction = completeTrace
}

// take settles which arguments name the trace. There may be none.
func (s *traceArgs) take(args []string) error {
	if s.replay == "" {
		s.paths = args
		return nil
	}
	// After -replay, smpirun takes the program that does the replay.
	if len(args) > 0 && isReplayProgram(args[0]) {
		tell("note: %s is not run: %s", args[0], noProgram)
		args = args[1:]
	}
	if len(args) > 0 {
		return usageErrorf("-replay names the trace, so %q is one argument too many", args[0])
	}
	s.paths = []string{s.replay}
	return nil
}

func isReplayProgram(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return strings.Contains(filepath.Base(path), "replay")
	}
	return info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// require is like take, but fails if no trace is named.
func (s *traceArgs) require(command *cobra.Command, args []string) error {
	if err := s.take(args); err != nil || len(s.paths) > 0 {
		return err
	}
	return usageErrorf("%s needs a TRACE, such as a file or example:ring", command.Name())
}

func (s *traceArgs) readsStdin() bool { return slices.Contains(s.paths, "-") }

// load reads the trace, and shows progress on standard error.
func (s *traceArgs) load(ctx context.Context) (*trace.Trace, error) {
	if s.readsStdin() && isTerminal(os.Stdin) {
		return s.read(ctx, s.paths, nil) // progress would overwrite what is being typed
	}
	progress := startProgress("reading the trace")
	defer progress.end()
	return s.read(ctx, s.paths, progress.set)
}

func (s *traceArgs) read(ctx context.Context, paths []string, progress func(read, total int64)) (*trace.Trace, error) {
	options := tracefile.Options{Skip: s.skip, Stdin: os.Stdin, Progress: progress, Context: ctx}
	var err error
	if s.dialect != "" {
		options.Dialect, err = syntax.ParseDialect(s.dialect)
		if err != nil {
			return nil, fmt.Errorf("--dialect: %w", err)
		}
	}
	if s.derived != "" {
		derived, err := datatype.Parse(s.derived)
		if err != nil {
			return nil, fmt.Errorf("--derived: %w", withCaret(err))
		}
		options.Derived = derived.Size()
	}
	return tracefile.Load(paths, options)
}

func completeTrace(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if !strings.HasPrefix(typed, "example:") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var completions []cobra.Completion
	for _, example := range examples.All() {
		completions = append(completions, cobra.CompletionWithDesc("example:"+example.Name, example.Title))
	}
	return completions, cobra.ShellCompDirectiveNoFileComp
}

func completeWith(command *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag,
		cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}
