package tui

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"rankstep/trace/tracetest"
	"rankstep/tui/screentest"
)

var fatalSignals = []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM}

// expectEndBy waits for the program to die of one of the signals. For SIGQUIT it exits with the status that a
// shell would give, and leaves no core.
func expectEndBy(t *testing.T, s *screentest.Terminal, command *exec.Cmd, signals ...syscall.Signal) {
	t.Helper()
	status := s.Wait()
	sig := command.ProcessState.Sys().(syscall.WaitStatus).Signal()
	if status == 128+int(syscall.SIGQUIT) {
		sig = syscall.SIGQUIT
	}
	s.ExpectRestored()
	if !slices.Contains(signals, sig) || strings.Contains(s.Output(), "goroutine") {
		t.Errorf("%v, want an end by %v:\n%s", command.ProcessState, signals, s.Text())
	}
}

// slowTrace takes many seconds to replay, since each of its messages ends at a time of its own.
func slowTrace(t *testing.T) string {
	const ranks = 400
	var text strings.Builder
	for r := range ranks {
		fmt.Fprintf(&text, "%d compute %d\n", r, r*r)
		text.WriteString(strings.Repeat(fmt.Sprintf("%d alltoall 100000 100000 0 0\n", r), 50))
	}
	return writeFile(t, "slow.txt", text.String())
}

func TestSignalRestoresTheTerminal(t *testing.T) {
	for _, sig := range fatalSignals {
		for text, arguments := range map[string][]string{"step 0/": {"example:ring"}, "q quit": {"learn"}} {
			command := rankstep(t, arguments...)
			s := screentest.Start(t, command, 80, 24)
			s.Expect(text)
			command.Process.Signal(sig)
			expectEndBy(t, s, command, sig)
		}
	}
}

func TestTwoSignalsDuringAMotion(t *testing.T) {
	path := slowTrace(t)
	for _, pause := range []time.Duration{0, time.Millisecond, 2 * time.Millisecond, 5 * time.Millisecond} {
		command := rankstep(t, path)
		s := screentest.Start(t, command, 80, 24)
		s.Expect("step 0/")
		s.Press("c")
		s.Expect("running")
		command.Process.Signal(syscall.SIGTERM)
		time.Sleep(pause)
		command.Process.Signal(syscall.SIGHUP)
		expectEndBy(t, s, command, syscall.SIGTERM, syscall.SIGHUP)
	}
}

func TestSignalLeavesNoUnfinishedFile(t *testing.T) {
	path := slowTrace(t)
	for _, sig := range fatalSignals {
		target := writeFile(t, "out.csv", "old")
		files := func() int {
			entries, _ := os.ReadDir(filepath.Dir(target))
			return len(entries)
		}
		command := rankstep(t, "export", "--format", "csv", path, "-o", target)
		s := screentest.Start(t, command, 80, 24)
		s.Until("the export has begun", func() bool { return files() == 2 })
		command.Process.Signal(sig)
		expectEndBy(t, s, command, sig)
		if text, _ := os.ReadFile(target); string(text) != "old" || files() != 1 {
			t.Errorf("%v leaves %d files, and %q in the old one", sig, files(), text)
		}
	}
}

func TestSignalEndsAScriptThatWaitsForInput(t *testing.T) {
	command := rankstep(t, "--batch", "example:ring")
	s := screentest.Start(t, command, 80, 24)
	s.Expect("reading commands")
	s.Press(screentest.CtrlC)
	expectEndBy(t, s, command, syscall.SIGINT)
}

func TestIgnoredSignalStaysIgnored(t *testing.T) {
	command := exec.Command("sh", "-c", `trap "" HUP; exec "$0" example:ring`, rankstep(t).Path)
	s := screentest.Start(t, command, 80, 24)
	s.Expect("step 0/")
	command.Process.Signal(syscall.SIGHUP)
	s.Press("n")
	s.Expect("step 1/")
	command.Process.Signal(syscall.SIGTERM)
	expectEndBy(t, s, command, syscall.SIGTERM)
}

func TestKillEndsAJobThatIsNotInTheForeground(t *testing.T) {
	const kill = `; kill %1; while kill -0 %1 2>/dev/null; do sleep 0.01; done; echo "the job is gone"`
	for name, c := range map[string]struct{ start, key string }{
		"Ctrl-Z":                {`"$0" "$1"`, screentest.CtrlZ},
		"Ctrl-Z and bg":         {`"$0" "$1"; bg; sleep 0.1`, screentest.CtrlZ},
		"stopped in the editor": {`"$0" "$1"`, "e"},
		"started with &":        {`"$0" "$1" & sleep 0.2`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			command := exec.Command(tracetest.Tool(t, "bash"), "-c", "set -m; "+c.start+kill,
				rankstep(t).Path, writeFile(t, "late.txt", lateSender))
			command.Env = []string{"EDITOR=kill -TSTP 0; :"}
			s := screentest.Start(t, command, 80, 24)
			if c.key != "" {
				s.Expect("step 0/")
				s.Press(c.key)
			}
			s.Expect("the job is gone")
			s.ExpectRestored()
			if n := strings.Count(s.Output(), "\x1b[?1049h"); n > 1 {
				t.Errorf("the screen opened %d times", n)
			}
		})
	}
}

// startEditing opens an editor that waits for a minute.
func startEditing(t *testing.T) (*screentest.Terminal, *exec.Cmd) {
	command := rankstep(t, writeFile(t, "late.txt", lateSender))
	command.Env = []string{"EDITOR=echo editing; exec sleep 60 #"}
	s := screentest.Start(t, command, 200, 24)
	s.Expect("step 0/")
	s.Press("e")
	s.Expect("editing")
	return s, command
}

func TestSignalEndsTheProgramBehindAnEditor(t *testing.T) {
	s, command := startEditing(t)
	command.Process.Signal(syscall.SIGTERM)
	expectEndBy(t, s, command, syscall.SIGTERM)
}

func TestCtrlCInTheEditorEndsOnlyThat(t *testing.T) {
	s, _ := startEditing(t)
	s.Press(screentest.CtrlC)
	s.Expect("step 0/", "interrupt")
}
