package command_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/debug/command"
)

func openNamed(t *testing.T, name, text string) *command.Interpreter {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return openFile(t, path)
}

// Without buffering, both ranks stay in their sends.
const headOn = "0 send 1 0 1 0\n0 recv 1 0 1 0\n0 allreduce 8 0 0\n1 send 0 0 1 0\n1 recv 0 0 1 0\n1 allreduce 8 0 0\n"

// eachPosition calls visit with the cursor at every position of the replay in turn.
func eachPosition(t *testing.T, s *command.Interpreter, visit func(replay.Position)) {
	inside := 0
	for {
		p := s.Engine().Position()
		if p.Move > 0 {
			inside++
		}
		visit(p)
		must(t, s, "goto "+p.String())
		if s.Engine().Done() {
			break
		}
		must(t, s, "move")
	}
	if inside == 0 {
		t.Fatal("no position lies inside a step")
	}
}

func expectAt(t *testing.T, s *command.Interpreter, want replay.Position, commands ...string) {
	t.Helper()
	for _, command := range commands {
		must(t, s, command)
	}
	if got := s.Engine().Position(); got != want {
		t.Errorf("%q lead to %v, want %v", commands, got, want)
	}
}

func TestWhatIfResetComesBack(t *testing.T) {
	s := openNamed(t, "t.txt", headOn)
	eachPosition(t, s, func(p replay.Position) {
		expectAt(t, s, p, "whatif unbuffered", "whatif reset")
		expectAt(t, s, p, "whatif latency 9x", "whatif unbuffered", "reload", "whatif reset")
	})
	expectAt(t, s, replay.Position{Step: 1}, "goto 5", "whatif unbuffered", "goto 1", "whatif reset")
}

func TestReloadKeepsPositionAndBookmarks(t *testing.T) {
	t.Chdir(t.TempDir())
	s := openNamed(t, "t.txt", headOn)
	eachPosition(t, s, func(p replay.Position) {
		expectAt(t, s, p, "bookmark x", "reload")
		expectAt(t, s, replay.Position{}, "goto start", "bookmarks", "save saved")
		expectAt(t, s, p, "goto x")
		expectAt(t, openNamed(t, "t.txt", headOn), p, "source saved", "goto x")
	})
}

func TestSavedSessionOpensWhateverTheFilesAreCalled(t *testing.T) {
	t.Chdir(t.TempDir())
	const text = "0 location a#b=\"/c.c 7\n0 recv -555 0 1 0\n0 finalize\n1 send 0 0 1 0\n1 finalize\n"
	for _, name := range []string{
		"a if b.txt", "a # b.txt", "motif(1).txt", "n=4.txt", " two  spaces ", `"quoted"`, `back\slash`, "tab\t.txt",
		"no\u00a0break", "esc\x1b.txt", "new\nline", "collective 1", "a:1",
	} {
		s := openNamed(t, name, text)
		for _, command := range []string{
			"select 2", "whatif sender 1", "break", "break 3 if rank == 0", "break c.c:7",
			"goto 2", "bookmark x", "reload", "goto 1", "select 5", "save first",
		} {
			must(t, s, command)
		}
		again := openNamed(t, name, text)
		must(t, again, "source first")
		for _, command := range []string{"breakpoints", "whatif", "where", "goto x"} {
			got, want := script(t, again, command), script(t, s, command)
			if got != want || strings.Contains(got, "error:") {
				t.Errorf("%q: %s gives\n%swant\n%s", name, command, got, want)
			}
		}
	}
}
