package command_test

import (
	"os"
	"testing"

	"rankstep/trace"
)

// loop passes through loop.c:7 in its actions 1, 3 and 5.
const loop = `0 location src/loop.c 3
0 init
0 location src/loop.c 7
0 barrier
0 location src/loop.c 8
0 barrier
0 location src/loop.c 7
0 barrier
0 location src/loop.c 8
0 barrier
0 location src/loop.c 7
0 barrier
0 location src/loop.c 9
0 finalize
`

func TestUntilGoesToTheNextPassOfASourceLine(t *testing.T) {
	s := openText(t, loop)
	for i, c := range []struct {
		command string
		want    trace.Index
	}{
		{"until loop.c:7", 1}, {"until loop.c:7", 3}, {"until loop.c:8", 4}, {"until loop.c:7", 5},
		{"until loop.c:7", 5}, {"until loop.c:8", 4}, {"goto loop.c:7", 1},
	} {
		must(t, s, c.command)
		if got := s.Engine().Latest().Index; got != c.want {
			t.Errorf("command %d, %s: at action %d, want %d", i+1, c.command, got, c.want)
		}
	}
}

func TestSavedSessionWithABreakpointInTheSourceOpens(t *testing.T) {
	// The released version wrote this file.
	const saved = "# Saved by rankstep. Read it with: source FILE\nbreak src/loop.c:7\nignore last 1\ngoto 1\n"
	t.Chdir(t.TempDir())
	if err := os.WriteFile("old", []byte(saved), 0o666); err != nil {
		t.Fatal(err)
	}
	s := openText(t, loop)
	script(t, s, "source old", "save new", "continue")
	if got := s.Engine().Latest().Index; got != 3 {
		t.Errorf("stopped at action %d, want the second pass, 3", got)
	}
	if again, err := os.ReadFile("new"); err != nil || string(again) != saved {
		t.Errorf("saved again as %q, %v", again, err)
	}
}
