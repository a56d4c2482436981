// Package cli is rankstep's command line: flags, subcommands and exit statuses.
// It hands all the work, and the wording of the results, to the packages below it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rankstep/replay/diagnose"
)

// An exitStatus is the error of a command that has already printed its outcome.
type exitStatus int

const (
	exitClean      exitStatus = 0
	exitFault      exitStatus = 1
	exitUnreadable exitStatus = 2 // also bad usage, and output that cannot be written
)

const statusHelp = `The exit status is 0 for a clean or a risky trace, 1 for a fault in the program,
2 for bad usage or input, and 3 for a failure that the recording can explain.`

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A usageError is a command line that makes no sense, and is reported with a pointer to --help.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// conclude reports the error with which a command ended, if any, and returns the exit status.
func conclude(command *cobra.Command, args []string, err error) exitStatus {
	if err == nil {
		return exitClean
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return status
	}
	// The raw arguments are read, since the error may be that they cannot be parsed.
	if command.Annotations[printsVerdict] != "" &&
		(slices.Contains(args, "--json") || slices.Contains(args, "--json=true")) {
		_ = printJSON(diagnose.FromError(err)) // err is printed next, and matters more
	}
	if _, ok := errors.AsType[usageError](err); ok {
		err = fmt.Errorf("%w\nRun \"%s --help\" for usage", err, command.CommandPath())
	}
	tell("%v", err)
	return exitUnreadable
}

func execute(ctx context.Context, root *cobra.Command, args []string) (*cobra.Command, error) {
	// When a shell asks for completions, the last word is half typed and notes would be noise.
	var halfTyped []string
	if last := len(args) - 1; last > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		args, halfTyped = args[:last], args[last:]
	}
	translated, notes, err := translate(root, args)
	if errors.Is(err, errHelpColl) && halfTyped == nil {
		return root, printText(algorithmList())
	}
	if err != nil {
		command, _, _ := root.Find(args)
		return command, err
	}
	if halfTyped == nil {
		for _, note := range notes {
			tell("note: %s", note)
		}
	}
	root.SetArgs(append([]string{}, slices.Concat(translated, halfTyped)...)) // cobra takes nil to mean os.Args
	return root.ExecuteContextC(ctx)
}

// Commands builds the tree of commands, which also gives the manual pages and the completions.
func Commands() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := debugCommand()
	root.AddCommand(recordCommand(), runCommand(), checkCommand(), statsCommand(), compareCommand(),
		exportCommand(), convertCommand(), datatypeCommand(), learnCommand())
	root.Version = version()
	root.SilenceErrors, root.SilenceUsage, root.DisableAutoGenTag = true, true, true
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.PersistentPreRunE = refuseEmptyValues
	root.InitDefaultHelpFlag()
	root.InitDefaultVersionFlag()
	return root
}

// refuseEmptyValues catches -platform "$UNSET", which must not pass for the built-in platform.
func refuseEmptyValues(command *cobra.Command, _ []string) (err error) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Value.Type() == "string" && flag.Value.String() == "" {
			err = usageErrorf("the value of --%s is empty", flag.Name)
		}
	})
	return err
}

func oneArgument(wanted string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != 1 {
			return usageErrorf("%s takes one argument: %s", command.Name(), wanted)
		}
		return nil
	}
}

const printsVerdict = "prints a verdict"

// verdictJSONFlag is --json for a command that prints JSON whatever happens.
func verdictJSONFlag(command *cobra.Command) *bool {
	command.Annotations = map[string]string{printsVerdict: "yes"}
	return jsonFlag(command)
}
