package tui

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"

	"rankstep/tui/quiet"
)

func init() { quiet.Restore() }

// JobControl is how the screen shares the terminal with a shell and an editor. The screen handles no signal
// itself. It calls each function with the terminal restored, and takes the terminal again when that returns.
type JobControl struct {
	// Stops asks the screen to suspend itself, as SIGTSTP does. Ctrl-Z sends no signal, since the terminal is raw.
	Stops <-chan struct{}
	// Suspend stops the process, or all of its job, until it is back in the foreground.
	Suspend func(wholeJob bool) error
	// Edit calls a function that runs an editor.
	Edit func(editor func() error) error
}

// resumed says that the terminal is ours again, after an editor or a suspension.
type resumed struct {
	edited bool
	err    error
}

// edit hands the terminal to the user's editor, at a line of a file.
func (a *app) edit(file string, line int) tea.Cmd {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	return tea.Exec(editing{editorCommand(a.ctx, editor, file, line), a.job}, func(err error) tea.Msg {
		if err != nil {
			err = fmt.Errorf("the editor %q failed (%w); set $EDITOR to choose another", editor, err)
		}
		return resumed{edited: true, err: err}
	})
}

// editorCommand lets the shell read the editor's name, which may carry options.
// The file is an argument that the shell does not read, and never looks like an option.
func editorCommand(ctx context.Context, editor, file string, line int) *exec.Cmd {
	if !filepath.IsAbs(file) {
		file = "./" + file
	}
	place := []string{fmt.Sprintf("+%d", line), file}
	switch program, _, _ := strings.Cut(editor, " "); filepath.Base(program) {
	case "code", "codium":
		place = []string{"--wait", "--goto", fmt.Sprintf("%s:%d", file, line)}
	case "subl", "zed":
		place = []string{"--wait", fmt.Sprintf("%s:%d", file, line)}
	}
	command := exec.CommandContext(ctx, "sh", append([]string{"-c", editor + ` "$@"`, "sh"}, place...)...)
	// An editor that is asked to end can keep its unsaved text, and restore the terminal.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}

// editing is an editor's run, in the form that [tea.Exec] takes.
type editing struct {
	*exec.Cmd
	job JobControl
}

func (e editing) Run() error            { return e.job.Edit(e.Cmd.Run) }
func (e editing) SetStdin(r io.Reader)  { e.Stdin = r }
func (e editing) SetStdout(w io.Writer) { e.Stdout = w }
func (e editing) SetStderr(w io.Writer) { e.Stderr = w }

// stopAsked is the message for a value from [JobControl.Stops].
type stopAsked struct{}

func (job JobControl) forwardStops(program *tea.Program, closed <-chan struct{}) {
	for {
		select {
		case <-job.Stops:
			program.Send(stopAsked{})
		case <-closed:
			return
		}
	}
}

// suspend stands in for [tea.Suspend], which waits for ever where no shell controls jobs.
func (a *app) suspend(wholeJob bool) tea.Cmd {
	return tea.Exec(suspension{a.job, wholeJob}, func(err error) tea.Msg { return resumed{err: err} })
}

type suspension struct {
	job      JobControl
	wholeJob bool
}

func (s suspension) Run() error        { return s.job.Suspend(s.wholeJob) }
func (suspension) SetStdin(io.Reader)  {}
func (suspension) SetStdout(io.Writer) {}
func (suspension) SetStderr(io.Writer) {}
