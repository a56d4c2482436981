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
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"rankstep/tui/quiet"
)

func init() { quiet.Restore() }

// resumed says that the terminal is ours again, after an editor or a suspension.
type resumed struct {
	edited bool
	err    error
}

// edit hands the terminal to the user's editor, at a line of a file.
func edit(file string, line int) tea.Cmd {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	return tea.ExecProcess(editorCommand(editor, file, line), func(err error) tea.Msg {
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

// suspend stops the program as Ctrl-Z does, with the terminal restored meanwhile.
func suspend() tea.Cmd {
	return tea.Exec(suspension{}, func(err error) tea.Msg { return resumed{err: err} })
}

// A suspension stands in for tea.Suspend, which waits for ever where no shell controls
// jobs, as under "ssh -t": there the system discards the signal to stop.
type suspension struct{}

func (suspension) Run() error {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if err := syscall.Kill(0, syscall.SIGTSTP); err != nil {
		return err
	}
	select {
	case <-continued:
	case <-time.After(250 * time.Millisecond):
	}
	return nil
}

func (suspension) SetStdin(io.Reader)  {}
func (suspension) SetStdout(io.Writer) {}
func (suspension) SetStderr(io.Writer) {}
