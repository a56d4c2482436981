// Package screentest runs a program in a virtual terminal, so that a test can
// press keys and read the screen as a person would.
package screentest

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// Keys that are not letters, as a terminal sends them.
const (
	Enter  = "\r"
	Tab    = "\t"
	Escape = "\x1b"
	Up     = "\x1b[A"
	Down   = "\x1b[B"
	CtrlC  = "\x03"
	CtrlZ  = "\x1a"
)

// patience is how long a busy machine may take to show something.
const patience = 20 * time.Second

// A Terminal is a virtual terminal with one program running in it. It answers none
// of the program's queries, as the least helpful real terminals do.
type Terminal struct {
	t            testing.TB
	command      *exec.Cmd
	master, line *os.File
	cooked       term.State
	exited       chan struct{}

	mu     sync.Mutex
	screen *vt.Emulator
	output bytes.Buffer
}

// Start runs the command in a terminal of the given size, until the test ends.
// The command's Env adds to an environment like that of a person's shell.
func Start(t testing.TB, command *exec.Cmd, width, height int) *Terminal {
	t.Helper()
	master, line, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	s := &Terminal{t: t, command: command, master: master, line: line,
		exited: make(chan struct{}), screen: vt.NewEmulator(width, height)}
	s.Resize(width, height)
	s.cooked = s.mode()

	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "CI=") || strings.HasPrefix(v, "NO_COLOR=") || strings.HasPrefix(v, "VISUAL=")
	})
	command.Env = slices.Concat(inherited, []string{"TERM=xterm-256color"}, command.Env)
	if command.Stdin == nil {
		command.Stdin = line
	}
	command.Stdout, command.Stderr = line, line
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = command.Wait() // Wait reports the status
		close(s.exited)
	}()
	go io.Copy(io.Discard, s.screen) // the emulator blocks until its replies are read
	go io.Copy(display{s}, master)
	t.Cleanup(func() {
		_ = command.Process.Kill()
		<-s.exited
		line.Close()
		master.Close()
	})
	return s
}

// display shows what the program writes.
type display struct{ *Terminal }

func (d display) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.output.Write(p)
	return d.screen.Write(p)
}

// Press sends keys in one write, so that the program reads them together.
func (s *Terminal) Press(keys string) {
	s.t.Helper()
	if _, err := s.master.WriteString(keys); err != nil {
		s.t.Fatal(err)
	}
}

// Resize changes the size of the terminal.
func (s *Terminal) Resize(width, height int) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.screen.Resize(width, height)
	if err := pty.Setsize(s.master, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		s.t.Fatal(err)
	}
}

// Text is what the screen shows, without styles.
func (s *Terminal) Text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.screen.String()
}

// Output is every byte that the program has written.
func (s *Terminal) Output() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.output.String()
}

// Expect waits until the screen shows all of the texts.
func (s *Terminal) Expect(texts ...string) {
	s.t.Helper()
	s.Until("the screen shows "+strings.Join(texts, " and "), func() bool {
		screen := s.Text()
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
}

// ExpectRestored waits until the terminal is as the program found it.
func (s *Terminal) ExpectRestored() {
	s.t.Helper()
	s.Until("the terminal is restored", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		output := s.output.String()
		cursorShown := strings.LastIndex(output, "\x1b[?25h") >= strings.LastIndex(output, "\x1b[?25l")
		return cursorShown && !s.screen.IsAltScreen() && s.mode() == s.cooked
	})
}

// Wait waits for the program to end, and returns its exit status.
func (s *Terminal) Wait() int {
	s.t.Helper()
	select {
	case <-s.exited:
	case <-time.After(patience):
		s.t.Fatalf("the program did not end:\n%s", s.Text())
	}
	return s.command.ProcessState.ExitCode()
}

// Until waits for a condition, and fails the test with the screen if it does not come.
func (s *Terminal) Until(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting until %s:\n%s", what, s.Text())
		}
	}
}

func (s *Terminal) mode() term.State {
	state, err := term.GetState(int(s.master.Fd()))
	if err != nil {
		s.t.Fatal(err)
	}
	return *state
}
