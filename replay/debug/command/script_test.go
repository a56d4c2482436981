package command_test

import (
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"rankstep/replay"
	"rankstep/replay/debug"
)

func TestScriptReadsStandardInputAsPeopleSaveIt(t *testing.T) {
	const text = "0 init\n0 compute 1\n0 finalize\n"
	want := script(t, openText(t, text), "step", "step", "where")
	for name, stdin := range map[string]string{
		"plain":  "step\nwhere\nquit\nnonsense\n",
		"crlf":   "\ufeff# a comment\r\n\r\n\tSTEP  # another\r\nwhere",
		"cr":     "step #\r\rwhere\r",
		"pasted": "step\u00a01\nwhere\u00a0\n",
		"utf-16": "\xff\xfes\x00\n\x00w\x00h\x00e\x00r\x00e\x00",
	} {
		var out strings.Builder
		if err := openText(t, text).Script(t.Context(), []string{"step"}, strings.NewReader(stdin),
			&out); err != nil || out.String() != want {
			t.Errorf("%s: got %q, %v", name, &out, err)
		}
	}
	err := openText(t, text).Script(t.Context(), nil, strings.NewReader("step\nleap\n"), new(strings.Builder))
	if err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v, want an error at line 2", err)
	}
}

// linesSeen is a writer that passes on what is printed.
type linesSeen chan string

func (seen linesSeen) Write(p []byte) (int, error) {
	seen <- string(p)
	return len(p), nil
}

func TestScriptAnswersALineBeforeTheNextIsTyped(t *testing.T) {
	s := openText(t, "0 init\n")
	synctest.Test(t, func(t *testing.T) {
		stdin, typed := io.Pipe()
		defer typed.Close()
		seen := make(linesSeen, 1)
		go s.Script(t.Context(), nil, stdin, seen)
		io.WriteString(typed, "s\n")
		synctest.Wait()
		if len(seen) != 1 {
			t.Error("a line of two bytes was not run")
		}
	})
}

func TestSaveWritesTheFileThatIsNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	s := openText(t, "0 init\n0 finalize\n")
	must(t, s, "save two  spaces")
	if err := os.Symlink("two  spaces", "link"); err != nil {
		t.Fatal(err)
	}
	must(t, s, "step")
	must(t, s, "save link")
	if text, err := os.ReadFile("two  spaces"); err != nil || !strings.HasSuffix(string(text), "goto 1\n") {
		t.Errorf("got %q, %v", text, err)
	}
}

// Away from the root, the receiving side of a gather holds whatever the program left there.
func TestSidesThatMPIIgnoresDoNotCount(t *testing.T) {
	const text = "0 gather 2 2 0 0 0\n1 gather 2 999 0 0 1\n"
	s := openText(t, text)
	must(t, s, "break if count == 999")
	if must(t, s, "continue").Stop != debug.AtEnd {
		t.Errorf("stopped at %v", s.Engine().Position())
	}
	if got := script(t, s, "types"); strings.Contains(got, "int") || !strings.Contains(got, "double") {
		t.Errorf("want only double:\n%s", got)
	}
}

func TestUnitsAfterAnyKindOfNumber(t *testing.T) {
	// Steps 2 and 3 start at 0.3 and 0.8 ms.
	const text = "0 compute 3e5\n0 compute 5e5\n0 finalize\n"
	for condition, want := range map[string]replay.Step{
		"time > .5ms": 3, "time > 0.5ms": 3, "time > 5e2us": 3, "time in 500us..5ms": 3, "time in .1ms...5ms": 2,
	} {
		s := openText(t, text)
		must(t, s, "break if "+condition)
		must(t, s, "continue")
		if s.Engine().Position().Step != want {
			t.Errorf("%s stops at %v, want %d", condition, s.Engine().Position(), want)
		}
	}
}

func TestWildcardsAreNoNumbers(t *testing.T) {
	for condition, want := range map[string]debug.Stop{
		"peer < 2": debug.AtEnd, "tag % 2 == 0": debug.AtEnd, "tag in -500..9": debug.AtEnd,
		"peer == any_source": debug.AtBreakpoint, "tag in [any_tag, 3]": debug.AtBreakpoint,
		"peer != 1": debug.AtBreakpoint,
	} {
		s := openText(t, "0 recv -555 -444 1 0\n1 send 0 4 1 0\n")
		must(t, s, "break recv if "+condition)
		if must(t, s, "continue").Stop != want {
			t.Errorf("%s stops at %v", condition, s.Engine().Position())
		}
	}
}

func TestFailureNamesTheRanksThatHaveEnded(t *testing.T) {
	for text, want := range map[string]bool{"0 recv 1 0 1 0\n1 finalize\n": true,
		"0 recv 1 0 1 0\n1 recv 0 0 1 0\n": false} {
		if got := script(t, openText(t, text), "continue"); strings.Contains(got,
			"rank 1, whose trace has ended") != want {
			t.Errorf("%q gives:\n%s", text, got)
		}
	}
}
