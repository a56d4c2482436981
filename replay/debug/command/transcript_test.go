package command_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"rankstep/replay"
	"rankstep/replay/debug"
	"rankstep/replay/debug/command"
	"rankstep/trace"
	"rankstep/trace/tracefile"
)

var update = flag.Bool("update", false, "rewrite the transcripts and the reference page")

func writeFile(_ []string, path, text string) error { return os.WriteFile(path, []byte(text), 0o666) }

func open(t testing.TB, tr *trace.Trace, config replay.Config) *command.Interpreter {
	t.Helper()
	s, err := command.New(debug.Input{Name: tr.Name(), Trace: tr, Config: config})
	if err != nil {
		t.Fatal(err)
	}
	s.WriteFile = writeFile
	t.Cleanup(s.Close)
	return s
}

func openFile(t testing.TB, path string) *command.Interpreter {
	t.Helper()
	load := func() (*trace.Trace, replay.Config, error) {
		tr, err := tracefile.Load([]string{path}, tracefile.Options{})
		if err != nil {
			return nil, replay.Config{}, err
		}
		return tr, replay.DefaultConfig(tr.Ranks()), nil
	}
	tr, config, err := load()
	if err != nil {
		t.Fatal(err)
	}
	s, err := command.New(debug.Input{Name: path, Trace: tr, Config: config, Reload: load})
	if err != nil {
		t.Fatal(err)
	}
	s.WriteFile = writeFile
	t.Cleanup(s.Close)
	return s
}

// script is what some commands print, their error included.
func script(t testing.TB, s *command.Interpreter, commands ...string) string {
	var out strings.Builder
	if err := s.Script(t.Context(), commands, nil, &out); err != nil {
		fmt.Fprintln(&out, "error:", err)
	}
	return out.String()
}

// TestTranscripts runs the archives in testdata. A line "> command" is followed by what that
// prints, unless it ends in "| has TEXT", for a page that another package words and tests.
// "$ open TRACE" starts a session, "$ cp FROM TO" stands for an edit, and "$ cat FILE" shows a file.
func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		path, _ = filepath.Abs(path)
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			t.Chdir(t.TempDir())
			if err := txtar.Write(archive, "."); err != nil {
				t.Fatal(err)
			}
			got := play(t, string(archive.Comment))
			if *update {
				archive.Comment = []byte(got)
				err = os.WriteFile(path, txtar.Format(archive), 0o644)
			}
			if diff := cmp.Diff(string(archive.Comment), got); diff != "" || err != nil {
				t.Errorf("transcript (-want +got):\n%s%v", diff, err)
			}
		})
	}
}

func play(t *testing.T, transcript string) string {
	var s *command.Interpreter
	var out strings.Builder
	for line := range strings.Lines(transcript) {
		words := strings.Fields(line)
		if len(words) < 2 || !slices.Contains([]string{">", "$", "##"}, words[0]) {
			continue
		}
		if words[0] == "##" && out.Len() > 0 {
			out.WriteString("\n")
		}
		out.WriteString(line)
		switch command, part, abridged := strings.Cut(strings.TrimSpace(line[2:]), " | has "); {
		case words[0] == "##":
		case abridged:
			if got := script(t, s, command); !strings.Contains(got, part) {
				t.Errorf("%s does not print %q:\n%s", command, part, got)
			}
		case words[0] == ">":
			out.WriteString(script(t, s, command))
		case words[1] == "open":
			s = openFile(t, words[2])
		default:
			text, err := os.ReadFile(words[2])
			if words[1] == "cat" {
				out.Write(text)
			} else if err == nil {
				err = os.WriteFile(words[3], text, 0o644)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	return out.String()
}

func TestEveryCommandHasATranscript(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	var all strings.Builder
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		all.Write(text)
	}
	for _, c := range command.Table {
		if !strings.Contains(all.String(), "\n> "+c.Name+"\n") && !strings.Contains(all.String(), "\n> "+c.Name+" ") {
			t.Errorf("no transcript runs %s", c.Name)
		}
	}
}
