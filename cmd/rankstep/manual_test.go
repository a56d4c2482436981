package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rankstep/trace/tracetest"
)

var fencedBlock = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")

// TestManual runs the examples of docs/, each page in a folder of its own. Those of the README come after the first
// walk, whose recording they use.
//
// A block fenced as "console" is a transcript. Each line that starts with "$ " is a shell command,
// and the lines after it are its output, in which "..." stands for any number of lines, or within a line
// for any text. Output that is not shown is not compared. A block whose fence ends in "file=NAME" is saved
// under that name. The fence "console needs=A,B" names programs without which the rest of the page is skipped.
func TestManual(t *testing.T) {
	root := tracetest.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if len(pages) == 0 {
		t.Fatal("the manual has no pages")
	}
	for _, page := range pages {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			shell := shell{folder: t.TempDir()}
			shell.follow(t, page)
			if filepath.Base(page) == "first-walk.md" {
				shell.follow(t, filepath.Join(root, "README.md"))
			}
		})
	}
}

type shell struct {
	folder string
	status int // of the last command, for "echo $?"
}

// follow saves the files of a page and tries its transcripts.
func (s *shell) follow(t *testing.T, page string) {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
		fence, content := block[1], block[2]
		if _, name, isFile := strings.Cut(fence, "file="); isFile {
			if err := os.WriteFile(filepath.Join(s.folder, name), []byte(content), 0o666); err != nil {
				t.Fatal(err)
			}
		} else if strings.HasPrefix(fence, "console") {
			_, needs, _ := strings.Cut(fence, "needs=")
			for tool := range strings.FieldsSeq(strings.ReplaceAll(needs, ",", " ")) {
				tracetest.Tool(t, tool)
			}
			for _, example := range strings.Split("\n"+content, "\n$ ")[1:] {
				s.try(t, example)
			}
		}
	}
}

func (s *shell) try(t *testing.T, example string) {
	command, want, _ := strings.Cut(strings.ReplaceAll(example, "\\\n", ""), "\n")
	bash := exec.Command(tracetest.Tool(t, "bash"), "-c", fmt.Sprintf("(exit %d); %s", s.status, command))
	bash.Dir, bash.Env = s.folder, append(os.Environ(), openMPISettings...)
	got, err := bash.CombinedOutput()
	s.status, err = statusOf(err)
	if err != nil {
		t.Fatal(err)
	}
	shown := strings.TrimSpace(want) != ""
	if s.status > 3 || s.status == 2 && !shown || shown && !outputPattern(want).MatchString(trimLines(string(got))) {
		t.Errorf("$ %s\nexits with %d and prints:\n%s\nThe manual shows:\n%s", command, s.status, got, want)
	}
}

func outputPattern(want string) *regexp.Regexp {
	var pattern strings.Builder
	for line := range strings.Lines(trimLines(want)) {
		if strings.TrimSpace(line) == "..." {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*`))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`)
}

// trimLines drops the spaces and blank lines at the ends, which editors do not keep.
func trimLines(text string) string {
	var trimmed strings.Builder
	for line := range strings.Lines(strings.Trim(text, "\n")) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}
