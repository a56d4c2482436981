package tui

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"
	"golang.org/x/sys/unix"

	"rankstep/tui/quiet"
)

func init() { quiet.Restore() }

// resumed says that the terminal is ours again, after an editor or a suspension.
type resumed struct {
	edited bool
	err    error
}

// edit hands the terminal to the user's editor, at a line of a file.
func (a *app) edit(file string, line int) tea.Cmd {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	return tea.Exec(loan{editorCommand(editor, file, line), &a.lent}, func(err error) tea.Msg {
		if err != nil {
			err = fmt.Errorf("the editor %q failed (%w); set $EDITOR to choose another", editor, err)
		}
		return resumed{edited: true, err: err}
	})
}

// editorCommand lets the shell read the editor's name, which may carry options.
// The file is an argument that the shell does not read, and never looks like an option.
func editorCommand(editor, file string, line int) *exec.Cmd {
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
	return exec.Command("sh", append([]string{"-c", editor + ` "$@"`, "sh"}, place...)...)
}

// A loan runs a program with the terminal, and says meanwhile that it is not ours.
type loan struct {
	*exec.Cmd
	lent *atomic.Bool
}

func (l loan) Run() error {
	l.lent.Store(true)
	defer l.lent.Store(false)
	return l.Cmd.Run()
}

func (l loan) SetStdin(r io.Reader)  { l.Stdin = r }
func (l loan) SetStdout(w io.Writer) { l.Stdout = w }
func (l loan) SetStderr(w io.Writer) { l.Stderr = w }

// stopAsked says that SIGTSTP has come. Ctrl-Z does not send it, since the terminal is raw.
type stopAsked struct{}

// catchStops has the program restore the terminal before it stops, until the returned function is called.
func (a *app) catchStops(program *tea.Program) (release func()) {
	asked := make(chan os.Signal, 1)
	if !signal.Ignored(syscall.SIGTSTP) {
		signal.Notify(asked, syscall.SIGTSTP)
	}
	go func() {
		for range asked {
			if a.lent.Load() {
				_ = suspension{os.Getpid()}.Run() // with the editor, which restores the terminal itself
			} else {
				program.Send(stopAsked{})
			}
		}
	}()
	return func() {
		signal.Stop(asked)
		close(asked)
	}
}

// ownGroup stands for the ids of all processes of the job.
const ownGroup = 0

// suspend stops the program or its whole job, with the terminal restored meanwhile.
func suspend(process int) tea.Cmd {
	return tea.Exec(suspension{process}, func(err error) tea.Msg { return resumed{err: err} })
}

// A suspension stands in for tea.Suspend, which waits for ever where no shell controls jobs, as
// under "ssh -t". It sends SIGSTOP, since a Go program that has caught SIGTSTP never again stops on it.
type suspension struct{ process int }

func (s suspension) Run() error {
	if session, _ := unix.Getsid(0); session == syscall.Getpgrp() {
		return nil // nothing would continue it
	}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if err := syscall.Kill(s.process, syscall.SIGSTOP); err != nil {
		return err
	}
	<-continued
	return nil
}

func (suspension) SetStdin(io.Reader)  {}
func (suspension) SetStdout(io.Writer) {}
func (suspension) SetStderr(io.Writer) {}
