package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rankstep/cmd/internal/output"
	"rankstep/replay"
	"rankstep/replay/debug"
	"rankstep/replay/debug/command"
	"rankstep/trace"
	"rankstep/trace/examples"
	"rankstep/tui"
)

const mouseHelp = "use the mouse, at the price of selecting text"

// A debugger is the bare command, which chooses between the screen, a script and run.
type debugger struct {
	*job
	commands []string
	batch    bool
	mouse    bool
}

func debugCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rankstep [TRACE]",
		Short: "A time-travel debugger for the replay of MPI traces",
		Long: `rankstep is a time-travel debugger for MPI traces in SimGrid's time-independent format.
It replays them with SimGrid's clocks, steps both ways, and says why a replay fails.

With no command it opens the debugger, and with no TRACE it offers examples and lessons.
It also takes the options of smpirun, such as -np, -platform, -hostfile and -replay.

` + traceHelp + "\n\n" + statusHelp,
		Example: `  rankstep example:deadlock
  rankstep -np 4 -platform cluster.xml -hostfile hosts -replay trace.txt
  rankstep trace.txt --batch -x 'break allreduce' -x continue -x ranks`,
		SuggestionsMinimumDistance: 2,
	}
	var d debugger
	flags := command.Flags()
	flags.StringArrayVarP(&d.commands, "execute", "x", nil, "run a debugger `COMMAND` at start (repeatable)")
	flags.BoolVar(&d.batch, "batch", false, "print the results of -x and of the commands on standard input, and exit")
	flags.BoolVar(&d.mouse, "mouse", false, mouseHelp)
	d.job = newJob(command)

	command.Args = func(command *cobra.Command, args []string) error {
		if err := misspeltCommand(command, args); err != nil {
			return err
		}
		return d.take(args)
	}
	command.RunE = func(command *cobra.Command, _ []string) error { return d.start(command.Context()) }
	return command
}

// misspeltCommand catches "rankstep chek trace.txt", which would otherwise look for two rank files.
func misspeltCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || len(args[0]) < 2 || strings.ContainsAny(args[0], "./:") {
		return nil
	}
	if _, err := os.Stat(args[0]); err == nil {
		return nil
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return usageErrorf("%q is neither a command nor a file; did you mean %q?", args[0], near[0])
	}
	return nil
}

func (d *debugger) start(ctx context.Context) error {
	scripted := d.batch || len(d.commands) > 0
	switch {
	case !d.batch && hasScreen(d.readsStdin()):
		return d.show(ctx)
	case len(d.paths) == 0 && scripted:
		return usageErrorf("debugger commands need a TRACE, such as a file or example:ring")
	case len(d.paths) == 0:
		return printText(exampleList())
	case d.replay != "" && !scripted:
		return d.run(ctx, false) // it stands in for smpirun in a job script
	}
	return d.script(ctx)
}

// hasScreen reports whether there is a terminal to draw on and to take keys from.
func hasScreen(stdinHoldsTrace bool) bool {
	return canRedraw(os.Stdout) && (stdinHoldsTrace || isTerminal(os.Stdin))
}

func (d *debugger) show(ctx context.Context) error {
	options, err := d.screen()
	if err != nil {
		return err
	}
	return withScreen(ctx, func(job tui.JobControl) error { return tui.Run(ctx, job, options) })
}

// screen tells the screen what to open, and how.
func (d *debugger) screen() (tui.Options, error) {
	if err := d.setUp(); err != nil {
		return tui.Options{}, err
	}
	open := func(ctx context.Context, paths []string, progress func(done, total int64)) (*command.Interpreter, error) {
		tr, config, err := d.placeRanks(d.read(ctx, paths, progress))
		if err != nil {
			return nil, err
		}
		return d.newSession(paths, tr, config)
	}
	return tui.Options{Trace: d.paths, Open: open, Commands: d.commands, Mouse: d.mouse, Derived: d.derived}, nil
}

func (d *debugger) script(ctx context.Context) error {
	tr, config, err := d.open(ctx)
	if err != nil {
		return err
	}
	session, err := d.newSession(d.paths, tr, config)
	if err != nil {
		return err
	}
	defer session.Close()

	var stdin io.Reader
	switch typed := isTerminal(os.Stdin); {
	case d.readsStdin(), typed && len(d.commands) > 0:
	case typed:
		tell("reading commands from the terminal; end with quit or Ctrl-D")
		fallthrough
	default:
		stdin = os.Stdin
	}
	stdout := &watchedWriter{Writer: os.Stdout}
	if err := session.Script(ctx, d.commands, stdin, stdout); err != nil {
		return err
	}
	if !stdout.used && !d.batch && len(d.commands) == 0 {
		tell(`note: there is no terminal for the debugger; ` +
			`give it commands with -x, or use "rankstep run" or "rankstep check"`)
	}
	if problem := session.Trace().Problem(); problem != nil {
		return problem // the commands saw only the part of the trace before it
	}
	tellAssumptions(session.Trace())
	return nil
}

type watchedWriter struct {
	io.Writer
	used bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.used = true
	return w.Writer.Write(p)
}

func (j *job) newSession(paths []string, tr *trace.Trace, config replay.Config) (*command.Interpreter, error) {
	limitGarbage(tr)
	input := debug.Input{Name: tr.Name(), Trace: tr, Config: config, WhatIf: j.whatIf}
	if !j.readsStdin() {
		input.Reload = func() (*trace.Trace, replay.Config, error) {
			return j.placeRanks(j.read(context.Background(), paths, nil))
		}
	}
	session, err := command.New(input)
	if err != nil {
		return nil, err
	}
	session.WriteFile = output.Replace
	return session, nil
}

func exampleList() string {
	var list strings.Builder
	list.WriteString("Give rankstep a trace, or one of its examples:\n\n")
	for _, example := range examples.All() {
		fmt.Fprintf(&list, "  example:%-13s%s\n", example.Name, example.Title)
	}
	list.WriteString("\nIn a terminal, \"rankstep TRACE\" opens the debugger. " +
		"\"rankstep --help\" lists the other commands.\n")
	return list.String()
}
