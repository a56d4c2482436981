package tui

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"rankstep/replay/debug/command"
	"rankstep/trace/tracetest"
	"rankstep/tui/screentest"
)

// binaryFolder holds the real program, which the tests of this file run in a virtual terminal.
var binaryFolder string

func TestMain(m *testing.M) {
	if os.Getenv("TUI_TEST_PANIC") != "" {
		fmt.Println(Run(context.Background(), JobControl{}, Options{Trace: []string{"any"},
			Open: func(context.Context, []string, func(int64, int64)) (*command.Interpreter,
				error) {
				panic("planted")
			}}))
		return
	}
	var err error
	binaryFolder, err = os.MkdirTemp("", "rankstep")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaryFolder)
	m.Run()
}

var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", binaryFolder, "rankstep/cmd/rankstep").CombinedOutput()
})

func rankstep(t *testing.T, arguments ...string) *exec.Cmd {
	if output, err := build(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return exec.Command(filepath.Join(binaryFolder, "rankstep"), arguments...)
}

// backgroundQuery is what makes a program wait five seconds on a silent terminal.
const backgroundQuery = "\x1b]11;?"

func TestStartAsksTheTerminalNothing(t *testing.T) {
	for text, arguments := range map[string][]string{"rankstep": {"--version"}, "step 0/": {"example:ring"}} {
		s := screentest.Start(t, rankstep(t, arguments...), 80, 24)
		s.Expect(text)
		if strings.Contains(s.Output(), backgroundQuery) {
			t.Errorf("rankstep %v asks for the background colour", arguments)
		}
	}
}

func TestSteppingInATerminal(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {200, 50}} {
		s := screentest.Start(t, rankstep(t), size[0], size[1])
		s.Expect("deadlock", "open your own trace")
		s.Press(screentest.Enter)
		s.Expect("step 0/", "✗ deadlock", "Ranks", "Pending requests", "q quit")
		s.Press("nnnnnnn") // in one write, as a held key arrives over a slow link
		s.Expect("step 7/")
		s.Press("pp:step 4\r")
		s.Expect("step 9/")
		s.Press("G")
		s.Expect("stuck", "recv ← 5 tag 4")
		s.Press("3")
		s.Expect("╭─▶ rank 1")
		s.Resize(40, 10)
		s.Press("g")
		s.Expect("step 0/")
		s.Press("q")
		if status := s.Wait(); status != 0 {
			t.Errorf("exit status %d", status)
		}
		s.ExpectRestored()
	}
}

func TestRecordingEndsAtSimGridsTime(t *testing.T) {
	s := screentest.Start(t, rankstep(t, filepath.Join(tracetest.Shared(t, "cases/apps"), "nas-is/trace.txt")), 80, 24)
	s.Expect("✓")
	s.Press("G")
	s.Expect("t 0.022288 s")
}

func TestTraceFromAPipeLeavesTheKeysToTheTerminal(t *testing.T) {
	command := rankstep(t, "-")
	command.Stdin = strings.NewReader("0 init\n0 compute 1e9\n0 finalize\n")
	s := screentest.Start(t, command, 80, 24)
	s.Expect("step 0/")
	s.Press("G")
	s.Expect("t 1.000000 s")
}

func TestCtrlCQuits(t *testing.T) {
	s := screentest.Start(t, rankstep(t, "example:ring"), 80, 24)
	s.Expect("step 0/")
	s.Press(screentest.CtrlC)
	if status := s.Wait(); status != 0 {
		t.Errorf("exit status %d", status)
	}
	s.ExpectRestored()
}

func TestTerminalIsRestoredAfterAPanic(t *testing.T) {
	command := exec.Command(os.Args[0])
	command.Env = []string{"TUI_TEST_PANIC=1"}
	s := screentest.Start(t, command, 80, 200)
	s.Wait()
	s.Expect("planted")
	s.ExpectRestored()
}

func TestSuspendAndResume(t *testing.T) {
	// The shell controls jobs, and resumes the program once it has read a line.
	const script = `set -m; sh -c 'echo $$ >"$2"; exec "$0" "$1"' "$0" "$1" "$2"; echo stopped; read line; fg`
	for name, stop := range map[string]func(s *screentest.Terminal, process int){
		"Ctrl-Z":        func(s *screentest.Terminal, _ int) { s.Press(screentest.CtrlZ) },
		"SIGTSTP":       func(_ *screentest.Terminal, process int) { syscall.Kill(process, syscall.SIGTSTP) },
		"in the editor": func(s *screentest.Terminal, _ int) { s.Press("e") },
	} {
		t.Run(name, func(t *testing.T) {
			idFile := writeFile(t, "id", "")
			command := exec.Command("sh", "-c", script, rankstep(t).Path, writeFile(t, "late.txt", lateSender), idFile)
			command.Env = []string{"EDITOR=kill -TSTP 0; :"}
			s := screentest.Start(t, command, 80, 24)
			s.Expect("step 0/")
			id, _ := os.ReadFile(idFile)
			process, err := strconv.Atoi(strings.TrimSpace(string(id)))
			if err != nil {
				t.Fatal(err)
			}
			stop(s, process)
			s.Expect("stopped")
			s.ExpectRestored()
			s.Press(screentest.Enter)
			s.Expect("step 0/")
			s.Press("n")
			s.Expect("step 1/")
		})
	}
}

func TestSuspendWithoutJobControlGoesOn(t *testing.T) {
	s := screentest.Start(t, rankstep(t, "example:ring"), 80, 24)
	s.Expect("step 0/")
	s.Press(screentest.CtrlZ)
	s.Until("the screen is back", func() bool { return strings.Count(s.Output(), "\x1b[?1049h") == 2 })
	s.Press("n")
	s.Expect("step 1/")
}

func TestEditorMendsTheTrace(t *testing.T) {
	path := writeFile(t, "-a $(trace).txt", "0 init\n0 send 1 7 1 0\n0 finalize\n1 init\n1 recv 0 8 1 0\n1 finalize\n")
	// The editor gets +LINE and the file, and gives that line the other side's tag.
	editor := writeFile(t, "editor", `test "$TERM" = xterm-256color || exit 1
		text=$(sed "${1#+}y/78/87/" "$2") && printf '%s\n' "$text" >"$2"`)
	command := rankstep(t, path)
	command.Env = []string{"EDITOR=sh " + editor}
	s := screentest.Start(t, command, 80, 24)
	s.Expect("✗")
	s.Press("fe")
	s.Expect("✓")
}

func TestFindingOpensItsLineInTheEditor(t *testing.T) {
	for name, text := range map[string]string{
		"bad.txt":    "0 init\n0 sned 1\n0 finalize\n",
		"a\tb #.txt": "0 init\n0 recv 0 0 1 0\n0 finalize\n",
	} {
		t.Run(name, func(t *testing.T) {
			command := rankstep(t, writeFile(t, name, text))
			deleteLine := writeFile(t, "editor", `text=$(sed "${1#+}d" "$2") && echo "$text" >"$2"`)
			command.Env = []string{"EDITOR=sh " + deleteLine}
			s := screentest.Start(t, command, 80, 24)
			s.Press("3")
			s.Expect("Explanation")
			s.Press("e")
			s.Expect("✓")
		})
	}
}

func TestMouseIsOffUnlessAskedFor(t *testing.T) {
	const reporting, clickOnTypes = "\x1b[?1002h", "\x1b[<0;64;2M"
	s := screentest.Start(t, rankstep(t, "example:ring"), 80, 24)
	s.Expect("step 0/")
	if strings.Contains(s.Output(), reporting) {
		t.Error("the mouse is on by default")
	}
	s = screentest.Start(t, rankstep(t, "--mouse", "example:ring"), 80, 24)
	s.Until("the mouse is on", func() bool { return strings.Contains(s.Output(), reporting) })
	s.Expect("step 0/")
	s.Press(clickOnTypes)
	s.Expect("Types in this trace")
}

func TestNoColour(t *testing.T) {
	colour := regexp.MustCompile(`\x1b\[([0-9]+;)*[349][0-7](;[0-9]+)*m`)
	for _, value := range []string{"", "1"} {
		command := rankstep(t, "example:deadlock")
		command.Env = []string{"NO_COLOR=" + value}
		s := screentest.Start(t, command, 80, 24)
		s.Expect("✗ deadlock")
		if colour.MatchString(s.Output()) != (value == "") {
			t.Errorf("with NO_COLOR=%s, the output is %q", value, s.Output())
		}
	}
}

func TestUnreadableTraceIsReportedAfterTheScreen(t *testing.T) {
	s := screentest.Start(t, rankstep(t, "missing.txt"), 80, 24)
	if status := s.Wait(); status != 2 {
		t.Errorf("exit status %d", status)
	}
	s.ExpectRestored()
	s.Expect("missing.txt")
}
